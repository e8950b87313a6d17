"""Links support tickets, such as SUP-104, from a table that the package carries."""

import json
import re
from collections.abc import Iterator
from importlib.resources import files

from sayso.references import Answer, Reference, Target

# Read on import, so that a missing or broken table stops the decorator as it starts.
TICKETS = json.loads(files(__name__).joinpath("tickets.json").read_bytes())
TICKET_ID = re.compile(r"\bSUP-\d+\b")


def find(answer: Answer) -> Iterator[Reference]:
    # The gateway has checked that the reader may see this project.
    titles = TICKETS.get(answer.context.project, {})
    for passage in answer.passages:
        for match in TICKET_ID.finditer(passage.text):
            if title := titles.get(match[0]):
                target = Target(f"https://support.example.com/tickets/{match[0]}", title)
                yield Reference(passage, match.span(), "ticket", target, rule="ticket_id")
            else:
                yield Reference(passage, match.span(), "ticket", "not_found", rule="ticket_id")
