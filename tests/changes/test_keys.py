"""Edits by key change that key alone, in the file's own layout."""

import copy
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cchealth.changes.edit import Edit, EditError, applied, changes_of
from cchealth.changes.keys import SetKey
from cchealth.files.disk import Disk
from cchealth.files.overlay import File, Overlay

PATH = "/nowhere/settings.json"
names = st.sampled_from(["a", "b", "c", 'é"', ""])
leaves = st.sampled_from([0, 1, True, False, None, "", "x\n茶", [], [1, {"a": 2}]])
values = st.recursive(leaves, lambda inner: st.dictionaries(names, inner, max_size=3), max_leaves=8)
objects = st.dictionaries(names, values, min_size=1, max_size=4)
keys = st.lists(names, min_size=1, max_size=3).map(tuple)
steps = st.lists(st.builds(SetKey, st.just(PATH), keys, st.none() | values.map(json.dumps)), max_size=4)
layouts = st.tuples(
    st.sampled_from([None, 0, 2, 4, "\t"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["", "\ufeff"]),
    st.sampled_from(["", "\n"]),
)


def laid_out(value, layout):
    indent, newline, mark, ending = layout
    return (mark + json.dumps(value, indent=indent, ensure_ascii=False) + ending).replace("\n", newline)


def holding(text):
    return Overlay(Disk(), {PATH: File(text if isinstance(text, bytes) else text.encode(), 0o600)})


def after(text, *steps):
    return applied(holding(text), Edit("", steps)).read(PATH).decode()


def expected(content, steps):
    """None where a step meets something that is no object."""
    content = copy.deepcopy(content)
    for _, (*parents, name), written in steps:
        holder = content
        for parent in parents:
            holder = holder.setdefault(parent, {}) if written else holder.get(parent, {})
            if not isinstance(holder, dict):
                return None
        if written:
            holder[name] = json.loads(written)
        else:
            holder.pop(name, None)
    return content


@given(objects, steps, layouts)
def test_only_the_named_keys_change_whether_steps_come_at_once_or_in_turn(content, steps, layout):
    text = in_turn = laid_out(content, layout)
    if (wanted := expected(content, steps)) is None:
        with pytest.raises(EditError, match="is not a JSON object"):
            after(text, *steps)
        return
    for step in steps:
        in_turn = after(in_turn, step)
    for result in (after(text, *steps), in_turn):
        assert json.dumps(json.loads(result.encode()), sort_keys=True) == json.dumps(wanted, sort_keys=True)


@given(objects, keys, st.none() | values.map(json.dumps), layouts)
def test_the_file_looks_as_if_its_own_writer_had_saved_it(content, key, written, layout):
    step = SetKey(PATH, key, written)
    if (wanted := expected(content, [step])) is not None:
        assert after(laid_out(content, layout), step) == laid_out(wanted, layout)


@given(objects, values, layouts, st.sampled_from([(",", ":"), (" , ", " : ")]))
def test_removing_a_new_key_restores_the_bytes(content, value, layout, separators):
    text = json.dumps(content, indent=layout[0], separators=separators)
    assert after(after(text, SetKey(PATH, ("new",), json.dumps(value))), SetKey(PATH, ("new",), None)) == text


def test_what_is_not_named_keeps_its_spelling_and_the_file_its_mode():
    text = '{\n\t"n": 1.50,\r\n\n\t"s" : "\\u00e9", "env": {"A":"1"}\n}'
    files = applied(holding(text), Edit("", (SetKey(PATH, ("env", "B"), '"2"'),)))
    assert files.read(PATH).decode() == text.replace('"1"}', '"1", "B": "2"}')
    assert files.details(PATH).mode == 0o600


@pytest.mark.parametrize("files", [Disk(), holding(""), holding("{}\n")])
def test_a_missing_file_is_made_but_not_to_remove_a_key(files):
    made = applied(files, Edit("", (SetKey(PATH, ("a", "b"), "true"),)))
    assert made.read(PATH) == b'{\n  "a": {\n    "b": true\n  }\n}\n'
    assert changes_of(files, Edit("", (SetKey(PATH, ("a", "b"), None),))) == {}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('{"a": 1,}', "a trailing comma"),
        ("[1]", "not a JSON object"),
        ('{"a": 1, "b": 2, "a": 3}', "twice"),
        ('{"a": "é"}'.encode("latin-1"), "not UTF-8"),
    ],
)
def test_a_file_that_would_lose_something_is_refused(text, reason):
    with pytest.raises(EditError, match=reason):
        after(text, SetKey(PATH, ("a",), None))
