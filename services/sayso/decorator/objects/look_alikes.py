"""Vetoes for a "#2" or a "v2.0" that is not the app's."""

import regex

from sayso.decorator.grammar.rules import Rules
from sayso.decorator.objects.mention import Mention
from sayso.decorator.objects.vocabulary import (
    ANY_RECORD,
    BEFORE_A_VERB,
    COLOURS,
    COUNTED,
    DETERMINERS,
    RANKED,
    RANKS,
    RECORDS,
    VERBS,
)

_HASH_NUMBER = regex.compile(r"# ?(\d+)")
_NOUN_BEFORE = regex.compile(
    r"""(?rx)
    \b (\p{L}+) (?: \ (?i:number|no|nr)\.? )? (?: (?<=\b(?i:no|nr|apt|ext)) \. )? \ ?
    (?: \#\d+ (?: ,?\ (?:and|or|to|through)\ | ,\ | [-–/] ) )*   # "steps #1, #2 and "
    \Z"""
)
_SLUG = r"([\w.-]+/[\w.-]*\w)"
_SLUG_AFTER = regex.compile(rf" (?:in|from|of|on) (?:the )?{_SLUG}")
_SLUG_BEFORE = regex.compile(rf"(?r){_SLUG}(?:'s)? (?:issue |PR )?\Z")
_OWNER_BEFORE = regex.compile(r"(?r)[\p{L},] (\p{Lu}\p{Ll}\w*)(?:'s)? (?:ticket|case|issue) \Z")
_ON_A_LIST = regex.compile(r" (?:on|in) \w+ (?:\w+ )?(?:list|chart|ranking|leaderboard|agenda)s?\b")
_VERSION = regex.compile(r"[vV]\d+(?:\.\d+)*|\d+(?:\.\d+)+")
_PRODUCT_BEFORE = regex.compile(r"(?r)[\p{L},] (\p{Lu}\p{Ll}\w*) \Z")
_LAST_RANK = 10
_COLOUR_DIGITS = (3, 6, 8)
_COLOUR_WORDS_APART = 6

LOOK_ALIKES = Rules[Mention, bool]()


@LOOK_ALIKES.veto("doubtful", "See step #2.")
def counts_something_else(mention: Mention) -> bool:
    """As in "step #2", or in "invoice #12" where #12 is an issue."""
    if not _digits(mention):
        return False
    noun = _noun_before(mention)
    if mention.is_a(noun) or not BEFORE_A_VERB.isdisjoint(mention.sentence_before[-2:-1]):
        return False
    own_kinds = [kind for kind in RECORDS if not kind.isdisjoint(mention.url_words)]
    is_another_record = own_kinds and noun in ANY_RECORD.difference(*own_kinds)
    return noun in COUNTED or bool(is_another_record)


@LOOK_ALIKES.veto("doubtful", "It is the #2 reason.")
def ranking(mention: Mention) -> bool:
    """As in "the #1 reason" and "ranked #2"."""
    digits = _digits(mention)
    before, after = mention.word_before.lower(), mention.word_after.lower()
    if not digits or mention.is_a_record(before):
        return False
    if not RANKS.isdisjoint(mention.sentence_before[-2:]) or after in RANKED:
        return True
    if _ON_A_LIST.match(mention.after) and int(digits) <= _LAST_RANK:
        return True
    is_determined = before in DETERMINERS or before.endswith("'s")
    describes = after and after not in VERBS and not mention.is_a(after)
    # "The #1 issue" is a ranking even where #1 is an issue.
    return is_determined and (digits == "1" or bool(describes and int(digits) <= _LAST_RANK))


@LOOK_ALIKES.veto("doubtful", "Make the background #333.")
def colour(mention: Mention) -> bool:
    """As in "set the background to #333"."""
    if len(_digits(mention)) not in _COLOUR_DIGITS or mention.is_a_record(_noun_before(mention)):
        return False
    near = [*mention.sentence_before[-_COLOUR_WORDS_APART:], *mention.sentence_after[:4]]
    if header := mention.passage.header:
        near += header.text[:40].lower().split()
    return not COLOURS.isdisjoint(near)


@LOOK_ALIKES.veto("doubtful", "See #12 in other/repo.")
def belongs_elsewhere(mention: Mention) -> bool:
    """As in "#12 in other/repo", "Zendesk ticket #12" and "upstream #12"."""
    if not _digits(mention):
        return False
    before, after = mention.before, mention.after
    owner = _SLUG_AFTER.match(after) or _SLUG_BEFORE.search(before) or _OWNER_BEFORE.search(before)
    if owner:
        return owner[1].lower() not in mention.object.url.lower()
    return "upstream" in mention.sentence_before[-2:]


@LOOK_ALIKES.veto("doubtful", "It needs Python v2.0.")
def version_of_something_else(mention: Mention) -> bool:
    """As in "it needs Python v2.0". In German a capital does not show a product's name."""
    if not _VERSION.fullmatch(mention.text) or mention.language == "de":
        return False
    product = _PRODUCT_BEFORE.search(mention.before)
    return product is not None and not mention.is_a_record(product[1])


def _digits(mention: Mention) -> str:
    """Empty unless it is "#" and a number. With its title beside it, it is no look-alike."""
    number = _HASH_NUMBER.fullmatch(mention.text)
    return number[1] if number and not mention.is_beside_another_name else ""


def _noun_before(mention: Mention) -> str:
    return found[1].lower() if (found := _NOUN_BEFORE.search(mention.before)) else ""
