"""Every rule and veto of plans and codes is documented, and decides its own example."""

import ast
import pkgutil
import re
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import pytest

from sayso.decorator import references
from sayso.decorator.grammar.lists import LISTS
from sayso.decorator.grammar.phrases import automaton
from sayso.decorator.grammar.rules import Rules
from sayso.decorator.grammar.tokens import END, SHAPES
from sayso.decorator.markdown.document import read
from sayso.decorator.plans import Page, Plan, PlanIndex
from tests.eval.scoring import SCOPE, decisions_on

MODULES = [
    import_module(f"{references.__name__}.{module.name}")
    for module in pkgutil.iter_modules(references.__path__)
]
RULES = [
    rule
    for module in MODULES
    for rules in vars(module).values()
    if isinstance(rules, Rules)
    for rule in rules.listed
]
TWINS = [Page(file_id=f, page_number=1, sheet_id="D1", title="Demolition Plan") for f in "89"]
NUMBERED = Page(file_id="7", page_number=1, sheet_id="7")
PLAN = PlanIndex(Plan(id="harbor", pages=(*SCOPE.plan.pages.values(), *TWINS, NUMBERED)))


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.applies.__name__)
def test_a_rule_decides_its_own_example(rule):
    decisions = decisions_on(read(rule.example), replace(SCOPE, plan=PLAN))
    decided = {
        name: reference.outcome
        for reference, _ in decisions
        for name in reference.rule.split(" + ")
    }

    assert rule.applies.__doc__
    assert rule.applies.__name__ in decided, decided
    assert rule.veto in (None, decided[rule.applies.__name__])


def test_no_two_rules_share_a_name():
    names = [rule.applies.__name__ for rule in RULES]

    assert len(set(names)) == len(names) > 0


def test_every_list_that_is_named_exists_and_every_list_is_used():
    strings = [
        node.value
        for module in MODULES
        for node in ast.walk(ast.parse(Path(module.__file__).read_text(encoding="utf-8")))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    ]
    phrases = [phrase for listed in LISTS.values() for phrase in listed]
    named = set(re.findall(r"(?<!\?P)<([a-z-]+)>", " ".join(strings + phrases)))
    found_by_title = {name for name in LISTS if name.startswith(("spellings-of-", "aliases-of-"))}

    assert {f"<{name}>" for name in named - set(LISTS)} == {*SHAPES, END}
    assert set(LISTS) - named - set(strings) - found_by_title == {"idiom"}
    assert automaton(tuple(phrases)).moves
