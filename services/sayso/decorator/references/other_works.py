"""Recognises the names of works that are not in the catalog, whose numbers must stay unlinked."""

import re
from collections.abc import Iterator

from sayso.decorator.references.reference import Work
from sayso.decorator.references.scanning import at_each, at_words, before, mentions, words
from sayso.decorator.references.wording import (
    is_proper,
    is_shouted,
    vocabulary,
    word_before,
)

PUBLISHERS = (
    r"NFPA|ASCE|SEI|ASTM|ANSI|ASME|ASHRAE|ACI|AISC|AISI|AWS|AWC|AWPA|AWWA|APA|TMS|TPI|NDS|SDPWS|"
    r"WFCM|UL|ULC|CSA|ISO|IEEE|IES|FEMA|AASHTO|SMACNA|IAPMO|AAMA|BHMA|CPSC|NEMA|ESR"
)
_LAWS = (
    r"ADA(?:AG|S|SAD)?|ABA|UFAS|FHA|OSHA|CEQA|NEPA|HSC|H&SC?|PRC|RCW|WAC|ORS|OAR|NYCRR|"
    r"C\.?F\.?R\.?|U\.?S\.?C\.?|C\.?C\.?R\.?|CC&Rs?|MUTCD|Title\s(?:\d{1,2}|[IVX]{1,4})|T-?24|"
    r"(?:[AS]B|Bill|Prop(?:osition|\.))\s\d+|CMR|F\.S\.|M\.G\.L\.|A\.R\.S\."
)
_DESIGNATION = r"(?:[\s/-]?[A-Z]{0,2}\s?\d{1,4}(?:\.\d)?[A-Z]?(?:-\d{2,4})?(?![\w.]\d))"
_STANDARD = re.compile(
    rf"\b(?:(?:{PUBLISHERS})(?:/[A-Z]{{2,6}})?(?![a-zA-Z]){_DESIGNATION}?|ICC(?:/ANSI)?{_DESIGNATION}"
    rf"|A117\.1(?:-\d{{2,4}})?|(?:{_LAWS})(?!\w))"
)
_CODE_INITIALS = re.compile(
    r"\b(?:[A-Z]{1,4}[BFMRP]C|[A-Z]{2,4}ECC?|[CN]EC|CEnC|IFGC|IZC|I?WUIC|CWUIC|ISPSC|IgCC|CGBSC|"
    r"OSSC|ORSC|USBC|VCC|BCNYS|RCNYS|RCO|(?i:CAL\s?Green)|(?:[A-Z]\.){2,4}C\.?)(?:-[A-Z])?(?!\w)"
)
_NOT_CODES = vocabulary("""
    ABC ARC CRRC EMC FMC GFRC LFMC NFRC NRC PPC RMC SEC SPEC WPC
""")
_OTHER_EDITION = words(
    r"\b(?:old(?:er)?|previous|prior|earlier)\s(?:edition|code|version)s?\b(?!\sof\s)"
)
_NOUNS = vocabulary("""
    act agreement amendments bylaws charter code contract guidelines handbook lease manual
    ordinance regulations specifications standard statutes
""")
_HEAD = words(
    r"\b(?:codes?(?P<of>\sof\s(?:the\s(?:city|county|town)|federal\sregulations|\w+))?"
    rf"|standards|{'|'.join(sorted(_NOUNS))})\b"
)
_CAPITALS = re.compile(r"[A-Z](?:[A-Z.&\d-]|itle|ill|rop|al\s?[Gg])")
_CAPITALS_START = re.compile(r"[A-Z](?<!\w.)(?=.?[A-Z]|117|-?24|itle|ill|rop|al)")
"""Where the name of a standard, or the initials of a code, may start."""
_SUBJECTS = vocabulary("""
    administrative boiler building city civil conservation construction county development
    electric electrical elevator energy existing fire food gas government green health historical
    housing interface labor local maintenance mechanical municipal penal planning plumbing pool
    prevention profession professions residential resources revenue safety sanitary sign spa
    standards state stormwater streets subdivision tax town vehicle village water wui zoning
""")
_FIRST_HALVES = vocabulary("Business Health Streets Building Planning Fire Revenue")
_NOT_NAMES = vocabulary("zip color qr area design")
_ABBREVIATION = re.compile(r"\b(?!Bldg)[A-Z][a-z]{1,3}\.\s\Z")
_PRIVATE = frozenset({"contract", "lease", "agreement", "bylaws"})
_HEAD_AS_ADJECTIVE = words(
    r"[\s-](?:analysis|summary|complian\w+|official|enforcement|documents|council|commission)"
)
_NOT_PLACES = frozenset({"California", "Proposed", "Recent", "Several", "Some", "Other", "Code"})
_NOUN_ENDS = words(
    r"'s|\s?(?:[,.;:(§]|$)|\s(?:sec|is\b|was\b|at\b|and\b|(?!drawings|plans|documents)\w+s\b)"
)
_AS_ADJECTIVE = words(
    r"-[a-z]|\s(?:listed|rated|label\w*|compliant|accessible|(?:fire\s)?(?:sprinkler\s|alarm\s)?systems?|"
    r"stalls?|parking|restrooms?|bathrooms?|toilets?|ramps?|signs?|signage|routes?|paths?|lifts?|"
    r"units?|doors?|upgrades?|reports?|calc\w+|forms?)\b"
)


def find(text: str) -> Iterator[Work]:
    capitals = [capital.start() for capital in _CAPITALS_START.finditer(text)]
    if capitals and _CAPITALS.search(text):
        for match in at_each(text, capitals, _STANDARD):
            if not _AS_ADJECTIVE.match(text, match.end()):
                yield Work(*match.span(), "other")
        for match in at_each(text, capitals, _CODE_INITIALS):
            if match[0] not in _NOT_CODES:
                yield Work(*match.span(), "code")
    if mentions(text, ("edition", "code", "version")):
        for match in at_words(text, ("old", "pr", "earlier"), _OTHER_EDITION):
            yield Work(*match.span(), "code")
    for head in filter(_ends_a_name, at_words(text, _NOUNS, _HEAD)):
        start, is_code = _start_of_name(text, head.start()), head[0].lower().startswith("code")
        yield Work(start, head.end(), "code" if is_code else "other")


def _ends_a_name(head: re.Match[str]) -> bool:
    text, noun = head.string, head[0].lower()
    previous = word_before(text, head.start())
    if _HEAD_AS_ADJECTIVE.match(text, head.end()):
        return False
    if noun in _PRIVATE:
        return bool(_NOUN_ENDS.match(text, head.end()))
    if head["of"] and head[0][0].isupper():
        return True
    if noun == "amendments":
        return is_proper(previous) and previous.istitle() and previous not in _NOT_PLACES
    if noun in ("code", "ordinance") and previous.lower() in _SUBJECTS:
        return True
    if head[0] == "Code" and before(_ABBREVIATION, text, head.start()):
        return True
    is_titled = head[0][0].isupper() and is_proper(previous) and previous.lower() not in _NOT_NAMES
    return is_titled and (noun == "act" or not is_shouted(text, head.start()))


def _start_of_name(text: str, start: int) -> int:
    for _ in range(6):
        word = word_before(text, start)
        joins = word in ("and", "&") and word_before(text, start - len(word) - 1) in _FIRST_HALVES
        if not (joins or is_proper(word) or word.lower().removesuffix("'s") in _SUBJECTS):
            break
        start -= len(word) + 1
    return start
