"""Links to the app's objects."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.contracts.links import AppObject
from sayso.decorator.markdown.document import read
from sayso.decorator.objects.finder import find
from sayso.decorator.objects.look_alikes import LOOK_ALIKES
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
EVERY_RULE = [*VETOES.listed, *LOOK_ALIKES.listed, *RULES.listed]


@pytest.mark.parametrize("rule", EVERY_RULE, ids=lambda rule: rule.applies.__name__)
def test_a_rule_decides_its_own_example(rule):
    found = find(Answer(read(rule.example).passages, Scope(objects=OBJECTS)))

    expected = rule.applies.__name__, rule.veto is not None
    assert expected in {(each.rule, each.outcome == "doubtful") for each in found}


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


async def test_a_folder_without_answers_does_not_pass(tmp_path):
    with pytest.raises(SystemExit, match="holds no answers"):
        await evaluation.report("given", tmp_path, lists_misses=False)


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
