"""Reads the year and the subtitle that stand around a book's name."""

from typing import NamedTuple

from sayso.decorator.grammar.words import Words

_MOST_PARTS = 4
"""Years and subtitles after one name."""


class Dated(NamedTuple):
    name: Words
    """With the year, if that stands next to it."""
    whole: Words
    """With any subtitle too."""
    year: int | None


def around(name: Words) -> Dated:
    year = None
    if ahead := _year_before(name):
        name, year = ahead.through(name), year_in(ahead)
    whole = name
    for _ in range(_MOST_PARTS):
        if behind := _year_after(whole, has_one=year is not None):
            name = name.through(behind) if name.end == whole.end else name
            whole, year = whole.through(behind), year or year_in(behind)
        elif subtitle := _subtitle_after(whole):
            whole = whole.through(subtitle)
        else:
            break
    return Dated(name, whole, year)


def of_the_sentence(name: Words) -> int | None:
    """A year for several books at once: "the 2018 editions of the IBC and the IRC"."""
    sentence = name.sentence
    near = name.at(max(sentence.start, name.start - 120), min(sentence.end, name.start + 60))
    stated = near.holds("<year-of-several>")
    return year_in(stated) if stated else None


def year_in(words: Words) -> int | None:
    digits = words.holds("<integer>")
    if digits is None:
        return None
    return int(digits.text) + (2000 if len(digits.text) == 2 else 0)


def _year_before(name: Words) -> Words | None:
    """ "2022 CBC", "the '22 CBC", "the 2022 edition of the CBC", "the 2019 (or 2022) CBC"."""
    year = name.preceded_by("<year> [)] <after-the-year>", "' <small-integer> <after-the-year>")
    if year is None or year.character_before in (".", "$", "#"):
        return None
    is_in_a_remark = ")" in year.text and not year.preceded_by("or")
    is_in_a_date = year.preceded_by("<small-integer> /", "<month>", "<month> <small-integer> ,")
    return None if is_in_a_remark or is_in_a_date else year


def _year_after(name: Words, *, has_one: bool) -> Words | None:
    """ "CBC (2022)", "CBC, 2022 edition", "CBC, 2022.", "CBC 2022", "CBC-22"."""
    if year := name.followed_by("[®] ( <year> [<edition>] )", "[®] , <year> <edition>"):
        return year
    if year := name.followed_by("[®] , <year>"):
        return year if year.followed_by(",|.|;|)|<end>") else None
    if year := name.followed_by("[®] [:|<dash>] <year> [<edition>]"):
        # In "2022 CFC 2019 CBC", the second year is the next book's.
        return None if has_one or "\n" in name.through(year).text[len(name.text) :] else year
    year = name.followed_by("[®] -|' <small-integer>")
    return year if year and 2000 <= (year_in(year) or 0) < 2040 else None


def _subtitle_after(name: Words) -> Words | None:
    if subtitle := name.followed_by("<subtitle>"):
        return subtitle
    loose = name.followed_by("<loose-subtitle>")
    if loose and loose.followed_by("[,] <section>|<chapter>"):
        return loose
    return name.followed_by("<loose-subtitle> )")
