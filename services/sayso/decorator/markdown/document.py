"""Splits an answer into passages, and works out which passage each one continues."""

import re
from dataclasses import dataclass, field
from itertools import accumulate

from markdown_it.token import Token

from sayso.decorator.markdown.parser import PARSER, Definitions
from sayso.decorator.markdown.passages import Passage

_VERBATIM = re.compile(r"[^\s|][^\n|]*|\|")
_BOLD_LINE = re.compile(r"\*\*[^*\n]+(?<![.!?])\*\*:?")
_BOLD_LEVEL = 7
"""Chat answers use a line in bold as their lowest heading."""
_LABELLED = re.compile(r"(\w{1,12}):\s")
_FIELD_LENGTH = 80
_INTRODUCED = ("bullet_list", "ordered_list", "table", "blockquote")


@dataclass(frozen=True)
class Document:
    markdown: str
    passages: list[Passage]
    definitions: Definitions


def read(markdown: str) -> Document:
    definitions: Definitions = {}
    tokens = PARSER.parse(markdown, definitions)
    source = _Source(markdown)
    outline = _Outline()
    passages = []
    for index, token in enumerate(tokens):
        if token.type == "inline" and token.map:
            anchors = source.anchors(token.content, token.map[0])
            passage = Passage(token.content, token.children or [], anchors)
            outline.place(passage, tokens[index - 1], token.map[1])
            passages.append(passage)
        elif token.tag not in ("p", "td", "th"):
            outline.step(token)
    return Document(markdown, passages, definitions)


class _Source:
    """The parser gives only line numbers, so each block's text is looked up from there."""

    def __init__(self, markdown: str) -> None:
        self._text = markdown.replace("\0", "\ufffd")
        lines = markdown.replace("\r\n", " \n").replace("\r", "\n").split("\n")
        self._lines = [0, *accumulate(len(line) + 1 for line in lines[:-1])]
        self._cursor = 0

    def anchors(self, content: str, line: int) -> list[tuple[int, int]]:
        anchors, offset = [], 0
        for number, text in enumerate(content.split("\n"), line):
            self._cursor = max(self._cursor, self._lines[number])
            for start, part in _verbatim_parts(text):
                found = self._text.index(part, self._cursor)
                anchors.append((offset + start, found))
                self._cursor = found + len(part)
            offset += len(text) + 1
        return anchors


def _verbatim_parts(line: str) -> list[tuple[int, str]]:
    """A table cell comes with its pipes unescaped, so they are looked up one by one."""
    if "|" in line:
        return [(part.start(), part[0]) for part in _VERBATIM.finditer(line)]
    text = line.lstrip()
    return [(len(line) - len(text), text)] if text else []


@dataclass
class _Outline:
    """Follows the blocks in order, and gives each passage its heading, lead-in and table row."""

    headings: list[tuple[int, Passage]] = field(default_factory=list)
    """The headings above the current passage, with their levels."""
    record: dict[str, str] = field(default_factory=dict)
    previous: Passage | None = None
    previous_end: int = 0
    introductions: list[Passage | None] = field(default_factory=list)
    headers: list[Passage] = field(default_factory=list)
    row: list[Passage] = field(default_factory=list)

    def step(self, token: Token) -> None:
        block = token.type.rpartition("_")[0]
        if block in _INTRODUCED and token.map:
            self.introductions.append(self._introduction(token.map[0]))
            self.headers = []
        elif block in _INTRODUCED:
            self.introductions.pop()
        if block in (*_INTRODUCED, "list_item"):
            self.previous = None
        if block == "tr":
            self.row, self.record = [], {}

    def place(self, passage: Passage, container: Token, end_line: int) -> None:
        if container.type == "heading_open":
            self._head(passage, int(container.tag[1]))
        elif not self.introductions and _BOLD_LINE.fullmatch(passage.source):
            self._head(passage, _BOLD_LEVEL)
        elif container.tag == "p" and self.previous and self.previous.text.endswith(":"):
            passage.lead = self.previous
        else:
            passage.lead = self.row[-1] if self.row else self._enclosing()
        if container.type == "th_open":
            self.headers.append(passage)
        elif container.type == "td_open":
            passage.header = self.headers[len(self.row)]
            self._add_to_record(passage, passage.header.text, passage.text)
            if self.row:
                self.row[-1].next_cell = passage
            self.row.append(passage)
        elif labelled := _LABELLED.match(passage.text):
            self._add_to_record(passage, labelled[1], passage.text[labelled.end() :])
        else:
            self.record = {}
        self.previous, self.previous_end = passage, end_line

    def _head(self, passage: Passage, level: int) -> None:
        self.headings = [heading for heading in self.headings if heading[0] < level]
        passage.lead = self.headings[-1][1] if self.headings else None
        passage.is_heading = level < _BOLD_LEVEL or not passage.text.endswith(":")
        self.headings.append((level, passage))

    def _add_to_record(self, passage: Passage, label: str, value: str) -> None:
        passage.label = label[:_FIELD_LENGTH].lower()
        if passage.label in self.record:
            self.record = {}
        self.record[passage.label] = value[:_FIELD_LENGTH]
        passage.record = self.record

    def _enclosing(self) -> Passage | None:
        if self.introductions:
            return self.introductions[-1]
        return self.headings[-1][1] if self.headings else None

    def _introduction(self, line: int) -> Passage | None:
        if self.previous and (self.previous_end == line or self.previous.text.endswith(":")):
            return self.previous
        return self._enclosing()
