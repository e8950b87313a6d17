"""How long the rules take: on ordinary answers, and on hostile text as it grows."""

import sys
import time
from dataclasses import replace
from itertools import cycle

from sayso.decorator.books import BookIndex, Catalog, Chapter
from sayso.decorator.settings import LinkSettings
from tests.eval.labels import answers
from tests.eval.large_book import ENTRIES, padding
from tests.eval.scoring import SCOPE, by_rules

LIMIT = LinkSettings.model_fields["decorator_max_characters"].default
PROSE = (
    "The corridor serves the whole upper floor, so its width and its doors decide how many people "
    "can leave in time. I would raise this with the architect before the next submittal."
)
HOSTILE = [
    "[", "![", "[a](", "*a ", "*_", "`a", "<a ", "<!--", "&#", "\\", " ", "> ", "- a\n", "|a\n",
    "a\n", "1", "1.", "A-", "A ", "§", "Section ", "1013.4, ", "Section 1013.4 ",
    "Section 1013.4 (", "CBC ", "CBC (", "2022 ", "Fire Code ", "S-1, ", "S-1 x ", "page 1, ",
    "page 1 x ", "File 1 ", "this page ", "Roof Plan ", "**A2.0**,", "a@a.", "Chapter 1. A ",
]  # fmt: skip


def large_scope():
    default, *others = SCOPE.catalog.entries
    chapters = (*default.book.chapters, Chapter(**padding(len(default.sections))))
    book = BookIndex(default.book.model_copy(update={"chapters": chapters}))
    return replace(SCOPE, catalog=Catalog((book, *others)))


def measure(text, scope):
    """CPU time, so that other work on the machine is not counted."""
    started = time.process_time()
    links = by_rules(text, scope).links
    return (time.process_time() - started) * 1000, len(links)


def answers_of_2_kb(filler):
    sentences = cycle(answer.text for answer in answers() if not answer.is_trap)
    for _ in range(500):
        text = ""
        while len(text) < 2048:
            text += f"{next(sentences)} {filler}\n\n"
        yield text[:2048]


def ordinary(name, filler, scope):
    texts = list(answers_of_2_kb(filler))
    measure(texts[0], scope)
    times, links = zip(*(measure(text, scope) for text in texts), strict=True)
    p50, p95 = (sorted(times)[int(share * len(times))] for share in (0.5, 0.95))
    print(
        f"  {name:18} {sum(links) / len(links):3.0f} links   p50 {p50:5.2f} ms   p95 {p95:5.2f} ms"
    )
    return p95


def hostile(scope):
    rows = []
    for unit in HOSTILE:
        texts = ("a " + unit * (size // len(unit)) for size in (LIMIT // 4, LIMIT))
        quarter, whole = (min(measure(text, scope)[0] for _ in range(2)) for text in texts)
        rows.append((whole, whole / max(quarter, 1), unit))
    for whole, growth, unit in sorted(rows, reverse=True)[:5]:
        print(f"  {unit!r:20} {whole:6.0f} ms   {growth:.1f} times a quarter of the text")
    _, growth, unit = max(rows, key=lambda row: row[1])
    print(f"  steepest of {len(rows)}: {unit!r}, {growth:.1f} times (4 is linear, 16 quadratic)")
    return growth


def main():
    scope = large_scope()
    print(f"2 KB answers against a book of {ENTRIES:,} entries, warm")
    p95 = ordinary("ordinary", PROSE, scope)
    ordinary("citations only", "", scope)
    print(f"Hostile text of {LIMIT:,} characters, the slowest first")
    growth = hostile(scope)
    return "Missed: a p95 under 10 ms, or linear time." if p95 >= 10 or growth > 8 else None


if __name__ == "__main__":
    sys.exit(main())
