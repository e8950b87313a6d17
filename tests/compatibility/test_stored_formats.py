"""What a release stored opens, whole. Add a sample for each new version, and never edit one."""

import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

from sayso.contracts.attachments import Attachment
from sayso.contracts.cloud_events import AnyCloudEvent
from sayso.contracts.commands import QueuedCommand
from sayso.contracts.events import FeedbackGiven
from sayso.contracts.log import DeadLetter, Entry, Index
from sayso.contracts.subjects import Address
from sayso.event_store.files import is_stored, read_file
from sayso.operations.usage import read_usage
from tests.support.embedded import embedded

RECORDS = {
    "log": Entry,
    "index": Index,
    "commands": QueuedCommand,
    "events": AnyCloudEvent,
    "dead": DeadLetter,
}


@pytest.fixture(params=sorted(Path(__file__).parent.glob("v*.jsonl")), ids=lambda path: path.stem)
def sample(request):
    return [json.loads(line) for line in request.param.read_text().splitlines()]


def holds(new, old):
    """A later release may add fields, but loses none."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_every_record_is_read_whole(sample):
    kinds = [message["subject"].split(".")[1] for message in sample]
    assert set(kinds) == set(RECORDS)
    for kind, message in zip(kinds, sample, strict=True):
        read = RECORDS[kind].model_validate(message["record"])
        assert holds(read.model_dump(mode="json"), message["record"])


async def test_the_stored_conversation_goes_on(sample, bus):
    for message in sample:
        await bus.js.publish(message["subject"], json.dumps(message["record"]).encode())

    async with embedded(bus, ["Yes."]) as sayso, sayso.tab("kept") as tab:
        assert await tab.answer(3) == "Yes."
        assert tab.seen("answer.decorated")[0]["markdown"] == "See [Sheet E1.0](/p)."
        assert (await tab.frame("ready"))["allowed_tools"] == ["getCurrentUser"]
        assert [c["id"] for c in (await tab.ask("list", "conversations"))["conversations"]] == [
            "kept"
        ]
        told = str(sayso.model.requests[0]["messages"])
        assert all(words in told for words in ("The user said hello.", "Uno", "Not that one."))
        async with sayso.tab("erased") as erased:
            assert erased.seen("conversation.erased")


async def test_a_file_of_version_1_is_read_whole(bus):
    for piece in (b"Exit ", b"sign"):
        await bus.js.publish("sayso.files.piece.owner.kept", piece)
    about = {"name": "a.txt", "media_type": "text/plain", "size": 9, "tokens": 3}
    record = {"version": 1, **about, "digest": "abc", "pieces": [1, 2]}
    await bus.js.publish("sayso.files.record.owner.kept", json.dumps(record).encode())
    address = Address("owner", "kept")
    assert await read_file(bus, address, "3-abc") == b"Exit sign"
    assert await is_stored(bus, address, Attachment(id="3-abc", **about))


async def test_a_count_of_tokens_of_version_1_is_read_whole(bus):
    user = {"issuer": "https://app.test", "subject": "ada"}
    usage = {"input_tokens": 4, "output_tokens": 3, "cache_read_tokens": 2, "cache_write_tokens": 1}
    day = {"day": "2026-12-01", "assistant": "shop", "model": "bedrock:a", "calls": 2}
    day |= {"usage": usage, "estimated_tokens": 5}
    record = {"version": 1, "user": user, "days": [day], "latest_calls": ["a1", "b2"]}
    await bus.js.publish("sayso.index.usage-2026-12-owner", json.dumps(record).encode())
    [row] = await read_usage(bus, datetime(2020, 1, 1, tzinfo=UTC))
    assert (dict(row.user), row.used.model_dump(mode="json")) == (user, day)


def test_feedback_in_an_entry_of_version_1_is_read_whole():
    user = {"issuer": "https://app.test", "subject": "ada"}
    given = {"type": "feedback.given", "turn": 1, "user": user, "rating": "down", "note": "Wrong."}
    stored = {"type": "answer.decorated", "turn": 0, "step": 0, "markdown": "", "feedback": given}
    record = {"previous": 3, "command": "user:a", "time": "2030-01-01T00:00:00Z", "announced": 4}
    entry = Entry.model_validate_json(json.dumps(record | {"events": [stored]}))
    assert entry.events == (FeedbackGiven(**given),)
    assert entry.model_dump(mode="json")["events"] == [stored]
