"""Slips with one reading are mended, and all else is left for the validator."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.manifest.schema_faults import compile_schema
from sayso.manifest.slips import mended
from tests.manifests.helpers import record

INTEGER, TEXT, NULL = {"type": "integer"}, {"type": "string"}, {"type": "null"}
IN_PATH = TEXT | {"x-in": "path"}
INTEGERS = {"type": "array", "items": INTEGER}


def ref(name):
    return {"$ref": f"#/$defs/{name}"}


DEFINITIONS = {
    "Id": INTEGER,
    "Tree": {"anyOf": [INTEGER, *(record(kind={"const": k}, left=ref("Tree")) for k in "abc")]},
}
PET = {
    "oneOf": [
        record(["kind"], kind={"const": "cat"}, age=INTEGER),
        record(["kind"], kind={"enum": ["dog"]}, age=TEXT),
    ]
}
MENDED = [
    (INTEGER, "12", 12),
    (INTEGER, " -3 ", -3),
    (IN_PATH, 12, "12"),
    ({"type": "number"}, "1.5", 1.5),
    ({"type": "boolean"}, "false", False),
    ({"enum": [1, 2]}, "2", 2),
    ({"type": ["integer", "null"]}, "12", 12),
    ({"anyOf": [ref("Id"), NULL]}, "12", 12),
    ({"allOf": [ref("Id"), {"minimum": 1}]}, "12", 12),
    (INTEGERS, '[1, "2"]', [1, 2]),
    ({"type": "array", "prefixItems": [TEXT], "items": INTEGER}, ["1", "2"], ["1", 2]),
    (record(n=INTEGER, note=TEXT), '{"n": "1", "note": null}', {"n": 1}),
    ({"type": "object", "additionalProperties": INTEGER}, {"a": "1"}, {"a": 1}),
    (PET, {"kind": "cat", "age": "3"}, {"kind": "cat", "age": 3}),
    (ref("Tree"), {"kind": "a", "left": {"left": "1"}}, {"kind": "a", "left": {"left": 1}}),
]
LEFT = [
    (TEXT, "12"),
    (TEXT, 12),
    (IN_PATH, 1.1),
    (IN_PATH, True),
    ({"type": ["string", "number"]}, 12),
    ({}, "12"),
    ({"type": ["integer", "string"]}, "12"),
    ({"anyOf": [INTEGER, {"enum": ["all"]}]}, "12"),
    *((INTEGER, text) for text in ["1.5", "007", "1,000", "", "true", "twelve"]),
    *(({"type": "number"}, text) for text in ["NaN", "1e999"]),
    ({"type": "boolean"}, "1"),
    (INTEGERS, "1"),
    (INTEGERS, "1,2"),
    (INTEGERS, [1, None]),
    ({"type": "array"}, "[" * 100 + "]" * 100),
    ({"type": ["integer", "null"]}, None),
    ({"anyOf": [ref("Id"), NULL]}, None),
    (record(["n"], n=INTEGER), {"n": None}),
    (record() | {"additionalProperties": False}, {"invented": None}),
    (PET, {"kind": "dog", "age": "3"}),
    ({"anyOf": [record(n=INTEGER), record(n=TEXT)]}, {"n": "1"}),
    ({"allOf": [{"anyOf": [INTEGER, NULL]}] * 20}, "1"),
]


def arguments_with(field):
    return record(x=field) | {"$defs": DEFINITIONS}


@pytest.mark.parametrize(("field", "slip", "meant"), MENDED)
def test_a_slip_with_one_reading_is_mended(field, slip, meant):
    schema = arguments_with(field)
    assert not compile_schema(schema).is_valid({"x": slip})
    assert repr(mended({"x": slip}, schema)) == repr({"x": meant})


@pytest.mark.parametrize(("field", "value"), LEFT)
def test_anything_else_is_left(field, value):
    assert repr(mended({"x": value}, arguments_with(field))) == repr({"x": value})


@pytest.mark.parametrize("field", [INTEGER, ref("Id"), {"enum": ["a"]}, PET])
def test_null_for_an_optional_argument_leaves_it_out(field):
    assert mended({"x": None}, arguments_with(field)) == {}


def test_a_union_that_holds_itself_is_mended_at_any_depth():
    slip, meant = "1", 1
    for _ in range(25):
        slip, meant = {"left": slip}, {"left": meant}
    assert mended({"x": slip}, arguments_with(ref("Tree"))) == {"x": meant}


values = st.recursive(
    st.sampled_from([None, True, 1, 1.5, "1", "true", "null", "[1]", "{}", "a", "cat", "dog"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["n", "note", "kind", "age", "left"]), inner, max_size=3)
    ),
    max_leaves=5,
)
SCHEMAS = [(s, compile_schema(s)) for s in (arguments_with(row[0]) for row in MENDED + LEFT)]


@given(values)
def test_valid_arguments_never_change(value):
    for schema, validator in SCHEMAS:
        after = mended({"x": value}, schema)
        assert repr(after) == repr({"x": value}) or not validator.is_valid({"x": value})
