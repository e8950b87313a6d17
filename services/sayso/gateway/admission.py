"""Who gets in: whoever has a ticket that the host app signed."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import jwt
import structlog
from pydantic import ValidationError

from sayso.contracts.people import User
from sayso.contracts.scope import Access
from sayso.gateway.settings import TicketSettings
from sayso.tickets import AUDIENCE

log = structlog.get_logger()

PUBLIC_KEY_ALGORITHMS = ["RS256", "ES256", "EdDSA"]
_CLOCK_SKEW = 5
_EXPECTED = {
    "tools": 'a list of tool names or patterns, such as ["listBooks", "issue*"]',
    "assistant": "the name of one of the manifest's assistants",
    "name": "a string",
    "daily_tokens": "a whole number from 0 up",
}


class BadTicket(Exception):
    """The message is logged for the developer who mints tickets, and never quotes the ticket."""


class KeysUnavailable(Exception):
    pass


@dataclass(frozen=True, slots=True)
class Ticket:
    user: User
    projects: frozenset[str]
    expires_at: float
    access: Access

    @property
    def seconds_left(self) -> float:
        return self.expires_at - time.time()


class Verifier:
    def __init__(self, settings: TicketSettings) -> None:
        self._settings = settings
        self._keys: jwt.PyJWKClient | None = None
        if settings.ticket_jwks_url:
            # An unknown key id fetches the set again, but no more often than the cooldown.
            self._keys = jwt.PyJWKClient(
                str(settings.ticket_jwks_url), timeout=3, lifespan=300, cooldown_duration=2
            )

    async def verify(self, ticket: str) -> Ticket:
        try:
            claims = await self._claims(ticket)
        except jwt.PyJWKClientConnectionError as error:
            log.warning("jwks.unavailable", error=str(error))
            raise KeysUnavailable from None
        except jwt.PyJWKClientError:
            raise BadTicket("No key at SAYSO_TICKET_JWKS_URL has the ticket's `kid`.") from None
        except (jwt.PyJWTError, ValueError, TypeError) as error:
            raise BadTicket(_explain(error)) from None
        return self._ticket(claims)

    async def _claims(self, ticket: str) -> dict[str, Any]:
        if self._keys:
            key = await asyncio.to_thread(self._keys.get_signing_key_from_jwt, ticket)
            return self._decode(ticket, key, PUBLIC_KEY_ALGORITHMS)
        secret, previous = self._settings.ticket_secret, self._settings.ticket_previous_secret
        if previous:
            with suppress(jwt.InvalidSignatureError):
                return self._decode(ticket, previous.get_secret_value(), ["HS256"])
        return self._decode(ticket, secret and secret.get_secret_value(), ["HS256"])

    def _decode(self, ticket: str, key: Any, algorithms: list[str]) -> dict[str, Any]:
        return jwt.decode(
            ticket,
            key,
            algorithms,
            audience=AUDIENCE,
            issuer=self._settings.ticket_issuer,
            leeway=_CLOCK_SKEW,
            # A token for several audiences is an access token, which we must not be given.
            options={"require": ["exp", "iss", "sub", "aud"], "strict_aud": True},
        )

    def _ticket(self, claims: dict[str, Any]) -> Ticket:
        projects, expires_at = claims.get("projects", []), float(claims["exp"])
        if not (isinstance(projects, list) and all(isinstance(each, str) for each in projects)):
            raise BadTicket("The ticket's `projects` must be a list of strings.")
        if not claims["sub"]:
            raise BadTicket("The ticket's `sub` is empty.")
        longest = self._settings.ticket_max_lifetime
        if expires_at > time.time() + longest + _CLOCK_SKEW:
            raise BadTicket(f"The ticket must expire within {longest:g} seconds.")
        user = User(issuer=claims["iss"], subject=claims["sub"])
        try:
            access = Access.model_validate(claims)
        except ValidationError as error:
            claim = str(error.errors()[0]["loc"][0])
            raise BadTicket(f"The ticket's `{claim}` must be {_EXPECTED[claim]}.") from None
        return Ticket(user, frozenset(projects), expires_at, access)


def _explain(error: Exception) -> str:
    match error:
        case jwt.ExpiredSignatureError():
            return "The ticket has expired."
        case jwt.ImmatureSignatureError():
            return "The ticket is not valid yet. Check the clock of the server that signs it."
        case jwt.InvalidAudienceError():
            return f'The ticket\'s `aud` must be "{AUDIENCE}" alone. Never send an access token.'
        case jwt.InvalidIssuerError():
            return "The ticket's `iss` is not SAYSO_TICKET_ISSUER."
        case jwt.MissingRequiredClaimError(claim=claim):
            return f"The ticket has no `{claim}`."
        case jwt.exceptions.InvalidSubjectError():
            return "The ticket's `sub` must be a string."
        case jwt.InvalidSignatureError() | jwt.InvalidAlgorithmError():
            return "The ticket is not signed with the key that the gateway was given."
    return "The ticket is not a valid JWT."
