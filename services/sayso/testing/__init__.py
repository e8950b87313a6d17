"""Stand-ins for the models: loopback servers that speak each vendor's protocol from a script.

They are not language models. They refuse the requests that the real services are known to refuse.
"""

from sayso.testing.bedrock import BedrockStandIn, check_bedrock_request
from sayso.testing.gemini import GeminiStandIn
from sayso.testing.offline import offline_model
from sayso.testing.openai import OpenAIStandIn
from sayso.testing.request import Refusal, Request, Result
from sayso.testing.script import Call, Gate, Reasoning, Reply, Script

__all__ = [
    "BedrockStandIn",
    "Call",
    "Gate",
    "GeminiStandIn",
    "OpenAIStandIn",
    "Reasoning",
    "Refusal",
    "Reply",
    "Request",
    "Result",
    "Script",
    "check_bedrock_request",
    "offline_model",
]
