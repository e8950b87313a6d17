"""Pydantic AI with its tool search and output limits. It runs in an environment of its own.

Standard input is its settings and then one job a line, as JSON. It prints each answer as a line.
"""

import json
import sys
from functools import partial
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import Request, urlopen

import boto3
from pydantic_ai import Agent, FunctionToolset, Tool
from pydantic_ai.capabilities import ToolSearch
from pydantic_ai.models.bedrock import BedrockConverseModel
from pydantic_ai.providers.bedrock import BedrockProvider
from pydantic_ai_harness.tool_output_limits import (
    Band,
    LocalFileOverflowStore,
    Spill,
    ToolOutputLimits,
    indented_json,
)

SETTINGS = json.loads(sys.stdin.readline())
JSON_BODY = {"Content-Type": "application/json"}


def call_api(operation, /, **arguments):
    """The tools run on the server, since the output limits apply only to those that do."""
    method, path = operation.split()
    rest = {name: value for name, value in arguments.items() if f"{{{name}}}" not in path}
    url = SETTINGS["api_url"] + path.format(**arguments)
    if method == "GET":
        request = Request(f"{url}?{urlencode(rest)}")
    else:
        request = Request(url, json.dumps(rest).encode(), JSON_BODY, method=method)
    with urlopen(request) as response:
        return json.load(response)


def as_tool(tool):
    def run(**arguments):
        return call_api(tool["operation"], **arguments)

    return Tool.from_schema(run, tool["name"], tool["description"], tool["schema"])


def answer(model, tools, *, question, shown):
    limits = ToolOutputLimits(
        bands=[Band(over=SETTINGS["result_bytes"], action=Spill())],
        serializer=indented_json,
        store=LocalFileOverflowStore(base_dir=Path(SETTINGS["folder"])),
    )
    agent = Agent(
        model,
        instructions=SETTINGS["prompt"],
        model_settings={"max_tokens": SETTINGS["max_tokens"]},
        tools=[tool for tool in tools if tool.name in shown],
        toolsets=[FunctionToolset([t for t in tools if t.name not in shown]).defer_loading()],
        capabilities=[ToolSearch(), limits],
    )
    return agent.run_sync(question, event_stream_handler=stream).output


async def stream(_, events):
    """With a handler, the agent uses ConverseStream, as Sayso does."""
    async for _ in events:
        pass


def main():
    client = boto3.client(
        "bedrock-runtime",
        region_name="us-east-1",
        endpoint_url=SETTINGS["model_url"],
        aws_access_key_id="stand-in",
        aws_secret_access_key="stand-in",
    )
    provider = BedrockProvider(bedrock_client=client)
    model = BedrockConverseModel(SETTINGS["model_id"], provider=provider)
    respond = partial(answer, model, [as_tool(tool) for tool in SETTINGS["tools"]])
    for line in sys.stdin:
        print(json.dumps(respond(**json.loads(line))), flush=True)


main()
