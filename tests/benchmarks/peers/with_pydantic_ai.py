"""Pydantic AI: external (deferred) tools, and each run's new messages appended to a Redis list."""

from pydantic_ai import (
    Agent,
    DeferredToolRequests,
    DeferredToolResults,
    ExternalToolset,
    ModelMessagesTypeAdapter,
    PartDeltaEvent,
    PartStartEvent,
    TextPart,
    TextPartDelta,
    ToolDefinition,
)
from pydantic_ai.models.bedrock import BedrockConverseModel
from pydantic_ai.providers.bedrock import BedrockProvider
from redis.asyncio import Redis

from tests.benchmarks.peers.serving import SETTINGS, TOOLS, bedrock_client, remember, streaming

tools = [
    ToolDefinition(
        name=tool["name"], description=tool["description"], parameters_json_schema=tool["arguments"]
    )
    for tool in TOOLS
]
agent = Agent(
    BedrockConverseModel(
        SETTINGS.model_id, provider=BedrockProvider(bedrock_client=bedrock_client())
    ),
    instructions=SETTINGS.prompt,
    model_settings={"max_tokens": SETTINGS.max_tokens},
    toolsets=[ExternalToolset(tools)],
    output_type=[str, DeferredToolRequests],
)
redis = Redis.from_url(SETTINGS.store)
histories = {}
"""For each conversation, how many of its runs this process has, and their messages."""


async def respond(request, say):
    key, results = request["conversation"], None
    runs, history = histories.pop(key, (0, []))
    # Like a chat-agent, it reads and parses only what another process has added.
    for stored in await redis.lrange(key, runs, -1):
        runs, history = runs + 1, history + ModelMessagesTypeAdapter.validate_json(stored)
    if "call" in request:
        results = DeferredToolResults(calls={request["call"]: request["result"]})

    async def forward_text(_, events):
        async for event in events:
            match event:
                case PartStartEvent(part=TextPart(content=text)):
                    await say(text)
                case PartDeltaEvent(delta=TextPartDelta(content_delta=text)):
                    await say(text)

    run = await agent.run(
        request.get("text"),
        message_history=history,
        deferred_tool_results=results,
        event_stream_handler=forward_text,
    )
    await redis.rpush(key, run.new_messages_json())
    remember(histories, key, (runs + 1, run.all_messages()))
    calls = run.output.calls if isinstance(run.output, DeferredToolRequests) else []
    return [
        {"call": call.tool_call_id, "tool": call.tool_name, "arguments": call.args_as_dict()}
        for call in calls
    ]


app = streaming(respond)
