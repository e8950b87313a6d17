import json
from datetime import UTC, datetime

import pytest
import structlog
from prometheus_client import REGISTRY
from structlog.testing import capture_logs

from sayso.contracts import subjects
from sayso.contracts.base import SaysoError
from sayso.contracts.cloud_events import announcements
from sayso.contracts.commands import Accept, QueuedCommand, Reject
from sayso.contracts.events import CallProposed
from sayso.contracts.log import Entry
from sayso.proposal_validator import service
from sayso.proposal_validator.settings import ValidatorSettings
from tests.support.embedded import serving

ADDRESS = subjects.Address("owner", "conversation")
LEND = {
    "name": "lend",
    "description": "Lend a book.",
    "risk": "write",
    "operation": "POST /loans",
    "arguments": {"type": "object", "properties": {"days": {"type": "integer"}}},
}


def settings_for(folder, *tools):
    (folder / "tools.json").write_text(json.dumps({"tools": tools}))
    return ValidatorSettings(manifest=folder / "tools.json")


@pytest.fixture
async def verdict_on(bus, tmp_path):
    queue = await bus.nats.subscribe(subjects.command("validator", ADDRESS))

    async def propose(tool, arguments, revision=1):
        event = CallProposed(turn=1, call="c1", revision=revision, tool=tool, arguments=arguments)
        entry = Entry(previous=0, command="a", time=datetime.now(UTC), announced=0, events=(event,))
        [announcement] = announcements(ADDRESS, entry)
        subject = subjects.event(event.type, ADDRESS)
        await bus.js.publish(subject, announcement.model_dump_json().encode())
        return QueuedCommand.model_validate_json((await queue.next_msg(timeout=30)).data).command

    async with serving(bus, service, settings_for(tmp_path, LEND)):
        yield propose


def rejections(**labels):
    return REGISTRY.get_sample_value("sayso_rejections_total", labels) or 0


async def test_a_call_that_fits_is_accepted_with_its_definition(verdict_on):
    assert await verdict_on("lend", {"days": 7}) == Accept(call="c1", revision=1, definition=LEND)


async def test_a_rejection_is_sent_logged_and_counted(verdict_on, monkeypatch):
    labels = {"tool": "lend", "cause": "schema", "author": "user"}
    before, reason = rejections(**labels), "'days' must be an integer."
    with capture_logs() as lines:
        # A logger that was used before keeps the processors that it had then.
        monkeypatch.setattr("sayso.proposal_validator.service.log", structlog.get_logger())
        verdict = await verdict_on("lend", {"days": "a fortnight"}, revision=2)
    assert verdict == Reject(call="c1", revision=2, reason=reason)
    assert {"event": "call.rejected", "log_level": "warning", "content": reason, **labels} in lines
    assert rejections(**labels) == before + 1


async def test_a_name_that_the_model_made_up_is_not_a_label(verdict_on):
    labels = {"tool": "", "cause": "unknown_tool", "author": "model"}
    before = rejections(**labels)
    await verdict_on("burnBooks", {})
    assert rejections(**labels) == before + 1


async def test_a_bad_manifest_stops_start_up(bus, tmp_path):
    with pytest.raises(SaysoError, match=r'tools\.json: tool "lend": risk must be "read"'):
        async with serving(bus, service, settings_for(tmp_path, LEND | {"risk": "low"})):
            pass
