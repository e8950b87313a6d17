"""What the labelled answers cannot say: the details of each link, and of what is unresolved."""

from dataclasses import replace

import pytest

from sayso.contracts.people import PageContext
from sayso.decorator.books import BookIndex, Catalog
from sayso.decorator.plans import Page, Plan, PlanIndex
from sayso.decorator.references.reference import Scope
from sayso.decorator.targets import Targets
from tests.eval.labels import answers, parse
from tests.eval.scoring import SCOPE, Score, precision, recall


def test_the_labelled_answers_meet_the_bar(by_rules):
    score, labelled = Score(), answers()
    for answer in labelled:
        score.add(answer, by_rules(answer.text))

    assert len(labelled) >= 300
    assert sum(answer.is_trap for answer in labelled) >= len(labelled) / 3
    assert recall(score.total) >= 0.98, score.faults
    assert precision(score.total) >= 0.995, score.faults


def test_what_is_foreign_to_one_kind_may_be_linked_by_another(by_rules):
    [link] = by_rules("SEE WALL SECTIONS A3.0.").links

    assert (link.kind, link.span.text) == ("sheet", "A3.0")


def test_the_score_counts_a_link_to_the_wrong_edition(by_rules):
    score, answer = Score(), parse("See «Section 705.8|cbc25».")
    score.add(answer, by_rules(answer.text))

    assert (recall(score.total), precision(score.total)) == (0, 0)


@pytest.mark.parametrize(
    ("text", "kind", "ending", "exact"),
    [
        ("Section 1013.4", "section", "/chapter-10#CBC22_1013.4", True),
        ("Section 1013.4.7", "section", "/chapter-10#CBC22_1013.4", False),
        ("Table 1004.5", "table", "#CBC22_1004.5", True),
        ("Figure 11B-305.3", "figure", "/chapter-11b#CBC22_11B-305.3", True),
        ("2025 CBC Section 705.9", "section", "/CBC25/chapter-7", True),
        ("Chapter 10", "chapter", "/CBC22/chapter-10", True),
        ("the 2025 CBC", "book", "/content/CBC25", True),
        ("File 1, Page 6", "page", "/files/1/pages/6/preview", True),
        ("5/A501", "sheet", "/files/1/pages/8/preview", True),
    ],
)
def test_a_link_says_what_it_is(by_rules, text, kind, ending, exact):
    [link] = by_rules(text).links

    assert (link.kind, link.exact, link.by) == (kind, exact, "rule")
    assert link.target.endswith(ending)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("See Section 9901.2.", [("Section 9901.2", "not_found")]),
        ("See Sheet A9.9.", [("Sheet A9.9", "not_found")]),
        ("See File 1, Page 60.", [("File 1, Page 60", "not_found")]),
        ("See Chapter 88.", [("Chapter 88", "not_found")]),
        ("Chapter 19 lists no Section 1905.1.", [("Section 1905.1", "unavailable")]),
        ("See NFPA 13 Section 9901.2.", []),
        ("See the 2016 CBC, Section 9901.2.", []),
        ("See page 60 of the soils report.", []),
        ("See Section 2 and Table 4.", []),
        ("Type `Sheet A9.9`.", []),
    ],
)
def test_only_citations_of_our_own_data_are_unresolved(by_rules, text, expected):
    assert [(u.span.text, u.reason) for u in by_rules(text).unresolved] == expected


def test_spans_count_code_points(by_rules):
    [link] = by_rules("🚪 é Sheet E1.0").links

    assert (link.span.start, link.span.end) == (4, 14)


def test_without_a_page_in_view_only_explicit_pages_are_linked(by_rules):
    scope = replace(SCOPE, context=PageContext())
    decoration = by_rules("Compare this page with page 2. Then see File 1, Page 6.", scope)

    assert [link.span.text for link in decoration.links] == ["File 1, Page 6"]


def plan_of(*sheets, plan_id="p"):
    pages = [Page(file_id=f, page_number=n, sheet_id=s) for n, (f, s) in enumerate(sheets, 1)]
    return PlanIndex(Plan(id=plan_id, pages=pages))


@pytest.mark.parametrize(
    ("text", "file", "pages"),
    [
        ("Sheet S-1.1", "a", ["2"]),
        ("Sheet S1.1", "a", ["1"]),
        ("Sheet A1", "b", ["4"]),
        ("Sheet A1", "c", []),
        ("Sheet 7", "a", ["5"]),
        ("The sheet 7 feet away", "a", []),
        ("Sheet E10", "a", []),
    ],
)
def test_ids_that_could_be_confused(by_rules, text, file, pages):
    plan = plan_of(
        ("a", "S1.1"), ("a", "S-1.1"), ("a", "A1"), ("b", "A1"), ("b", "7"), ("b", "E1.0")
    )
    links = by_rules(text, Scope(plan, context=PageContext(file=file))).links

    assert [link.target.split("/")[-2] for link in links] == pages


def test_values_are_escaped_in_urls(by_rules):
    plan = plan_of(("a b/(c)|", "A1.0"), plan_id="x) [y](//e.com")
    book = SCOPE.catalog.default.book.model_copy(update={"document_slug": "<s>?"})
    targets = Targets(page_url="/v?p={projectId}&f={fileId}", book_url="/b/{documentSlug}")
    scope = Scope(plan, Catalog((BookIndex(book),)), targets=targets)

    assert by_rules("Sheet A1.0 meets the CBC", scope).markdown == (
        "[Sheet A1.0](/v?p=x%29%20%5By%5D%28%2F%2Fe.com&f=a%20b%2F%28c%29%7C) "
        "meets the [CBC](/b/%3Cs%3E%3F)"
    )
