"""CommonMark with tables, as markdown-it parses it.

Its inline tokens have no source positions. Most can be found again by their text, but a link, an
image or a code span cannot, so the rules for those are wrapped to record where each one ends.
"""

from collections.abc import Callable

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline

_Rule = Callable[[StateInline, bool], bool]


def _recording_end(rule: _Rule) -> _Rule:
    def recording(state: StateInline, silent: bool) -> bool:
        count = len(state.tokens)
        matched = rule(state, silent)
        if matched and len(state.tokens) > count:
            state.tokens[-1].meta["end"] = state.pos
        return matched

    return recording


def _parser() -> MarkdownIt:
    # Without `text_join`, an escape or an entity stays a token that knows how it was written.
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("text_join")
    parser.inline.ruler.at("backticks", _recording_end(rules_inline.backtick))
    for name in ("link", "image", "autolink"):
        parser.inline.ruler.at(name, _recording_end(getattr(rules_inline, name)))
    return parser


PARSER = _parser()

Definitions = dict[str, object]
"""Filled by `PARSER.parse` with the document's link reference definitions."""
