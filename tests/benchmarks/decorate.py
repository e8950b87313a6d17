"""How long the rules take: on ordinary answers, and on hostile text as it grows."""

import random
import sys
import time
from dataclasses import replace
from itertools import cycle

from sayso.contracts.links import AppObject
from sayso.decorator.books import BookIndex, Catalog, Chapter
from sayso.decorator.references.reference import Scope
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
    "report Chapters " + "1, " * 200,
]  # fmt: skip
OBJECTS = 1_000
HOSTILE_NAMES = [
    # A name, in which {} stands for the object's number, and what the text repeats.
    ("#{}", "#1 "), ("#{}", "#1/"), ("#{}", "step #1, "), ("#{}", "`#1`"), ("#{}", "*#1*!"),
    ("#{}", "#1.com"), ("a " * 140 + "{}", "a "), ("a" * 290 + "{}", "a"), ("Ab {}", "Ab 1 "),
    ("[a] {}", "[a] 1"), ("登" * 290 + "{}", "登"), ("é{}", "e\u0301\u0301"),
    ("Same name", "Same name "), ("ﷺ" * 10 + "{}", "ﷺ"), ("a b {} c", '"a b 1 c d '),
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


def issues():
    chance, words = random.Random(0), PROSE.lower().replace(",", "").replace(".", "").split()
    for number in range(1, OBJECTS + 1):
        title = " ".join(chance.sample(words, chance.randint(3, 9))).capitalize()
        yield AppObject(names=[f"#{number}", title], url=f"/issues/{number}", title=title)


def answers_about(objects):
    chance = random.Random(0)
    for _ in range(500):
        listed = (each.names for each in chance.sample(objects, 12))
        yield "".join(f"I closed {id}, “{title}”. {PROSE}\n\n" for id, title in listed)[:2048]


def ordinary(name, texts, scope):
    texts = list(texts)
    measure(texts[0], scope)
    times, links = zip(*(measure(text, scope) for text in texts), strict=True)
    p50, p95 = (sorted(times)[int(share * len(times))] for share in (0.5, 0.95))
    print(
        f"  {name:18} {sum(links) / len(links):3.0f} links   p50 {p50:5.2f} ms   p95 {p95:5.2f} ms"
    )
    return p95


def hostile_text(scope):
    for unit in HOSTILE:
        yield unit, [("a " + unit * (size // len(unit)), scope) for size in (LIMIT // 4, LIMIT)]


def hostile_names():
    """The text and the number of objects grow together. The text ends with one whole name."""

    def case(name, unit, share):
        names = [name.format(number) for number in range(OBJECTS // share)]
        objects = [AppObject(names=[each], url=f"/{n}") for n, each in enumerate(names)]
        text = f"{unit * (LIMIT // share // len(unit))} {names[1]}"
        return text, Scope(objects=objects, has_source=False)

    for name, unit in HOSTILE_NAMES:
        yield unit, [case(name, unit, 4), case(name, unit, 1)]


def hostile(cases):
    rows = []
    for unit, sizes in cases:
        quarter, whole = (min(measure(*case)[0] for _ in range(2)) for case in sizes)
        rows.append((whole, whole / max(quarter, 1), unit))
    for whole, growth, unit in sorted(rows, reverse=True)[:5]:
        print(f"  {unit[:18]!r:20} {whole:6.0f} ms   {growth:.1f} times a quarter of the text")
    _, growth, unit = max(rows, key=lambda row: row[1])
    print(
        f"  steepest of {len(rows)}: {unit[:18]!r}, {growth:.1f} times (4 is linear, 16 quadratic)"
    )
    return growth


def main():
    scope = large_scope()
    print(f"2 KB answers against a book of {ENTRIES:,} entries, warm")
    p95 = ordinary("ordinary", answers_of_2_kb(PROSE), scope)
    ordinary("citations only", answers_of_2_kb(""), scope)
    print(f"2 KB answers against {OBJECTS:,} objects, warm")
    objects = tuple(issues())
    with_objects = Scope(objects=objects, has_source=False)
    objects_p95 = ordinary("ordinary", answers_about(objects), with_objects)
    print(f"Hostile text of {LIMIT:,} characters, the slowest first")
    growth = hostile(hostile_text(scope))
    print(f"The same length against {OBJECTS:,} hostile names")
    growth = max(growth, hostile(hostile_names()))
    is_met = max(p95, objects_p95) < 10 and growth <= 8
    return None if is_met else "Missed: a p95 under 10 ms, or linear time."


if __name__ == "__main__":
    sys.exit(main())
