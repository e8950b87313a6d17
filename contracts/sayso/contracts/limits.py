"""Limits that are part of the protocol. Those that an operator can change are settings."""

from pydantic import JsonValue

EDITS_PER_CALL = 20
REFUSED_EDITS_PER_CALL = 100
FEEDBACK_PER_TURN = 20
FRAME_BYTES = 128 * 1024
JSON_DEPTH = 32
MESSAGE_CHARACTERS = 16_000
NOTE_CHARACTERS = 1_000
REASON_CHARACTERS = 1_000
TITLE_CHARACTERS = 80
LISTED_CONVERSATIONS = 200
"""In a user's index, and in a list that names no limit."""
MOST_LISTED_CONVERSATIONS = 2_000
RESULT_BYTES = 4096
"""By default. A setting or a tool can choose any size up to `MOST_RESULT_BYTES`."""
MOST_RESULT_BYTES = FRAME_BYTES // 2
HEADERS_PER_TOOL = 12
HEADER_CHARACTERS = 2_000
OBJECTS_PER_RESULT = 1_000
REPORTED_BYTES = 112 * 1024
"""For a result's body, headers and objects together. The names of omitted objects fit beside it."""
OBJECTS_PER_CONVERSATION = 2_000
OBJECT_BYTES_PER_CONVERSATION = 384 * 1024
BYTES_PER_TOKEN = 3
"""Few, so that an estimate of a history or a text file errs high."""


def is_too_deep(value: JsonValue, levels: int = JSON_DEPTH) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(is_too_deep(child, levels - 1) for child in children)
