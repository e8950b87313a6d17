"""Wires the chat-agent."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from datetime import timedelta

from sayso.chat_agent import metrics
from sayso.chat_agent.consumers.commands import commands_router
from sayso.chat_agent.consumers.deadlines import deadlines_router
from sayso.chat_agent.consumers.steps import signals_router, steps_router
from sayso.chat_agent.consumers.subscribers import consumer_requests_router
from sayso.chat_agent.conversations import Conversations
from sayso.chat_agent.models.choose import FallbackModel, open_model
from sayso.chat_agent.prompting.facts import time_zones
from sayso.chat_agent.retention import keep_sweeping
from sayso.chat_agent.rules.state import Policy
from sayso.chat_agent.settings import LINKS_PROMPT, SYSTEM_PROMPT, AgentSettings
from sayso.chat_agent.step import Agent, Step
from sayso.contracts.base import digest
from sayso.contracts.manifest import Manifest
from sayso.event_store.capacity import Capacity
from sayso.manifest.loading import load_manifest
from sayso.messaging.app import run_app
from sayso.messaging.bus import Bus
from sayso.messaging.metrics import watch_streams
from sayso.runtime.tasks import background


def policy_of(settings: AgentSettings, manifest: Manifest, model_name: str) -> Policy:
    # The model never sees these two, so a change of them must not invalidate stored reasoning.
    definitions = (tool.model_dump_json(exclude={"operation", "links"}) for tool in manifest.tools)
    return Policy(
        manifest=manifest,
        system_prompt=settings.system_prompt,
        links_prompt=LINKS_PROMPT if settings.system_prompt == SYSTEM_PROMPT else "",
        has_link_source=bool(settings.source_address or settings.source_folder),
        setup=digest(model_name, settings.system_prompt, *definitions),
        open_turns_per_user=settings.open_turns_per_user,
        user_daily_tokens=settings.user_daily_tokens,
        max_steps=settings.max_steps,
        max_calls_per_step=settings.max_calls_per_step,
        max_rejected_steps=settings.max_rejected_steps,
        step_timeout=timedelta(seconds=settings.step_timeout),
        verdict_timeout=timedelta(seconds=settings.verdict_timeout),
        approval_timeout=timedelta(seconds=settings.approval_timeout),
        result_timeout=timedelta(seconds=settings.result_timeout),
        result_bytes=settings.result_bytes,
        context_budget=settings.context_budget,
        auto_approve_reads=settings.auto_approve_reads,
        always_allow=settings.always_allow,
    )


@asynccontextmanager
async def running(bus: Bus, settings: AgentSettings) -> AsyncIterator[None]:
    manifest = load_manifest(settings.manifest)
    model = open_model(settings, settings.model_concurrency)
    fallbacks = [
        FallbackModel(number, choice, settings.model_concurrency)
        for number, choice in enumerate(settings.model_fallbacks, 1)
    ]
    policy = policy_of(settings, manifest, model.name)
    # Both take a moment, which no user's first message should wait for.
    time_zones()
    if manifest.search:
        policy.search.find("", 1)
    capacity = Capacity(bus, settings.store_soft_limit)
    metrics.STORE_USED.set_function(capacity.used)
    retention = timedelta(days=settings.retention_days)
    conversations = Conversations(bus, policy, settings.cached_conversations, capacity.is_full)
    agent, steps = Agent(bus, conversations, model, settings, fallbacks), set[Step]()
    # They drain in this order, so commands are still served while the last steps finish.
    routers = (
        steps_router(bus, agent, steps),
        deadlines_router(bus, conversations),
        commands_router(bus, conversations),
        signals_router(bus, steps),
        consumer_requests_router(bus),
    )
    async with (
        aclosing(agent.order),
        background(capacity.watch()),
        background(watch_streams(bus)),
        run_app(bus, *routers),
        background(keep_sweeping(bus, conversations, retention, capacity)),
    ):
        # Only now, because the app waits for its checks to pass, and must start on a full store.
        bus.checks.append(capacity.check)
        yield
