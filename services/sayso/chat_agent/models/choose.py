"""Open the model that the settings name. Only that vendor's SDK is imported."""

from importlib.util import find_spec

from sayso.chat_agent.models.port import Model
from sayso.chat_agent.models.settings import ModelSettings
from sayso.contracts.base import SaysoError


def open_model(settings: ModelSettings, concurrency: int) -> Model:
    """`concurrency` is the most calls that will run at once. Raises `SaysoError`."""
    match settings.model:
        case "bedrock":
            from sayso.chat_agent.models.bedrock.model import BedrockModel

            return BedrockModel(settings, concurrency)
        case "gemini":
            from sayso.chat_agent.models.gemini import GeminiModel

            return GeminiModel(settings, concurrency)
        case "openai":
            if find_spec("openai") is None:
                raise SaysoError(
                    "SAYSO_MODEL=openai needs the openai package. Install Sayso with its `openai` "
                    "extra, or run: pip install openai"
                )
            from sayso.chat_agent.models.openai import OpenAIModel

            return OpenAIModel(settings)
