"""Decorates one answer: the rules first, and then the model for what they leave."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, TypeVar

from sayso.contracts.base import SaysoError
from sayso.contracts.links import Decoration
from sayso.decorator.agent.paraphrases import checked_suggestions, has_paraphrase
from sayso.decorator.kinds import load_kinds
from sayso.decorator.markdown.document import read
from sayso.decorator.metrics import MODEL_CALLS, MODEL_TOKENS
from sayso.decorator.references.reference import Answer, Scope
from sayso.decorator.references.resolver import Decision, decide, resolve, write
from sayso.decorator.settings import LinkSettings, Mode

if TYPE_CHECKING:
    from sayso.decorator.agent.gemini import Gemini

T = TypeVar("T")

_QUICK_CHARACTERS = 4_000
"""Anything longer is parsed and written in a thread, so that it does not hold up other answers."""


class Decorator:
    def __init__(self, settings: LinkSettings, model: "Gemini | None" = None) -> None:
        self._limit = settings.decorator_max_characters
        self._always_asks = settings.mode is Mode.model
        self._model = model
        self._kinds = load_kinds()
        self._kind_timeout = settings.decorator_kind_timeout

    async def decorate(self, text: str, scope: Scope) -> Decoration:
        decoration, _ = await self.decorate_and_explain(text, scope)
        return decoration

    async def decorate_and_explain(
        self, text: str, scope: Scope
    ) -> tuple[Decoration, list[Decision]]:
        if len(text) > self._limit:
            reason = f"The answer is longer than {self._limit:,} characters."
            return Decoration(markdown=text, skipped=reason), []
        document = await _computed(text, lambda: read(text))
        answer = Answer(document.passages, scope)
        by_kind = await asyncio.gather(
            *(kind.references(answer, self._kind_timeout) for kind in self._kinds)
        )
        claims = await _computed(text, lambda: resolve(by_kind))
        model = self._model if scope.has_source else None
        passages = [
            passage
            for passage in document.passages
            if model and (self._always_asks or has_paraphrase(passage, claims, scope))
        ]
        usage = None
        if model and passages:
            consultation = await model.consult(passages, scope)
            usage = consultation.usage
            MODEL_CALLS.labels(consultation.outcome).inc()
            MODEL_TOKENS.labels("input").inc(usage.input_tokens + usage.cache_read_tokens)
            MODEL_TOKENS.labels("output").inc(usage.output_tokens)
            claims.add(checked_suggestions(consultation.suggestions, passages, claims, scope))
        decisions = await _computed(text, lambda: decide(document, claims))
        return write(document, decisions).model_copy(update={"usage": usage}), decisions


async def _computed(text: str, work: Callable[[], T]) -> T:
    return work() if len(text) <= _QUICK_CHARACTERS else await asyncio.to_thread(work)


@asynccontextmanager
async def open_decorator(settings: LinkSettings) -> AsyncIterator[Decorator]:
    if settings.mode is Mode.rules:
        yield Decorator(settings)
        return
    if settings.gemini_api_key is None:
        raise SaysoError(f"The mode `{settings.mode}` needs SAYSO_GEMINI_API_KEY.")
    from sayso.decorator.agent import gemini  # The SDK takes a second to import.

    async with gemini.connect(settings.gemini_api_key.get_secret_value(), settings) as model:
        yield Decorator(settings, model)
