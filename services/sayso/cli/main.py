"""Finds the subcommand and imports only that, so that each process loads what it uses."""

import importlib
import sys

import typer

from sayso.contracts.base import SaysoError

COMMANDS = {
    "dev": "Run everything on this machine, with the demo or for your own app.",
    "serve": "Run one service.",
    "manifest": "Make a manifest from OpenAPI, check it, search it, and write its types.",
    "eval": "Test a prompt, a manifest and a model against your cases, with no servers.",
    "decorate": "Link the references in a text, with no servers.",
    "provision": "Create or update the streams and consumers.",
    "doctor": "Check the set-up, and say how to mend it.",
    "events": "Follow events as they happen.",
    "conversations": "Find conversations, and show their audit trails.",
    "usage": "Total the tokens that were used, and what they cost.",
    "report": "Write one page about how the assistant is used, and what to improve.",
    "dlq": "List and replay dead letters.",
    "erase": "Remove a user's data from every stream.",
    "backup": "Save every stream to a folder.",
    "restore": "Bring the streams back from a backup.",
}

app = typer.Typer(
    help="An assistant that proposes API calls, for your users to approve and run.",
    no_args_is_help=True,
    add_completion=False,
)


def _delegate(context: typer.Context) -> None:
    module = importlib.import_module(f"sayso.cli.{context.info_name}")
    module.app(args=context.args, prog_name=context.command_path)


for name, summary in COMMANDS.items():
    app.command(
        name,
        help=summary,
        add_help_option=False,
        # The subcommand gets its arguments as they were typed, with any `--`.
        context_settings={
            "allow_extra_args": True,
            "allow_interspersed_args": False,
            "ignore_unknown_options": True,
        },
    )(_delegate)


def main() -> None:
    try:
        app(prog_name="sayso")
    except SaysoError as error:
        sys.exit(f"sayso: {error}")
