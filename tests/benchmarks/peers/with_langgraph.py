"""LangGraph: a model node, a node that interrupts for the browser, and checkpoints in SQLite.

SQLite needs no server, so it is the cheapest of the durable checkpointers.
"""

import json

import aiosqlite
from langchain_aws import ChatBedrockConverse
from langchain_core.messages import AIMessageChunk, HumanMessage, SystemMessage, ToolMessage
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.types import Command, interrupt

from tests.benchmarks.peers.serving import SETTINGS, TOOLS, bedrock_client, remember, streaming

model = ChatBedrockConverse(
    model=SETTINGS.model_id,
    max_tokens=SETTINGS.max_tokens,
    client=bedrock_client(),
    bedrock_client=bedrock_client("bedrock"),
    disable_streaming=False,
).bind_tools(
    [
        {"name": t["name"], "description": t["description"], "parameters": t["arguments"]}
        for t in TOOLS
    ]
)


def ask_model(state):
    # Not async: the stream is then read in one thread, without a hop for every chunk.
    return {"messages": [model.invoke([SystemMessage(SETTINGS.prompt), *state["messages"]])]}


async def ask_browser(state):
    [call] = state["messages"][-1].tool_calls
    result = interrupt({"call": call["id"], "tool": call["name"], "arguments": call["args"]})
    return {"messages": [ToolMessage(json.dumps(result), tool_call_id=call["id"])]}


async def after_model(state):
    return "browser" if state["messages"][-1].tool_calls else END


builder = StateGraph(MessagesState)
builder.add_node("model", ask_model)
builder.add_node("browser", ask_browser)
builder.add_edge(START, "model")
builder.add_conditional_edges("model", after_model, ["browser", END])
builder.add_edge("browser", "model")
graph = None


class CachingSerializer(JsonPlusSerializer):
    """Like a chat-agent, a process does not parse the history that it has just stored itself."""

    def __init__(self):
        super().__init__()
        self.checkpoints = {}

    def dumps_typed(self, value):
        stored = super().dumps_typed(value)
        if isinstance(value, dict) and "channel_values" in value:
            remember(self.checkpoints, stored, value)
        return stored

    def loads_typed(self, stored):
        return self.checkpoints.pop(stored, None) or super().loads_typed(stored)


async def start():
    global graph
    checkpointer = AsyncSqliteSaver(
        await aiosqlite.connect(SETTINGS.store), serde=CachingSerializer()
    )
    await checkpointer.setup()
    # No fsync for each write, as with NATS.
    await checkpointer.conn.execute("pragma synchronous = normal")
    graph = builder.compile(checkpointer=checkpointer)


async def respond(request, say):
    if "call" in request:
        given = Command(resume=request["result"])
    else:
        given = {"messages": [HumanMessage(request["text"])]}
    config = {"configurable": {"thread_id": request["conversation"]}}
    # "exit" writes the fewest checkpoints: one at the interrupt and one at the end.
    stream = graph.astream(given, config, stream_mode=["messages", "updates"], durability="exit")
    calls = []
    async for mode, item in stream:
        if mode == "updates":
            calls += [waiting.value for waiting in item.get("__interrupt__", ())]
        elif isinstance(item[0], AIMessageChunk):
            await say(str(item[0].text))
    return calls


app = streaming(respond, start)
