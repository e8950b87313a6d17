"""Pieces of English that several kinds of reference share."""

import re

from sayso.decorator.references.scanning import REACH, words

RANGE = r"\s?[-–—]\s?|\s(?:through|thru|to)\s"
AND = r",?\s(?:and/or|and|or|nor|as\swell\sas|plus|vs\.?|versus)\s|,?\s?[&+]\s?"
CONTRAST = r"\b(?:but|not|than|unlike|instead|which|while|whereas)\b"
JOINER = rf"(?:{AND}|{RANGE}|\s?[,;/]\s?)"

ARTICLE = r"(?:the|this|that|these|those|said|my|his|her|your|our|their|its|an?)\s"
DESCRIBED = (
    rf"(?:{ARTICLE})?"
    r"(?:(?:current|latest|adopted|applicable|same|new|newer|old|older|model|state\sof)\s)?"
)
"""What may stand between "of" and a work's name."""
SET_OFF_TITLE = r"(?:,|\s?[-–—:])\s?(?-i:[A-Z(])(?:[^.;\n]|\.\d){1,120}"

_MEASURES = (
    r"mm|cm|m|m2|m²|km|in\.|inch(?:es)?|ft|feet|foot|sf|gsf|sq|square|lf|linear|cubic|cf|cy|"
    r"yards|acres?|miles?|met(?:er|re)s?|millimet\w+|lbs?|pounds?|kg|kips?|tons?|ps[fi]|p[lc]f|ksi|"
    r"[kmh]?pa|kn|mph|cfm|gpm|gal(?:lons?)?|btuh?|kwh?|kva|va|watts?|amps?|volts?|lux|mhz|degrees?|"
    r"percent|hours?|hrs?|minutes?|days?|weeks?|months?|years?|dollars|usd|occupants|people|"
    r"persons|msl|navd|ngvd|aff|million"
)
_COUNTED = r"units?|spaces|stalls|seats|stories|times|exits|items|more|others?|total|gross|net"
UNIT = (
    rf"(?:\s?(?:%|°|[\"″′]|'(?!s))|[\s-]?(?:{_MEASURES})(?![\w-])"
    rf"|(?<!\.\d)(?<!\.\d\d)\s(?:{_COUNTED})(?![\w-]))"
)
"""What makes the number before it a quantity. Only whole numbers count things."""
UNIT_AFTER = words(UNIT)

DOCUMENT = (
    r"(?:reports?|stud(?:y|ies)|spec(?:ification)?s?|manuals?|handbooks?|guides?|guidelines|"
    r"calc(?:ulation)?s|letters?|memo(?:randum)?s?|(?:sub)?contracts?|leases?|agreements?|"
    r"ordinances?|resolutions?|bulletins?|handouts?|applications?|catalog(?:ue)?s?|brochures?|"
    r"narratives?|commentary|bylaws|cc&rs|polic(?:y|ies)|attachments?|exhibits?|addend(?:um|a)|"
    r"checklists?|(?:data|cut|fact|work)\s?sheets?|instructions|packets?|agendas?|deeds?|"
    r"textbooks?|books?|statutes?|websites?|e-?mails?|invoices?|spreadsheets?|certificates?|"
    r"listings?|geotech|forms?(?!\sof|\spart)|affidavits?|warrant(?:y|ies)|proposals?|"
    r"appraisals?|presentations?|transcripts?|newsletters?|pamphlets?|booklets?|regulations|"
    r"fee\sschedules?|documentation|(?:the|meeting|council|commission|board)\sminutes)"
)

CITING = (
    r"\b(?=\w)(?:per|see|see\salso|under|ref\.?|cf\.|cit(?:es?|ed|ing|ation)|"
    r"violat(?:es?|ing|ion\sof)|(?:meets?|fails?|satisf(?:y|ies)|triggers?|check|follows?)|"
    r"(?:accordance|compl(?:y|ies|ying|iance|iant)|conformance|conflicts?|consistent)\s(?:with|w/)|"
    r"(?:refer|according|pursuant|subject|conforms?|conforming|exceptions?(?:\s\d)?)\sto|"
    r"(?:required|permitted|allowed|governed|covered|defined|specified|listed|described|"
    r"addressed|prohibited|found|given|provided|outlined|forth)\s(?:by|in)|"
    r"(?:requirements?|provisions?)\s(?:of|in)|references?):?\s"
)
"""Words after which the name or the number of a rule is expected."""

REPORTING_VERB = (
    r"(?:(?:also|only|still|now|already|both|all|each|clearly)\s)?"
    r"(?:(?:show|list|indicate|note|call|require|state|specif[yi]e?|say|limit|allow|permit|cover|"
    r"govern|appl[yi]e?|prohibit|define|address|provide|give|set|include|contain|omit|lack|need|"
    r"depict|detail|reference|describe|mandate|exempt|cap|conflict|disagree|agree|match|carr[yi]e?)"
    r"(?:e?s)?|does(?:n't)?|do(?:n't)?|(?:is|are)\s(?:missing|amended|deleted|added|hereby))\b"
)


def vocabulary(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


FUNCTION_WORDS = vocabulary("""
    a about above add adopted after against all also although amend amended amending an and any
    applicable are as at be because before between both but by can check cite code compare
    comply current delete did do does each either even every except follow for from given hence
    here how however if in including into is its just latest like maybe meet meets model neither
    no nor not note notes now of on once only open or otherwise our per perhaps plus provide ref
    refer reference regarding remember require required requires review revise see should show
    since so state still than that the their then there therefore these this those though thus to
    under unless unlike until update use using verify via violates w what when where whereas
    whether which while why will with within without would yes yet your
""")


_LAST_WORD = re.compile(r"(?<![\w'&-])([\w'&-]++)\s\Z")
_SENTENCE_END = re.compile(
    r"[.!?\n](?:(?<=\n)(?![a-z])|(?<!\n)(?<!\b[A-Za-z].)(?<!\b[Nn]o.)\s(?=[A-Z]))"
)


def word_before(text: str, at: int) -> str:
    """The word that only a space separates from this place, if there is one."""
    start = max(0, at - 24)
    match = _LAST_WORD.search(text, max(start, text.rfind(" ", start, max(0, at - 1))), at)
    return match[1] if match else ""


def sentence_around(text: str, at: int) -> tuple[int, int]:
    start = max(0, at - 3 * REACH)
    for boundary in _SENTENCE_END.finditer(text, start, at + 1):
        start = min(at, boundary.end())
    end = _SENTENCE_END.search(text, at, at + 3 * REACH)
    return start, end.start() if end else min(len(text), at + 3 * REACH)


def is_shouted(text: str, at: int) -> bool:
    """In drawing notes, capitals say nothing about a word."""
    return text[max(0, at - 20) : at + 20].isupper()


_TAX = words(
    r"\b(?:tax\w*|IRS|like-kind|depreciat\w+|deductions?|capital\sgains?|internal\srevenue)\b"
)


def is_about_tax(text: str, at: int) -> bool:
    return bool(_TAX.search(text, *sentence_around(text, at)))


def is_proper(word: str) -> bool:
    return word[:1].isupper() and word.lower() not in FUNCTION_WORDS
