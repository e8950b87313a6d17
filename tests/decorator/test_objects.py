"""Links to the app's objects."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.contracts.links import AppObject
from sayso.decorator.markdown.document import read
from sayso.decorator.objects.finder import find
from sayso.decorator.objects.names import Names
from sayso.decorator.objects.rules import RULES
from sayso.decorator.objects.vetoes import VETOES
from sayso.decorator.references.reference import Answer, Scope
from sayso.decorator.settings import DecoratorSettings
from tests.eval import objects as evaluation
from tests.eval.worker import decorating

NAMES = [
    ("#2", "Dark mode"), ("#12", "Fix the login page"), ("#333", "Next steps"), ("Acme Corp",),
    ("mobile-app",), ("Sprint 14",), ("Flaky test",), ("flaky  TEST",), ("2.0",), ("Backlog",),
    ("登录页面加载缓慢",), ("Offline sync",), ("[UI] No way out",), ("v2.0",),
]  # fmt: skip
OBJECTS = tuple(AppObject(names=names, url=f"/issues/{n}") for n, names in enumerate(NAMES))
LINKED = {
    "identifier": "See #12.",
    "set_off": "It is “dark mode”.",
    "beside_its_id": "See #2 dark mode.",
    "slug": "I cloned mobile-app.",
    "numbered": "It is in sprint 14.",
    "tagged": "See [UI] no way out.",
    "proper_name": "Acme Corp paid.",
    "capitalised": "I moved Dark mode.",
    "stands_alone": "- Dark mode (two days)",
    "called_a_record": "See the dark mode issue.",
    "has_a_state": "Dark mode is still open.",
    "long_subject": "Fix the login page needs a reviewer.",
    "long_object": "I commented on fix the login page.",
    "listed_with_others": "Dark mode and Offline sync slipped.",
    "script_without_capitals": "我已关闭登录页面加载缓慢。",
}
REFUSED = {
    "not_prose": "Run `git show #12`.",
    "shared_name": "See “Flaky test”.",
    "bare_number": "See 2.0.",
    "everyday_word": "See **Backlog**.",
    "inside_a_token": "See other/repo#12.",
    "inside_a_longer_name": "See Acme Corp Holdings.",
    "inside_a_longer_title": "See “Fix the login page redirect”.",
    "stock_heading": "## Next steps",
    "counts_something_else": "See step #2.",
    "ranking": "It is the #2 reason.",
    "colour": "Make the background #333.",
    "belongs_elsewhere": "See #12 in other/repo.",
    "version_of_something_else": "It needs Python v2.0.",
    "ordinary_words": "Many people prefer dark mode.",
}


@pytest.mark.parametrize(("reason", "text"), (LINKED | REFUSED).items())
def test_each_decision_names_its_rule_or_veto(reason, text):
    found = find(Answer(read(text).passages, Scope(objects=OBJECTS)))

    assert (reason, reason in REFUSED) in {(f.rule, f.outcome == "doubtful") for f in found}


def test_every_rule_and_veto_has_an_example():
    assert {each.__name__ for each in (*RULES, *VETOES)} <= {*LINKED, *REFUSED}


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("#12", "`#12` and \\#12", "[`#12`](/o) and [\\#12](/o)"),
        ("#12", "#1 2, ＃１２", "#1 2, [＃１２](/o)"),
        ("Wait… why?", "“wait... why?”", "“[wait... why?](/o)”"),
        ("Café Olé", "Cafe\u0301\nOle\u0301", "[Cafe\u0301\nOle\u0301](/o)"),
        ("⚠️ No disk", "**⚠ No disk**", "**[⚠ No disk](/o)**"),
        ("a@b.com", "(a@b.com), x.a@b.com", "([a@b.com](/o)), x.a@b.com"),
        ("[UI] No way", "See [UI] No way.", "See [[UI] No way](/o)."),
        ("No way]", "See No way] now", "See No way] now"),
        ("Acme Corp", "**Acme** Corp", "**Acme** Corp"),
    ],
)
def test_where_the_brackets_go(by_rules, name, text, expected):
    scope = Scope(objects=(AppObject(names=[name], url="/o"),), has_source=False)

    assert by_rules(text, scope).markdown == expected


words = st.lists(st.sampled_from(["a", "b", "ab", "aa"]), min_size=1, max_size=8)


@given(names=st.lists(words.map(lambda name: name[:3]), unique_by="".join), text=words)
def test_the_search_finds_the_longest_name_at_each_place(names, text):
    expected, rest = [], text
    while rest:
        name = max((name for name in names if rest[: len(name)] == name), key=len, default=[])
        expected += [" ".join(name)] if name else []
        rest = rest[len(name) or 1 :]

    index = Names([AppObject(names=[" ".join(name)], url="/") for name in names], " ".join(text))
    assert [name.written for *_, name in index.spellings(" ".join(text))] == expected


async def test_the_service_links_objects_with_nothing_configured(bus):
    issue = AppObject(names=["#12"], url="https://app.test/a (b)", title="<b>Login</b>")
    async with decorating(bus, DecoratorSettings()) as decorate:
        decoration = await decorate("#12, not #9999, on Sheet E1.0", objects=[issue])

    assert decoration.markdown == "[#12](https://app.test/a%20%28b%29), not #9999, on Sheet E1.0"
    assert [(link.kind, link.title) for link in decoration.links] == [("object", "<b>Login</b>")]
    assert (decoration.unresolved, decoration.skipped) == ((), None)


async def test_the_tuning_answers_meet_the_bar():
    score = await evaluation.score(evaluation.TUNING)

    assert score.answers >= 60
    assert score.traps >= score.answers / 3
    assert score.recall >= evaluation.RECALL, score.faults
    assert score.precision >= evaluation.PRECISION, score.faults


async def test_the_score_counts_missed_and_wrong_links(tmp_path):
    text = "`⟦#1|https://app.test/1⟧`, ⟦#2|https://app.test/9⟧, #1, ⟦#3|https://app.test/3⟧, #2"
    app = {
        "origin": "https://app.test",
        "tools": {"list": [{"names": ["#{id}"], "url": "/{id}"}]},
        "results": {"all": {"tool": "list", "body": [{"id": 1}, {"id": 2}]}},
        "answers": [{"results": ["all"], "trap": False, "text": text}],
    }
    (tmp_path / "app.json").write_text(json.dumps(app))

    score = await evaluation.score(tmp_path)

    assert (score.recall, score.precision) == (1 / 3, 1 / 4)
