"""JavaScript literals."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cchealth.syntax import javascript

JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**50), 2**50) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=8,
)


def value(expression):
    statement = javascript.parts(javascript.parse(f"({expression})"))[0]
    return javascript.literal(javascript.parts(statement)[0])


@given(JSON_VALUES)
def test_json_reads_as_itself(data):
    assert value(json.dumps(data)) == data


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (r"'a\x41\u{1F600}\'\q\0'", "aA😀'q\0"),
        ("'a\\\nb'", "ab"),
        ("`a\r\nb\\${c}`", "a\nb${c}"),
        ("{a: /* b */ 0x1f, 'c': [(-1_000), 2n,],}", {"a": 31, "c": [-1000, 2]}),
    ],
)
def test_forms_that_json_lacks(expression, expected):
    assert value(expression) == expected


@pytest.mark.parametrize(
    "expression",
    [
        "'a' + 'b'",
        "`${a}`",
        "a",
        "f()",
        "[1,,2]",
        "{...a}",
        "{[a]: 1}",
        "{a}",
        r"'\101'",
        "[" * 200 + "]" * 200,
    ],
)
def test_what_only_running_would_tell(expression):
    with pytest.raises(javascript.NotLiteral):
        value(expression)


def test_an_error_is_placed_by_characters():
    text = "const tea = '抹茶'\nconst cups: number = 2\n"
    start = javascript.span_of(javascript.first_error(javascript.parse(text)), text).start
    assert text[start:].startswith("cups: number")
    assert javascript.first_error(javascript.parse("await brew()\nreturn 1")) is None
