"""The snippets that `sayso dev --manifest` prints, pasted unchanged into an app of another kind."""

import json
import re
import shlex
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.browser.visitor import Visitor
from tests.demo.dev_process import Dev
from tests.support.servers import free_port
from tests.support.stack import SAYSO

pytestmark = pytest.mark.slow

BY_HAND = {"name": "list-orders", "description": "List the orders.", "risk": "read"}
ROUTED = {"name": "getShop", "description": "Get it.", "risk": "read", "operation": "GET /shop"}
MANIFEST = {"tools": [BY_HAND, ROUTED]}
SDK = 'const sdk = { "list-orders": async () => [{ item: "Teapot" }] };'
HAS_JOSE = Path(__file__).parents[2] / "docs/examples/react-app"


@pytest.fixture(scope="module")
def app_port():
    return free_port()


@pytest.fixture(scope="module")
def snippets(tmp_path_factory, app_port):
    folder = tmp_path_factory.mktemp("my app")
    (folder / "tools.json").write_text(json.dumps(MANIFEST))
    origin = f"http://127.0.0.1:{app_port}/orders"
    with Dev(folder, "--manifest", folder / "tools.json", "--allow-origin", origin) as dev:
        titles = r"^(?:Ticket endpoint|Or in Node|Registry|Element):.*$|^Sayso is ready.*$"
        python, node, registry, element = re.split(titles, dev.log, flags=re.M)[1:5]
        assert f":{dev.port}/ws" in element
        arguments = shlex.split(re.search(r"^Registry: run `sayso (.*)`", dev.log, re.M)[1])
        subprocess.run([SAYSO, *arguments], cwd=folder, check=True)
        routes = (folder / "sayso-routes.js").read_text()
        yield {"python": python, "node": node, "page": registry + element, "routes": routes}


def ticket_from_python(snippet):
    names = {}
    exec(snippet, names)
    return json.dumps(names["chat_ticket"](7))


def ticket_from_node(snippet):
    source = f"{snippet}\nconsole.log(JSON.stringify(await chatTicket(7)));"
    command = ["node", "--input-type=module", "--eval", source]
    return subprocess.check_output(command, cwd=HAS_JOSE, text=True)


@contextmanager
def serving(port, snippets, ticket):
    files = {
        "/": ("text/html", f'<body><script type="module">{SDK}{snippets["page"]}</script>'),
        "/sayso-routes.js": ("text/javascript", snippets["routes"]),
        "/shop": ("application/json", '{"sign": "Open"}'),
    }

    class App(BaseHTTPRequestHandler):
        def reply(self, kind, body):
            self.send_response(200)
            self.send_header("Content-Type", kind)
            self.send_header("Set-Cookie", "session=the-apps-own")
            self.end_headers()
            self.wfile.write(body.encode())

        def do_GET(self):
            self.reply(*files.get(self.path, files["/"]))

        def do_POST(self):
            self.reply("application/json", ticket)

    with ThreadingHTTPServer(("127.0.0.1", port), App) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{port}/"
        finally:
            server.shutdown()


@pytest.mark.parametrize(
    ("backend", "mint"), [("python", ticket_from_python), ("node", ticket_from_node)]
)
def test_the_snippets_make_a_working_assistant(page, snippets, app_port, backend, mint):
    with serving(app_port, snippets, mint(snippets[backend])) as url:
        visitor = Visitor(page, url)
        visitor.say("Please run list-orders")
        visitor.click("Approve")
        visitor.sees('"item": "Teapot"')
        visitor.say("Please run getShop")
        visitor.click("Approve")
        visitor.sees('"sign": "Open"')
    assert page.evaluate("document.cookie") == "session=the-apps-own"
    assert visitor.handshakes
    assert "the-apps-own" not in "".join(visitor.handshakes)
