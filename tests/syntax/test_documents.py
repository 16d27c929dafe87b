"""Properties of the frontmatter, JSON and Markdown readers."""

import json
from functools import reduce
from operator import getitem

import pyromark
from hypothesis import given
from hypothesis import strategies as st

from cchealth.syntax.frontmatter import Document, Reading
from cchealth.syntax.json_text import JsonDocument
from cchealth.syntax.markdown import Markdown
from cchealth.syntax.source import Source

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-999, 999) | st.text("a é🍵:#\"'\\\n{]", max_size=6),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text('ké"', max_size=2), inner, max_size=3)
    ),
    max_leaves=8,
)
YAML_PIECES = [
    "a",
    ": ",
    "\n",
    "  ",
    "\t",
    "- ",
    '"',
    "'",
    "[",
    "]",
    "{",
    ",",
    "|",
    "&a ",
    "*a",
    "#",
    "\x07",
    "🍵",
]
LINES = ["```", "````", "```sh", "~~~", "~~~ a`b", "``` a`b", "  ```", "text é", "", "# Title"]


def source(text):
    return Source("/file", text.encode())


@given(st.dictionaries(st.from_regex("[a-z]{1,5}", fullmatch=True), VALUES), st.sampled_from(["\n", "\r\n"]))
def test_frontmatter_gives_back_each_value_with_its_line(fields, newline):
    lines = ["---", *(f"{key}: {json.dumps(value)}" for key, value in fields.items()), "---", "Body"]
    document = Document(source(newline.join(lines)))
    assert (document.reading, document.fields, document.body) == (Reading.VALID, fields, "Body")
    assert [document.place(key).line for key in fields] == list(range(2, len(fields) + 2))


@given(st.lists(st.sampled_from(YAML_PIECES), max_size=20).map("".join))
def test_any_header_leaves_the_body_and_points_into_the_file(header):
    document = Document(source(f"---\nk: {header}\n---\nBody"))
    assert document.body == "Body"
    assert (document.reading is Reading.LOST) == (not document.fields)
    assert 1 < document.error_place.line <= header.count("\n") + 3


@given(VALUES, st.sampled_from([None, 2]), st.booleans())
def test_each_json_span_holds_its_value(value, indent, escaped):
    text = json.dumps({"top": value}, indent=indent, ensure_ascii=escaped)
    document = JsonDocument(source(text))
    assert ("top",) in document.members
    for key, member in document.members.items():
        assert json.loads(text[slice(*member.value)]) == reduce(getitem, key, document.value)
        if key and isinstance(key[-1], str):
            assert json.loads(text[slice(*member.key)]) == key[-1]


@given(VALUES)
def test_a_trailing_comma_voids_json_but_not_what_was_meant(value):
    document = JsonDocument(source(f'{{"top": {json.dumps(value)},\n}}'))
    assert (document.value, document.intended) == (None, {"top": value})


@given(st.lists(st.sampled_from(LINES), max_size=12).map("\n".join))
def test_fences_open_where_a_full_parser_opens_them(text):
    opened = [
        text.encode().count(b"\n", 0, extent["start"])
        for event, extent in pyromark.events_with_range(text)
        if isinstance(event, dict) and "CodeBlock" in event.get("Start", "")
    ]
    assert [text.count("\n", 0, fence.start) for fence in Markdown(text).fences] == opened
