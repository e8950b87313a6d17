"""What the Compose file says. test_image.py runs it."""

import shutil
from pathlib import Path

import yaml

from sayso.chat_agent.models.settings import ModelSettings
from tests.deploy.account import store_limit
from tests.deploy.chart import ROOT

FOLDER = ROOT / "deploy/compose"
SERVICES = yaml.safe_load((FOLDER / "compose.yaml").read_text())["services"]


def test_every_model_setting_reaches_the_agent():
    """Compose drops the rest of .env in silence, even a guardrail."""
    settings = {f"SAYSO_{name.upper()}" for name in ModelSettings.model_fields}
    assert settings - SERVICES["chat-agent"]["environment"].keys() == set()


def test_nats_has_a_fixed_limit(tmp_path):
    nats = SERVICES["nats"]
    for source, target, *read_only in (volume.split(":") for volume in nats["volumes"]):
        if read_only:
            shutil.copy(FOLDER / source, tmp_path / Path(target).name)
    config = tmp_path / Path(nats["command"][nats["command"].index("--config") + 1]).name
    default = nats["environment"]["NATS_MAX_FILE_STORE"].partition(":-")[2].rstrip("}")

    assert store_limit(config, NATS_MAX_FILE_STORE=default) == 12 * 2**30
