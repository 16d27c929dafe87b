import pytest
from hypothesis import given
from hypothesis import strategies as st

from cchealth.syntax.frontmatter import Document
from cchealth.syntax.json_text import JsonDocument
from cchealth.syntax.source import Source
from cchealth.syntax.yaml_text import Yaml, YamlError, flat_fields

PIECES = [*"a1é茶 :#\"'\\-,[]{}&*!|>%@`?.~\t\r\x85\xa0\u2028", "true", "null", "0x1", r"\ud83d\ude00"]
VALUES = st.lists(st.sampled_from(PIECES), max_size=5).map("".join)
FORMS = st.sampled_from(["{}: {}\n", "{}: a{}\n", '{}: "{}"\n', "{}: a{}"])
LINES = st.builds(str.format, FORMS, st.sampled_from(["name", "when_to-use", "true"]), VALUES)


@given(st.lists(LINES, min_size=1, max_size=2).map("".join))
def test_the_short_cut_gives_what_the_parser_gives(text):
    if (fields := flat_fields(text)) is not None:
        assert fields == Yaml(text).value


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
