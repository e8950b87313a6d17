"""Infers a `title`: a few plain words for users, such as `Edit issue {index}`."""

import re

from sayso.manifest.authoring.inference.endpoints import ITEM, Endpoint
from sayso.manifest.authoring.inference.identifiers import key_word
from sayso.manifest.authoring.inference.words import (
    ACTIONS,
    CREATES,
    DELETES,
    READS,
    UPDATES,
    as_verb,
    first_sentence,
    noun,
    singular,
    words,
)

_MOST_WORDS, _MOST_CHARACTERS = 12, 80
_FOR_DEVELOPERS = re.compile(
    r"""
    [`_{}\[\]<>/=*|:;()]                    # code, paths and markup
    | \b[a-z]{2,}[A-Z] | ^\w+[a-z][A-Z]     # names in camel case
    | \b(GET|POST|PUT|PATCH|DELETE)\b
    | (?i:\b(endpoints?|json|http|params?|parameters?|deprecated|this|if|uuid|ids?)\b)
    """,
    re.VERBOSE,
)
_CALLER = r"(?:the |an? )?(?:currently )?(?:authenticated|current|logged[- ]in) user"
_PLAINER = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"\s*\([^()]*\)|(, this|,? which) .*", ""),
        (r" (by|with|using) (its |their |the |an? )?(id|uuid|name|index|number)$", ""),
        (r"\b(an?|the) (specific|specified|given|single|existing|particular) ", "a "),
        (r"\ba (?=[aeio])", "an "),
        (r"\ban (?-i:(?=us|[^aeiouhA-Z\d]))", "a "),
        (rf"{_CALLER}'s", "your"),
        (rf" (for|of) {_CALLER}$", " for your account"),
    )
]
_PREPOSITION = r"(?:for|from|in|of|on|to|with|at|as|by)\b"
_NOUN = rf"(?!(?:{_PREPOSITION}|an?|the|all|your|and|or)(?:[ ]|$))[\w-]+"
_NOUN_PHRASE = re.compile(
    rf"""
    [ ] (?:(?:an?|the)[ ])? (?:new[ ])?
    (?P<phrase> {_NOUN} (?:[ ]{_NOUN}){{0,3}} )
    (?= $ | [ ]{_PREPOSITION} )
    """,
    re.VERBOSE,
)
_ENDINGS = ("", "sitory", "anization", "anisation", "lication", " request")
_VERBS_OF_METHOD = {"GET": READS, "POST": CREATES | UPDATES, "DELETE": DELETES}
_VERBS_OF_METHOD |= {"PATCH": UPDATES, "PUT": UPDATES}
_VERSION_OR_API = re.compile(r"v\d.*|api")


def title_of(endpoint: Endpoint) -> str | None:
    # Where a summary needs many words, the path alone would mislead: "Remove repository" is not
    # "Remove a repository's access to a group of runners in an organization".
    is_prose = " " in endpoint.summary and not endpoint.summary.startswith(f"{endpoint.method} ")
    text = _from_summary(endpoint.summary) or (None if is_prose else _from_path(endpoint))
    return _with_argument(text[0].upper() + text[1:], endpoint) if text else None


def _from_summary(summary: str) -> str | None:
    text = first_sentence(summary)
    for pattern, replacement in _PLAINER:
        text = pattern.sub(replacement, text)
    is_short = len(text) <= _MOST_CHARACTERS and len(text.split()) <= _MOST_WORDS
    if not is_short or _FOR_DEVELOPERS.search(text):
        return None
    first, space, rest = text.strip().partition(" ")
    verb = as_verb(first) if rest else None
    return ("get" if verb == "return" else verb or first) + space + rest


def _from_path(endpoint: Endpoint) -> str | None:
    """Only where the operation's own verb, if it has one, agrees with what its path suggests."""
    named = [each for each in endpoint.path if ITEM not in each]
    named = [" ".join(words(each)) for each in named if not _VERSION_OR_API.fullmatch(each)]
    if not named or not named[-1] or len(" ".join(named[-2:])) > _MOST_CHARACTERS:
        return None
    last = singular(named[-1]) if endpoint.is_item else named[-1]
    is_nested = named[1:] and endpoint.path[: -1 - endpoint.is_item][-1:] == (ITEM,)
    owner = _with_article(singular(named[-2])) if is_nested else None
    if endpoint.method == "POST" and not endpoint.is_item and last in ACTIONS:
        return f"{last} {owner}" if owner else None
    if endpoint.verb and endpoint.verb not in _VERBS_OF_METHOD.get(endpoint.method, ()):
        return None
    if endpoint.method == "DELETE" and endpoint.is_item and owner:
        return f"remove {last} from {owner}"
    if endpoint.is_create and singular(last) != last:
        verb, last = endpoint.verb or "create", singular(last)
    elif endpoint.is_update:
        verb = "update"
    elif endpoint.method == "DELETE":
        verb = endpoint.verb or "delete"
    elif endpoint.method == "GET" and as_verb(last) not in ACTIONS | READS:
        verb = "get" if singular(last) == last else "list"
    else:
        return None
    return f"{verb} {last} of {owner}" if owner and not endpoint.is_item else f"{verb} {last}"


def _with_article(thing: str) -> str:
    return f"an {thing}" if thing.startswith(tuple("aeio")) else f"a {thing}"


def _with_argument(text: str, endpoint: Endpoint) -> str:
    """Puts the argument that says which object is meant after the noun for that object."""
    for argument, nouns in _identifying(endpoint):
        for match in _NOUN_PHRASE.finditer(text):
            phrase = match["phrase"].lower()
            if any(each and _ends_in(phrase, each) for each in nouns):
                before, after = text[: match.start()], text[match.end() :]
                return f"{before} {match['phrase']} {{{argument}}}{after}"
    return text


def _ends_in(phrase: str, name: str) -> bool:
    """A path may cut a noun short: `repo` for repository, and `pull` for pull request."""
    spoken = f" {phrase.replace('-', ' ')}"
    return spoken.endswith(tuple(f" {name}{rest}" for rest in _ENDINGS))


def _identifying(endpoint: Endpoint) -> list[tuple[str, list[str]]]:
    """The arguments that a title may name, best first, each with the nouns that it may follow."""
    found = [
        (change.path, [endpoint.kind])
        for change in (endpoint.changes if endpoint.is_create else ())
        if change.path in {"name", "title"} and change.is_required
    ]
    if endpoint.address and ITEM in endpoint.path[1:]:
        last = endpoint.address[-1]
        before = endpoint.path[: len(endpoint.path) - endpoint.path[::-1].index(ITEM) - 1]
        own = noun(last.name)
        stem = re.sub(r" ?\b(id|gid|uuid|number|index|name|slug|key)$", "", own)
        kind = noun(before[-1])
        # In `/pins/{position}` the argument does not say which pin is meant.
        picks_one = key_word(last) or own.startswith(kind)
        found.append((last.path, [stem, kind] if picks_one else [stem]))
    return found
