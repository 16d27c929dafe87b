import pytest
from hypothesis import given
from hypothesis import strategies as st

from cchealth.analysis.page import Page
from cchealth.analysis.text import clauses, is_english, substance

SENTENCE = "Warm the pot before the leaves go in."


@pytest.mark.parametrize(
    "padding",
    [
        "## Usage\n\n## Examples\n" * 30,
        "<!--\nA long note to the author, over lines.\n-->\n",
        "TODO: write this part\n- TBD\n[Insert the steps here]\n",
        "Lorem ipsum dolor sit amet, consectetur adipiscing elit.",
        "-" * 300 + "\n```\n```\n",
    ],
)
def test_padding_has_no_substance(padding):
    assert substance(padding, 200) == 0


@pytest.mark.parametrize("padding", ["x" * 500, "word " * 200, "あ" * 300, "very good " * 50])
def test_a_repeated_word_counts_once(padding):
    assert substance(padding, 200) < 30


def test_a_repeated_line_counts_once():
    assert substance("".join(f"{n}. {SENTENCE}\n" for n in range(9)), 200) == len(SENTENCE) + 3


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("1. Warm the pot\n2) Add the leaves\n", 2),
        ("1. お湯を沸かす\n2. 茶葉を入れる\n", 2),
        (f"## Schritt 1\n{SENTENCE}\n## Schritt 2\nAdd the leaves and wait.\n", 2),
        ("## Step 1\n## Step 2\n", 0),
        ("1. Warm the pot\n2. Warm the pot\n3. TODO: more\n", 1),
    ],
)
def test_steps(text, count):
    assert Page.of("/SKILL.md", text).steps(5) == count


@pytest.mark.parametrize(
    ("text", "english"),
    [
        (SENTENCE, True),
        ("Runbook generator", True),
        ("Markdownで仕様書を作成する", False),
        ("차를 우리는 방법", False),
        ("Prepara el té cuando llegan los invitados", False),
        ("Заваривает чай для гостей", False),
    ],
)
def test_language(text, english):
    assert is_english(text) is english


@given(st.text(st.sampled_from("#`~<!->1.)|* \nab茶é")), st.integers(1, 9))
def test_measures_stay_within_their_limit(text, enough):
    page = Page.of("/SKILL.md", text)
    for measure in (substance(text, enough), page.steps(enough), page.list_items(enough)):
        assert 0 <= measure <= enough
    assert all(clause in text for clause in clauses(text))
