import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cchealth.syntax.frontmatter import Document
from cchealth.syntax.json_text import JsonDocument
from cchealth.syntax.simple_yaml import simple_fields
from cchealth.syntax.source import Source
from cchealth.syntax.yaml_text import Yaml, YamlError

PIECES = [*"a1é茶 :#\"'\\-,[]{}&*!|>%@`?.~\t\r\x85\xa0\u2028", "true", "null", "0x1", r"\ud83d\ude00"]
VALUES = st.lists(st.sampled_from(PIECES), max_size=5).map("".join)
WORDS = st.lists(st.sampled_from(["a", "1", "true", " ", ", ", '"b"', ".", "-"]), max_size=4).map("".join)
SPELLINGS = st.sampled_from(["", " {}", " a{}", ' "{}"', " '{}'", " [{}]"])
STARTS = st.sampled_from(["name:", "when_to-use:", "true:", "  name:", "  v1:", "   v1:", "-", "  -"])
LINES = st.builds(lambda start, form, value: start + form.format(value), STARTS, SPELLINGS, VALUES | WORDS)


@given(st.sampled_from(["", "tags:\n"]), st.lists(LINES, min_size=1, max_size=3), st.sampled_from(["", "\n"]))
def test_the_short_cut_gives_what_the_parser_gives(start, lines, end):
    text = start + "\n".join(lines) + end
    if (fields := simple_fields(text)) is not None:
        parsed = Yaml(text)
        assert (repr(fields), []) == (repr(parsed.value), parsed.repeated)


def test_the_short_cut_takes_one_level_of_lists_and_keys():
    text = "tools:\n- Read\n- 'Bash(ls)'\nmetadata:\n  version: 2\n  tags: [tea, \"hot\"]\nmodel:\n"
    expected = {"tools": ["Read", "Bash(ls)"], "metadata": {"version": 2, "tags": ["tea", "hot"]}}
    assert simple_fields(text) == {**expected, "model": None}


BYTES = [b"---", b"\n", b"\r\n", b" ", b"a: b", b"\xef\xbb\xbf", b"\xef\xbf\xbd", b"\xc2\xa0", b"\xe8", b"-"]


@given(st.sampled_from([b"", b"---\n", b"\xef\xbb\xbf---\n"]), st.lists(st.sampled_from(BYTES), max_size=9))
def test_decoding_only_the_start_changes_nothing(start, pieces):
    source = Source("x", data := start + b"".join(pieces))
    document, text = Document(source), data.decode("utf-8-sig", "replace")
    whole = re.match(r"(?s)---\s*\n(.*?)---\s*", text)
    assert (document.header, document.body_start) == ((whole.span(1), whole.end()) if whole else ((0, 0), 0))
    assert (source.text, source.is_utf8) == (text, data.decode(errors="ignore").encode() == data)


def test_flat_frontmatter_is_parsed_only_for_a_position():
    document = Document(Source("x", b'---\nmodel: opus\nname: "tea: hot"\n---\n'))
    assert (document.fields, document.repeated_keys) == ({"model": "opus", "name": "tea: hot"}, [])
    assert "_yaml" not in vars(document) and document.place("name").line == 3


def test_a_repeated_key_is_found_in_flat_frontmatter():
    document = Document(Source("x", b'---\nname: brew\nname: "tea: hot"\n---\n'))
    assert document.fields == {"name": "tea: hot"}
    assert (document.place("name").line, document.repeated_keys) == (3, [(("name",), 2)])


def test_yaml_may_have_ten_thousand_values():
    assert len(Yaml("- a\n" * 9_999).value) == 9_999
    with pytest.raises(YamlError, match="more than 10,000 values"):
        Yaml("- a\n" * 10_000)
    assert Document(Source("x", b"---\n" + b"a: b\n" * 10_000 + b"---\n")).error.over_limit


def test_yaml_and_json_may_have_a_hundred_levels():
    def nested(levels):
        return "[" * levels + "1" + "]" * levels

    assert Yaml(nested(100)).value == JsonDocument(Source("x", nested(100).encode())).value
    with pytest.raises(YamlError, match="more than 100 levels"):
        Yaml(nested(101))
    assert "more than 100 levels" in JsonDocument(Source("x", nested(101).encode())).flaw.problem
