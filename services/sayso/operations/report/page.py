"""Fills the template. The page has no script, and its policy lets it load nothing."""

import base64
import hashlib
import re
import shlex
from collections import Counter
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from sayso.operations.prices import Prices
from sayso.operations.report import charts
from sayso.operations.report.figures import Figures, ThumbsDown
from sayso.operations.report.tools import SETBACKS, worst_tools
from sayso.operations.terminal import count, plain
from sayso.operations.usage import total, totals_by

_PACKAGE = "sayso.operations.report"


def render(figures: Figures, prices: Prices | None) -> str:
    style = files(_PACKAGE).joinpath("page.css").read_text(encoding="utf-8")
    waits = [turn.first_word_seconds for turn in figures.turns]
    timed = [wait for wait in waits if wait is not None]
    troubled = [(name, record) for name, record in figures.tools.items() if record.with_setback]
    template = _environment().get_template("page.html")
    return template.render(
        style=Markup(style),
        style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
        figures=figures,
        charts=charts.charts_of(figures, prices),
        outcomes=Counter(turn.outcome for turn in figures.turns),
        failure_codes=Counter(problem.code for problem in figures.failures.elements()),
        timed=len(timed),
        median=charts.percentile(timed, 0.5),
        slow=charts.percentile(timed, 0.9),
        setbacks=SETBACKS,
        worst_tools=worst_tools(figures.tools),
        tools=sorted(troubled, key=lambda tool: (-tool[1].with_setback, tool[0])),
        thumbs_down=sorted(figures.thumbs_down, key=lambda each: each.rated.time, reverse=True),
        prices=prices,
        used=total(figures.usage, prices),
        by_model=totals_by(lambda row: row.used.model, figures.usage, prices),
    )


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(_PACKAGE, "."),
        autoescape=True,
        finalize=_visible,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        number="{:,}".format,
        counted=count,
        share_of=_share_of,
        seconds=charts.seconds,
        abbreviated=charts.abbreviated,
        cost=lambda cost: cost.text(charts.money),
        command=_command,
    )
    return environment


def _visible(value: object) -> object:
    """Escapes what could hide or reorder text, or steer a terminal that the page is printed to.

    Line breaks stay, and so do the two joiners that emoji and Persian are written with.
    """
    if not isinstance(value, str) or isinstance(value, Markup):
        return value
    spaced = re.sub(r"[^\S\n]", " ", value)
    return re.sub(r"[^\n\u200c\u200d]+", lambda run: plain(run[0]), spaced)


def _share_of(part: int, whole: int) -> str:
    percent = 100 * part / whole
    return f"{percent:.0f}%" if percent >= 10 else f"{percent:.2g}%"


def _command(answer: ThumbsDown, *words: str) -> str:
    """It names the user, because two users can give their conversations the same id."""
    whose = "--user", answer.user.subject, "--issuer", answer.user.issuer
    # A page chooses the id, and one that starts with a dash must not be read as a flag.
    end_of_flags = ["--"] if answer.conversation.startswith("-") else []
    return shlex.join(["sayso", *words, *whose, *end_of_flags, answer.conversation])
