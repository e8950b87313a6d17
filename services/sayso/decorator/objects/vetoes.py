"""Why a name that is spelled in full still gets no link. `--explain` prints a function's name."""

from collections.abc import Callable

import regex

from sayso.decorator.objects.everyday import is_everyday
from sayso.decorator.objects.mention import Mention
from sayso.decorator.objects.names import UNSPACED

_ALPHANUMERIC = rf"[[\p{{L}}\p{{N}}_]--{UNSPACED}]"
_NUMBER = regex.compile(r"[-+]?\d+(?:[.,]\d+)?%?|[^\p{L}\p{N}]*")
_JOINED_BEFORE = regex.compile(rf"(?:{_ALPHANUMERIC}[-.:@#=+&?]?|[/\\])\Z", regex.V1)
_JOINED_AFTER = regex.compile(rf"[-./\\@#=+]?{_ALPHANUMERIC}|[:,]\d|/#|\+\+", regex.V1)


def not_prose(mention: Mention) -> bool:
    """It is in a link, an address or a longer piece of code, or markup cuts through it."""
    return mention.passage.locate_whole(mention.start, mention.end) is None


def shared_name(mention: Mention) -> bool:
    """Two objects have this name."""
    return len(mention.name.objects) > 1


def bare_number(mention: Mention) -> bool:
    """A name such as "12" or "2.0" could be any count, and one such as "?" any punctuation."""
    return bool(_NUMBER.fullmatch(mention.name.written))


def everyday_word(mention: Mention) -> bool:
    """A name such as "bug" or "Marketing" is used all the time for other things."""
    name = mention.name.written
    return len(name) == 1 or (name.isalpha() and is_everyday(name, mention.language))


def inside_a_token(mention: Mention) -> bool:
    """It is part of `other/repo#12`, `v1.2.3` or a path. In `#12/#13` each is whole."""
    lists = ("/", "-", ",", "+")
    has_digit = any(map(str.isdigit, mention.text))
    follows = mention.previous and has_digit and mention.gap_before in lists
    leads = mention.next and has_digit and mention.gap_after in lists
    opens_unspaced = regex.match(UNSPACED, mention.text)
    closes_unspaced = regex.match(UNSPACED, mention.text[-1])
    return bool(
        (not follows and not opens_unspaced and _JOINED_BEFORE.search(mention.before))
        or (not leads and not closes_unspaced and _JOINED_AFTER.match(mention.after))
    )


VETOES: tuple[Callable[[Mention], bool], ...] = (
    not_prose,
    shared_name,
    bare_number,
    everyday_word,
    inside_a_token,
)
