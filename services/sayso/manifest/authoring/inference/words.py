"""Reads the English in names and summaries."""

import re

_WORD = re.compile(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[a-z]+|[A-Z]|\d+")
_TAG = re.compile(r"</?[a-z][^<>]*>")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s|\n\s*\n")


def _set_of(text: str) -> frozenset[str]:
    return frozenset(text.split())


READS = _set_of("get list retrieve fetch return show read find search check view")
CREATES = _set_of("create add register")
UPDATES = _set_of("update edit set modify change replace rename patch put configure save upsert")
DELETES = _set_of("delete remove destroy erase purge")
ACTIONS = _set_of(
    "accept activate append apply approve archive assign attach block cancel capture clear close "
    "confirm convert copy deactivate decline detach disable dismiss download duplicate enable "
    "expire export finalize follow generate import increment insert invite lock mark merge move "
    "pause pay pin publish refresh refund reject render reopen rerun reset restart restore resume "
    "retry reverse revoke rotate run send start stop submit subscribe suspend sync test transfer "
    "trigger unblock unfollow unlock unpin unsubscribe upload validate verify void"
)
_VERBS = READS | CREATES | UPDATES | DELETES | ACTIONS


def words(name: str) -> list[str]:
    """`labelIDs` and `label_ids` both give label, ids."""
    return [word.lower() for word in _WORD.findall(name)]


def singular(word: str) -> str:
    if word.endswith("ies"):
        return word[:-3] + "y"
    if word.endswith(("sses", "xes", "ches", "shes", "tuses", "iases")) and word != "caches":
        return word[:-2]
    return word if word.endswith(("ss", "us", "sis")) else word.removesuffix("s")


def noun(name: str) -> str:
    """The same for `runner-groups` and `runnerGroup`."""
    return singular(" ".join(words(name)))


def as_verb(word: str) -> str | None:
    """`Updates` gives update. None for a word that is not among the verbs above."""
    forms = word.lower(), singular(word.lower())
    return next((form for form in forms if form in _VERBS), None)


def plain_text(markup: object) -> str:
    return _TAG.sub("", markup).strip() if isinstance(markup, str) else ""


def first_sentence(text: str) -> str:
    return " ".join(_SENTENCE_END.split(text, maxsplit=1)[0].split()).rstrip(".")
