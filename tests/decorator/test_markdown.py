"""Decoration only inserts links, whatever Markdown it is given."""

import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from sayso.contracts.links import AppObject
from sayso.decorator.markdown.document import read
from tests.eval.scoring import SCOPE

REFERENCES = [
    "Section 1013.4", "§1004.5(1)", "Sheet E1.0", "A2.0", "this page", "File 1, Page 6", "CBC",
    "2021 IBC", "NFPA 13", "Sections 306, 307 and 310", "4/A-501", "11B-405.2", "the Roof Plan",
    "Section", "1013.4", "Sheet", "Chapter 10", "Section 9901.2", "California Building\nCode",
]  # fmt: skip
MARKUP = [
    " ", " ", " ", "  ", ". ", ", ", "\n", "\n\n", "\r\n", "\r", "  \n", "\\\n", "\t", "*",
    "__", "~~", "`", "``", "\n```\n", "\n    ", "\n# ", " #", "\n> ", "\n- ", "\n1. ", "\n---\n",
    "**", "_", "<", ">",
    "\n===\n", "[", "]", "(", ")", "](/u)", "![", "!", "\\", "[r]", "\n\n[r]: /u\n\n", ":",
    "<b>", "</b>", "<br>", "<!--", "-->", "<a href='", "'>", "<https://e.com/%41>", "https://e.com/",
    "&", "&amp;", "&nbsp;", ";", "|", "\\|", "\n|a|b|\n|-|-|\n|", "a", "é", "🚪", "\xa0", "\0", '"',
    "\u2028", "\x0b", "\n>\t", "\n-\t\t",
]  # fmt: skip
pieces = st.lists(st.sampled_from(MARKUP), max_size=3).map("".join)
markdown = st.lists(
    st.tuples(pieces, st.sampled_from(REFERENCES), pieces).map("".join), max_size=6
).map("".join)

NEW_LINK = re.compile(r"\[([^\[\]]+)\]\((?:/projects/|https://codes\.iccsafe\.org/)[^()\s]+\)")
NEW_TAG = re.compile(r'<a href="(?:/projects/|https://codes\.iccsafe\.org/)[^"]+">(.*?)</a>', re.S)
render = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render


@settings(max_examples=500)
@given(text=markdown)
def test_only_links_are_added_and_only_once(by_rules, text):
    decoration = by_rules(text)

    assert NEW_LINK.sub(r"\1", decoration.markdown) == text
    assert NEW_TAG.subn(r"\1", render(decoration.markdown)) == (render(text), len(decoration.links))
    assert by_rules(decoration.markdown).markdown == decoration.markdown
    for found in decoration.links + decoration.unresolved:
        assert text[found.span.start : found.span.end] == found.span.text


NAMES = [
    "#12",
    "acme/site",
    "Fix `a_b` in x.json",
    "[Bug] No *way* out!",
    "登录页面的错误",
    "a|b-7",
]
hostile = st.lists(st.sampled_from([*MARKUP, *NAMES, "&#41;"]), min_size=1, max_size=4).map("".join)
urls = st.tuples(st.sampled_from(["/o/", "/o/", "javascript:", "//", "/\\"]), hostile).map("".join)
OBJECT_TAG = re.compile(r'<a href="/o/[^"]*">(.*?)</a>', re.S)


@settings(max_examples=500)
@given(data=st.data(), names=st.lists(st.sampled_from(NAMES) | hostile, min_size=1, max_size=3))
def test_hostile_objects_add_only_links_into_the_app(by_rules, data, names):
    objects = [
        AppObject(names=[name], url=data.draw(urls), title=data.draw(hostile)) for name in names
    ]
    parts = st.tuples(pieces, st.sampled_from(names), pieces).map("".join)
    text = data.draw(st.lists(parts, max_size=4).map(" ".join))
    decoration = by_rules(text, replace(SCOPE, objects=objects))

    expected = text
    for link in reversed(decoration.links):
        start, end = link.span.start, link.span.end
        expected = f"{expected[:start]}[{text[start:end]}]({link.target}){expected[end:]}"
    assert decoration.markdown == expected
    assert OBJECT_TAG.subn(r"\1", render(expected)) == (render(text), len(decoration.links))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("**Sheet E1.0**: no", "**[Sheet E1.0]**: no"),
        ("Sheet **E1.0**", "Sheet **[E1.0]**"),
        ("Sheet&nbsp;E1.0", "[Sheet&nbsp;E1.0]"),
        ("> see Sheet\r\n> E1.0", "> see [Sheet\r\n> E1.0]"),
        ("|a|\n|-|\n|x \\| Sheet E1.0|", "|a|\n|-|\n|x \\| [Sheet E1.0]|"),
        ("Sheet E1.0<br>Sheet A2.0", "[Sheet E1.0]<br>[Sheet A2.0]"),
        ("Sections 306, 307 and 310", "[Sections 306], [307] and [310]"),
        ("Look!Sheet E1.0 and Sheet A2.0", "Look!Sheet E1.0 and [Sheet A2.0]"),
        ("Sheet E1.0*-*", "Sheet E1.0*-*"),
        ("[NFPA 13](/n) Section 903.2", "[NFPA 13](/n) Section 903.2"),
    ],
)
def test_where_the_brackets_go(by_rules, text, expected):
    assert NEW_LINK.sub(r"[\1]", by_rules(text).markdown) == expected


@pytest.mark.parametrize(
    ("markdown", "shown"),
    [
        ("**File:** 1 and **Page 2**.", "File: 1 and Page 2."),
        ("**File:**1", "**File:**1"),
        ("**File ** 1", "**File ** 1"),
    ],
)
def test_bold_is_read_as_commonmark_reads_it(markdown, shown):
    assert [passage.text for passage in read(markdown).passages] == [shown]
