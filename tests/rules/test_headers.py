"""A manifest cannot list a header that holds a credential."""

import json
from pathlib import Path

import pytest

from sayso.manifest.loading import tool_faults

# The page's rule is held to the same names.
NAMES = json.loads(Path(__file__).with_name("headers.json").read_text())


def faults(*headers):
    return list(
        tool_faults({"name": "a", "description": "A.", "risk": "read", "headers": [*headers]})
    )


@pytest.mark.parametrize("name", NAMES["refused"])
def test_a_credential_is_refused_by_name(name):
    [(place, cause)] = faults("Link", name)
    assert place == ("headers", 1)
    assert name in cause


def test_counts_and_cursors_are_allowed_up_to_a_number():
    assert faults(*NAMES["allowed"]) == []
    assert "the limit is 12" in faults(*NAMES["allowed"] * 2)[0][1]
