import pytest

from tests.ag_ui import clients
from tests.support.source_folder import write_source_folder
from tests.support.stack import SERVICES, SHARED, Stack


@pytest.fixture(scope="session")
def node():
    with clients.node() as process:
        yield process


@pytest.fixture(params=["ag-ui", "copilotkit"])
def client(request):
    return request.param


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    """With two gateways, and a decorator that knows the sample plan."""
    folder = write_source_folder(tmp_path_factory.mktemp("ag-ui"))
    settings = {"source_folder": folder, "ag_ui_link_timeout": 30, "turns_per_minute": 4}
    with Stack(folder, services=(*SERVICES, "gateway"), **SHARED, **settings) as stack:
        yield stack
