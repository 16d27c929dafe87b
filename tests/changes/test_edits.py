import json

from fake_secrets import noise
from hypothesis import given
from hypothesis import strategies as st

from cchealth.changes import frontmatter_edits, json_edits
from cchealth.changes.diff import unified_diff
from cchealth.changes.edit import Edit, applied
from cchealth.files.disk import Disk
from cchealth.files.overlay import File, Overlay
from cchealth.syntax.frontmatter import Document
from cchealth.syntax.json_text import JsonDocument
from cchealth.syntax.source import Source

PATH = "/nowhere/file"
keys = st.text('ab"é', min_size=1, max_size=3)
values = st.recursive(
    st.integers() | keys, lambda inner: st.lists(inner) | st.dictionaries(keys, inner), max_leaves=6
)
objects = st.dictionaries(keys, values, max_size=4)
layouts = st.sampled_from([None, 2, "\t"])


def edited(text, parse, step):
    data = text.encode()
    files = applied(Overlay(Disk(), {PATH: File(data)}), Edit("", (step(parse(Source(PATH, data))),)))
    return files.read(PATH).decode()


@given(objects, keys, values, layouts)
def test_setting_a_json_value_changes_only_that(content, key, value, indent):
    text = edited(
        json.dumps(content, indent=indent), JsonDocument, lambda d: json_edits.set_value(d, (key,), value)
    )
    assert json.loads(text) == content | {key: value}


@given(objects.filter(bool), st.data(), layouts)
def test_removing_a_json_member_changes_only_that(content, data, indent):
    key = data.draw(st.sampled_from(list(content)))
    text = edited(json.dumps(content, indent=indent), JsonDocument, lambda d: json_edits.remove(d, (key,)))
    assert json.loads(text) == {name: value for name, value in content.items() if name != key}


@given(
    st.sampled_from(
        ["", "a: 1\n", "model:\n", "model: |\n  x\n\n  y\n# Note\nb: 2\n", "model:\n- x\nb: 2\n"]
    ),
    st.sampled_from(["\n", "\r\n"]),
)
def test_setting_a_field_keeps_the_others_and_the_body(header, newline):
    before = f"---\nname: n\n{header}---\nBody\n".replace("\n", newline)
    after = edited(before, Document, lambda d: frontmatter_edits.set_field(d, "model", "opus"))
    old, new = (Document(Source(PATH, text.encode())) for text in (before, after))
    assert (new.fields, new.body) == (old.fields | {"model": "opus"}, old.body)
    assert ("# Note" in after, after.count("\n")) == ("# Note" in before, after.count(newline))


def test_a_diff_masks_secrets():
    secret = "ghp_" + noise(36)
    before = Overlay(Disk(), {PATH: File(f"token: {secret}\nold\n".encode())})
    diff = unified_diff(before, {PATH: File(f"token: {secret}\nnew\n".encode())}, "/nowhere")
    assert "-old\n+new\n" in diff and secret not in diff
