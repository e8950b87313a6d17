"""Kinds of reference that come from installed packages, in the real decorator."""

import asyncio
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest
import structlog
from hatchling.builders.wheel import WheelBuilder
from prometheus_client import REGISTRY
from structlog.testing import capture_logs

from sayso.contracts.base import SaysoError
from sayso.contracts.links import AppObject
from sayso.decorator import service
from sayso.decorator.decorating import Decorator
from sayso.decorator.references.reference import Scope
from sayso.decorator.settings import DecoratorSettings, LinkSettings
from tests.eval.worker import decorating
from tests.support.embedded import serving

EXAMPLE = Path(__file__).parents[2] / "docs/examples/ticket-links"
ISSUE = AppObject(names=["#12", "Answer SUP-117 first"], url="/issues/12")
SCOPE = Scope(objects=(ISSUE,), has_source=False)


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install(source, name="added"):
        info = tmp_path / "added-1.dist-info"
        info.mkdir()
        (info / "METADATA").write_text("Name: added\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[sayso.references]\n{name} = added:find\n")
        (tmp_path / "added.py").write_text(f"from sayso.references import *\n{source}")
        monkeypatch.syspath_prepend(tmp_path)

    yield install
    sys.modules.pop("added", None)


def failures(reason):
    labels = {"kind": "added", "reason": reason}
    return REGISTRY.get_sample_value("sayso_reference_kind_failures_total", labels) or 0


async def test_the_example_package_adds_its_links_to_the_others(bus, tmp_path, monkeypatch):
    [wheel] = WheelBuilder(str(EXAMPLE)).build(directory=str(tmp_path), versions=["standard"])
    with ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site-packages")
    monkeypatch.syspath_prepend(tmp_path / "site-packages")

    async with decorating(bus, DecoratorSettings()) as decorate:
        alone = await decorate("**SUP-104**, not `SUP-104` or SUP-120 on Sheet E1.0")
        together = await decorate('SUP-117 is in "Answer SUP-117 first".', objects=[ISSUE])

    assert alone.markdown == (
        "**[SUP-104](https://support.example.com/tickets/SUP-104)**, "
        "not `SUP-104` or SUP-120 on Sheet E1.0"
    )
    assert (alone.links[0].title, alone.skipped) == ("Uploads stall at 99%", None)
    assert [(found.span.text, found.reason) for found in alone.unresolved] == [
        ("SUP-120", "not_found")
    ]
    assert [(link.kind, link.span.text) for link in together.links] == [
        ("ticket", "SUP-117"),
        ("object", "Answer SUP-117 first"),
    ]


@pytest.mark.parametrize(
    "body",
    [
        "raise OSError('down')",
        "raise SystemExit",
        "return None",
        "yield 'See'",
        "yield Reference(passage, (0, 3), 'a', Target('/a', 'A')); raise KeyError",
        "yield Reference(passage, (0, 99), 'a', Target('/a', 'A'))",
        "yield Reference(passage.text, (0, 3), 'a', Target('/a', 'A'))",
        "yield Reference(passage, (0, 3), 'a', Target(None, 'A'))",
        "yield Reference(passage, (0, 3), 'a', Target('/a', '\\ud800'))",
        "yield Reference(passage, (0, 3), 'a', 'missing')",
        "yield Reference(passage, (0, 3), 'Any words', 'not_found')",
    ],
)
async def test_a_kind_that_fails_loses_only_its_own_links(install, monkeypatch, body):
    install(f"def find(answer):\n    [passage] = answer.passages\n    {body}")
    before = failures("error")

    with capture_logs() as lines:
        # A logger that was used before keeps the processors that it had then.
        monkeypatch.setattr("sayso.decorator.kinds.log", structlog.get_logger())
        decoration = await Decorator(LinkSettings()).decorate("See #12.", SCOPE)

    assert [(line["kind"], line["exc_info"]) for line in lines] == [("added", True)]
    assert decoration.markdown == "See [#12](/issues/12)."
    assert failures("error") == before + 1


async def test_a_kind_that_hangs_is_left_behind_and_is_used_again_when_it_recovers(install):
    install(
        "import threading\n"
        "released, threads = threading.Event(), []\n"
        "def find(answer):\n"
        "    threads.append(threading.current_thread())\n"
        "    released.wait(60)\n"
        "    yield Reference(answer.passages[0], (0, 3), 'a', Target('/a', 'A'))"
    )
    decorator = Decorator(LinkSettings(decorator_kind_timeout=1))
    added, before = sys.modules["added"], failures("stuck")

    late = await asyncio.gather(*(decorator.decorate("See it.", SCOPE) for _ in range(8)))
    without = await decorator.decorate("See #12.", SCOPE)
    assert {decoration.markdown for decoration in late} == {"See it."}
    assert without.markdown == "See [#12](/issues/12)."
    assert (len(added.threads), failures("stuck")) == (8, before + 1)

    added.released.set()
    for thread in added.threads:
        thread.join()
    assert (await decorator.decorate("See #12.", SCOPE)).markdown == "[See](/a) [#12](/issues/12)."


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("added", "import absent", r"`added` \(added:find\) cannot be loaded: .* named 'absent'"),
        ("added", "", "cannot be loaded: AttributeError"),
        ("added", "find = 3", "must be a function"),
        ("added", "async def find(answer): yield", "not an async one"),
        ("plans", "def find(answer): return []", "Two packages register .* `plans`"),
    ],
)
async def test_a_kind_that_cannot_load_stops_start_up(bus, install, name, source, message):
    install(source, name)
    with pytest.raises(SaysoError, match=message):
        async with serving(bus, service, DecoratorSettings()):
            pass
