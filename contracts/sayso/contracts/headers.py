"""The response headers that may be passed on with a result."""

import re
from collections.abc import Mapping, Sequence

from sayso.contracts.limits import HEADER_CHARACTERS

_CREDENTIAL = re.compile(
    r"""cookie | secret | passw | credential | session | signature | [cx]srf | jwt | bearer
    | auth(?!or(?!i[sz]))                                # X-Auth and Authorization, but not Author
    | (api|access|private|subscription)[-_]?key
    | ^(?!.*(page|next|continuation|cursor|sync)).*token # unless it marks a place in a list
    """,
    re.I | re.X,
)


def is_credential(header: str) -> bool:
    return bool(_CREDENTIAL.search(header))


def listed_headers(given: Mapping[str, str], names: Sequence[str]) -> dict[str, str]:
    """Half a link or half a cursor would mislead, so a long one is left out."""
    listed = (name for name in names if name in given and not is_credential(name))
    return {name: given[name] for name in listed if len(given[name]) <= HEADER_CHARACTERS}
