import json

from hypothesis import given
from hypothesis import strategies as st

from cchealth.changes.merge import merged

NAMES = st.sampled_from("abcd")
VALUES = st.recursive(
    st.booleans() | st.integers(0, 1) | st.lists(NAMES, max_size=4),
    lambda inner: st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=3,
)
OBJECTS = st.dictionaries(NAMES, VALUES, max_size=3)
LINES = st.lists(st.sampled_from([b"a\n", b"b\n", b"c\r\n", b"\xff\n"])).map(b"".join)


def merge(*sides):
    data, conflicts = merged("settings.json", *(json.dumps(side).encode() for side in sides))
    return json.loads(data), conflicts


@given(OBJECTS, OBJECTS, VALUES)
def test_a_change_is_made_whole_beside_a_key_that_it_never_knew(old, new, later):
    value, conflicts = merge(old, new, old | {"later": later})
    assert (json.dumps(value, sort_keys=True), conflicts) == (
        json.dumps(new | {"later": later}, sort_keys=True),
        (),
    )


@given(OBJECTS, OBJECTS, OBJECTS)
def test_a_merge_leaves_other_keys_and_can_be_repeated(old, new, now):
    value, _ = merge(old, new, now)
    untouched = [name for name in "abcd" if json.dumps(old.get(name)) == json.dumps(new.get(name))]
    assert all(value.get(name) == now.get(name) for name in untouched)
    assert merge(old, new, value)[0] == value


def test_a_key_that_both_changed_stays_and_is_named():
    assert merge({"a": {"b": 1, "c": 1}}, {"a": {"b": 2, "c": 2}}, {"a": {"b": 3, "c": 1}}) == (
        {"a": {"b": 3, "c": 2}},
        ("`a.b`",),
    )


def test_list_items_come_and_go_one_by_one():
    assert merge({"l": [*"abc"]}, {"l": [*"xac"]}, {"l": [*"abcz"]}) == ({"l": [*"xacz"]}, ())
    assert merge({"l": ["a"]}, {}, {"l": [*"az"]}) == ({"l": ["z"]}, ())


@given(LINES, LINES, LINES)
def test_no_line_that_someone_else_wrote_is_lost(old, new, now):
    assert b"later\n" in merged("CLAUDE.md", old, new, b"later\n" + now).data


def test_lines_are_merged_around_a_later_edit():
    assert merged("CLAUDE.md", b"a\nb\nc\n", b"a\nB\nB\nc\n", b"z\na\nb\nc\ny\n") == (
        b"z\na\nB\nB\nc\ny\n",
        (),
    )
    assert merged("CLAUDE.md", b"a\nb\n", b"a\nB\n", b"a\nx\n") == (b"a\nx\n", ("the text near line 2",))
