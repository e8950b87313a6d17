"""Reasoning that comes as text, in tags before the answer. Nova, DeepSeek-R1 and Qwen write it."""

import re
from collections.abc import Callable

_TAGS = ("<think>", "<thinking>")
_OPENING = re.compile(r"\s*<(think|thinking)>")


def split_thinking(text: str) -> tuple[str, str]:
    """The reasoning and the answer. After a tag that is never closed, all is reasoning."""
    thoughts = []
    while opening := _OPENING.match(text):
        thought, _, text = text[opening.end() :].partition(f"</{opening[1]}>")
        thoughts.append(thought.strip())
        text = text.lstrip()
    return "\n".join(thoughts), text


def answer_only(on_text: Callable[[str], object]) -> Callable[[str], None]:
    """Hold streamed text back until it is clear that the answer has begun."""
    held: str | None = ""

    def take(piece: str) -> None:
        nonlocal held
        # Half a surrogate pair is valid JSON, but cannot be sent to a tab. This raises for it.
        piece.encode()
        if held is None:
            on_text(piece)
            return
        held += piece
        _, answer = split_thinking(held)
        if not any(tag.startswith(answer.lstrip()) for tag in _TAGS):
            held = None
            on_text(answer)

    return take
