"""Why a name that is spelled in full still gets no link."""

import regex

from sayso.decorator.grammar.rules import Rules
from sayso.decorator.objects.everyday import is_everyday
from sayso.decorator.objects.mention import Mention
from sayso.decorator.objects.names import UNSPACED, UNSPACED_CHARACTER
from sayso.decorator.objects.vocabulary import HONORIFICS, STOCK_HEADINGS, VERBS

_ALPHANUMERIC = rf"[[\p{{L}}\p{{N}}_]--{UNSPACED}]"
_NUMBER = regex.compile(r"[-+]?\d+(?:[.,]\d+)?%?|[^\p{L}\p{N}]*")
_JOINED_BEFORE = regex.compile(rf"(?r)(?:{_ALPHANUMERIC}[-.:@#=+&?]?|[/\\])\Z", regex.V1)
_JOINED_AFTER = regex.compile(rf"[-./\\@#=+]?{_ALPHANUMERIC}|[:,]\d|/#|\+\+", regex.V1)
_KATAKANA = regex.compile(r"[\p{Katakana}ー]{2}")
_NUMBER_AFTER = regex.compile(r" (?:v?\d+(?:\.\d)?|II|III)\b(?![.,:/-]\d| ?[%€$£]| \p{Ll}{3,}s\b)")
_CAPITAL_IN_MID_SENTENCE = regex.compile(r"(?r)[\p{L},] \p{Lu}\p{Ll}+ \Z")
_OPENING_MARK = regex.compile(r"(?r)(?<![\p{L}\p{N}])[*_\p{Quotation_Mark}]\Z")
_MORE_WORDS = regex.compile(r"(?: [\p{L}\p{N}-]+){1,8}[.,]?[*_\p{Quotation_Mark}](?!\p{L})")

VETOES = Rules[Mention, bool]()


@VETOES.veto("doubtful", "Run `git show #12`.")
def not_prose(mention: Mention) -> bool:
    """It is in a link, an address or a longer piece of code, or markup cuts through it."""
    return mention.place is None


@VETOES.veto("doubtful", "See “Flaky test”.")
def shared_name(mention: Mention) -> bool:
    """Two objects have this name."""
    return len(mention.name.objects) > 1


@VETOES.veto("doubtful", "See 2.0.")
def bare_number(mention: Mention) -> bool:
    """A name such as "12" or "2.0" could be any count, and one such as "?" any punctuation."""
    return bool(_NUMBER.fullmatch(mention.name.written))


@VETOES.veto("doubtful", "See **Backlog**.")
def everyday_word(mention: Mention) -> bool:
    """A name such as "bug" or "Marketing" is used all the time for other things."""
    name = mention.name.written
    return len(name) == 1 or is_everyday(name, mention.language)


@VETOES.veto("doubtful", "See other/repo#12.")
def inside_a_token(mention: Mention) -> bool:
    """It is part of `other/repo#12`, `v1.2.3` or a path. In `#12/#13` each is whole."""
    text, before, after = mention.text, mention.before, mention.after
    if _KATAKANA.fullmatch(before[-1:] + text[0]) or _KATAKANA.fullmatch(text[-1] + after[:1]):
        return True
    is_free_before = UNSPACED_CHARACTER.match(text[0]) or _is_listed(mention.previous, mention)
    is_free_after = UNSPACED_CHARACTER.match(text[-1]) or _is_listed(mention, mention.next)
    return bool(
        (not is_free_before and _JOINED_BEFORE.search(before))
        or (not is_free_after and _JOINED_AFTER.match(after))
    )


def _is_listed(first: Mention | None, second: Mention | None) -> bool:
    """Whether they are two ids of one series, with only a sign between them."""
    if not first or not second or second.gap_before not in ("/", "-", "+"):
        return False
    return first.text[0] == second.text[0] and first.text[-1].isdigit()


@VETOES.veto("doubtful", "See Acme Corp Holdings.")
def inside_a_longer_name(mention: Mention) -> bool:
    """As "Acme Corp" is in "Acme Corp Holdings", and "Public Beta" in "Public Beta 2"."""
    is_id = len(mention.words) == 1 and not mention.text.isalpha()
    if is_id or mention.is_unspaced or mention.is_set_off or mention.is_beside_another_name:
        return False
    if _NUMBER_AFTER.match(mention.after):
        return True
    # In a heading every word may have a capital, and in German every noun has.
    if not mention.is_title_case or mention.passage.is_heading or mention.language == "de":
        return False
    before, after = mention.word_before, mention.word_after
    follows_a_name = (
        mention.gap_before != " "
        and _CAPITAL_IN_MID_SENTENCE.search(mention.before)
        and before.lower() not in HONORIFICS
        and not mention.is_a_record(before)
    )
    leads_a_name = mention.gap_after != " " and after[:1].isupper() and after.split("'")[0] != "I"
    return bool(follows_a_name or (leads_a_name and not mention.is_a_record(after)))


@VETOES.veto("doubtful", "See “Fix the login page redirect”.")
def inside_a_longer_title(mention: Mention) -> bool:
    """The quotes or emphasis hold more, as in "Fix the login page redirect"."""
    if len(mention.words) == 1 or mention.is_title_case or mention.is_beside_another_name:
        return False
    before, after = mention.markdown_around
    return bool(
        not mention.is_set_off
        and _OPENING_MARK.search(before)
        and _MORE_WORDS.match(after)
        and mention.word_after.lower() not in VERBS
        and not mention.is_a_record(mention.word_after)
    )


@VETOES.veto("doubtful", "## Next steps")
def stock_heading(mention: Mention) -> bool:
    """An answer says "Next steps:" of its own accord, even if a task is called that."""
    is_a_label = mention.after.startswith((":", "!", ".")) or mention.passage.is_heading
    return is_a_label and not mention.before and mention.text.lower() in STOCK_HEADINGS
