"""Sayso, installed as a user would into a new environment far from the checkout, then used."""

import shutil
import subprocess
import sys
from pathlib import Path

import httpx2
import pytest
from playwright.sync_api import expect

from tests.browser.visitor import Visitor
from tests.demo.dev_process import Dev

pytestmark = [pytest.mark.heavy, pytest.mark.timeout(1200)]

ROOT = Path(__file__).parents[2]


def from_a_wheel(pip, folder):
    """Built from a copy without the ignored files, so that nothing already built can help."""
    source = folder / "source"
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).splitlines():
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, source / name)
    subprocess.run([pip, "wheel", "--no-deps", "--wheel-dir", folder, source], check=True)
    shutil.rmtree(source)
    (wheel,) = folder.glob("sayso-*.whl")
    return wheel


def from_a_git_url(_pip, _folder):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("requirement", [from_a_wheel, from_a_git_url])
def test_the_installed_demo_works(requirement, page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    subprocess.run([sys.executable, "-m", "venv", "venv"], check=True)
    pip = tmp_path / "venv/bin/pip"
    subprocess.run([pip, "install", "--quiet", requirement(pip, tmp_path)], check=True)

    with Dev(tmp_path, sayso=pip.with_name("sayso")) as dev:
        visitor = Visitor(page, dev.url)
        visitor.click("Any violations on this page?")
        visitor.click("Approve")
        expect(visitor.link("Sheet E1.0")).to_be_visible()
        expect(visitor.link("Section 1013.4")).to_be_visible()
        assert visitor.violations == []

        gateway = dev.process("gateway").environ()["SAYSO_PORT"]
        assert "sayso-chat" in httpx2.get(f"http://127.0.0.1:{gateway}/sayso.js", timeout=60).text
