"""One approval cycle, the same for every side: a question, a call, its result and an answer.

The model says a few words before its call, so that both steps have a first word to time.
"""

import json
import re
import sys

from sayso.testing import Call, Reply
from tests.support.servers import Process, free_port
from tests.support.stack import PROJECT

QUESTION = "Which findings are open on this page, and what does the code ask for?"
PACED_QUESTION = QUESTION.replace("Which", "What")
"""The stand-in answers this one as a real model would, a chunk at a time."""
OPENING = "Let me look up the findings that are still open."
TOOL = "listFindings"
ARGUMENTS = {"projectId": PROJECT, "fileId": "2", "page": 3}
CONTEXT = {"project": PROJECT, "file": "2", "page": 3}
CHUNKS = 50
OPENING_CHUNKS = 5
SECONDS_BETWEEN_CHUNKS = 0.02

_CHAPTER = "https://codes.iccsafe.org/content/CABC2022P4/chapter-10-means-of-egress"
LINKS = [
    f"/projects/{PROJECT}/files/2/pages/3/preview",
    f"{_CHAPTER}#CABC2022P4_Ch10_Sec1013.1",
    f"{_CHAPTER}#CABC2022P4_Ch10_Sec1008.3",
]


def result(mark):
    """430 bytes of JSON. `mark` has 16 characters, and comes back in the answer."""
    findings = {
        "1013.1": "No exit sign is shown at the east door of the large reading room, which "
        f"serves as an exit ({mark}).",
        "1008.3": "The north corridor has no emergency power for its egress lights at each end.",
        "1013.3": "Exit signs in the stair hall are not on the building's emergency power circuit.",
    }
    return [
        {"id": 101 + index, "text": text, "sheet": "E1.0", "section": section}
        for index, (section, text) in enumerate(findings.items())
    ]


def answer(mark, turn):
    return (
        "Three findings are open on sheet E1.0. The east door of the reading room has no exit "
        "sign, which CBC Section 1013.1 requires. The north corridor needs emergency power for "
        "its lighting under CBC Section 1008.3, and so do the signs in the stair hall. "
        f"This is answer {turn} of our conversation, about report {mark}."
    )


def script(request):
    """The answer proves that the model was sent this result, and the whole history before it."""
    delay = SECONDS_BETWEEN_CHUNKS if request.text == PACED_QUESTION else 0
    if not request.results:
        return Reply(OPENING, Call(TOOL, ARGUMENTS), chunks=OPENING_CHUNKS, delay=delay)
    mark = re.search(r"\((\w{16})\)", request.results[0].text)[1]
    turn = (len(request.body["messages"]) + 1) // 4
    return Reply(answer(mark, turn), chunks=CHUNKS, delay=delay)


def expect(found, wanted):
    if found != wanted:
        raise AssertionError(f"Expected {json.dumps(wanted)}, but got {json.dumps(found)}")


class StandIn(Process):
    """The Bedrock stand-in, in a process of its own so that its CPU is not counted."""

    def __init__(self, folder):
        port, script = free_port(), f"{__name__}:script"
        command = [sys.executable, "-m", "sayso.testing", "--port", str(port), "--script", script]
        super().__init__(command, port, folder / "stand-in.log")
        self.url = f"http://127.0.0.1:{port}"
