"""Pages by number: "File 1, Page 6", "pages 2 and 3 of file 1", or "page 6" of the current file."""

import re
from collections.abc import Iterator, Sequence

from sayso.decorator.markdown.passages import Passage
from sayso.decorator.plans import PlanIndex
from sayso.decorator.references.other_documents import has_another_source, introductions, run_up
from sayso.decorator.references.reference import Outcome, Reference, Scope
from sayso.decorator.references.scanning import at_words, before, ending, words
from sayso.decorator.references.wording import AND, RANGE, UNIT, sentence_around

_NUMBERED = r"(?:\s(?:no\.?|number|id))?:?\s?#?"
_KEYWORD = rf"(?<![\w.-])(?:pages?|pgs?\.?|pp?\.){_NUMBERED}"
_KEYWORD_STARTS = ("pag", "pg", "pp.", "p.")
_NUMBER = rf"\d{{1,5}}(?!\w|\.\d|,\d{{3}}|/\d|{UNIT})"
_PAGES = words(
    rf"(?P<keyword>{_KEYWORD}){_NUMBER}"
    rf"(?:(?:{AND}|{RANGE}|,\s?)(?:(?:on\s)?{_KEYWORD})?{_NUMBER}){{0,40}}"
)
_ITEM = words(rf"(?:{_KEYWORD})?(\d+)")
_FILE = rf"\bfile{_NUMBERED}(?P<file>(?<=[\s#:])\w[\w-]{{0,40}}|\d+)"
_ANY_FILE = words(_FILE)
_FILE_BEFORE = ending(rf"{_FILE}(?:'s)?\s?[,:;/|>–—(-]?\s?(?:(?:on|at)\s)?")
_FILE_AFTER = words(
    rf"(?:,?\s(?P<of>of|in|from|on)\s|\s?(?P<bracket>\()|\s?[,/–—-]?\s?){_FILE}"
    rf"(?P<has_pages>\s?[,:/]?\s?{_KEYWORD}\d)?"
)
_THIS_FILE = words(r"\s(?:of|in)\s(?:this|the\scurrent)\sfile\b")
_FILE_AS_TOPIC = words(rf"{_FILE}\s(?:is|has|holds|contains|covers)\b")
_SHEET_BEFORE = re.compile(r"([\w.-]+)\)?(?:\s\(|,\s|\s(?:is\s)?(?:on|at)\s|\sis\s)\Z")
_SHEET_AFTER = words(r"\s\((?:sheet\s)?([\w.-]+)")


def find(passages: Sequence[Passage], scope: Scope) -> Iterator[Reference]:
    for passage in passages:
        taken = 0
        for pages in at_words(passage.text, _KEYWORD_STARTS, _PAGES):
            file, (start, end) = _file_named_with(pages, taken, scope.plan)
            taken = end
            foreign = (
                file is None
                and not _THIS_FILE.match(passage.text, pages.end())
                and has_another_source(passage, *pages.span())
            )
            file = file or _file_implied(passage, pages, scope)
            items = _items(pages)
            for item in items:
                span = (start, end) if len(items) == 1 else item.span()
                if item is items[0]:
                    span = (start, span[1])
                outcome = "foreign" if foreign else _resolve(file, int(item[1]), scope)
                yield Reference(passage, span, "page", outcome, core=item.span(1))


def _items(pages: re.Match[str]) -> list[re.Match[str]]:
    """In "on page 2, 3 doors lack closers", the 3 is no page."""
    text = pages.string
    items = list(_ITEM.finditer(text, *pages.span()))
    is_plural = re.match(r"pages|pgs|pp", pages["keyword"], re.IGNORECASE)
    last = items[-1]
    dangles = len(items) > 1 and last[0].isdigit() and re.match(r"\s[a-z]", text[last.end() :][:2])
    if dangles and not _FILE_AFTER.match(text, last.end()):
        joiner = text[items[-2].end() : last.start()]
        if joiner == ", " or (not is_plural and len(joiner) > 1):
            return items[:-1]
    return items


def _file_id(mention: re.Match[str] | None, plan: PlanIndex | None) -> str | None:
    name = mention["file"] if mention else ""
    known = plan.files.get(name.lower()) if plan else None
    return known or (name if re.search(r"\d|^[A-Z]$", name) else None)


def _file_named_with(
    pages: re.Match[str], taken: int, plan: PlanIndex | None
) -> tuple[str | None, tuple[int, int]]:
    """The file that stands next to these pages, and the span of both together."""
    text = pages.string
    ahead = before(_FILE_BEFORE, text, pages.start())
    behind = _FILE_AFTER.match(text, pages.end())
    first = _file_id(ahead, plan) if ahead and ahead.start() >= taken else None
    second = _file_id(behind, plan)
    if behind and second and (behind["of"] or not (first or behind["has_pages"])):
        return second, (pages.start(), pages.end() if behind["bracket"] else behind.end("file"))
    if ahead and first:
        return first, (pages.start() if "(" in ahead[0] else ahead.start(), pages.end())
    return None, pages.span()


def _file_implied(passage: Passage, pages: re.Match[str], scope: Scope) -> str | None:
    """The file that is named nearby, or that holds a sheet named nearby, or else the open one."""
    text, plan = passage.text, scope.plan
    if plan is None or _THIS_FILE.match(text, pages.end()):
        return scope.context.file
    for beside in before(_SHEET_BEFORE, text, pages.start()), _SHEET_AFTER.match(text, pages.end()):
        sheet = plan.sheet(beside[1], scope.context.file) if beside else None
        if sheet and sheet.file_id != scope.context.file:
            return sheet.file_id if str(sheet.page_number) in re.findall(r"\d+", pages[0]) else None
    sentence = text[sentence_around(text, pages.start())[0] : pages.start()]
    for words_before in sentence, *introductions(passage):
        for mention in reversed(list(_ANY_FILE.finditer(words_before))):
            if file := _file_id(mention, plan):
                return file
    if "file" in passage.record:
        return plan.files.get(
            passage.record["file"].lower().removeprefix("file ").partition(" (")[0]
        )
    # After "File 3 holds the framing.", a bare page may be of either file.
    topics = {_file_id(m, plan) for m in _FILE_AS_TOPIC.finditer(run_up(passage, pages.start()))}
    return scope.context.file if topics <= {None, scope.context.file} else None


def _resolve(file: str | None, number: int, scope: Scope) -> Outcome:
    if file is None or scope.plan is None:
        return "unavailable"
    return scope.link_to(scope.plan.pages.get((file, number)))
