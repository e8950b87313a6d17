"""Where a server departs from what most accept, so that its requests must differ.

A model's id tells for the well-known ones. An Azure deployment or a self-hosted model can have any
name, so the words in which a server refuses a request tell as well.
"""

import re
from enum import Enum


class Quirk(Enum):
    """Each has a pattern for the ids of models that have it, and one for their refusal."""

    NO_REASONING_WITH_TOOLS = r"^gpt-5\.6", r"set reasoning_effort to 'none'"
    NEW_LIMIT_NAME = r"^(gpt-5|o\d)", r"use 'max_completion_tokens' instead"
    REASONING_IN_EVERY_REPLY = (
        r"^deepseek-(reasoner|v4|flash)",
        r"reasoning_content.* must be passed back|missing `reasoning_content`",
    )
    NO_USER_AFTER_RESULT = r"(mi[sx]|minis|magis|codes|devs|pix)tral", r"'user' after role 'tool'"
    NINE_CHARACTER_IDS = r"(mi[sx]|minis|magis|codes|devs|pix)tral", r"with a length of 9|length 9"

    def __init__(self, model_ids: str, refusal: str) -> None:
        self.model_ids = re.compile(model_ids, re.IGNORECASE)
        self.refusal = re.compile(refusal, re.IGNORECASE)


def known_for(model_id: str) -> frozenset[Quirk]:
    return frozenset(quirk for quirk in Quirk if quirk.model_ids.search(model_id))


def shown_by(refusal: str) -> frozenset[Quirk]:
    return frozenset(quirk for quirk in Quirk if quirk.refusal.search(refusal))
