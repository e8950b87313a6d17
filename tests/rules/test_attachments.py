"""Files in the rules: their names, the context budget, and files as arguments."""

from itertools import count

from sayso.chat_agent.prompting import prompts, summaries
from sayso.chat_agent.rules import attachments
from sayso.contracts.attachments import FILE_BYTES, PDF, Attachment
from sayso.contracts.commands import Edit, Send
from sayso.contracts.manifest import Tool
from tests.support.story import Story, types

FILE = {"type": "string", "x-file": True}
FIELDS = {"cover": FILE, "pages": {"type": "array", "items": FILE}, "title": {"type": "string"}}
UPLOAD = Tool(name="upload", description="Uploads.", risk="write", arguments={"properties": FIELDS})
_ids = count()


def file(name="image.png", media_type="image/png", size=10, tokens=300):
    return Attachment(
        id=f"f{next(_ids)}", name=name, media_type=media_type, size=size, tokens=tokens
    )


def attach(story, *files):
    events = story.when(Send(text="Look.", files=files))
    return next(event for event in events if event.type == "turn.started").files


def test_no_two_files_of_a_conversation_have_one_name():
    story = Story()
    attach(story, file(), file("image (2).png"))
    named = attach(story, file(), file(), file("README"), file("README"))
    assert [each.name for each in named] == [
        "image (3).png",
        "image (4).png",
        "README",
        "README (2)",
    ]


def test_files_count_towards_the_context_budget_and_one_that_does_not_fit_is_only_named():
    story = Story(context_budget=10_000)
    files = attach(story, file(tokens=3_000), file(tokens=3_000), file(tokens=2_000))
    assert [each.too_long for each in files] == [False, True, False]
    assert 5_000 < summaries.size(story.state) < 5_200
    assert attachments.to_show(story.state.files) == [files[2], files[0]]
    story.model_says("Seen.")
    attach(story, file(tokens=4_000))
    assert summaries.is_due(story.state, 10_000)


def test_a_request_has_only_the_latest_files_that_every_vendor_takes():
    for files, shown in [
        ([file() for _ in range(21)], 20),
        ([file(media_type=PDF) for _ in range(6)], 5),
        ([file(size=FILE_BYTES) for _ in range(5)], 4),
    ]:
        assert attachments.to_show(files) == files[::-1][:shown]


def test_reasoning_is_not_sent_back_once_a_file_before_it_is_left_out():
    story = Story()
    attach(story, *(file(media_type=PDF) for _ in range(4)))
    before = prompts.binding(story.state, "")
    attach(story, file(media_type=PDF))
    assert prompts.binding(story.state, "") == before
    attach(story, file(media_type=PDF))
    assert prompts.binding(story.state, "") != before


def test_a_card_has_the_files_that_its_marked_arguments_name():
    story = Story(tools=[UPLOAD])
    a, b, _ = attach(story, file("a"), file("b"), file("c"))
    story.model_says(story.use("upload", cover="b", pages=["a", "b"], title="c"))
    [card] = story.accept("1-1-1")
    assert card.files == (b, a)

    story.when(Edit(call="1-1-1", revision=1, arguments={"cover": "d"}))
    [rejected] = story.accept("1-1-1")
    assert rejected.reason == 'No attached file is named "d". The attached files are "a", "b", "c".'


def test_a_made_up_file_gets_no_card():
    story = Story(tools=[UPLOAD])
    attach(story)
    story.model_says(story.use("upload", cover="/etc/passwd"))
    assert "call.validated" not in types(story.accept("1-1-1"))
    assert "The user must attach one first." in story.results()[0]["error"]["message"]


def test_always_allow_uploads_no_file():
    story = Story(tools=[UPLOAD], always_allow=True)
    [call] = story.cards("upload")
    story.approve(call, always=True)
    attach(story, file("a"))
    story.model_says(story.use("upload", cover="a"))
    assert types(story.accept("2-1-1")) == ["call.validated"]
