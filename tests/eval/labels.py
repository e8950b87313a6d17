"""Reads the labelled answers in answers/. They are model-written and model-labelled.

A line is one answer, with `\\n` for a line break. Each reference is marked `«words|target»`, and
any other link is wrong. A target is one of:

    2/3          file 2, page 3
    sheet        the sheet whose id ends the words; `sheet:A2.0` names it
    ibc          the book, or its chapter or section whose number is in the words
    ibc:1004.5   a section, and `ibc:ch10` a chapter

`?` before a target allows the link without asking for it. `~` marks a paraphrase, which only a
model is expected to link. An answer that starts with `!` is a trap.
"""

import json
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

HERE = Path(__file__).parent
BOOKS = ("cbc", "cbc25", "ibc", "irc")
MARK = re.compile(r"«([^«»]+)\|([?~]?)([^«»|]+)»")
NUMBER = re.compile(r"(?:11B[-– ])?[A-Z]?\d{1,4}[A-Z]?(?:\.\d+)*|(?<= )[A-Z]$|^[A-Z]$")


@dataclass(frozen=True)
class Label:
    start: int
    end: int
    kind: str
    url: str
    need: str


@dataclass(frozen=True)
class Answer:
    text: str
    labels: list[Label]
    is_trap: bool


def answers():
    return [
        parse(line)
        for path in sorted((HERE / "answers").glob("*.txt"))
        for line in path.read_text(encoding="utf-8").splitlines()
    ]


def parse(line):
    marked = line.removeprefix("!").replace("\\n", "\n")
    text, labels, cursor = "", [], 0
    for mark in MARK.finditer(marked):
        text += marked[cursor : mark.start()]
        kind, url = expected(mark[1], mark[3])
        need = {"": "must", "?": "may", "~": "model"}[mark[2]]
        labels.append(Label(len(text), len(text) + len(mark[1]), kind, url, need))
        text, cursor = text + mark[1], mark.end()
    return Answer(text + marked[cursor:], labels, line.startswith("!"))


@cache
def data(name):
    return json.loads((HERE / f"{name}.json").read_text(encoding="utf-8"))


def expected(words, target):
    """The link's kind and URL, worked out from the files without any of the decorator's code."""
    owner, _, key = target.partition(":")
    if "/" in target:
        return "page", page_url(*target.split("/"))
    if owner == "sheet":
        name = (key or re.split(r"[\s/#]", words)[-1]).replace("-", "").upper()
        pages = data("plans/harbor")["pages"]
        [page] = [p for p in pages if (p["sheet_id"] or "").replace("-", "").upper() == name]
        return "sheet", page_url(page["file_id"], page["page_number"])
    book = data(f"books/{owner}")
    root = f"https://codes.iccsafe.org/content/{book['document_slug']}"
    if not (key := key or entry_in(words)):
        return "book", root
    if key.startswith("ch"):
        [chapter] = [c for c in book["chapters"] if c["number"] == key[2:]]
        return "chapter", f"{root}/{chapter['slug']}"
    listed = {s["number"]: (c, s) for c in book["chapters"] for s in c["sections"]}
    while key not in listed and "." in key:
        key = key.rpartition(".")[0]
    chapter, section = listed[key]
    kind = {"tab": "table", "tbl": "table", "fig": "figure"}.get(words[:3].lower(), "section")
    anchor = f"#{section['id']}" if section["id"] else ""
    return kind, f"{root}/{chapter['slug']}{anchor}"


def entry_in(words):
    if re.search(r"(?i)\b(code|[CI]\.?[BR]\.?C)\b", words):
        return ""
    number = re.sub(r"[– ]", "-", NUMBER.search(words)[0])
    return f"ch{number}" if re.fullmatch(r"\d{0,2}[A-Z]?", number) else number


def page_url(file, number):
    return f"/projects/harbor/files/{file}/pages/{number}/preview"
