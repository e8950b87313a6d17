"""What `sayso dev` prints. Lines are never wrapped, so that they can be copied and searched."""

from rich.console import Console
from rich.syntax import Syntax
from rich.text import Text

_console = Console(soft_wrap=True, highlight=False, markup=False, emoji=False)

_COLOURS = {
    "chat-agent": "magenta",
    "proposal-validator": "yellow",
    "decorator": "green",
    "gateway": "cyan",
}


def log(child: str, line: str) -> None:
    if line.startswith("{"):  # With SAYSO_LOG_FORMAT=json, a line names its own service.
        _console.print(line)
        return
    text = Text(line.replace(f" service={child}", ""))
    text.highlight_regex(r"\[warning\s*\]", "bold yellow")
    text.highlight_regex(r"\[(error|critical)\s*\]", "bold red")
    _console.print(Text.assemble((f"{child:>18} | ", _COLOURS.get(child, "blue")), text))


def note(message: str) -> None:
    _console.print(f"{'sayso dev':>18} | {message}", style="bold")


def say(message: str, *, bold: bool = False) -> None:
    _console.print(message, style="bold" if bold else None)


def snippet(title: str, language: str, source: str) -> None:
    say(f"\n{title}\n", bold=True)
    text = Syntax("", language, theme="ansi_dark", background_color="default").highlight(source)
    text.rstrip()
    text.justify = None
    _console.print(text)
