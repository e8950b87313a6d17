"""Why a spelling is taken for a name, and not for ordinary words. One reason is enough."""

import regex

from sayso.decorator.grammar.rules import Rules
from sayso.decorator.objects.everyday import is_everyday
from sayso.decorator.objects.mention import WORD, Mention
from sayso.decorator.objects.vocabulary import (
    COMPANY_FORMS,
    DETERMINERS,
    INTRODUCES,
    PREPOSITIONS,
    STATES,
    VERBS,
)

_HYPHENATED = regex.compile(r"\p{L}+(?:-\p{L}+)+")
_ITEM_OPENS = regex.compile(r"(?r)(?:\A|[\n:(—–·]| -)[^\p{L}\p{N}]*\Z")
_ITEM_CLOSES = regex.compile(r"[^\p{L}\p{N}.!?]*(?:\Z|[\n:()—–·→]|- )")
_LISTING = regex.compile(r"[^\p{L}\p{N}.]*(?:(?:and|or) )?")
_TAG = regex.compile(r"\[[^\]]+\]|[\w()-]+: ")
_VERB_AND_OBJECT = regex.compile(r" \p{Ll}{3,}(?:s|ed) (?:(?:the|an?|every|all|no) |[#\p{Sc}]?\d)")
_LONG_TITLE = 4
"""This many words seldom come together by chance. Without spaces, characters count as words."""

RULES = Rules[Mention, bool]()


@RULES.rule("See #12.")
def identifier(mention: Mention) -> bool:
    """One token that is no everyday word, such as `#12`, `INV-0042`, `acme/site` or `Globex`."""
    is_one_token = len(mention.words) == 1 and not mention.is_unspaced
    return is_one_token and not _HYPHENATED.fullmatch(mention.name.written)


@RULES.rule("It is “dark mode”.")
def set_off(mention: Mention) -> bool:
    """Quotes, emphasis or backticks enclose exactly the name."""
    return mention.is_set_off


@RULES.rule("See #2 dark mode.")
def beside_its_id(mention: Mention) -> bool:
    """As the title is in "#12 Fix the login page"."""
    return mention.is_beside_another_name


@RULES.rule("I cloned mobile-app.")
def slug(mention: Mention) -> bool:
    """A hyphenated name such as `mobile-app`. Not "a follow-up" or "a long-term plan"."""
    if not _HYPHENATED.fullmatch(mention.name.written):
        return False
    parts = mention.name.written.split("-")
    if not all(is_everyday(part, mention.language) for part in parts):
        return True
    has_particle = len(parts) == 2 and min(map(len, parts)) <= 2
    before = mention.word_before.lower()
    is_an_adjective = before in ("a", "an") or (before in ("is", "are") and mention.word_after)
    return not (has_particle or is_an_adjective)


@RULES.rule("It is in sprint 14.")
def numbered(mention: Mention) -> bool:
    """Two words with a digit, such as "Sprint 14" or "Q3 planning"."""
    return len(mention.words) == 2 and any(map(str.isdigit, mention.text))


@RULES.rule("See [UI] no way out.")
def tagged(mention: Mention) -> bool:
    """It starts as only titles do, as in "[Bug] No way out" and "docs: add a guide"."""
    return bool(_TAG.match(mention.text))


@RULES.rule("Acme Corp paid.")
def proper_name(mention: Mention) -> bool:
    """A name in title case that is written so, has a rare word or ends as a company's does."""
    if not mention.is_title_case or mention.text.lower() == mention.text.upper():
        return False
    words = WORD.findall(mention.text)
    is_written_so = not words[0].islower() and not words[-1].islower()
    is_rare = any(word.isalpha() and not is_everyday(word, mention.language) for word in words)
    return is_written_so or is_rare or words[-1].lower() in COMPANY_FORMS


@RULES.rule("I moved Dark mode.")
def capitalised(mention: Mention) -> bool:
    """It has a capital that ordinary words would lack, as in "I moved Dark mode to June"."""
    first = mention.text.split()[0]
    is_raised = mention.text.isupper() and not mention.name.written.isupper()
    is_german_noun = mention.language == "de" and mention.word_before.lower() in DETERMINERS
    has_a_capital = first.istitle()  # "API rate limits" would have its capitals anyway.
    return is_raised or (has_a_capital and not mention.opens_a_sentence and not is_german_noun)


@RULES.rule("- Dark mode (two days)")
def stands_alone(mention: Mention) -> bool:
    """It is a whole cell, heading or item, or the part of one before a dash or a bracket."""
    opens = _ITEM_OPENS.search(mention.before)
    ends_a_line = not mention.sentence_after and mention.before.endswith(": ")
    if not mention.before and not mention.after:
        return True
    return bool(
        opens and _keeps_its_case(mention) and (ends_a_line or _ITEM_CLOSES.match(mention.after))
    )


@RULES.rule("See the dark mode issue.")
def called_a_record(mention: Mention) -> bool:
    """As in "the dark mode issue", "the milestone public beta" and "I closed dark mode"."""
    before, after = mention.word_before.lower(), mention.word_after.lower()
    is_the_noun = mention.is_a_record(after) and not after.endswith("s") and before != "a"
    return before in INTRODUCES or is_the_noun or (mention.is_a(before) and before[-1] != "s")


@RULES.rule("Dark mode is still open.")
def has_a_state(mention: Mention) -> bool:
    """It is said to be what records are: "Dark mode is still open", "Dark mode, due in May"."""
    said = mention.sentence_after[:4]
    is_written_so = mention.text[0].isupper()
    if mention.after.startswith(", "):
        return is_written_so and not STATES.isdisjoint(said[:1])
    has_a_figure = is_written_so and any(map(str.isdigit, said))
    return _comes_before_a_verb(mention) and (has_a_figure or not STATES.isdisjoint(said[1:]))


@RULES.rule("Fix the login page needs a reviewer.")
def long_subject(mention: Mention) -> bool:
    """A title of three words or more opens a sentence: "Fix the login page needs a reviewer"."""
    if not mention.opens_a_sentence or len(mention.words) < _LONG_TITLE - 1:
        return False
    if mention.language != "en":
        return bool(mention.word_after) and _keeps_its_case(mention)
    return _comes_before_a_verb(mention) or mention.after.startswith("'s ")


@RULES.rule("I commented on fix the login page.")
def long_object(mention: Mention) -> bool:
    """A long title is all that a preposition leads to: "a comment on fix the login page"."""
    goes_on = mention.word_after not in ("", "and", "or", "to", *PREPOSITIONS)
    is_long = len(mention.words) >= _LONG_TITLE
    return is_long and mention.word_before.lower() in PREPOSITIONS and not goes_on


@RULES.rule("Dark mode and Offline sync slipped.")
def listed_with_others(mention: Mention) -> bool:
    """It is in a list of names, as "Dark mode" is in "Dark mode and Offline sync"."""
    return _keeps_its_case(mention) and any(
        other and gap and _LISTING.fullmatch(gap) and other.text[0].isupper()
        for other, gap in (
            (mention.previous, mention.gap_before),
            (mention.next, mention.gap_after),
        )
    )


@RULES.rule("我已关闭登录页面加载缓慢。")
def script_without_capitals(mention: Mention) -> bool:
    """Chinese, Arabic and the like have no capitals to tell by, so the length has to do."""
    if mention.is_unspaced:
        return len(mention.text) >= _LONG_TITLE
    return mention.text.lower() == mention.text.upper()


@RULES.veto("doubtful", "Many people prefer dark mode.")
def ordinary_words(mention: Mention) -> bool:
    """Nothing shows that the title's words are meant as a name."""
    return True


def _comes_before_a_verb(mention: Mention) -> bool:
    return mention.word_after.lower() in VERBS or bool(_VERB_AND_OBJECT.match(mention.after))


def _keeps_its_case(mention: Mention) -> bool:
    return mention.text[0] == mention.name.written[0]
