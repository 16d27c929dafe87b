import pytest

from cchealth.output.assess.text import short_names
from cchealth.output.terminal import Terminal

REASON = "The reason is what the reader came for, so it is shown to its very last word."


def table(rows, **options):
    out = Terminal(80, colour=False)
    out.table(rows, **options)
    return out.text()


@pytest.mark.parametrize("name", ["short", "n" * 30, "n" * 70])
def test_a_table_keeps_every_word_within_the_width(name):
    text = table([(name, REASON)])
    assert text.split() == [name, *REASON.split()]
    assert max(map(len, text.splitlines())) <= 80


def test_a_preview_is_cut_to_one_line():
    (line,) = table([("name", REASON * 9)], cut=True).splitlines()
    assert (len(line), line[-1]) == (80, "…")


def test_a_ranking_leaves_out_the_plugin_only_where_all_share_it():
    assert short_names(["kit:a", "kit:b"]) == ["a", "b"]
    assert short_names(["kit:a", "box:a"]) == ["kit:a", "box:a"]


def test_short_code_is_not_split_over_lines():
    out = Terminal(40, colour=False)
    out.paragraph("x" * 30 + " add `- OUTPUT: Triage`.")
    assert out.text().splitlines()[1] == "`- OUTPUT: Triage`."
