"""Checks that need no server."""

import os
from collections.abc import AsyncIterator
from difflib import get_close_matches

from sayso.chat_agent.settings import AgentSettings
from sayso.decorator.settings import DecoratorSettings
from sayso.gateway.settings import GatewaySettings
from sayso.manifest.loading import load_manifest
from sayso.messaging.streams import StreamSettings
from sayso.operations.doctor.findings import Finding, is_set
from sayso.operations.terminal import count
from sayso.proposal_validator.settings import ValidatorSettings
from sayso.runtime.settings import BusSettings, ProcessSettings, load

_KNOWN = {
    name
    for settings in (
        AgentSettings,
        BusSettings,
        DecoratorSettings,
        GatewaySettings,
        ProcessSettings,
        StreamSettings,
        ValidatorSettings,
    )
    for name in map(str.upper, settings.model_fields)
}


async def check_spelling() -> AsyncIterator[Finding]:
    """Warn only of names close to a setting's: Kubernetes adds ones like SAYSO_GATEWAY_PORT."""
    given = {name.upper() for name in os.environ}
    for name in sorted(n.removeprefix("SAYSO_") for n in given if n.startswith("SAYSO_")):
        if name not in _KNOWN and (meant := get_close_matches(name, _KNOWN, n=1, cutoff=0.85)):
            yield Finding("warn", f"Nothing reads SAYSO_{name}. Did you mean SAYSO_{meant[0]}?")


async def check_manifest() -> AsyncIterator[Finding]:
    if not is_set("SAYSO_MANIFEST"):
        yield Finding("skip", "SAYSO_MANIFEST is not set.")
        return
    path = load(ValidatorSettings).manifest
    yield Finding("ok", f"{path} has {count(len(load_manifest(path).tools), 'tool')}.")
