"""A conversation keeps the objects of its results, and hands each answer those that it may name."""

import json
import random

import pytest

from sayso.chat_agent.rules.evolve import evolve_all
from sayso.chat_agent.rules.internal_commands import Summarise
from sayso.chat_agent.rules.state import Conversation
from sayso.chat_agent.settings import LINKS_PROMPT, SYSTEM_PROMPT
from sayso.contracts.commands import Report, Send, Stop
from sayso.contracts.events import HistorySummarised, for_browsers
from sayso.contracts.history import Usage
from sayso.contracts.limits import OBJECT_BYTES_PER_CONVERSATION, OBJECTS_PER_CONVERSATION
from sayso.contracts.links import AppObject
from sayso.contracts.manifest import LinkRule, Tool
from sayso.contracts.names import filters_of
from sayso.contracts.scope import Access
from tests.support.story import ANY_OBJECT, Story

PLAIN = Tool(name="plain", description="Reads.", risk="read")
LIST = Tool(name="list", description="Lists.", risk="read")
LINKED = LIST.model_copy(update={"links": [LinkRule(names=["{name}"], url="{url}")]})
REMOVE = Tool(
    name="remove",
    description="Deletes.",
    risk="destructive",
    operation="DELETE /api/books/{id}",
    arguments=ANY_OBJECT,
)


def book(path, *names):
    return AppObject(names=names, url=f"https://app.test/book/{path}")


class Library(Story):
    def __init__(self, **settings):
        super().__init__(tools=[PLAIN, LINKED, REMOVE], **settings)

    def lists(self, *objects, tool="list", **fields):
        (call,) = self.cards(tool)
        self.approve(call)
        self.when(Report(call=call, status="ok", objects=objects, **fields))

    def removes(self, id, status="ok"):
        self.when(Send(text="Go."))
        self.model_says(self.use("remove", id=id))
        (call,) = self.state.turn.calls
        self.accept(call)
        self.approve(call)
        self.when(Report(call=call, status=status))

    def offered_for(self, text):
        self.when(Send(text="Go."))
        return next(e.objects for e in self.model_says(text) if e.type == "answer.completed")

    def summarises(self, text, first_kept_turn):
        self.when(Send(text="Go."))
        summary = HistorySummarised(summary=text, first_kept_turn=first_kept_turn, usage=Usage())
        self.when(Summarise(self.begin(), summary))


def test_an_answer_gets_what_it_may_mention_and_no_model_or_browser_does():
    story, dune = Library(), book(1, "Dune")
    story.lists(dune, book(2, "Emma"), omitted_names=filters_of(["Ulysses"]))
    assert "Emma" not in json.dumps(story.request())
    assert story.offered_for("Read *dune*.") == (dune,)
    sent = "".join(event.model_dump_json() for event in for_browsers(story.events))
    assert "app.test/book" not in sent
    assert "omitted_names" not in sent


def test_the_latest_result_wins():
    story = Library()
    story.lists(book(1, "Draft"))
    story.lists(book(1, "Dune"))
    assert story.offered_for("Draft is now Dune.") == (book(1, "Dune"),)


def test_a_tool_without_links_records_no_objects():
    story = Library()
    story.lists(book(1, "Dune"), tool="plain")
    assert story.offered_for("Dune") == ()


def test_a_late_result_brings_its_objects():
    story = Library()
    (call,) = story.cards("list")
    story.approve(call)
    story.when(Stop(turn=1))
    (noted,) = story.when(Report(call=call, status="ok", objects=[book(1, "Dune")]))
    assert for_browsers([noted])[0].objects == ()
    assert story.offered_for("Dune") == (book(1, "Dune"),)


def test_a_name_that_another_result_omitted_stays_in_doubt():
    story = Library()
    story.lists(omitted_names=filters_of(["dune"]))
    story.lists(book(1, "#1", "Dune"))
    assert story.offered_for("Dune is #1.") == (book(1, "#1"),)


@pytest.mark.parametrize("padding", ["", "x" * 250])
def test_past_a_limit_the_oldest_go_and_their_namesakes_stay_in_doubt(padding):
    story = Library()
    story.lists(book("old", "Dune"), book("emma", "Emma"))
    for shelf in range(7):
        story.lists(*(book(f"{shelf}-{n}", f"Copy {shelf}-{n} {padding}") for n in range(300)))
    story.lists(book("new", "Dune"), book("kim", "Kim"))
    seen = story.state.objects.seen
    assert 1000 < len(seen) <= OBJECTS_PER_CONVERSATION
    assert sum(each.size for each in seen) <= OBJECT_BYTES_PER_CONVERSATION
    assert story.offered_for("Dune, Emma and Kim") == (book("kim", "Kim"),)


@pytest.mark.parametrize(("status", "left"), [("ok", 1), ("unknown", 1), ("error", 4)])
def test_a_delete_unlinks_the_object_its_parts_and_its_name(status, left):
    story = Library()
    books = book(70, "Emma"), book(7, "Dune"), book("7/notes/1", "Preface"), book(8, "Dune")
    story.lists(*books)
    story.removes(7, status)
    assert story.offered_for("Emma, Dune and its Preface") == books[:left]
    story.lists(books[1])
    assert set(story.offered_for("Dune")) == {books[1], books[3]}


def test_a_summary_keeps_the_objects_that_it_names():
    story = Library()
    story.lists(book(1, "Dune"), book(2, "Emma"))
    story.summarises("The user likes Dune.", first_kept_turn=2)
    assert story.offered_for("Dune and Emma") == (book(1, "Dune"),)


@pytest.mark.parametrize("seed", range(20))
def test_a_replay_from_a_summary_knows_the_same_objects(seed, monkeypatch):
    monkeypatch.setattr("sayso.chat_agent.rules.objects.OBJECTS_PER_CONVERSATION", 6)
    story, chance, first = Library(), random.Random(seed), 1
    for _ in range(4):
        for _ in range(chance.randrange(1, 6)):
            ids = chance.sample(range(12), 3)
            story.lists(*(book(n, f"Book {n % 9}") for n in ids))
            if chance.random() < 0.3:
                story.removes(chance.randrange(12))
        first = chance.randint(first + 1, story.state.turns + 1)
        story.summarises(f"Book {chance.randrange(9)}, book {chance.randrange(9)}", first)
    replayed = None
    for at, events in story.entries:
        if any(e.type == "turn.started" and e.turn == first for e in events):
            replayed = Conversation()
        replayed = replayed and evolve_all(replayed, events, at)
    assert replayed.objects == story.state.objects


@pytest.mark.parametrize(
    ("permitted", "settings", "expected"),
    [
        (["list"], {}, SYSTEM_PROMPT + LINKS_PROMPT),
        (["plain"], {}, SYSTEM_PROMPT),
        (["plain"], {"source_address": "plans.test:50051"}, SYSTEM_PROMPT + LINKS_PROMPT),
        (["plain"], {"source_folder": "plans"}, SYSTEM_PROMPT + LINKS_PROMPT),
        (["list"], {"system_prompt": "Be kind."}, "Be kind."),
    ],
)
def test_the_prompt_speaks_of_links_only_where_there_will_be_some(permitted, settings, expected):
    story = Library(**settings)
    story.access = Access(tools=permitted)
    story.when(Send(text="Go."))
    assert story.request()["system"][0]["text"] == expected
    assert "link" not in SYSTEM_PROMPT


def test_links_change_no_fingerprint():
    assert LINKED.fingerprint == LIST.fingerprint
    assert Story(tools=[LINKED]).policy.setup == Story(tools=[LIST]).policy.setup
