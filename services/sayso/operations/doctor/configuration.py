"""Checks the settings' names, the manifest, and the keys that verify tickets."""

import asyncio
import os
from collections.abc import AsyncIterator
from difflib import get_close_matches

import jwt

from sayso.chat_agent.settings import AgentSettings
from sayso.decorator.settings import DecoratorSettings
from sayso.gateway.admission import PUBLIC_KEY_ALGORITHMS, BadTicket, KeysUnavailable, Verifier
from sayso.gateway.settings import GatewaySettings, TicketSettings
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


async def check_tickets(ticket: str | None) -> AsyncIterator[Finding]:
    """Check the keys that verify tickets, and the origins whose pages may connect."""
    # The issuer alone does not count, because the operator's commands read it too.
    of_a_gateway = ("SAYSO_TICKET_SECRET", "SAYSO_TICKET_JWKS_URL", "SAYSO_ALLOWED_ORIGINS")
    if not (ticket or any(map(is_set, of_a_gateway))):
        yield Finding("skip", "Neither SAYSO_TICKET_SECRET nor SAYSO_TICKET_JWKS_URL is set.")
        return
    settings = load(TicketSettings)
    if secret := settings.ticket_secret:
        yield _check_secret(secret.get_secret_value())
    else:
        yield await asyncio.to_thread(_check_key_set, str(settings.ticket_jwks_url))
    if ticket:
        yield await _check_ticket(ticket.strip(), settings)
    origins = load(GatewaySettings).allowed_origins
    yield Finding("ok", f"Pages of {', '.join(origins)} may connect.")


def _check_secret(secret: str) -> Finding:
    if secret != secret.strip():
        return Finding(
            "warn",
            "SAYSO_TICKET_SECRET starts or ends with white space, which counts as part of the key. "
            "Remove it, unless your app signs with it too.",
        )
    return Finding("ok", "Tickets are verified with the shared secret.")


def _check_key_set(url: str) -> Finding:
    try:
        keys = jwt.PyJWKClient(url, timeout=3).get_signing_keys()
    except jwt.PyJWKClientConnectionError as error:
        cause = error.__cause__ or error
        return Finding("fail", f"Cannot fetch the keys ({cause}). Check SAYSO_TICKET_JWKS_URL.")
    except (jwt.PyJWTError, ValueError):
        keys = []
    if usable := [key for key in keys if key.algorithm_name in PUBLIC_KEY_ALGORITHMS]:
        return Finding("ok", f"SAYSO_TICKET_JWKS_URL has {count(len(usable), 'usable key')}.")
    return Finding(
        "fail",
        'SAYSO_TICKET_JWKS_URL must give {"keys": [...]}, with an RS256, ES256 or EdDSA key '
        "that has a `kid`.",
    )


async def _check_ticket(ticket: str, settings: TicketSettings) -> Finding:
    try:
        admitted = await Verifier(settings).verify(ticket)
    except BadTicket as error:
        return Finding("fail", str(error))
    except KeysUnavailable:
        return Finding("fail", "Without the keys, the ticket cannot be verified.")
    projects = count(len(admitted.projects), "project")
    return Finding("ok", f"The ticket lets {admitted.user.subject} in, with {projects}.")
