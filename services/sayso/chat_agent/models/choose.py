"""Open the models that the settings name. Only their vendors' SDKs are imported."""

from collections.abc import Callable
from importlib.util import find_spec

from sayso.chat_agent.models.port import Model, ModelError, Prompt
from sayso.chat_agent.models.settings import ModelChoice, about_fallback
from sayso.contracts.base import SaysoError
from sayso.contracts.history import ModelReply


def open_model(settings: ModelChoice, concurrency: int) -> Model:
    """`concurrency` is the most calls that will run at once. Raises `SaysoError`."""
    match settings.model:
        case "bedrock":
            from sayso.chat_agent.models.bedrock.model import BedrockModel

            return BedrockModel(settings, concurrency)
        case "gemini" | "vertex":
            from sayso.chat_agent.models.gemini.model import GeminiModel

            return GeminiModel(settings, concurrency)
        case "openai" | "azure":
            if find_spec("openai") is None:
                raise SaysoError(
                    f"SAYSO_MODEL={settings.model} needs the openai package. Install Sayso with "
                    "its `openai` extra, or run: pip install openai"
                )
            from sayso.chat_agent.models.openai.model import OpenAIModel

            return OpenAIModel(settings)


class FallbackModel:
    """A model from SAYSO_MODEL_FALLBACKS, whose errors say which entry to change."""

    def __init__(self, number: int, settings: ModelChoice, concurrency: int) -> None:
        self._number = number
        try:
            self._model = open_model(settings, concurrency)
        except SaysoError as error:
            raise SaysoError(about_fallback(number, str(error))) from None
        self.name = self._model.name

    async def reply(self, prompt: Prompt, on_text: Callable[[str], None]) -> ModelReply:
        try:
            return await self._model.reply(prompt, on_text)
        except ModelError as error:
            error.args = (about_fallback(self._number, str(error)),)
            raise

    async def aclose(self) -> None:
        await self._model.aclose()
