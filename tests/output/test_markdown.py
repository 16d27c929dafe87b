import re

import pyromark
from hypothesis import given
from hypothesis import strategies as st

from cchealth.output.markdown import code, escaped, prose, table

PIECES = [*"`\\|*_~[]()<>!#&\n\r -+a", "1.", "``", "<b>", "[a](b)", "![a](b)", "&lt;", "    "]
TEXT = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


def tags(markdown):
    options = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH
    return re.findall(r"<([^/][^ >]*)", pyromark.html(markdown, options=options))


@given(TEXT, st.sampled_from([code, escaped, prose]))
def test_any_text_stays_text(text, piece):
    assert set(tags(piece(text))) <= {"p", "code"}
    found = [tag for tag in tags(table(["a", "b"], [[piece(text), "`end`"]])) if tag != "code"]
    assert found == ["table", "thead", "tr", "th", "th", "tbody", "tr", "td", "td"]
    assert "<td><code>end</code></td>" in pyromark.html(
        table(["a", "b"], [[piece(text), "`end`"]]), options=pyromark.Options.ENABLE_TABLES
    )


def test_mentions_and_addresses_are_broken_up():
    text = escaped("@someone #12 https://example.invalid www.example.invalid")
    assert not any(joint in text for joint in ("@s", "#1", "://", "www."))


def test_names_in_a_message_stay_code():
    assert prose("Use `a_b` or *c*.") == r"Use `a_b` or \*c\*."


def test_a_decimal_is_no_list_marker():
    assert (escaped("4.6 times"), escaped("4. times")) == ("4.6 times", "4\\. times")
