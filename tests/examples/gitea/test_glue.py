"""What the example's README says of its glue. These need no Gitea."""

import re

from tests.examples.gitea.conftest import EXAMPLE


def test_the_glue_is_at_most_twenty_ordinary_lines():
    readme = (EXAMPLE / "README.md").read_text()
    stated = dict(re.findall(r"^\| \[(\S+)\]\(\1\) \| (\d+) \|", readme, re.MULTILINE))
    assert set(stated) == {"assistant.js", "ticket.py"}
    for name, count in stated.items():
        lines = (EXAMPLE / name).read_text().splitlines()
        code = [line for line in lines if not re.match(r"\s*(#|//|$)", line)]
        assert len(code) == int(count)
        assert all(len(line) <= 100 and ";" not in line.rstrip(";") for line in code)
    assert sum(map(int, stated.values())) <= 20
