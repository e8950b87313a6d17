"""Probes, metrics and traces of the four real services."""

import json
import os
import re
import subprocess
from pathlib import Path
from unittest.mock import patch
from urllib.error import HTTPError

import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from sayso.testing import Call, GeminiStandIn, Reply
from tests.operations.scenes import PAGE, address_of, approval_cycle, frozen, tab_of
from tests.support.observing import eventually
from tests.support.servers import program, wait_until
from tests.support.stack import SERVICES

ROOT = Path(__file__).parents[2]
OBSERVABILITY = ROOT / "deploy" / "observability"


@pytest.fixture(scope="module")
def start_decorator(stack, otlp):
    """Each call returns the same process, which is ready."""

    def start():
        if not stack.replicas["decorator"]:
            with patch.dict(os.environ, otlp.env):
                stack.start("decorator", gemini_api_key="stand-in", gemini_endpoint=gemini.url)
        return stack["decorator"].ready()

    with GeminiStandIn(lambda _: Call("submit_links", {"links": []})) as gemini:
        yield start
        for decorator in stack.replicas.pop("decorator", ()):
            decorator.kill()


def samples(stack):
    pages = (stack[service].get("/metrics") for service in SERVICES)
    families = (family for page in pages for family in text_string_to_metric_families(page))
    return [s for family in families for s in family.samples if s.name.startswith("sayso_")]


def status(service, path):
    try:
        return service.get(path) and 200
    except HTTPError as error:
        with error:
            return error.code


async def test_chat_works_with_no_decorator_and_links_arrive_when_one_starts(
    stack, start_decorator, name
):
    assert not stack.replicas["decorator"]
    stack.model.play(["See sheet E1.0.", "Goodbye."])
    async with tab_of(stack, name) as tab:
        assert await tab.chat("Where?", context=PAGE) == "See sheet E1.0."
        assert await tab.chat("Thanks") == "Goodbye."
        assert not tab.seen("answer.decorated")

        start_decorator()

        (link,) = (await tab.event("answer.decorated", turn=1))["links"]
        assert "E1.0" in link["span"]["text"]


async def test_one_trace_follows_a_turn_across_all_four_services(
    stack, start_decorator, otlp, name
):
    start_decorator()
    conversation = await approval_cycle(stack, name, "private words")

    def whole_turn():
        spans = [
            span for span in otlp.spans if span.attributes["sayso.conversation"] == conversation
        ]
        names, ids = [span.name for span in spans], {span.id for span in spans}
        is_connected = all(span.parent in ids for span in spans if span.parent)
        has_all = names.count("decorator") == 2 and "proposal-validator" in names
        return has_all and is_connected and "gateway send" in names and spans

    spans = await eventually(whole_turn)
    (root,) = (span for span in spans if span.name == "gateway send")
    trace = [span for span in spans if span.trace == root.trace]
    assert {span.service for span in trace} == {f"sayso-{service}" for service in SERVICES}
    names = [span.name for span in trace]
    assert {"gateway approve", "gateway report", "agent-steps"} < set(names)
    assert names.count("decorator") == 2
    verdict = next(span for span in trace if span.name == "proposal-validator")
    assert verdict.attributes.keys() == {"sayso.conversation", "sayso.turn", "sayso.call"}
    call = next(span for span in trace if span.name.startswith("chat "))
    assert call.name == f"chat {call.attributes['gen_ai.request.model']}"
    assert call.attributes["gen_ai.provider.name"] == "aws.bedrock"
    assert call.attributes["gen_ai.usage.input_tokens"] > 0
    assert call.parent in {span.id for span in trace if span.name == "agent-steps"}
    assert not re.search(f"private words|{name}".encode(), b"".join(otlp.bodies))


async def eventful_turns(stack, name):
    """Touches every metric, with words that the user or the model chose wherever one could go."""
    conversation = await approval_cycle(stack, name, name)
    answer = f"See the lighting drawing, and sheet Z9.9, {name}."
    stack.model.play(
        [Reply(fault="throttle"), Call(name), Call("getCurrentUser", {name: 1}), answer]
    )
    async with tab_of(stack, name, conversation) as tab:
        assert (await tab.command("send", text="Hi", context={"project": name}))["refusal"]
        await tab.ask(name, "error")
        await tab.event("answer.decorated", turn=await tab.send(name, context=PAGE))
    return conversation


async def test_labels_are_bounded(stack, start_decorator, name):
    start_decorator()
    conversation = await eventful_turns(stack, name)
    series = {(s.name, *s.labels.items()) for s in samples(stack)}
    for chosen in name, conversation, address_of(name, conversation).owner:
        assert chosen not in str(series)

    await eventful_turns(stack, f"{name}-again")

    new = {(s.name, *s.labels.items()) for s in samples(stack)} - series
    assert new == set()


async def test_the_dashboard_the_alerts_and_the_docs_name_metrics_that_exist(
    stack, start_decorator, name
):
    start_decorator()
    await eventful_turns(stack, name)
    dashboard = json.loads((OBSERVABILITY / "dashboard.json").read_text())
    (group,) = yaml.safe_load((OBSERVABILITY / "alerts.yaml").read_text())["groups"]
    queries = [
        target["expr"] for panel in dashboard["panels"] for target in panel.get("targets", ())
    ]
    queries += [rule["expr"] for rule in group["rules"]]
    labels = {s.name: set(s.labels) for s in samples(stack) if not s.name.endswith("_created")}

    assert queries
    for query in queries:
        grouped_by = re.findall(r"\w+", " ".join(re.findall(r"by \((.*?)\)", query)))
        selectors = re.findall(
            r"\b([a-z]\w+)(?:\{(.*?)\}|(?=[\[)]))", re.sub(r"by \(.*?\)", "", query)
        )
        assert selectors, query
        for metric, matchers in selectors:
            assert metric in labels, query
            used = {*re.findall(r"(\w+)[!=]", matchers), *grouped_by} - {"namespace"}
            assert used <= labels[metric], query
    documented = re.findall(r"^\| `(sayso_\w+)`", (ROOT / "docs/operations.md").read_text(), re.M)
    assert set(documented) == {re.sub("_(bucket|count|sum)$", "", metric) for metric in labels}


def value(service, metric, label):
    found = re.search(rf'^{metric}{{\w+="{label}"}} (\S+)$', service.get("/metrics"), re.M)
    return found and float(found[1])


async def test_backlog_is_seen_without_workers_and_leaves_out_waiting_timers(
    stack, stack_bus, start_decorator, name
):
    agent, gateway = stack["chat-agent"], stack["gateway"]
    start_decorator()
    stack.replicas["decorator"].pop().terminate()
    stack.model.play([Reply("One moment.", Call("getCurrentUser"))])
    async with tab_of(stack, name) as tab:
        await tab.card("Who am I?")
        await eventually(lambda: value(agent, "sayso_consumer_backlog", "decorator"))
        timers = await stack_bus.js.consumer_info("SAYSO_EVENTS", "agent-deadlines")
        assert timers.num_ack_pending > 0
        await eventually(lambda: value(agent, "sayso_consumer_backlog", "agent-deadlines") == 0)

        with frozen(agent):
            # A request for a message that was still open takes one of these.
            for turn in 8, 9:
                await tab.write("command", id=f"s{turn}", command={"type": "stop", "turn": turn})
            await eventually(lambda: value(gateway, "sayso_consumer_backlog", "agent-commands"))


async def test_a_missing_stream_is_seen(stack, stack_bus, sayso):
    agent = stack["chat-agent"]
    await stack_bus.js.delete_stream("SAYSO_DEAD")
    try:
        await eventually(lambda: value(agent, "sayso_stream_missing", "SAYSO_DEAD") == 1)
        assert value(agent, "sayso_stream_missing", "SAYSO_LOG") == 0
    finally:
        await sayso("provision")


@pytest.mark.heavy
def test_the_alerts_fire_and_stay_quiet_when_they_should():
    command = [program("promtool"), "test", "rules", OBSERVABILITY / "alerts.test.yaml"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.slow
def test_readiness_follows_the_bus_connection(stack, start_decorator):
    start_decorator()
    services = [stack[service] for service in SERVICES]

    stack.nats.terminate()
    try:
        wait_until(lambda: all(status(s, "/readyz") == 503 for s in services), "all to be unready")
        assert [status(service, "/healthz") for service in services] == [200] * 4
    finally:
        stack.nats.start().ready()

    wait_until(lambda: all(status(s, "/readyz") == 200 for s in services), "all to be ready")
