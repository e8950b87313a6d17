"""The model never reads a field that a projection drops, whatever form the result has."""

import json
from pathlib import Path

import pytest
from pydantic_core import to_json

from sayso.contracts.projections import project
from sayso.contracts.results import TRUNCATION_NOTE

# The page's rules are held to the same cases.
CASES = json.loads(Path(__file__).with_name("projections.json").read_text())
ROW = {"id": -12.5e30, "on": True, "text": 'a "b" \\ \x01 é😀', "tags": [None, {}]}


@pytest.mark.parametrize(("body", "paths", "expected"), CASES)
def test_a_projection_keeps_only_what_it_names(body, paths, expected):
    assert project(body, paths) == expected
    assert project(expected, paths) == expected


def cuts(body):
    text = to_json(body).decode()
    return [text[:end] + TRUNCATION_NOTE for end in range(text.index("},{") + 1, len(text))]


def test_a_result_that_the_page_has_cut_stays_readable():
    for cut in cuts([ROW, ROW]):
        kept = project(cut, list(ROW))
        assert kept.startswith(to_json([ROW]).decode()[:-1]), cut
        assert kept.endswith(TRUNCATION_NOTE)


def test_a_result_that_was_cut_but_not_projected_is_projected():
    for cut in cuts([{"secret": "hidden"} | ROW] * 2):
        kept = project(cut, ["id"])
        assert '"id"' in kept
        assert "hid" not in kept
