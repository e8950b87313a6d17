"""The notes app in Firefox and WebKit, through their own WebDriver servers."""

import os
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from sayso.testing import Call
from tests.browser.test_queries import DUE, NOTES, script
from tests.support.files import noise
from tests.support.servers import program

pytestmark = pytest.mark.heavy

SHOWN = """
const [selector, text] = arguments;
const found = document.querySelector("sayso-chat")?.shadowRoot?.querySelectorAll(selector) ?? [];
return [...found].filter((each) => each.textContent.includes(text));
"""


def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr")
    options.add_argument("-headless")
    # Loopback never goes through a proxy, and this one does not exist, so nothing else is reached.
    options.set_preference("network.proxy.type", 1)
    for scheme in ("http", "ssl"):
        options.set_preference(f"network.proxy.{scheme}", "127.0.0.1")
        options.set_preference(f"network.proxy.{scheme}_port", 9)
    options.set_preference("network.proxy.failover_direct", False)
    options.set_preference("network.proxy.allow_bypass", False)
    options.set_preference("toolkit.telemetry.enabled", False)
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))


def webkit():
    options = webdriver.WebKitGTKOptions()
    options.binary_location = str(min(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser")))
    options.add_argument("--automation")
    service = webdriver.WebKitGTKService(program("WebKitWebDriver"))
    return webdriver.WebKitGTK(options, service)


class Tab:
    def __init__(self, driver):
        self.driver = driver
        stale = [StaleElementReferenceException]
        self.wait = WebDriverWait(driver, 30, 0.05, ignored_exceptions=stale)

    def find(self, selector, text=""):
        found = self.wait.until(lambda d: d.execute_script(SHOWN, selector, text), selector + text)
        return found[-1]

    def say(self, text):
        self.find("textarea").send_keys(text + Keys.ENTER)

    def approve(self):
        self.find("[part~=approve]:enabled:not([aria-disabled])").click()

    def reload(self):
        self.driver.refresh()
        self.find("[part~=message]")


@pytest.fixture(params=[firefox, webkit])
def tab(request, host, model, monkeypatch):
    for name in os.environ:
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("SE_AVOID_STATS", "true")
    monkeypatch.setenv("SE_OFFLINE", "true")
    with request.param() as driver:
        driver.get(host.url)
        tab = Tab(driver)
        tab.find("[part~=welcome]")
        yield tab


def test_an_approval_a_reload_and_a_query_of_a_large_result(tab, host, model):
    host.replies["GET /api/notes"] = (200, NOTES)
    model.play(script)
    tab.say("listNotes")
    tab.find("[part~=waiting]")
    tab.reload()
    tab.approve()
    tab.find("[part~=answer]", "Fetched.")
    tab.reload()
    tab.say(DUE)
    tab.find("[part~=answer]", "Got 70")
    assert host.routes == ["GET /api/notes"]


def test_a_file_is_attached_shown_on_its_card_and_uploaded(tab, host, model, tmp_path):
    (scan := tmp_path / "scan.png").write_bytes(noise(300))
    model.play([Call("addScan", {"scan": "scan.png"}), "Added."])
    tab.find("input[type=file]").send_keys(str(scan))
    tab.find("[part~=file]")
    tab.say("Add it")
    tab.find("[part~=waiting]")
    tab.reload()
    tab.find("[part~=waiting] canvas:not([hidden])")
    tab.approve()
    tab.find("[part~=answer]", "Added.")
    assert scan.read_bytes() in host.calls[0].body
