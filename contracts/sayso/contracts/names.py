"""The names of an app's objects: how they are compared, and how omitted ones are remembered.

A name that two objects share is never linked. So when a limit leaves an object out, its names must
still be known, or its namesake would look like the only one. They go into a Bloom filter, whose
size is bounded however many there are. It never forgets a name, and now and then claims one that
it was not given, which only costs a link.

`web/src/objects/names.ts` is the same in TypeScript, and tests hold the two together.
"""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from typing import Annotated
from unicodedata import normalize
from zlib import crc32

from pydantic import StringConstraints

_MOST_FILTER_BYTES = 8190
_NOT_LETTER_OR_DIGIT = re.compile(r"[\W_]+")

NameFilter = Annotated[
    str,
    StringConstraints(pattern=r"^([A-Za-z0-9+/]{4})+$", max_length=_MOST_FILTER_BYTES // 3 * 4),
]
"""A Bloom filter of names, in base64."""


def key_of(text: str) -> str:
    """Only the letters and digits, without case or accents."""
    return _NOT_LETTER_OR_DIGIT.sub("", normalize("NFKD", text).lower().upper())


def filters_of(names: Iterable[str]) -> tuple[NameFilter, ...]:
    """One filter that holds the names, or none if there are no names."""
    keys = set(map(key_of, names))
    if not keys:
        return ()
    # A multiple of three bytes needs no padding in base64.
    bits = bytearray(min(3 * len(keys) + 9, _MOST_FILTER_BYTES))
    for key in keys:
        for place in _places(key, len(bits)):
            bits[place // 8] |= 1 << place % 8
    return (b64encode(bits).decode(),)


def held_by(filters: Iterable[NameFilter], keys: Iterable[str]) -> set[str]:
    """The keys that any of the filters may have been given."""
    decoded = list(map(b64decode, filters))
    return {
        key
        for key in keys
        for bits in decoded
        if all(bits[place // 8] >> place % 8 & 1 for place in _places(key, len(bits)))
    }


def _places(key: str, size: int) -> Iterator[int]:
    """The four bits that stand for a key, in a filter of `size` bytes."""
    mixed = crc32(key.encode())
    for _ in range(4):
        mixed = (mixed * 0x9E3779B1 + 1) % 2**32
        yield mixed * size * 8 >> 32
