import itertools

import pytest
from skill_collections import assessed, changed, ring
from trees import skill

BREW = "brew/SKILL.md"
WORDS = ["".join(letters) for letters in itertools.product("bdgkmpst", "aeiou", "lnr", "aeiou", "kst")]


def bonus(tmp_path, files, name):
    return next(each for each in assessed(tmp_path, files).bonus_items if each.id == name)


def varied(lines):
    """Each line takes about 20 tokens."""
    return "".join(" ".join(WORDS[n : n + 10]) + "\n" for n in range(lines))


@pytest.mark.parametrize(
    ("body", "earned"),
    [(varied(30), 0), (varied(130), 3), (varied(400), 0), (varied(1) * 130, 0)],
    ids=["short", "within", "long", "repeats"],
)
def test_the_token_budget_wants_substance_within_its_range(tmp_path, body, earned):
    budget = bonus(tmp_path, {BREW: skill(body=body)}, "tokens")
    assert (budget.earned, budget.evidence[0].lost) == (earned, 3 - earned)


def test_the_token_budget_points_to_the_largest_sections(tmp_path):
    body = "".join(f"## Part\n{varied(lines)}" for lines in (2, 9, 1, 4))
    text = skill(body=body)
    starts = [number for number, line in enumerate(text.split("\n"), 1) if line == "## Part"]
    shown = bonus(tmp_path, {BREW: text}, "tokens").evidence[1:]
    assert [each.line for each in shown] == [starts[1], starts[3], starts[0]]


@pytest.mark.parametrize(
    ("old", "new", "earned", "said"),
    [
        ("# Brew", "# Brew", 2, "come early"),
        ("Turns an order into a pot that is ready to pour.", "", 0, "doesn't open by saying"),
        ("## Boundaries", "\n" * 90 + "## Boundaries", 0, "first half"),
        ("## Trigger Guidance", "## Operational\n\nLog each pot.\n\n## Trigger Guidance", 0, "template"),
    ],
)
def test_the_layout_wants_identity_and_boundaries_early(tmp_path, old, new, earned, said):
    layout = bonus(tmp_path, changed(ring(), BREW, old, new), "layout")
    assert layout.earned == earned
    assert said in layout.evidence[0].text
