import json

import pytest
import structlog
from typer.testing import CliRunner

from sayso.cli.decorate import app
from sayso.contracts.base import SaysoError
from tests.eval.labels import HERE, answers

DATA = ["--plan", HERE / "plans/harbor.json", "--book", HERE / "books/cbc.json"]


@pytest.fixture(autouse=True)
def logging_as_it_was():
    configuration = structlog.get_config()
    yield
    structlog.configure(**configuration)


def decorate(*arguments, text=""):
    return CliRunner().invoke(app, list(map(str, arguments)), input=text, catch_exceptions=False)


def test_text_goes_out_linked_and_otherwise_byte_for_byte():
    result = decorate(*DATA, "--file-id", 2, "--page", 3, text="é this page\r\n\r\nSheet A9.9")

    expected = "é [this page](/projects/harbor/files/2/pages/3/preview)\r\n\r\nSheet A9.9"
    assert result.stdout_bytes == expected.encode()
    assert result.stderr == "sayso: not found: Sheet A9.9\n"


def test_each_line_in_gives_a_line_out():
    texts = ["Section 1013.4\u2028and Section 9901", "", "x" * 50_001]
    lines = "".join(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in texts)
    linked, empty, long = map(
        json.loads, decorate(*DATA, "--jsonl", text=lines).stdout.splitlines()
    )

    assert [link["span"]["text"] for link in linked["links"]] == ["Section 1013.4"]
    assert [found["reason"] for found in linked["unresolved"]] == ["not_found"]
    assert empty == {"markdown": "", "links": [], "unresolved": []}
    assert long["skipped"] == "The answer is longer than 50,000 characters."


def test_objects_need_no_plan(tmp_path):
    objects = tmp_path / "objects.json"
    objects.write_text('[{"names": ["#12"], "url": "/issues/12"}]', encoding="utf-8-sig")
    assert decorate("--objects", objects, text="#12, #13").stdout == "[#12](/issues/12), #13"

    objects.write_text('[{"names": ["#12"]}]')
    with pytest.raises(SaysoError, match=r"objects\.json: .*url: Field required"):
        decorate("--objects", objects)


def test_a_sheet_index_describes_the_open_file(tmp_path):
    (tmp_path / "index.csv").write_text("Sheet Number,Sheet Name\nCS,Cover\nA1.0,Site\n")
    (tmp_path / "answer.md").write_text("See A1.0.")
    plan = ["--plan", tmp_path / "index.csv", "--project", "mill", "--file-id", 7]

    assert decorate(tmp_path / "answer.md", *plan).stdout == (
        "See [A1.0](/projects/mill/files/7/pages/2/preview)."
    )


@pytest.mark.parametrize(
    ("arguments", "text", "message"),
    [
        ([], "", "Give --objects, --plan or --book"),
        (["missing.md", *DATA], "", "missing.md: No such file"),
        ([*DATA, "--jsonl"], '{"text": "a"}\n{"txt": "b"}', "standard input: line 2: expected"),
        ([*DATA, "--page", 3], "", "--page needs --file-id"),
        ([*DATA, "--mode", "model"], "", "needs SAYSO_GEMINI_API_KEY"),
    ],
)
def test_a_mistake_is_explained(arguments, text, message):
    with pytest.raises(SaysoError, match=message):
        decorate(*arguments, text=text)


def test_explain_names_the_rule_or_the_veto_of_each_candidate():
    text = "Group S-1 on Sheet A2.0 fails IBC Section 1004.5, not `Sheet A3.0`."
    plain, explained = decorate(*DATA, text=text), decorate(*DATA, "--explain", text=text)

    assert explained.stdout == plain.stdout
    assert explained.stderr.splitlines() == [
        "S-1             sheet    doubtful     label_before",
        "Sheet A2.0      sheet    linked       after_sheet_keyword",
        "IBC             book     foreign      another_work",
        "Section 1004.5  section  foreign      work_before + not_in_the_catalog",
        "Sheet A3.0      sheet    doubtful     inside_markup",
    ]


def test_explained_lines_agree_with_their_links():
    texts = [answer.text for answer in answers()[::5]] + ["Wow!Sheet A2.0"]
    lines = "".join(json.dumps({"text": text}) + "\n" for text in texts)
    output = decorate(*DATA, "--jsonl", "--explain", text=lines).stdout
    explained = [json.loads(line) for line in output.splitlines()]

    for line in explained:
        linked = [each["target"] for each in line["candidates"] if each["outcome"] == "linked"]
        assert linked == [link["target"] for link in line["links"]]
        assert all(each["rule"] for each in line["candidates"])
    assert [each["rule"] for each in explained[-1]["candidates"]] == ["would_change_markup"]
