import pytest
from hypothesis import given
from hypothesis import strategies as st

from cchealth.analysis.page import Page
from cchealth.assessment.nexus import markers


def read(reader, text):
    page = Page.of("/SKILL.md", f"<!--\nTHE_MARKER:{text}\n\nNEXT_MARKER: x\n- OUTPUT: Stray -> Off\n-->\n")
    return reader(page, markers.block(page, "THE_MARKER"))


@pytest.mark.parametrize(
    "text",
    [
        "\n- INPUT: A (one, two (three)), B\n- OUTPUT: C",
        "\n  INPUT:\n    - A (one, two)\n    - B: notes\n  OUTPUT:\n    - C",
        "\r\nINPUT: A/B, user reports\r\nOUTPUT: C, none\r",
        " INPUT=A,B | OUTPUT=C",
        "\n- **INPUT:** `A`、B（注文）\n- **OUTPUT:** C",
    ],
)
def test_partner_spellings(text):
    assert {side: each.names for side, each in read(markers.partners, text).items()} == {
        "INPUT": ["A", "B"],
        "OUTPUT": ["C"],
    }


def test_any_agent_is_no_name():
    side = read(markers.partners, "\n- INPUT: Any Agent (work), A")["INPUT"]
    assert (side.names, side.everyone) == (["A"], True)


@pytest.mark.parametrize(
    ("line", "steps"),
    [
        ("- A -> B: turns X → Y", ["AB"]),
        ("  A → B (the pot)", ["AB"]),
        ("- Pattern Z: Long-Title (A → B ↔ C)", ["AB", "BC", "CB"]),
        ("- Pattern Z: Mixed (A[draft] + B -> C) — a note", ["AC", "BC"]),
    ],
)
def test_flow_spellings(line, steps):
    (flow,) = read(markers.flows, f"\n{line}")
    assert ["".join(step) for step in flow.steps] == steps


PIECES = [
    "INPUT",
    "OUTPUT",
    ":",
    "=",
    "|",
    "(",
    ")",
    "[",
    "]",
    "->",
    "↔",
    "\n",
    "- ",
    ",",
    " ",
    "A",
    "茶",
    "_TO_",
]


@given(st.lists(st.sampled_from([*PIECES, "### Always", "```", "-->"])).map("".join))
def test_any_text_is_read_and_offsets_stay_inside(text):
    assert all(0 <= side.end <= len(text) + 20 for side in read(markers.partners, text).values())
    assert all(name in text for flow in read(markers.flows, text) for name in flow.names if len(name) == 1)
    assert all(name in text for name in markers.handoffs(text, "_TO_"))
    assert Page.of("/SKILL.md", text).boundaries.keys() <= {"always", "ask", "never"}


def test_must_not_do_is_a_boundary_as_must_do_is():
    text = "Tea.\n### MUST DO\n- Warm the pot before use\n### MUST NOT DO\n- Boil the leaves at all\n"
    assert Page.of("/SKILL.md", text).boundaries.keys() == {"always", "never"}
