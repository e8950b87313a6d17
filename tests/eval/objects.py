"""`make eval`: how well mentions of an app's objects are linked, from the responses onwards.

Each JSON file of a folder has an `origin`, `tools` (a tool's link rules), `results` (a `tool` and
its response's `body`) and `answers` (the `results` that came before it, `trap` and `text`). In a
text, ⟦words|absolute URL⟧ marks a mention that must be linked. Any other link is wrong.
"""

import argparse
import asyncio
import json
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

from sayso.chat_agent.rules.objects import KnownObjects, for_text, with_result
from sayso.contracts.manifest import LinkRule
from sayso.contracts.objects import held_to, objects_in
from sayso.decorator.decorating import Decorator
from sayso.decorator.references.reference import Scope
from sayso.decorator.settings import LinkSettings

HELD_OUT = Path(__file__).with_name("objects")
TUNING = Path(__file__).with_name("objects-tuning")
RECALL, PRECISION = 0.95, 0.995
MARK = re.compile(r"⟦([^⟦⟧]+)\|([^⟦⟧|]+)⟧")


@dataclass
class Score:
    answers: int = 0
    traps: int = 0
    wanted: int = 0
    made: int = 0
    right: int = 0
    faults: list = field(default_factory=list)

    def add(self, text, wanted, made, is_trap):
        """A link is right if it has exactly a mark's words and URL."""
        self.answers += 1
        self.traps += is_trap
        self.wanted += len(wanted)
        self.made += len(made)
        self.right += len(wanted & made)
        for fault, links in ("missed", wanted - made), ("wrong", made - wanted):
            for start, end, url in sorted(links):
                around = text[max(0, start - 60) : end + 60]
                self.faults.append(f"{fault}: {text[start:end]!r} -> {url} in {around!r}")

    @property
    def recall(self):
        return self.right / max(self.wanted, 1)

    @property
    def precision(self):
        return self.right / self.made if self.made else 1


def unmarked(marked):
    """The text without its marks, and the start, end and URL of each."""
    first, *rest = MARK.split(marked)
    text, wanted = first, set()
    for words, url, following in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        wanted.add((*without_backticks(len(text), words), url))
        text += words + following
    if "⟦" in text or "⟧" in text:
        raise ValueError(f"A mark is not of the form ⟦words|URL⟧ in {marked!r}.")
    return text, wanted


def without_backticks(start, words):
    return start + len(words) - len(words.lstrip("` ")), start + len(words.rstrip("` "))


def objects_for(text, results, app):
    """What the agent hands the decorator, after the results have come in this order."""
    known = KnownObjects()
    for turn, name in enumerate(results):
        result = app["results"][name]
        rules = [LinkRule.model_validate(rule) for rule in app["tools"][result["tool"]]]
        found = held_to([app["origin"]], objects_in(result["body"], rules, app["origin"]))
        known = with_result(known, turn, found)
    return for_text(known, text)


async def score(folder):
    decorator, total = Decorator(LinkSettings(decorator_mode="rules")), Score()
    for path in sorted(folder.glob("*.json")):
        app = json.loads(path.read_bytes())
        for answer in app["answers"]:
            text, wanted = unmarked(answer["text"])
            scope = Scope(objects=objects_for(text, answer["results"], app), has_source=False)
            links = (await decorator.decorate(text, scope)).links
            made = {(*without_backticks(x.span.start, x.span.text), x.target) for x in links}
            total.add(text, wanted, made, answer.get("trap", False))
    return total


async def report(name, folder, lists_misses):
    total = await score(folder)
    if not total.answers:
        sys.exit(f"{folder} is missing or holds no answers.")
    print(f"objects, {name}: {total.answers} model-labelled answers, {total.traps} of them traps")
    print(f"  recall    {total.recall:7.2%}  ({total.right} of {total.wanted} mentions)")
    print(f"  precision {total.precision:7.2%}  ({total.right} of {total.made} links)")
    for fault in total.faults if lists_misses else ():
        print(f"  {fault}")
    return {
        f"recall of {RECALL:.0%} on objects, {name}": total.recall >= RECALL,
        f"precision of {PRECISION:.1%} on objects, {name}": total.precision >= PRECISION,
    }


def arguments(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--misses", action="store_true", help="list objects' missed and wrong links"
    )
    parser.add_argument("--objects", type=Path, help="score this folder of answers about objects")
    return parser.parse_args()


async def bars(given):
    folders = {"tuning": TUNING, "held-out": HELD_OUT}
    met = {}
    for name, folder in ({"given": given.objects} if given.objects else folders).items():
        met |= await report(name, folder, given.misses)
    return met


def verdict(met):
    missed = [bar for bar, is_met in met.items() if not is_met]
    return f"Missed: {', '.join(missed)}." if missed else None


if __name__ == "__main__":
    sys.exit(verdict(asyncio.run(bars(arguments(__doc__)))))
