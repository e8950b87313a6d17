"""The demo in Chromium with a real language model, and no stand-in. `make test-local` runs it."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import Visitor
from tests.demo.dev_process import Dev
from tests.models.llama_cpp.server import SmolLM2

pytestmark = [pytest.mark.heavy, pytest.mark.timeout(1500)]

REPLY_MS = 600_000
SCREENSHOT = Path(__file__).parents[2] / "build" / "local-model.png"


@pytest.fixture
def dev(tmp_path):
    with SmolLM2(tmp_path / "llama-server.log") as model:
        with Dev(tmp_path, "--model", "openai", env=model.agent_env) as dev:
            yield dev


def test_a_real_model_proposes_a_call_and_answers_from_its_result(dev, page):
    visitor = Visitor(page, dev.url)
    approve, stop = visitor.button("Approve"), visitor.button("Stop")
    try:
        visitor.say("Who am I?")
        expect(approve.or_(visitor.answers).first).to_be_visible(timeout=REPLY_MS)
        expect(approve).to_be_visible()
        assert visitor.sent("GET", "/api/me") == []

        approve.click()
        expect(visitor.answers.last).to_be_visible(timeout=REPLY_MS)
        expect(stop).to_have_count(0, timeout=REPLY_MS)
        expect(visitor.answers.last).to_contain_text("Sam Sample")
        assert len(visitor.sent("GET", "/api/me")) == 1
    finally:
        page.screenshot(path=SCREENSHOT)
