"""The stand-in's script for the eval. It matches words, and is no language model.

It makes the calls that a model would make, so the token counts and the round trips are realistic.
Its links say nothing about how well Gemini would do.
"""

import re

from sayso.testing import Call, Reply

LATENCY = 0.4
"""Seconds for each call. An assumption, not a measurement of Gemini."""

PHRASE = re.compile(
    r"the (?:(?:chapter|section|sheet) (?:on|with the) \w+(?: (?:signs|details))?"
    r"|(?:\w+ ){1,2}(?:drawing|plan|layout|diagram|chapter))",
    re.IGNORECASE,
)
FILLER = {"the", "on", "with", "drawing", "plan", "layout", "chapter", "section", "sheet"}


def reply(request):
    """It asks for titles only if a phrase matches none of those that came with the request."""
    listings = [request.system.partition("Likely targets:\n")[2]]
    listings += [result.text for result in request.results]
    titles = dict(re.findall(r"^(\S+) (.+)", "\n".join(listings), re.MULTILINE))
    targets = {phrase: matching(phrase, titles) for phrase in PHRASE.findall(request.text)}
    if not request.results:
        plan = re.search(r"Plan: (\S+)", request.system)[1]
        book = re.search(r"first: (\S+)", request.system)[1]
        if calls := [look_up(phrase, plan, book) for phrase in targets if not targets[phrase]]:
            return Reply(*calls, latency=LATENCY)
    links = [
        {"quote": phrase, "target": found[0]}
        for phrase, found in targets.items()
        if len(found) == 1
    ]
    return Reply(Call("submit_links", {"links": links}), latency=LATENCY)


def matching(phrase, titles):
    """The titles that have just the phrase's words or, failing that, all that have them."""
    found = [target for target, title in titles.items() if topic(phrase) <= topic(title)]
    return [target for target in found if topic(phrase) == topic(titles[target])] or found


def look_up(phrase, plan, book):
    if "section" in phrase:
        return Call("get_icc_book_toc", {"iccBookId": book, "chapter": "10"})
    if "chapter" in phrase:
        return Call("get_icc_book_toc", {"iccBookId": book})
    return Call("get_architectural_plan", {"architecturalPlanId": plan})


def topic(words):
    return set(words.lower().split()) - FILLER
