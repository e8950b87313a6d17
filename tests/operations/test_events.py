import json
import signal
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

import jsonschema_rs
import pytest
from cloudevents.core.formats.json import JSONFormat
from hypothesis import given
from hypothesis import strategies as st

from sayso.cli.since import parse_since
from sayso.contracts import subjects
from sayso.event_store.conversation_log import read_head
from sayso.operations.terminal import json_line, plain
from sayso.testing import Call
from tests.operations.scenes import address_of, approval_cycle, leave_dead_letter, tab_of
from tests.support.observing import eventually, stored
from tests.support.stack import PROJECT, SAYSO

SCHEMAS = Path(__file__).parents[2] / "contracts" / "schemas"
MARKUP = "[bold red]x[/]"
HOSTILE = f"\x1b[2J\x1b]0;title\x07\x9b31m\u202e{MARKUP}\r\n2026-01-01 00:00:00Z  call.approved"


def parsed(lines):
    return [json.loads(line) for line in lines.splitlines()]


async def test_real_events_are_cloud_events_that_fit_both_schemas(stack, stack_bus, name):
    conversation = await approval_cycle(stack, name)
    stack.model.play([Call("dropTables"), Call("getCurrentUser"), "As you wish."])
    async with tab_of(stack, name, conversation) as tab:
        await tab.command("decline", call=(await tab.card("Again"))["call"], reason="No")
        await tab.answer(2)
    subject = subjects.event("*.*", address_of(name, conversation))

    async def announced():
        found = await stored(stack_bus, subjects.EVENT_STREAM, subject)
        return sum(".turn.ended." in each.subject for each in found) == 2 and found

    messages = await eventually(announced)
    schema = json.loads((SCHEMAS / "events.schema.json").read_text())
    api = json.loads((SCHEMAS / "asyncapi.json").read_text())
    events = [json.loads(message.payload) for message in messages]
    for message, event in zip(messages, events, strict=True):
        kind = event["data"]["type"]
        channel = api["channels"][kind]
        jsonschema_rs.validate(schema, event, validate_formats=True)
        payload = channel["messages"][kind]["payload"]
        jsonschema_rs.validate({**payload, "components": api["components"]}, event)
        assert channel["address"].format(**event) == message.subject
        assert JSONFormat().read(None, message.payload).get_type() == f"sayso.{kind}.v1"
    assert sorted(event["position"] for event in events) == list(range(1, len(events) + 1))
    assert {"call.approved", "call.declined", "call.rejected"} < {e["data"]["type"] for e in events}


async def test_the_audit_trail_tells_who_approved_what_and_how_it_ended(stack, sayso, name):
    conversation = await approval_cycle(stack, name)

    shown = (await sayso("conversations", "show", conversation)).out
    assert f'{name} approved createFinding {{"projectId": "{PROJECT}", "text": "Exit sign' in shown
    assert 'createFinding: ok\n    | {"id": 7, "text": "Exit sign missing"}' in shown
    assert shown.endswith("completed\n")
    listed = (await sayso("conversations", "list", "--user", name)).out
    assert listed.endswith(f"{conversation}  Exit sign missing\n")

    logged = parsed((await sayso("conversations", "show", conversation, "--json")).out)
    tailed = await sayso("events", "tail", "--no-follow", "--json", "--conversation", conversation)
    assert sorted(parsed(tailed.out), key=lambda event: event["position"]) == logged


async def test_an_id_that_two_users_chose_needs_the_user(stack, sayso, name):
    for user in "one", "two":
        await approval_cycle(stack, name + user, f"from {user}", conversation=name)

    assert "2 users have" in (await sayso("conversations", "show", name)).err
    shown = (await sayso("conversations", "show", name, "--user", name + "two")).out
    assert "from two" in shown
    assert "from one" not in shown


async def test_what_users_and_models_wrote_stays_text(stack, sayso, name):
    conversation = await approval_cycle(stack, f"{name}\x1b[31m", HOSTILE)
    tail = "events", "tail", "--no-follow", "--conversation", conversation
    show = "conversations", "show", conversation
    listing = "conversations", "list", "--user", f"{name}\x1b[31m"

    for command in tail, (*tail, "--json"), show, (*show, "--json"), listing:
        out = (await sayso(*command)).out
        assert out.replace("\n", "").isprintable()
        assert "[2J" in out
        assert MARKUP in out
        assert "\n2026-01-01" not in out


@given(st.text(st.characters()))
def test_any_text_becomes_printable(text):
    assert plain(text).isprintable()
    assert plain(text) == text or not text.isprintable()
    assert json_line(text).isprintable()


async def test_tail_selects_by_type_and_time(stack, stack_bus, sayso, name):
    await approval_cycle(stack, name, "before")
    between = datetime.now(UTC).isoformat()
    erased = await approval_cycle(stack, name, "erased")
    await approval_cycle(stack, name, "after")
    hole = subjects.event("*.*", address_of(name, erased))
    await stack_bus.js.purge_stream(subjects.EVENT_STREAM, subject=hole)

    async def tail(*options):
        out = (await sayso("events", "tail", "--no-follow", "--json", *options)).out
        return [e["data"] for e in parsed(out) if e["owner"] == address_of(name, "").owner]

    started = "--type", "sayso.turn.started.v1"
    assert [e["text"] for e in await tail(*started, "--since", "1h")] == ["before", "after"]
    assert [e["text"] for e in await tail(*started, "--since", between)] == ["after"]
    assert await tail("--since", "2999-01-01") == []
    several = await tail("--since", between, "--type", "Turn.*,call.closed")
    assert [e["type"] for e in several] == ["turn.started", "call.closed", "turn.ended"]


async def test_tail_follows_from_now_and_shows_types_it_does_not_know(
    stack, stack_bus, name, tmp_path
):
    await approval_cycle(stack, name, "old news", conversation=name)
    out, err = tmp_path / "out", tmp_path / "err"
    with out.open("w") as stdout, err.open("w") as stderr:
        command = [SAYSO, "events", "tail", "--conversation", name]
        tail = subprocess.Popen(  # noqa: ASYNC220
            command,
            env=stack.env(),
            stdout=stdout,
            stderr=stderr,
            # A shell's background job ignores Ctrl-C, and its children would too.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
    try:
        await eventually(lambda: "Following" in err.read_text())
        subject = subjects.event("turn.rated", address_of(name, name))
        await stack_bus.js.publish(subject, b'{"type":"sayso.turn.rated.v1"}')
        await eventually(lambda: "sayso.turn.rated.v1" in out.read_text())
        tail.send_signal(signal.SIGINT)
        assert tail.wait(60) == 0
    finally:
        tail.kill()
        await stack_bus.js.purge_stream(subjects.EVENT_STREAM, subject=subject)
    assert "old news" not in out.read_text()
    assert "Traceback" not in err.read_text()


@pytest.mark.parametrize(
    ("text", "ago"),
    [
        ("90s", timedelta(seconds=90)),
        ("1.5H", timedelta(minutes=90)),
        ("2d", timedelta(days=2)),
        ("2026-03-01", timedelta(hours=12)),
        ("2026-03-01 11:00:00Z", timedelta(hours=1)),
        ("2026-03-01T11:00+02:00", timedelta(hours=3)),
    ],
)
def test_since(text, ago):
    noon = datetime(2026, 3, 1, 12, tzinfo=UTC)
    assert parse_since(text, noon) == noon - ago


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("events tail --type approved", "The types: turn.started"),
        ("events tail --since yesterday", "--since takes"),
        ("events tail --since 99999999999d", "--since takes"),
        ("events tail --conversation *", "not a conversation's id"),
        ("conversations show a.b", "not a conversation's id"),
        ("conversations show nobodys", "There is no conversation nobodys"),
        ("dlq replay", "either the numbers"),
        ("dlq discard 1 --all", "either the numbers"),
        ("dlq replay 999999", "no dead letter 999999"),
        ("erase --user=", "--user is empty"),
    ],
)
async def test_bad_input_gets_a_message(sayso, command, message):
    outcome = await sayso(*command.split())
    assert outcome.code == 1
    assert message in outcome.err


async def test_an_event_of_a_later_release_is_left_out(stack, stack_bus, sayso, name):
    address = address_of(name, await approval_cycle(stack, name))
    before = await sayso("conversations", "show", address.conversation, "--json")
    head = await read_head(stack_bus, address)
    links = {"previous": head.sequence, "previous_mark": head.entry.mark}
    later = head.entry.model_dump(mode="json") | links | {"events": [{"type": "file.attached"}]}
    await stack_bus.js.publish(subjects.log(address), json.dumps(later).encode())
    event = json.loads(before.out.splitlines()[-1]) | {"data": later["events"][0]}
    number = await leave_dead_letter(stack_bus, address, json.dumps(event))

    shown = await sayso("conversations", "show", address.conversation, "--json")
    assert (shown.code, shown.out) == (0, before.out)
    assert "Events of a later release are left out" in shown.err
    assert address.conversation in (await sayso("conversations", "list", "--user", name)).out
    assert address.conversation in (await sayso("dlq", "list")).out
    assert (await sayso("dlq", "replay", number)).out == f"{number} kept: it cannot be read.\n"
    assert "Erased 1 conversation " in (await sayso("erase", "--user", name)).out
