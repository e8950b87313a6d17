"""The code that an app needs, filled in for this run so that it works as printed."""

import json
import re
import shlex
from pathlib import Path
from urllib.parse import urlsplit

from sayso.contracts.manifest import Manifest
from sayso.dev import terminal
from sayso.dev.data_dir import DataDir
from sayso.dev.environment import Environment
from sayso.dev.ports import LOOPBACK

_SHOWN_TOOLS = 12


def print_all(
    manifest: Manifest, file: Path, gateway: str, data: DataDir, environment: Environment
) -> None:
    if secret := environment.get("SAYSO_TICKET_SECRET"):
        secret_file = data.secret_file if secret == data.secret else None
        _print_tickets(environment["SAYSO_TICKET_ISSUER"], secret_file)
    _print_registry(manifest, file)
    _print_element(gateway)


def gateway_host(origin: str) -> str:
    """Not the app's own host name: cookies ignore ports, and would travel to the gateway."""
    return "localhost" if urlsplit(origin).hostname == LOOPBACK else LOOPBACK


def _print_tickets(issuer: str, secret_file: Path | None) -> None:
    """With no `secret_file`, the user chose the secret, in SAYSO_TICKET_SECRET."""
    if secret_file:
        path = json.dumps(str(secret_file), ensure_ascii=False)
        python = "from pathlib import Path", f"Path({path}).read_text().strip()"
        node = 'import { readFileSync } from "node:fs";\n', f'readFileSync({path}, "utf8").trim()'
    else:
        python = "import os", 'os.environ["SAYSO_TICKET_SECRET"]'
        node = "", "process.env.SAYSO_TICKET_SECRET"
    issuer = json.dumps(issuer, ensure_ascii=False)
    in_python = f"""\
{python[0]}
from sayso.tickets import mint_ticket

def chat_ticket(user_id):
    key = {python[1]}
    return {{"ticket": mint_ticket(user_id, key=key, issuer={issuer})}}"""
    in_node = f"""\
{node[0]}import {{ SignJWT }} from "jose";

export async function chatTicket(userId) {{
  const key = Buffer.from({node[1]});
  const ticket = await new SignJWT({{ iss: {issuer}, aud: "sayso", sub: String(userId) }})
    .setProtectedHeader({{ alg: "HS256" }}).setIssuedAt().setExpirationTime("5m").sign(key);
  return {{ ticket }};
}}"""
    title = "Ticket endpoint: behind your login, answer POST /api/chat-ticket with this JSON."
    terminal.snippet(title, "python", in_python)
    terminal.snippet("Or in Node: `npm install jose` first.", "javascript", in_node)


def _entry(tool: str) -> str:
    if re.fullmatch(r"[A-Za-z_]\w*", tool):
        return f"    {tool}: (args) => sdk.{tool}(args),"
    return f'    "{tool}": (args) => sdk["{tool}"](args),'


def _print_registry(manifest: Manifest, file: Path) -> None:
    """One function for the tools that have an operation, and an entry for each of the others."""
    title, imports, options = "Registry: map each tool to a call of your own SDK.", [], []
    by_hand = [tool.name for tool in manifest.tools if not tool.operation]
    if len(by_hand) < len(manifest.tools):
        command = f"sayso manifest routes {shlex.quote(str(file))} -o sayso-routes.js"
        title = f"Registry: run `{command}` beside your page's script."
        imports = ['import { routes } from "./sayso-routes.js";', ""]
        options = [
            "  routes,",
            "  // Send your login with this request, as with any other to your API.",
            "  request: (request, { signal }) => fetch(request.url, { ...request, signal }),",
        ]
    if by_hand:
        options += ["  tools: {", *map(_entry, by_hand[:_SHOWN_TOOLS])]
        if more := len(by_hand[_SHOWN_TOOLS:]):
            options.append(f"    // And {more} more. `sayso manifest types` lists them all.")
        options.append("  },")
    terminal.snippet(
        title, "javascript", "\n".join([*imports, "const registry = {", *options, "};"])
    )


def _print_element(gateway: str) -> None:
    source = f"""\
import {{ createClient }} from "http://{gateway}/sayso.js";

const chat = document.createElement("sayso-chat");
chat.client = createClient({{
  url: "ws://{gateway}/ws",
  // Send your login with this request, as with any other to your API.
  ticket: async () => (await (await fetch("/api/chat-ticket", {{ method: "POST" }})).json()).ticket,
  ...registry,
}});
document.body.append(chat);"""
    title = 'Element: in the same module. With npm, import "@sayso/web" and "@sayso/web/element".'
    terminal.snippet(title, "javascript", source)
