"""A tool's `links`: what `from-openapi` writes, what an app adds, and what cannot load."""

import json
from pathlib import Path

import pytest

from sayso.contracts.base import SaysoError
from sayso.manifest.loading import load_manifest
from tests.manifests.helpers import BOOK_ID, NUMBER, TEXT, many, named, record, returns, run, sayso

pytestmark = pytest.mark.usefixtures("in_tmp_path")

PERSON = record(login=TEXT, html_url=TEXT, avatar_url=TEXT)
TICKET = record(number=NUMBER, title=TEXT, url=TEXT, html_url=TEXT)
RULE = {"names": ["#{number}", "{title}"], "url": "{html_url}", "title": "{title}"}
OWN = {"objects": "rack", "names": ["{name}"], "url": "/{arguments.id}/racks/{id}"}


def api(schema):
    return {"/tickets/{id}": BOOK_ID | {"get": named("get") | returns(schema)}}


def links(schema, flags=""):
    return run(api(schema), flags)[0]["get"].get("links")


def edit(**changes):
    manifest = json.loads(Path("tools.json").read_text())
    tool = manifest["tools"][0] | changes
    manifest["tools"][0] = {key: value for key, value in tool.items() if value is not None}
    Path("tools.json").write_text(json.dumps(manifest))


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        (TICKET, [RULE]),
        (many(TICKET), [RULE]),
        (record(total=NUMBER, data=record(items=many(TICKET))), [{"objects": "data.items"} | RULE]),
        (record(iid=NUMBER, webUrl=TEXT), [{"names": ["#{iid}"], "url": "{webUrl}"}]),
        (
            record(number=TEXT, permalink=TEXT),
            [{"names": ["#{number}", "{number}"], "url": "{permalink}"}],
        ),
        (
            record(number=NUMBER, links=record(html=record(href=TEXT), self=record(href=TEXT))),
            [{"names": ["#{number}"], "url": "{links.html.href}"}],
        ),
        (record(name=TEXT, url=TEXT, avatar_url=TEXT, browser_download_url=TEXT), None),
        (record(name=TEXT, permalink=TEXT | {"description": "Where to download it."}), None),
        (record(id=NUMBER, body=TEXT, html_url=TEXT), None),
    ],
)
def test_a_rule_is_written_for_a_name_or_a_number_beside_a_page_url(schema, expected):
    assert links(schema) == expected


def test_nested_objects_get_rules_and_a_milestone_takes_no_tickets_number():
    milestone = record(**TICKET["properties"], creator=PERSON)
    ticket = record(**TICKET["properties"], assignees=many(PERSON), milestone=milestone)
    assert {rule.get("objects"): rule["names"] for rule in links(ticket)} == {
        None: ["#{number}", "{title}"],
        "assignees": ["{login}"],
        "milestone": ["{title}"],
    }


@pytest.mark.parametrize("written", [[], [{"names": ["T-{number}"], "url": "/t/{number}"}]])
def test_a_second_import_keeps_edits(written):
    links(TICKET)
    edit(links=written)
    assert links(TICKET, "--infer-missing") == written


def test_an_existing_tool_gets_links_on_request_and_within_its_projection():
    links(TICKET)
    edit(links=None, projection=["number", "html_url"])
    assert links(TICKET) is None
    assert links(TICKET, "--infer-missing") == [{"names": ["#{number}"], "url": "{html_url}"}]


def test_an_app_can_add_rules_at_every_import():
    ticket = record(**TICKET["properties"], rack=record(id=NUMBER, name=TEXT))
    for own in OWN, OWN, OWN | {"url": "/racks/{id}"}:
        Path("links.json").write_text(json.dumps([{"tools": ["g*"]} | own]))
        assert links(ticket, "--links links.json") == [RULE, own]
    assert links(ticket) == [RULE, own]


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        (OWN, "write a list of link rules"),
        ([OWN], "tools: Field required"),
        ([OWN | {"tools": ["gett"]}], 'rule 1: "gett" fits no tool. Did you mean "get"?'),
        ([OWN | {"tools": ["get"], "url": "/{arguments.org}"}], 'tool "get": url names "org"'),
    ],
)
def test_faulty_added_rules_change_nothing(entries, cause):
    links(TICKET)
    before = Path("tools.json").read_text()
    Path("links.json").write_text(json.dumps(entries))
    with pytest.raises(SaysoError) as error:
        sayso("from-openapi api.json -o tools.json --links links.json")
    assert cause in str(error.value)
    assert Path("tools.json").read_text() == before


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"links": RULE}, "links must be a list of up to 16 objects"),
        ({"links": [{"names": ["{a}"]}]}, "links[0].url is missing. It must be a template"),
        ({"links": [RULE | {"names": "{a}"}]}, "links[0].names must be a list of 1 to 4"),
        ({"links": [RULE | {"object": "a"}]}, 'Did you mean "objects"?'),
        ({"links": [RULE | {"objects": "items[]"}]}, "objects must be one dotted path"),
        ({"links": [RULE | {"names": ["#{number"]}]}, "names[0] has a brace without"),
        ({"links": [RULE | {"names": ["title"]}]}, "names[0] names no field"),
        ({"links": [RULE | {"title": "{a[0]}"}]}, "title has {a[0]}, which is not a dotted"),
        ({"links": [RULE | {"url": "javascript:{id}"}]}, "url must start with"),
        ({"projection": ["number", "title"]}, 'url reads "html_url", which "projection" drops'),
        ({"links": [OWN], "projection": ["name", "rack.id"]}, 'reads "rack.name", which'),
    ],
)
def test_a_rule_that_could_not_work_does_not_load(changes, cause):
    links(TICKET)
    edit(**changes)
    with pytest.raises(SaysoError) as error:
        load_manifest(Path("tools.json"))
    assert cause in str(error.value)


def test_a_field_that_the_api_lacks_is_drift():
    links(TICKET)
    edit(links=[RULE | {"url": "{web_url}"}])
    with pytest.raises(SaysoError, match='has no "web_url" for its links'):
        sayso("check tools.json --against api.json")
