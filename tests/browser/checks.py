"""What many tests ask of a page: that it is accessible, and that hostile text stays text."""

from tests.browser.host import WEB

MARKUP = '<img src="/api/leak" onerror="alert(1)"><script>alert(1)</script>'
ACTIVE = "img, script, iframe, style, object, embed, [onerror], [style]:not(textarea)"
"""Selects what markup would leave behind, if it got through."""

_AXE = WEB / "node_modules" / "axe-core" / "axe.min.js"


def accessibility_faults(page, selector):
    if not page.evaluate("'axe' in window"):
        page.evaluate(_AXE.read_text(encoding="utf-8"))
    run = "async (selector) => (await axe.run(selector, { preload: false })).violations"
    return [(fault["id"], fault["nodes"][0]["html"]) for fault in page.evaluate(run, selector)]


def assert_accessible(chat):
    """That includes not having to scroll sideways."""
    assert accessibility_faults(chat.page, "sayso-chat") == []
    assert chat.page.locator(".scroller").evaluate("(e) => e.scrollWidth <= e.clientWidth")
