"""Questions about English that several kinds of reference ask."""

from sayso.decorator.grammar.words import Words


def word_before(words: Words) -> Words | None:
    """The word that only a space separates from these, if there is one."""
    return words.preceded_by("<term>") if words.character_before.isspace() else None


def is_proper(word: Words | None) -> bool:
    return word is not None and word.text[0].isupper() and not word.reads("<function-word>")


def has_unit(number: Words) -> bool:
    if number.followed_by("<unit-sign>"):
        return True
    unit = number.followed_by("[-] <measure>")
    if unit is None and "." not in number.text:
        unit = number.followed_by("<counted>")
    return unit is not None and unit.character_after != "-"


def closes_a_phrase(words: Words) -> bool:
    return words.ends_line or bool(words.followed_by("<closing>"))


def is_about_tax(words: Words) -> bool:
    return bool(words.sentence.holds("<about-tax>"))
