import asyncio
import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jwt
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from sayso.contracts.base import SaysoError
from sayso.gateway.admission import BadTicket, KeysUnavailable, Verifier
from sayso.gateway.settings import GatewaySettings, TicketSettings
from sayso.runtime.settings import load
from sayso.tickets import mint_ticket
from tests.support.observing import eventually
from tests.support.stack import ISSUER, SECRET, ticket

BY_SECRET = Verifier(TicketSettings(ticket_issuer=ISSUER, ticket_secret=SECRET))


def signed(key=SECRET, algorithm="HS256", headers=None, life=60, **changes):
    claims = {"iss": ISSUER, "sub": "u", "aud": "sayso", "exp": time.time() + life, **changes}
    return jwt.encode({k: v for k, v in claims.items() if v is not None}, key, algorithm, headers)


async def test_a_minted_ticket_names_its_user_and_projects():
    verified = await BY_SECRET.verify(ticket("ada", projects=["p"]))
    assert (verified.user.subject, verified.projects) == ("ada", {"p"})


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"aud": "https://api.app.test"}, "access token"),
        ({"aud": ["sayso", "https://api.app.test"]}, "access token"),
        ({"aud": None}, "no `aud`"),
        ({"iss": "https://other.test"}, "`iss`"),
        ({"sub": None}, "no `sub`"),
        ({"sub": ""}, "`sub` is empty"),
        ({"sub": 7}, "`sub` must be a string"),
        ({"exp": None}, "no `exp`"),
        ({"life": -60}, "expired"),
        ({"life": 3600}, "within 900 seconds"),
        ({"projects": "p"}, "list of strings"),
        ({"tools": "issue*"}, "`tools` must be a list of tool names or patterns"),
        ({"tools": ["getMe, issue.*"]}, "`tools` must be a list of tool names or patterns"),
        ({"assistant": ""}, "`assistant` must be the name"),
        ({"name": ["Ada"]}, "`name` must be a string"),
        ({"daily_tokens": -1}, "`daily_tokens` must be a whole number"),
        ({"daily_tokens": "5000"}, "`daily_tokens` must be a whole number"),
        ({"daily_tokens": True}, "`daily_tokens` must be a whole number"),
        ({"key": "another-secret-that-is-long-enough"}, "not signed"),
        ({"key": None, "algorithm": "none"}, "not signed"),
    ],
)
async def test_a_bad_ticket_is_refused_with_its_cause(changes, cause):
    with pytest.raises(BadTicket, match=cause):
        await BY_SECRET.verify(signed(**changes))


@pytest.mark.parametrize("text", ["", "opaque-access-token", "a.b.c", "é.é.é"])
async def test_what_is_no_jwt_is_refused(text):
    with pytest.raises(BadTicket, match="not a valid JWT"):
        await BY_SECRET.verify(text)


@contextmanager
def key_server(keys):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            jwk = jwt.algorithms.ECAlgorithm.to_jwk
            listed = [{**jwk(k.public_key(), as_dict=True), "kid": kid} for kid, k in keys.items()]
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"keys": listed}).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"http://127.0.0.1:{server.server_port}/jwks"
        try:
            yield Verifier(TicketSettings(ticket_issuer=ISSUER, ticket_jwks_url=url))
        finally:
            server.shutdown()


async def test_keys_rotate_without_a_restart():
    old, new = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    published = {"old": old}

    def minted(key, key_id):
        pem = key.private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.PKCS8,
            serialization.NoEncryption(),
        )
        return mint_ticket("u", key=pem, issuer=ISSUER, algorithm="ES256", key_id=key_id)

    with key_server(published) as verifier:

        async def accepts(text):
            (outcome,) = await asyncio.gather(verifier.verify(text), return_exceptions=True)
            assert not isinstance(outcome, Exception) or isinstance(outcome, BadTicket)
            return not isinstance(outcome, BadTicket)

        assert await accepts(minted(old, "old"))
        assert not await accepts(minted(new, "new"))
        assert not await accepts(minted(new, "old"))
        assert not await accepts(signed(headers={"kid": "old"}))

        published["new"] = new
        del published["old"]

        await eventually(lambda: accepts(minted(new, "new")))
        assert not await accepts(minted(old, "old"))


async def test_an_unreachable_key_set_is_not_the_tickets_fault():
    with key_server({}) as verifier:
        pass
    with pytest.raises(KeysUnavailable):
        await verifier.verify(signed(headers={"kid": "k"}))


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"TICKET_SECRET": ""}, "Set one of SAYSO_TICKET_SECRET and SAYSO_TICKET_JWKS_URL"),
        ({"TICKET_SECRET": "short"}, "SAYSO_TICKET_SECRET: .* at least 32"),
        ({"ALLOWED_ORIGINS": "*"}, r"SAYSO_ALLOWED_ORIGINS: \* is not an origin"),
        ({"ALLOWED_ORIGINS": "app.test"}, "app.test is not an origin"),
    ],
)
def test_the_gateway_does_not_start_open(monkeypatch, variables, message):
    good = {"TICKET_ISSUER": ISSUER, "TICKET_SECRET": SECRET, "ALLOWED_ORIGINS": ISSUER}
    for name, value in (good | variables).items():
        monkeypatch.setenv(f"SAYSO_{name}", value)
    with pytest.raises(SaysoError, match=message):
        load(GatewaySettings)


def test_origins_are_compared_as_browsers_send_them():
    origins = "HTTPS://App.test:443/, http://localhost:5173"
    settings = GatewaySettings(ticket_issuer=ISSUER, ticket_secret=SECRET, allowed_origins=origins)
    assert settings.allowed_origins == ["https://app.test", "http://localhost:5173"]


async def test_while_the_secret_changes_the_old_and_the_new_one_work_and_no_other():
    new = "another-secret-for-tests-only-0123456789"
    both = TicketSettings(ticket_issuer=ISSUER, ticket_secret=new, ticket_previous_secret=SECRET)
    for key in (SECRET, new):
        admitted = await Verifier(both).verify(mint_ticket("ada", key=key, issuer=ISSUER))
        assert admitted.user.subject == "ada"
    with pytest.raises(BadTicket, match="not signed with the key"):
        await Verifier(both).verify(mint_ticket("ada", key=new[::-1], issuer=ISSUER))
    with pytest.raises(BadTicket, match="expired"):
        await Verifier(both).verify(ticket(lifetime=-60))
