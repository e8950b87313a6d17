"""For the host app's backend: signs the short-lived ticket that lets a user into the chat."""

import time
from collections.abc import Iterable

import jwt

__all__ = ["mint_ticket"]

AUDIENCE = "sayso"


def mint_ticket(
    subject: str,
    *,
    key: str | bytes,
    issuer: str,
    projects: Iterable[str] = (),
    tools: Iterable[str] | None = None,
    assistant: str | None = None,
    name: str | None = None,
    daily_tokens: int | None = None,
    lifetime: int = 300,
    algorithm: str = "HS256",
    key_id: str | None = None,
) -> str:
    """A ticket for the signed-in user `subject`, good for `lifetime` seconds.

    `key` is the shared secret. With JWKS it is a private key in PEM, and `key_id` names it.
    `projects` are those that the user's page context may name. `tools` are the names or patterns,
    such as `issue*`, of the only tools that the user may use. `assistant` chooses one of the
    manifest's assistants, and `name` is what the model may call the user. `daily_tokens` is
    the user's budget, in place of `SAYSO_USER_DAILY_TOKENS`.
    """
    if isinstance(projects, str):
        raise TypeError("`projects` is a list of project ids, not one id.")
    if isinstance(tools, str):
        raise TypeError("`tools` is a list of names or patterns, not one name.")
    if daily_tokens is not None and (type(daily_tokens) is not int or daily_tokens < 0):
        raise ValueError("`daily_tokens` is a whole number from 0 up.")
    now = int(time.time())
    claims = {
        "iss": issuer,
        "sub": str(subject),
        "aud": AUDIENCE,
        "iat": now,
        "exp": now + lifetime,
        "projects": [str(project) for project in projects],
    }
    given = {
        "tools": None if tools is None else list(tools),
        "assistant": assistant,
        "name": name,
        "daily_tokens": daily_tokens,
    }
    claims |= {claim: value for claim, value in given.items() if value is not None}
    return jwt.encode(claims, key, algorithm, headers={"kid": key_id} if key_id else None)
