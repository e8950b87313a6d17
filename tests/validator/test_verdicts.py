import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sayso.contracts.commands import Accept, Reject
from sayso.contracts.events import CallProposed
from sayso.contracts.limits import REASON_CHARACTERS
from sayso.contracts.manifest import Manifest, Tool
from sayso.proposal_validator.verdicts import ARGUMENT_BYTES, ARGUMENT_DEPTH, Validator

SECRET = "s3cret"


def judge(schema, arguments, name="act"):
    tool = Tool(name="act", description="Acts.", risk="write", arguments=schema)
    proposal = CallProposed(turn=1, call="c1", revision=2, tool=name, arguments=arguments)
    return Validator(Manifest(tools=[tool])).judge(proposal)


def judge_field(schema, value):
    return judge({"type": "object", "properties": {"x": schema}}, {"x": value})


def nested(levels):
    return json.loads("[" * levels + "]" * levels)


CAT = {"type": "object", "required": ["lives"]}
DOG = {"type": "object", "required": ["breed"]}

FIELDS = [
    ({"type": "integer"}, 3.0, SECRET, "'x' must be an integer."),
    ({"type": "integer"}, 1, True, "'x' must be an integer."),
    ({"type": ["string", "null"]}, None, 4, "'x' must be null or a string."),
    ({"enum": ["low", "high"]}, "low", SECRET, '\'x\' must be one of "low", "high".'),
    ({"const": 1}, 1, SECRET, "'x' must be 1."),
    ({"minimum": 1}, 1, 0, "'x' must be at least 1."),
    ({"exclusiveMaximum": 1.5}, 1, 1.5, "'x' must be less than 1.5."),
    ({"multipleOf": 0.01}, 19.99, 0.001, "'x' must be a multiple of 0.01."),
    ({"maxLength": 2}, "😀😀", SECRET, "'x' must have a length of at most 2."),
    ({"minItems": 2}, [1, 2], [SECRET], "'x' must have 2 or more items."),
    ({"uniqueItems": True}, [1, 2], [SECRET, SECRET], "'x' must not repeat an item."),
    ({"contains": {"const": 1}}, [1], [SECRET], "'x' must fit \"contains\" in its schema."),
    ({"format": "date"}, "2028-02-29", "2027-02-29", "'x' must have the format date."),
    ({"format": "regex"}, "a+", "(?i)a", "'x' must have the format regex."),
    ({"pattern": r"^\d+$"}, "12", "١٢", "'x' must match the pattern ^\\d+$."),
    ({"pattern": "^a$"}, "a", "a\n", "'x' must match the pattern ^a$."),
    ({"not": {"const": ".."}}, "a", "..", '\'x\' must not fit {"const":".."}.'),
    ({"items": CAT}, [{"lives": 9}], [{"lives": 9}, {}], "'x[1].lives' is required."),
    ({"additionalProperties": False}, {}, {"a b": SECRET}, "'x[\"a b\"]' is not a known field."),
    ({"properties": {"old": False}}, {}, {"old": SECRET}, "'x.old' is not allowed."),
    (
        {"prefixItems": [{}], "unevaluatedItems": False},
        [1],
        [1, SECRET],
        "'x' must fit \"unevaluatedItems\" in its schema.",
    ),
    (
        {"propertyNames": {"maxLength": 1}},
        {"a": 1},
        {SECRET: 1},
        "'x' may only have keys that fit: each must have a length of at most 1.",
    ),
    ({"anyOf": [CAT, {"type": "null"}]}, None, {}, "'x.lives' is required."),
    ({"anyOf": [CAT, {"type": "null"}]}, None, SECRET, "'x' must be an object or null."),
    (
        {"oneOf": [CAT, DOG]},
        {"lives": 9},
        {"name": SECRET},
        "'x' fits no allowed form: either 'x.lives' is required, or 'x.breed' is required.",
    ),
    (
        {"oneOf": [CAT, DOG]},
        {"breed": "pug"},
        {"lives": 9, "breed": SECRET},
        "'x' must fit exactly one of the allowed forms, and fits several.",
    ),
    ({}, 2**53 - 1, 2**53, "'x' must be within ±9007199254740991, or a browser rounds it."),
    ({}, [-9e15], [-1e16], "'x[0]' must be within ±9007199254740991, or a browser rounds it."),
    ({}, 0.5, float("nan"), "'x' must be within ±9007199254740991, or a browser rounds it."),
    ({}, {"proto": 1}, {"__proto__": {"admin": True}}, "'x.__proto__' is not allowed as a key."),
    (
        {},
        nested(ARGUMENT_DEPTH - 1),
        nested(ARGUMENT_DEPTH),
        "'x' is nested too deeply: the limit is 30 levels.",
    ),
    pytest.param(
        {},
        "é" * (ARGUMENT_BYTES // 2 - 4),
        "é" * (ARGUMENT_BYTES // 2 - 3),
        "The arguments must take at most 65,536 bytes as JSON.",
        id="size",
    ),
    (
        {"pattern": r"^\d(a|aa)+(?!b)$"},
        "1aaa",
        "1" + "a" * 60 + "b",
        "'x' takes too long to match against its pattern.",
    ),
]


@pytest.mark.parametrize(("schema", "good", "bad", "reason"), FIELDS)
def test_a_reason_names_the_field_and_what_is_expected(schema, good, bad, reason):
    assert isinstance(judge_field(schema, good), Accept)
    assert judge_field(schema, bad).reason == reason


def test_a_verdict_is_about_the_revision_that_was_proposed():
    accepted, rejected = judge({"type": "object"}, {}), judge({"type": "object"}, {"a": 1})
    assert (accepted.call, accepted.revision, accepted.definition.name) == ("c1", 2, "act")
    sent = Reject(call="c1", revision=2, reason="'a' is not a known field.")
    assert rejected.model_dump() == sent.model_dump()


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("Act", 'There is no tool named "Act". Did you mean "act"?'),
        ("drop\ntables", 'There is no tool named "drop\\ntables".'),
    ],
)
def test_an_unknown_tool_is_rejected(name, reason):
    assert judge({"type": "object"}, {}, name).reason == reason


@pytest.mark.parametrize(
    ("schema", "accepted"),
    [
        ({}, False),
        ({"properties": {"id": {}}}, False),
        ({"$ref": "#/$defs/A", "$defs": {"A": {"properties": {"id": {}}}}}, False),
        ({"$ref": "#/$defs/A", "$defs": {"A": {"properties": {"baseUrl": {}}}}}, True),
        ({"patternProperties": {"^base": {}}}, True),
        ({"additionalProperties": True}, True),
    ],
)
def test_an_undeclared_argument_passes_only_where_the_schema_says_so(schema, accepted):
    verdict = judge({"type": "object", **schema}, {"baseUrl": "/elsewhere"})
    assert isinstance(verdict, Accept) == accepted


def test_several_faults_are_named_at_once():
    schema = {"type": "object", "properties": {"a": {"type": "string"}}, "required": ["b"]}
    reason = judge(schema, {"a": 1, "c": 1}).reason
    assert sorted(reason.removesuffix(".").split(". ")) == [
        "'a' must be a string",
        "'b' is required",
        "'c' is not a known field",
    ]


def test_a_reason_is_bounded():
    schema = {"items": {"enum": ["x" * 500 + str(n) for n in range(50)]}}
    assert len(judge_field(schema, [0] * 5000).reason) == REASON_CHARACTERS


SECRETS = st.recursive(
    st.sampled_from([SECRET, 73737373, 7373.7373]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
    max_leaves=5,
)


@settings(max_examples=300)
@given(st.sampled_from([row[0] for row in FIELDS if type(row) is tuple]), SECRETS)
def test_no_reason_quotes_a_value(schema, value):
    reason = judge({"type": "object", "properties": {"x": schema}}, {"x": value, "y": value}).reason
    assert SECRET not in reason
    assert "7373" not in reason
