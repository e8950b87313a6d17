"""The released commit, as `build-release.sh` builds it, and a stack that can run its programs."""

import subprocess
from pathlib import Path

from sayso.testing import Call, Reply
from tests.support.stack import SAYSO, Stack

RELEASE = Path(__file__).parents[2] / "build" / "released"
RELEASED_PYTHON = str(RELEASE / ".venv/bin/python")
RELEASED_SAYSO = str(RELEASE / ".venv/bin/sayso")
NOTES_APP = RELEASE / "tests/browser/notes_app"


def run(*command, env=None):
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def note_taker(request):
    """The stand-in's script. "milk, eggs" proposes two notes, and the answer says how they went."""
    if request.starts_turn:
        return Reply(*(Call("addNote", {"text": text}) for text in request.text.split(", ")))
    return ", ".join(result.status for result in request.results)


class NotesStack(Stack):
    """Serves the released notes app. `program` is the `sayso` that provisions and serves."""

    def __init__(self, folder, program=SAYSO, **settings):
        assert (RELEASE / ".commit").exists(), "Run `make test-release`, which builds the release."
        app = {"manifest": NOTES_APP / "manifest.json", "source_folder": NOTES_APP}
        super().__init__(folder, note_taker, always_allow=True, **app, **settings)
        self.program = program

    def start(self, name, **settings):
        return super().start(name, program=[self.program], **settings)

    def provision(self):
        self.sayso("provision", "--wait", "60")

    def sayso(self, *arguments):
        return run(self.program, *arguments, env=self.env())

    def upgrade(self, *services):
        """Provision with today's program, as the chart does, and start these services with it."""
        self.program = SAYSO
        self.provision()
        for service in [self.start(name) for name in services]:
            service.ready()

    def stop(self, *services):
        for service in services:
            for replicas in self.replicas.values():
                if service in replicas:
                    replicas.remove(service)
            service.terminate()
