"""Which field of an object an argument refers to it by, and which one people call it by."""

from collections.abc import Mapping

from sayso.manifest.authoring.inference.shapes import Field, Shape
from sayso.manifest.authoring.inference.words import first_sentence, plain_text, singular, words

IDS = ("id", "gid", "uuid", "sid")
NUMBERS = ("number", "index", "iid")
"""An object may have one of these beside its id, and each is a different value from that."""
HANDLES = ("login", "username", "slug", "name", "key")
"""Names that also serve as an address, so that a rename moves the object."""

_SYNONYMS = {
    "id": IDS,
    "uuid": ("uuid", "id"),
    "index": NUMBERS,
    "username": ("username", "login"),
    "login": ("login", "username"),
}
_NAMES = (
    *("title", "subject", "display name", "login", "username", "name", "full name", "label"),
    *("nickname", "tag name", "filename", "file name", "slug", "email", "summary"),
)


def key_word(argument: Field) -> str | None:
    """What the argument's name or else its description says it holds: an id, a name or the like."""
    known = (*IDS, *NUMBERS, *HANDLES)
    if (last := singular("".join(words(argument.name)[-1:]))) in known:
        return last
    description = argument.shape.description or argument.shape.items.description
    said = (singular(word) for word in words(first_sentence(plain_text(description))))
    return next((w for w in ("id" if w == "identifier" else w for w in said) if w in known), None)


def are_different_keys(first: Field, second: Field) -> bool:
    """`user_id` does not fit `/users/{username}`, although both may fill the same path."""
    ours, theirs = key_word(first), key_word(second)
    if first.name == second.name or not ours or not theirs:
        return False
    return not any({ours, theirs} <= set(family) for family in (IDS, NUMBERS, HANDLES))


def key_field(argument: Field, value: Shape, fields: Mapping[str, Field]) -> Field | None:
    """The field of an object that holds what the argument takes, if there is no doubt about it.

    `value` is the argument's shape, or that of its items.
    """
    if word := key_word(argument):
        own_name = " ".join(words(argument.name))
        wanted = (own_name, *_SYNONYMS.get(word, (word,)), f"{own_name} {word}")
        return next((fields[name] for name in wanted if name in fields), None)
    fitting = [
        name
        for name in (*IDS, *NUMBERS, *HANDLES)
        if name in fields and fields[name].shape.types & value.types
    ]
    rivals = NUMBERS if "number" in value.types else ("login", "username", "slug")
    if not fitting or (fitting[0] in IDS and set(fitting) & set(rivals)):
        return None
    return fields[fitting[0]]


def name_field(fields: Mapping[str, Field], kind: str) -> str | None:
    """A person's `title` is their job, so their name comes first."""
    is_person = fields.keys() & {"first name", "last name", "login", "username"}
    for name in (*_NAMES[bool(is_person) :], f"{kind} name"):
        field = fields.get(name)
        if field and field.shape.types == {"string"} and not field.shape.keyword("enum"):
            return field.path
    return None


def keyed(shape: Shape) -> dict[str, Field]:
    """An object's fields by their words, as `key_field` takes them."""
    return {" ".join(words(name)): Field(name, inner) for name, inner in shape.fields.items()}
