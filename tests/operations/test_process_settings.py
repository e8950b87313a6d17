"""Settings that every service reads."""

import urllib.error
import urllib.request

import pytest

from sayso.runtime import tracing
from tests.support.otlp import OtlpReceiver
from tests.support.servers import free_port
from tests.support.stack import Stack


@pytest.mark.parametrize(
    ("variables", "name"),
    [
        ({}, "sayso-gateway"),
        ({"OTEL_SERVICE_NAME": "chat-edge"}, "chat-edge"),
        ({"OTEL_RESOURCE_ATTRIBUTES": "service.name=chat-edge"}, "chat-edge"),
        ({"OTEL_RESOURCE_ATTRIBUTES": "team=chat"}, "sayso-gateway"),
    ],
)
def test_the_standard_variables_name_the_service_in_traces(monkeypatch, variables, name):
    with OtlpReceiver() as receiver:
        for variable, value in (receiver.env | variables).items():
            monkeypatch.setenv(variable, value)
        with tracing.exporting("gateway"), tracing.span("work", "c1"):
            pass
    assert [span.service for span in receiver.spans] == [name]


def test_metrics_that_have_a_port_of_their_own_are_on_no_other(tmp_path):
    with Stack(tmp_path, services=["gateway"], metrics_port=(port := free_port())) as stack:
        with urllib.request.urlopen(f"http://127.0.0.1:{port}/metrics") as response:
            assert b"sayso_sockets" in response.read()
        with pytest.raises(urllib.error.HTTPError, match="404") as refusal:
            stack["gateway"].get("/metrics")
        refusal.value.close()
