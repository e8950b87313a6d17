"""Every address here is of a loopback server that the test started, or has just stopped."""

import json
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from uuid import UUID

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from jwt.algorithms import OKPAlgorithm

from sayso.contracts import subjects
from sayso.demo.plan_service import serving_plans
from sayso.messaging.streams import consumer_config
from sayso.testing import BedrockStandIn, Call, GeminiStandIn, OpenAIStandIn, Refusal
from sayso.tickets import mint_ticket
from tests.operations.scenes import refuse
from tests.support.embedded import embedded
from tests.support.servers import RedisServer, free_port
from tests.support.source_folder import write_source_folder
from tests.support.stack import ISSUER, MANIFEST, ORIGIN, PROJECT, SECRET, ticket
from tests.support.tab import open_tab

GATEWAY = {"ticket_issuer": ISSUER, "allowed_origins": ORIGIN}


@pytest.fixture
def doctor(run_sayso):
    """Returns the lines that are not skips, with single spaces. It checks the exit code too."""

    async def run(*options, env=(), **settings):
        named = {f"SAYSO_{key.upper()}": str(value) for key, value in settings.items()}
        code, out, _ = await run_sayso("doctor", *options, env=dict(env) | named)
        lines = [" ".join(line.split()) for line in out.splitlines() if not line.startswith("skip")]
        assert code == any(line.startswith("fail") for line in lines), out
        return "\n".join(lines)

    return run


async def test_a_whole_set_up(stack, sayso):
    stack.model.play(["ready"])

    code, out, _ = await sayso("doctor", "--ticket", ticket(), "--project", PROJECT)

    assert code == 0
    passed = {line.split()[1] for line in out.splitlines() if line.startswith("ok")}
    assert passed == {"manifest", "tickets", "nats", "source", "redis", "model"}
    assert "No worker is free on decorator" in out
    assert SECRET not in out
    assert len(stack.model.heard[0].tools) == len(json.loads(MANIFEST.read_text())["tools"])


async def test_a_conversation_through_the_gateway_runs_nothing_and_is_erased(stack, doctor):
    stack.model.play([Call("getCurrentUser"), "Fine."])

    out = await doctor("--gateway", stack.url, **GATEWAY, ticket_secret=SECRET)

    assert "ok turn The model proposed a call, it became a card, and the turn completed." in out
    assert stack.model.heard[1].results[0].status == "declined"
    async with open_tab(stack.url, ticket=ticket("sayso-doctor")) as tab:
        assert (await tab.ask("list", "conversations"))["conversations"] == []


@pytest.mark.parametrize(
    ("script", "secret", "said"),
    [
        (["No call."], SECRET, "warn turn The turn completed with no call"),
        (refuse, SECRET, "fail turn The turn did not complete"),
        ([], SECRET[::-1], "fail turn The gateway says bad_ticket"),
        ([], None, "warn turn The gateway answers, but no turn was tried"),
    ],
)
async def test_what_stands_in_the_way_of_a_conversation(stack, doctor, script, secret, said):
    stack.model.play(script)
    settings = GATEWAY | {"ticket_secret": secret} if secret else {"ticket_issuer": ISSUER}
    assert said in await doctor("--gateway", stack.url, **settings)


async def test_a_conversation_also_ends_where_reads_need_no_click(bus, doctor):
    script = [Call("getCurrentUser"), "Fine."]
    async with embedded(bus, script, auto_approve_reads=True) as sayso:
        out = await doctor("--gateway", sayso.url, **GATEWAY, ticket_secret=SECRET)
        assert sayso.model.heard[1].results[0].status == "declined"
    assert "ok turn The model proposed a call" in out


async def test_a_gateway_that_is_not_there(doctor):
    assert "fail turn Cannot talk to" in await doctor("--gateway", f"ws://127.0.0.1:{free_port()}")


async def test_with_nothing_configured_it_opens_no_connection(run_sayso, monkeypatch):
    attempts = []

    def forbid(*arguments, **_):
        attempts.append(arguments)
        raise OSError

    for way_out in "socket.socket.connect", "socket.socket.connect_ex", "socket.getaddrinfo":
        monkeypatch.setattr(way_out, forbid)

    code, _, error = await run_sayso("doctor", env={})

    assert (code, attempts) == (1, [])
    assert "Nothing is configured" in error


async def test_settings_and_manifest(doctor, tmp_path):
    broken = tmp_path / "manifest.json"
    broken.write_text('{"tools": [{"name": "a", "description": "b", "risk": "\\u001b[2J"}]}')

    report = await doctor(manifest=broken, aproval_timeout=5, gateway_port="set by Kubernetes")

    assert "Did you mean SAYSO_APPROVAL_TIMEOUT?" in report
    assert f"fail manifest {broken}" in report
    assert "\x1b" not in report
    assert report.endswith("1 warning.")


async def test_streams(doctor, bus, nats_url):
    check = partial(doctor, nats_url=nats_url)
    assert "ok nats The 5 streams are in order." in await check(approval_timeout=59_000)

    log = (await bus.js.stream_info(subjects.LOG_STREAM)).config
    await bus.js.update_stream(replace(log, max_age=3600, max_bytes=10**6))
    await bus.js.publish(subjects.log(subjects.Address("a", "b")), b"x" * 900)
    await bus.js.publish(subjects.dead_letter("decorator", subjects.Address("a", "b")), b"{}")
    timers = replace(consumer_config(subjects.DEADLINES), max_ack_pending=1000)
    await bus.js.add_consumer(subjects.EVENT_STREAM, timers)
    await bus.js.delete_consumer(subjects.EVENT_STREAM, subjects.VALIDATOR.name)
    report = await check(approval_timeout=86_400, store_soft_limit="1kB")
    for finding in (
        "warn nats SAYSO_LOG has a limit (max_age, max_bytes)",
        "Raise SAYSO_STORE_SOFT_LIMIT",
        "kept for 168 h, but a turn can last 242 h",
        "SAYSO_EVENT_RETENTION_DAYS=11",
        "warn nats 1 dead letter.",
        "fail nats Consumer agent-deadlines has a wrong max_ack_pending",
        "fail nats Missing: consumer proposal-validator",
        "Start `sayso serve chat-agent`",
    ):
        assert finding in report

    await bus.js.delete_stream(subjects.LOG_STREAM)
    assert "fail nats Missing: SAYSO_LOG. Run `sayso provision`." in await check()
    await bus.js.add_stream(replace(log, republish=None))
    assert "fail nats SAYSO_LOG has the wrong RePublish" in await check()


async def test_redis(doctor, tmp_path):
    redis = RedisServer(tmp_path)
    redis.command += ["--requirepass", "right"]
    with redis:
        assert "ok redis" in await doctor(redis_url=redis.url.replace("//", "//:right@"))
        refused = await doctor(redis_url=redis.url.replace("//", "//:mistaken@"))
    assert "fail redis Redis refused the user or the password" in refused
    assert "mistaken" not in refused
    assert "fail redis Cannot reach Redis" in await doctor(redis_url=redis.url)
    assert "redis://HOST:PORT" in await doctor(redis_url=redis.url.removeprefix("redis://"))


async def test_the_plan_service(doctor):
    address = f"127.0.0.1:{free_port()}"
    check = partial(doctor, source_address=address)
    async with serving_plans(address):
        assert "ok source The plan service answers." in await check()
        assert "ok source Read 1 plan and 1 book." in await check("--project", PROJECT)
        assert "ok source" in await check(source_token="from a file\n")
        assert "fail source SAYSO_SOURCE_TOKEN" in await check(source_token="“pasted”")
        assert "fail source Book 1: NOT_FOUND" in await check(books="3757,1")
    assert "Check SAYSO_SOURCE_ADDRESS" in await check()


async def test_a_source_folder(doctor, tmp_path):
    assert "has no files in plans/ or books/" in await doctor(source_folder=tmp_path)
    write_source_folder(tmp_path)
    assert "ok source Read 1 plan and 1 book." in await doctor(source_folder=tmp_path)
    (tmp_path / "plans" / "tower.json").write_text("{")
    assert "fail source Plan tower" in await doctor(source_folder=tmp_path)


async def test_a_shared_secret(doctor):
    assert "Set one of SAYSO_TICKET_SECRET and" in await doctor(**GATEWAY)
    assert "fail tickets SAYSO_TICKET_SECRET" in await doctor(**GATEWAY, ticket_secret="short")
    report = await doctor("--ticket", ticket(), **GATEWAY, ticket_secret=f"{SECRET}\n")
    assert "ends with white space" in report
    assert "fail tickets The ticket is not signed with the key" in report


@pytest.mark.parametrize("project", [42, UUID(int=42)])
async def test_a_ticket_may_be_made_from_a_databases_ids(doctor, project):
    signed = mint_ticket(7, key=SECRET, issuer=ISSUER, projects=[project])
    report = await doctor("--ticket", signed, **GATEWAY, ticket_secret=SECRET)
    assert "ok tickets The ticket lets 7 in, with 1 project." in report


async def test_a_key_set(doctor, tmp_path):
    key = Ed25519PrivateKey.generate()
    public = OKPAlgorithm.to_jwk(key.public_key(), as_dict=True)
    signed = mint_ticket("ada", key=key, issuer=ISSUER, algorithm="EdDSA", key_id="k")
    files = {
        "good": json.dumps({"keys": [public | {"kid": "k"}]}),
        "no-kid": json.dumps({"keys": [public]}),
        "page": "<!doctype html>",
        "list": "[]",
    }
    for file, text in files.items():
        (tmp_path / file).write_text(text)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        reports = {}
        for file in *files, "absent":
            url = f"http://127.0.0.1:{server.server_port}/{file}"
            reports[file] = await doctor("--ticket", signed, **GATEWAY, ticket_jwks_url=url)
        server.shutdown()

    assert "ok tickets The ticket lets ada in" in reports.pop("good")
    assert "fail tickets Cannot fetch the keys" in reports.pop("absent")
    for report in reports.values():
        assert "fail tickets SAYSO_TICKET_JWKS_URL must give" in report


async def test_a_model_that_is_not_offered(doctor):
    with BedrockStandIn([], model_id="offered") as model:
        report = await doctor(env=model.env, model_id="another")
    assert "fail model bedrock:another: Bedrock does not offer this model" in report


async def test_each_model_is_checked_and_its_vendor_quoted(doctor):
    def quote_the_key(request):
        raise Refusal("The key secret-key has no quota here.", 403)

    with BedrockStandIn(["ready"]) as first, GeminiStandIn(quote_the_key) as second:
        fallbacks = [
            {"model": "openai"},
            {"model": "gemini", "id": "g", "endpoint": second.url, "api_key": "secret-key"},
        ]
        guarded = {"model_guardrail_id": "g", "model_guardrail_version": "1"}
        report = await doctor(env=first.env, model_fallbacks=json.dumps(fallbacks), **guarded)
    assert "ok model bedrock:" in report
    assert "fail model Fallback 1: Set `id`" in report
    assert "fail model gemini:g: Fallback 2: Gemini refused the key. Check `api_key`." in report
    assert 'The vendor says: "The key [the key] has no quota here."' in report
    assert "warn model gemini:g has no guardrail" in report


@pytest.mark.parametrize("stand_in", [BedrockStandIn, GeminiStandIn, OpenAIStandIn])
async def test_a_vendor_is_quoted_whatever_its_status(doctor, stand_in):
    def want_payment(request):
        raise Refusal("Add credit first.", 402)

    with stand_in(want_payment) as model:
        assert 'The vendor says: "Add credit first."' in await doctor(env=model.env)


async def test_a_longer_name_does_not_pass_for_a_setting(doctor):
    out = await doctor("--gateway", f"ws://127.0.0.1:{free_port()}", ticket_secret_name="tickets")
    assert "fail turn Cannot talk to" in out
    assert "fail tickets" not in out


async def test_the_decorators_model(doctor):
    with GeminiStandIn(["ready"], key="right", model_id="lite") as model:
        check = partial(doctor, gemini_endpoint=model.url, decorator_model="lite")
        assert "ok decorator gemini:lite answers." in await check(gemini_api_key="right")
        assert "SAYSO_GEMINI_API_KEY: holds a character" in await check(gemini_api_key="“right”")
        assert "Check SAYSO_GEMINI_API_KEY" in await check(gemini_api_key="wrong")
        assert "needs SAYSO_GEMINI_API_KEY" in await check(decorator_mode="hybrid")
