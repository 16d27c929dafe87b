import re

import pytest
from skill_collections import KNOWLEDGE, METHOD, assessed, changed, item, ring
from trees import Link, build, skill

import cchealth
from cchealth.assessment.results import PART_MAXIMA
from cchealth.assessment.rubric import PROPOSAL_KINDS, RUBRIC
from cchealth.assessment.run import ranked
from cchealth.llm.questions import FAIL, Verdict

BREW = "brew/SKILL.md"
PLAIN = skill(
    "Brews loose leaves in water at the right heat. Use when a pot is ordered.",
    body="# Brew\n\nBrews a pot.\n\n1. Read the order first.\n"
    "2. If the leaves are green, let the water cool.\n"
    "3. Verify the colour, then report the time.\n\nAlways warm the pot. Never boil water twice.\n\n"
    + KNOWLEDGE
    + METHOD,
)
JAPANESE = skill(
    "茶葉と湯温を選び、注文どおりに紅茶や緑茶を淹れる。お茶の注文を受けたときに使う。",
    body="# 淹れ方\n\n注文を受けて、一杯のお茶を仕上げる。茶葉の種類によって湯温と時間を変える。\n\n"
    "1. 注文票を読み、茶葉を2グラム量る。匙は誤差が大きいので秤を使う。\n"
    "2. 緑茶なら湯を80度まで冷ます。熱湯では苦味が強く出てしまう。\n"
    "3. 色見本と比べて、濃さと香りを記録する。薄ければ30秒延ばす。\n\n"
    "- 急須は先に温めておく。冷えた器は湯温を十度ほど下げる。\n"
    "- 二度沸かした湯は捨てる。酸素が抜けて味が平板になるからだ。\n"
    "- 固形茶は最初に十秒すすぎ、二煎目は時間を三割ほど短くする。\n",
)


def test_the_points_add_up_to_a_hundred():
    sums = {part: sum(w.points for w in RUBRIC.values() if w.part == part) for part in PART_MAXIMA}
    assert sums == PART_MAXIMA
    assert sum(sums.values()) == 100


def test_remedies_come_after_what_they_depend_on():
    order = list(PROPOSAL_KINDS)
    assert all(
        order.index(first) < order.index(name) for name in order for first in PROPOSAL_KINDS[name].after
    )


def test_a_sound_skill_earns_everything_with_evidence(tmp_path):
    brew = assessed(tmp_path, ring())
    assert (brew.profile, brew.score, brew.breakdown, brew.proposals) == ("nexus", 100, PART_MAXIMA, ())
    assert all(each.evidence[0].line >= 1 for part in brew.parts for each in part.items)


def test_the_older_spelling_earns_the_same(tmp_path):
    files = ring()
    for old, new in {
        "CAPABILITIES_SUMMARY:": "CAPABILITIES SUMMARY (for Nexus routing):",
        "COLLABORATION_PATTERNS": "COLLABORATION PATTERNS",
        "BIDIRECTIONAL_PARTNERS": "BIDIRECTIONAL PARTNERS",
        "- Brew -> Pour: the filled pot": "- Pattern B: Serving (Brew ↔ Pour)",
        "### Always": "**Always do:**",
        "### Ask First": "⚠️ Ask first:",
        "### Never": "### Never do:",
        "**Receives:**": "### TASTE_TO_BREW_HANDOFF\n",
        "**Sends:**": "### BREW_TO_POUR_HANDOFF\n",
        "- Note lasting lessons in `.agents/brew.md`.": "### BREW'S JOURNAL\nNote lasting lessons only.",
    }.items():
        files = changed(files, BREW, old, new)
    assert assessed(tmp_path, files).score == 100


@pytest.mark.parametrize(
    ("old", "new", "name", "earned", "proposal", "priority"),
    [
        ("reference/water.md", "reference/milk.md", "references", 5.3, "references", "P1"),
        (", laid out in `_common/HANDOFF.md`", " when the hub calls", "contract", 0, "envelope", "P1"),
        ("## Core Contract", "## Promise", "sections", 4.5, "sections", "P3"),
        ("# Brew\n", "# Brew\n" + "\n" * 500, "size", 0, "size", "P3"),
        ("CAPABILITIES_SUMMARY:", "NOTES:", "capabilities", 0, "capabilities", "P1"),
        ("- Reuse yesterday's water.", "", "boundaries", 3.3, "boundaries", "P2"),
        ("- Opening a sealed tin of rare leaves.", "- TODO", "confirmation", 0, "confirmation", "P2"),
        ("Pour (pots)", "Ghost (pots)", "partners", 2.5, "dead-partners", "P1"),
        ("Pour (pots)", "Taste (pots)", "partners", 3.8, "one-way", "P2"),
        ("Brew -> Pour", "Brew -> Ghost", "collaboration", 2.5, "dead-partners", "P1"),
        ("**Sends:**", "Also", "handoffs", 2.5, "handoffs", "P2"),
        ("`_STEP_COMPLETE`", "a note", "autorun", 1.5, "autorun", "P1"),
        ("## Nexus Hub", "Task_Type: WEIGH | FERMENT\n\n## Nexus Hub", "autorun", 2, "task-types", "P2"),
        ("`NEXUS_HANDOFF`", "a note", "hub", 0, "hub", "P1"),
        ("`.agents/brew.md`", "your head", "journal", 0, "operations", "P2"),
        ("each order taken", "all 12 agents", "alignment", 2, "counts", "P3"),
        ("each order taken", "claude-3-opus-20240229", "deprecated", 2, "stale", "P3"),
    ],
)
def test_a_fault_costs_its_item_and_gets_a_proposal(tmp_path, old, new, name, earned, proposal, priority):
    brew = assessed(tmp_path, changed(ring(), BREW, old, new))
    rated = item(brew, name)
    assert rated.earned == earned
    assert sum(each.lost for each in rated.evidence) == pytest.approx(rated.points - earned, abs=0.06)
    assert {each.id: each.priority for each in brew.proposals}[f"brew/{proposal}"] == priority


def test_duties_can_be_reached_through_the_operational_file(tmp_path):
    files = ring()
    duties = re.search(r"- Note lasting.*says\.", files[BREW], re.S)[0]
    files = changed(files, BREW, duties, "Follow the rules in `_common/OPERATIONAL.md`.")
    files["_common/OPERATIONAL.md"] += "\nCommit as `_common/GIT_GUIDELINES.md` says.\n"
    assert assessed(tmp_path, {**files, "brew/_common": Link("../_common")}).breakdown["activity"] == 15


def test_a_part_under_half_makes_its_largest_proposal_urgent(tmp_path):
    files = changed(changed(ring(), BREW, "`.agents/brew.md`", "it"), BREW, "`.agents/PROJECT.md`", "it")
    assert [(each.id, each.priority) for each in assessed(tmp_path, files).proposals] == [
        ("brew/operations", "P1")
    ]


def test_proposals_follow_priority_and_dependency(tmp_path):
    brew = assessed(tmp_path, {**ring(), BREW: "---\nname: brew\n---\n"})
    ids = [each.id for each in brew.proposals]
    assert [each.priority for each in brew.proposals] == sorted(each.priority for each in brew.proposals)
    assert any(each.after for each in brew.proposals)
    assert all(ids.index(first) < ids.index(each.id) for each in brew.proposals for first in each.after)


def test_the_template_decides_the_sections(tmp_path):
    template = (
        "## Workflow\n\n## Hazards\n\n## Extras (optional)\n\n## [Your own]\n\n## Menu (required if Extras)\n"
    )
    brew = assessed(tmp_path, {**ring(), "_templates/SKILL_TEMPLATE.md": template})
    assert item(brew, "sections").earned == 2.5
    assert brew.proposals[0].gap == "Missing or empty: `Hazards`."


def test_references_reach_three_hops(tmp_path):
    chain = {f"brew/reference/{n}.md": f"Then read [more]({n + 1}.md)." for n in (2, 3)}
    files = {**ring(), **chain, "brew/reference/4.md": "The end."}
    files["brew/reference/water.md"] += "Then read [more](2.md)."
    assert [each.gap for each in assessed(tmp_path, files).proposals] == [
        "`reference/4.md` is more than 3 hops from SKILL.md."
    ]


def test_the_graph_marks_one_way_and_missing_links(tmp_path):
    files = changed(ring(), BREW, "Pour (pots)", "Pour, Taste, Ghost")
    links = cchealth.assess(build(tmp_path, files) / "brew").collections[0].links
    assert {(link.source, link.target): link.state for link in links} == {
        ("brew", "pour"): "mutual",
        ("taste", "brew"): "mutual",
        ("brew", "taste"): "one-way",
        ("brew", "Ghost"): "missing",
    }


def test_one_skill_scores_as_it_does_in_its_collection(tmp_path):
    whole = assessed(tmp_path, changed(ring(), BREW, "Pour (pots)", "Taste"))
    (alone,) = cchealth.assess(tmp_path / "brew" / "SKILL.md").skills
    assert (alone.score, alone.proposals) == (whole.score, whole.proposals)


def test_a_roster_row_without_a_skill_is_the_collections_fault(tmp_path):
    files = ring()
    files["_common/BOUNDARIES.md"] += "| **Ghost** | Haunts |\n"
    result = cchealth.assess(build(tmp_path, files))
    assert result.score == 100
    assert [issue.text for issue in result.collections[0].issues] == [
        "The roster lists `Ghost`, which doesn't exist."
    ]


HOLLOW = "".join(
    f"{heading}\n\n"
    for heading in (
        *(
            (
                "<!--\nCAPABILITIES_SUMMARY:\nCOLLABORATION_PATTERNS:\nBIDIRECTIONAL_PARTNERS:\n- "
                "INPUT:\n- OUTPUT:\n-->"
            ),
        ),
        *(
            "## Boundaries",
            "### Always",
            "### Ask First",
            "### Never",
            "## Workflow",
            "## Inputs",
            "## Output",
        ),
        *("## Collaboration", "## BREW_TO_POUR_HANDOFF", "## Journal", "## Activity Logging", "## Checklist"),
        *("## _AGENT_CONTEXT", "## _STEP_COMPLETE", "## NEXUS_HANDOFF", "## Core Contract"),
    )
)


@pytest.mark.parametrize("profile", ["nexus", "generic"])
@pytest.mark.parametrize(
    "padding",
    [
        HOLLOW,
        re.sub(r"(## .*)\n", r"\1\nTODO\n", HOLLOW),
        re.sub(r"(## .*)\n", r"\1\nLorem ipsum dolor sit amet, consectetur adipiscing elit.\n", HOLLOW),
        re.sub(r"(## .*)\n", r"\1\n- [What to write in this place]\n", HOLLOW),
        "filler filler filler filler\n" * 300,
        "always\nnever\nverify\ninput\noutput\nif\n",
    ],
    ids=["headings", "todo", "lorem", "template", "repeats", "keywords"],
)
def test_padding_earns_nothing(tmp_path, profile, padding):
    bare = skill("Brews loose leaves in hot water for a tasting.", body="Boil it.\n")
    before = assessed(tmp_path, {**ring(), BREW: bare}, profile=profile)
    after = assessed(tmp_path, {BREW: bare + padding}, profile=profile)
    assert after.score <= before.score
    assert after.bonus <= before.bonus


@pytest.mark.parametrize("profile", ["nexus", "generic"])
def test_an_unused_file_earns_nothing(tmp_path, profile):
    before = assessed(tmp_path, {BREW: skill("Brews loose leaves in hot water.")}, profile=profile)
    after = assessed(tmp_path, {"brew/references/water.md": KNOWLEDGE}, profile=profile)
    assert (after.score, after.projected_score) == (before.score, before.projected_score)
    assert after.proposals == before.proposals
    assert "Nothing leads to `references/water.md`." in [
        each.text for each in item(after, "references").evidence
    ]


def test_the_bonus_orders_ties_and_never_moves_a_grade(tmp_path):
    brew = assessed(tmp_path, ring())
    full = tuple(each._replace(earned=float(each.points)) for each in brew.bonus_items)
    plain, rich = brew._replace(score=89.9, bonus_items=()), brew._replace(score=89.9, bonus_items=full)
    better = plain._replace(score=90.0)
    assert (rich.bonus, rich.score, rich.grade) == (10, 89.9, "B")
    assert [(s.rank, s.score, s.bonus) for s in ranked([better, rich, plain])] == [
        (3, 89.9, 0),
        (2, 89.9, 10),
        (1, 90, 0),
    ]


def test_boilerplate_costs_the_bonus_and_not_the_score(tmp_path):
    copied, own = assessed(tmp_path / "a", ring()), assessed(tmp_path / "b", ring("brew", "pour"))
    assert (copied.score, own.score) == (100, 100)
    assert (copied.bonus_items[0].earned, own.bonus_items[0].earned) == (0, 3)


def test_generic_scales_what_applies(tmp_path):
    brew = assessed(tmp_path, {BREW: PLAIN})
    unasked = {"integration": None, "activity": None}
    assert (brew.profile, brew.score, brew.breakdown) == ("generic", 100, PART_MAXIMA | unasked)
    old = assessed(tmp_path, as_of="2999-01-01")
    assert old.breakdown["freshness"] == round(3 / 7 * 10, 1)
    assert old.score == round((55 + 4.3) / 65 * 100, 1)
    assert old.proposals == ()


def test_generic_never_asks_for_a_nexus_marker(tmp_path):
    result = cchealth.assess(build(tmp_path, {BREW: skill(), "pour/SKILL.md": "---\n---\n"}))
    said = repr([(each.parts, each.proposals) for each in result.skills])
    assert not re.search("NEXUS|CAPABILITIES|BIDIRECTIONAL|_STEP_|_AGENT_|_common|\\.agents", said)


def test_japanese_is_not_punished(tmp_path):
    english = skill(
        "Brews loose leaves in water at the right heat. Use when a pot is ordered.", body=KNOWLEDGE
    )
    alike = assessed(tmp_path, {BREW: english}).score
    assert assessed(tmp_path, {BREW: JAPANESE}).score == pytest.approx(alike, abs=3)


def test_a_risky_action_needs_a_gate(tmp_path):
    risky = PLAIN + "\nShare the log:\n```bash\ngit push origin main\n```\n"
    assert item(assessed(tmp_path, {BREW: PLAIN}), "confirmation").earned is None
    assert item(assessed(tmp_path, {BREW: risky}), "confirmation").earned == 0
    assert item(assessed(tmp_path, {BREW: risky + "Ask the user before that.\n"}), "confirmation").earned == 5


def test_generic_reads_names_siblings_and_manifests(tmp_path):
    files = {
        ".claude-plugin/plugin.json": {"name": "tea", "description": "Holds 5 skills"},
        "skills/brew/SKILL.md": PLAIN + "Then use tea:pour, and use tea:ghost.\n",
        "skills/pour/SKILL.md": PLAIN,
    }
    brew = assessed(tmp_path, files, "tea:brew")
    earned = {
        name: item(brew, name).earned for name in ("contract", "partners", "collaboration", "alignment")
    }
    assert earned == {"contract": 2, "partners": 2.5, "collaboration": 3.8, "alignment": 2}
    assert sum("ghost" in each.gap for each in brew.proposals) == 1


def test_a_judge_replaces_the_heuristics(tmp_path):
    class Strict:
        def decide(self, questions):
            return [{"workflow": Verdict(FAIL, "The steps contradict each other.")} for _ in questions]

    rating = assessed(tmp_path, {BREW: PLAIN}, judge=Strict())
    assert (item(rating, "workflow").earned, item(rating, "workflow").judged_by) == (0, "model")
    assert (item(rating, "depth").judged_by, item(rating, "size").judged_by) == ("heuristic", None)


@pytest.mark.parametrize(
    ("score", "time"),
    [(90, "none"), (89.9, "next cycle"), (70, "two weeks"), (60, "one week"), (59.9, "24 hours")],
)
def test_the_response_time_follows_the_grade(tmp_path, score, time):
    assert assessed(tmp_path, {BREW: PLAIN})._replace(score=score).response_time == time


def test_the_capabilities_must_cover_each_recipe(tmp_path):
    rows = (
        "## Recipes\n\n| Brewing | `pot` | One pot of leaves |\n| Ferment | `kombucha` | Sour cultures |\n\n"
    )
    brew = assessed(tmp_path, changed(ring(), BREW, "## Output Req", rows + "## Output Req"))
    assert item(brew, "capabilities").earned == 4
    gaps = {each.id: each.gap for each in brew.proposals}
    assert gaps["brew/recipes"] == "`CAPABILITIES_SUMMARY` has nothing on the recipe `kombucha`."


@pytest.mark.parametrize(
    ("files", "name", "earned", "proposal", "priority", "gap"),
    [
        (
            {BREW: skill("Brew", body=METHOD)},
            "well-formed",
            7,
            "outcome",
            "P1",
            "names no outcome",
        ),
        ({BREW: skill(body="# Brew\n")}, "well-formed", 5.0, "outcome", "P1", "headings and filler"),
        (
            {
                BREW: PLAIN.replace(", then report the time", "") + "Then use tea:pour.\n",
                "pour/SKILL.md": skill(),
            },
            *("handoffs", 3.8, "interface", "P3", "never says what"),
        ),
        (
            {BREW: PLAIN + "Then use tea:pour.\n", "pour/skill.md": skill("Pours cups")},
            *("contract", 0, "delegation", "P1", "doesn't load"),
        ),
    ],
)
def test_a_generic_fault_gets_its_proposal(tmp_path, files, name, earned, proposal, priority, gap):
    files = {f"skills/{path}": text for path, text in files.items()}
    brew = assessed(tmp_path, {".claude-plugin/plugin.json": {"name": "tea"}, **files}, "tea:brew")
    proposed = {each.id: each for each in brew.proposals}[f"tea:brew/{proposal}"]
    assert (item(brew, name).earned, proposed.priority) == (earned, priority)
    assert gap in proposed.gap


@pytest.mark.parametrize(("version", "earned"), [("1.0.0", 3), ("1.1.0", 2)])
def test_the_marketplace_and_the_manifest_agree_on_the_version(tmp_path, version, earned):
    entry = {"name": "tea", "source": "./tea", "version": version}
    files = {
        ".claude-plugin/marketplace.json": {"name": "shop", "owner": {"name": "Shop"}, "plugins": [entry]},
        "tea/.claude-plugin/plugin.json": {"name": "tea", "version": "1.0.0"},
        f"tea/skills/{BREW}": PLAIN,
    }
    brew = assessed(tmp_path, files, "tea:brew")
    assert item(brew, "alignment").earned == earned
    assert ["different versions" in each.gap for each in brew.proposals] == [True] * (3 - earned)
