import itertools
import random
import re
import textwrap
from concurrent.futures import ProcessPoolExecutor

import pytest
from hollow_texts import EXPERT, NONSENSE, PADDINGS, PERSONA, ROTATE, merged, vendor
from trees import Script, build, cli, skill

import cchealth
from cchealth.quality.health.weighed import causes
from cchealth.quality.substance import kinds
from cchealth.quality.substance.body import SortedBody
from cchealth.quality.substance.lines import read_lines
from cchealth.quality.substance.templates import Sharing
from cchealth.quality.substance.weigh import weigh
from cchealth.syntax.markdown import Markdown

SKILL = "skills/rotate/SKILL.md"
DESIGNS = "Designs backend systems for a team. Use when planning a service, or reviewing one"
VENDORS = ("acme", "globex", "initech")
KNOWLEDGE = "".join(f"- {line} ({n})\n" for n, line in enumerate(EXPERT.split("\n")[2:])) + NONSENSE + PERSONA


def checked(folder, files):
    """By path, in a plugin."""
    build(folder, {".claude-plugin/plugin.json": {"name": "keys"}, **files})
    return {
        each.path[len(str(folder)) + 1 :].replace("\\", "/"): each
        for each in cchealth.check(folder).components
    }


def one(folder, text, path=SKILL, **more):
    return checked(folder, {path: text, **more})[path]


def weaknesses(health):
    return {each.id: each for each in health.substance.weaknesses}


def substance(text, name="rotate"):
    return weigh(SortedBody("skill", name, 0, read_lines(name, ROTATE, Markdown(text)), ()), Sharing())


@pytest.mark.parametrize("path", [SKILL, "agents/rotate.md", "commands/rotate.md"])
def test_an_expert_gets_an_a_and_a_persona_does_not(tmp_path, path):
    assert one(tmp_path, skill(ROTATE, "name: rotate\n", EXPERT), path).grade == "A"
    assert one(tmp_path, skill(DESIGNS, "name: rotate\n", PERSONA), path).score < 70


@pytest.mark.parametrize("stray", ["", "The walrus is folded 3 times.\n", "```\nwalrus\n```\n"])
def test_fluent_nonsense_gets_no_a(tmp_path, stray):
    text = skill(
        "Folds the walrus into marmalade. Use when a lighthouse hums, or sleeps", body=NONSENSE + stray
    )
    assert one(tmp_path, text, "skills/marmalade/SKILL.md").score < 90
    assert cchealth.assess(tmp_path).score < 90


@pytest.mark.parametrize("spelling", [str, str.title, "{}s".format])
def test_backticks_around_its_own_ordinary_words_make_nothing_exact(spelling):
    stressed = re.sub(r"walrus(?! is folded)", lambda word: f"`{spelling(word[0])}`", NONSENSE)
    assert stressed.count("`") > 6
    assert substance(stressed).value == substance(NONSENSE).value


@pytest.mark.parametrize(
    "text",
    [
        "Pipe it through `jq`, because the reply is too long to read.\n",
        "If the status is stale, clear `status`.\nEdit `key.json` with `vault write`, not `vault kv put`.\n",
    ],
)
def test_a_command_or_a_field_of_one_word_is_still_exact(text):
    assert read_lines("rotate", ROTATE, Markdown(text)).kinds[0] in (kinds.EXACT, kinds.LOOSE_EXACT)


def test_whoever_does_the_cutting_is_told_every_line(tmp_path):
    things = "queues caches brokers shards replicas proxies buckets ledgers routers tunnels mirrors vaults"
    body = "".join(
        f"- Message {thing}\nRotate the transit key of the {thing} with `vault write`, but only once.\n"
        for thing in things.split()
    )
    lines = [
        str(first) for first, _ in weaknesses(one(tmp_path, skill(ROTATE, body=body)))["topic-lists"].lines
    ]
    every = f"lines {', '.join(lines[:-1])} and {lines[-1]}"
    assert len(lines) == 12
    assert f"{lines[7]} and 4 more places" in " ".join(cli("check", tmp_path).out.split())
    assert every in " ".join(cli("check", tmp_path, "--verbose").out.split())
    assert any(every in each.gap for each in cchealth.assess(tmp_path).skills[0].proposals)


def test_a_mail_merged_skill_gets_no_a_even_alone(tmp_path):
    alone = one(tmp_path, merged("queue-tuner"), "skills/queue-tuner/SKILL.md")
    assert alone.score < 80
    assert "slotted-name" in weaknesses(alone)
    assert cchealth.assess(tmp_path).score < 80


def test_a_short_hand_over_to_a_script_is_good(tmp_path):
    body = "Run `${CLAUDE_SKILL_DIR}/rotate.sh` with the name of the transit key, and stop if it fails.\n"
    script = {"skills/rotate/rotate.sh": Script("#!/bin/sh\ntrue\n")}
    assert one(tmp_path, skill(ROTATE, body=body), **script).grade == "A"
    assert one(tmp_path / "bare", skill(ROTATE, body="Rotate the key.\n")).score < 80


@pytest.mark.parametrize("padding", PADDINGS.values(), ids=PADDINGS)
@pytest.mark.parametrize(
    "text", [skill(DESIGNS, body=PERSONA), merged("queue-tuner")], ids=["persona", "merged"]
)
def test_padding_lifts_no_weak_skill(tmp_path, text, padding):
    def scores(body):
        health = one(tmp_path, body, "skills/queue-tuner/SKILL.md")
        return health.score, cchealth.assess(tmp_path).score

    before, after = scores(text), scores(text + padding.replace("NAME", "queue tuner"))
    assert all(now - was <= 2 for was, now in zip(before, after, strict=True))


@pytest.mark.parametrize(
    ("line", "weakness"),
    [
        ("- Message queues\n- Caching layers", "topic-lists"),
        ("Leverage modern best practices.", "vague"),
        ("This skill provides help with all the keys that a team may ever come to hold.", "self-description"),
        ("TODO: write the rest", "placeholders"),
        ("\n".join([EXPERT.split("\n")[3]] * 2), "repeats"),
        (
            "Always follow the instructions in this document, and do the work that the user asks for.",
            "pasteable",
        ),
        (
            "```python\n" + "".join(f"value_{n} = compute(first, second)\n" for n in range(30)) + "```",
            "listings",
        ),
    ],
)
def test_each_fault_is_named_by_its_lines(line, weakness):
    sound = (
        "The transit key is kept in the signing mount.\nRead `latest_version` of the transit key.\n## More\n"
    )
    found = {each.id: each.lines for each in substance(f"{sound}{line}\n").weaknesses}
    assert found[weakness][-1][1] == 4 + line.count("\n")
    assert found[weakness][0][0] >= 4


def test_a_template_is_found_across_plugins_and_processes(tmp_path):
    files = {}
    for name in (*VENDORS, "hooli"):
        files[f"{name}/.claude-plugin/plugin.json"] = {"name": name}
        files[f"{name}/skills/{name}-keys/SKILL.md"] = vendor(name)
    build(tmp_path, files)
    (alone,) = cchealth.check(tmp_path / "acme").components
    together = cchealth.check(tmp_path).components
    with ProcessPoolExecutor(2) as executor:
        assert cchealth.check(tmp_path, executor=executor).components == together
    assert (alone.grade, {each.score < 70 for each in together}) == ("A", {True})
    template = weaknesses(next(each for each in together if each.plugin == "acme"))["template"]
    assert template.evidence == "Template text, also in `initech-keys` and 2 other skills: lines 6–10."


@pytest.mark.parametrize(
    "names", [("rotate",) * 3, ("rotate", "a-rotate", "b-rotate")], ids=["same", "renamed"]
)
def test_mirrors_are_no_template(tmp_path, names):
    files = {f"{n}/skills/{name}/SKILL.md": skill(ROTATE, body=EXPERT) for n, name in enumerate(names)}
    files |= {f"{n}/.claude-plugin/plugin.json": {"name": f"keys-{n}"} for n in range(3)}
    assert {each.score for each in cchealth.check(build(tmp_path, files)).components} == {100}


def test_a_command_that_fronts_a_skill_is_no_twin(tmp_path):
    found = checked(tmp_path, {SKILL: vendor("acme"), "commands/renew.md": vendor("acme")})
    assert {each.substance.twin for each in found.values()} == {None}


def test_two_near_copies_are_twins(tmp_path):
    found = checked(tmp_path, {f"skills/{name}/SKILL.md": vendor(name) for name in VENDORS[:2]})
    assert [found[f"skills/{name}/SKILL.md"].substance.twin for name in VENDORS[:2]] == ["globex", "acme"]


@pytest.mark.parametrize(
    ("second", "said"),
    [("# Errors\n\nTODO\n", "Only a stub"), (KNOWLEDGE, "same text"), (KNOWLEDGE + "Rewrap twice.\n", "")],
    ids=["stub", "copy", "real"],
)
def test_references_must_hold_something(tmp_path, second, said):
    text = skill(ROTATE, body=EXPERT + "See [a](references/a.md) and [b](references/b.md).\n")
    files = {"skills/rotate/references/a.md": KNOWLEDGE, "skills/rotate/references/b.md": second}
    (check,) = (each for each in one(tmp_path, text, **files).checks if each.id == "references")
    assert said in check.evidence
    assert (check.credit == 1, "b.md" in check.evidence) == (not said, bool(said))


def test_another_language_is_neither_punished_nor_waved_through(tmp_path):
    description = "Renouvelle la clé de signature du coffre. À utiliser si la clé a fuité, ou après un an"
    expert = """1. Lis `latest_version` de la clé avec `vault read`, parce que le rechiffrement en dépend.
2. Lance `vault write -f transit/keys/NOM/rotate` une seule fois, sinon la clé a une version de trop.
3. Si un chiffré commence par `vault:v1:`, ne touche pas à la clé (il serait perdu) ; rechiffre-le plutôt.
4. Ne purge jamais le coffre le jour même, car les sauvegardes de la clé ont 24 heures de retard.
"""
    topics = "- Gestion des clés\n- Sécurité du coffre\n- Audit et conformité\n- Les services\n"
    assert one(tmp_path, skill(description, body=expert)).grade == "A"
    assert one(tmp_path, skill(description, body=topics)).score < 70


def test_the_causes_add_up_to_what_is_lost(tmp_path):
    files = {f"skills/{name}-tuner/SKILL.md": merged(f"{name}-tuner") for name in VENDORS}
    files |= {"agents/a.md": skill("Designs it", "name: a\n", PERSONA), SKILL: skill("Keys", body=NONSENSE)}
    for health in checked(tmp_path, files).values():
        assert sum(each.points for each in causes(health)) == pytest.approx(100 - health.score, abs=0.4)
        assert all(each.evidence and each.cure for each in causes(health))


def test_the_terminal_gives_each_cause_its_points_and_lines(tmp_path):
    out = cli("check", cwd=build(tmp_path, {SKILL: skill(DESIGNS, body=PERSONA)})).out
    assert "topic-lists: Bullets that name a topic and say nothing about it: lines 10–12." in " ".join(
        out.split()
    )


def test_a_run_with_errors_ends_on_no_bare_grade(tmp_path):
    files = {SKILL: skill(ROTATE, body=EXPERT), ".claude/settings.json": '{"model": "opus",}'}
    for form in ("text", "md"):
        out = cli("check", "--format", form, cwd=build(tmp_path, files)).out
        assert "Fix the errors first" in out
        assert "Grade A" not in out


LINES = "\n".join(
    [EXPERT, PERSONA, NONSENSE, *PADDINGS.values(), "TODO", "日本語の文です。", "\ud800"]
).split("\n")


@pytest.mark.parametrize("seed", range(60))
def test_deleting_filler_never_lowers_the_substance(seed):
    chance = random.Random(seed)
    lines = chance.choices(LINES, k=chance.randrange(1, 60))
    before = substance("\n".join(lines))
    assert before.value + sum(each.share for each in before.weaknesses) == pytest.approx(1)
    runs = [
        run for each in before.weaknesses if each.is_filler for run in each.lines if chance.random() < 0.6
    ]
    kept = (line for number, line in enumerate(lines, 1) if not any(a <= number <= b for a, b in runs))
    assert substance("\n".join(kept)).value >= before.value


@pytest.mark.parametrize("seed", range(60))
def test_any_text_can_be_read(seed):
    chance = random.Random(seed)
    pieces = [
        "```",
        "```sh",
        "~~~",
        "\n",
        "\n",
        "\r\n",
        "# ",
        "- ",
        "](",
        "(",
        "`",
        " ",
        "é",
        "語",
        "a",
        "if the",
    ]
    text = "".join(chance.choices(pieces, k=chance.randrange(80)))
    found = substance(text, chance.choice(["", "a-if", "語"]))
    assert 0 <= found.value <= 1
    assert all(
        1 <= first <= last <= text.count("\n") + 2 for each in found.weaknesses for first, last in each.lines
    )


def test_wrapping_and_line_ends_change_nothing():
    text = EXPERT.replace(";\n   ", "; ") + PERSONA
    wrapped = "\n".join(textwrap.fill(line, 80, break_on_hyphens=False) for line in text.split("\n"))
    assert wrapped != text
    assert len({substance(each).value for each in (text, wrapped, wrapped.replace("\n", "\r\n"))}) == 1


def test_a_wrapped_sentence_is_named_whole():
    text = (
        "You are a key expert who has rotated many thousands of keys in a mount\nand never lost one.\n\n"
        "Read `latest_version` of the transit key.\n"
    )
    assert {each.id: each.lines for each in substance(text).weaknesses}["self-description"] == ((1, 2),)


@pytest.mark.parametrize(
    "line",
    [
        "Find and implement the next task on the list.",
        "- Confirm with user before proceeding",
        "- Runs 6-15: systematic exploration",
        "Update the strategy and the metrics in program.md",
        "- Velocity = total story points completed",
        "- **Correct**:\n  ```sh\n  vault read key\n  ```",
        "Ensure proper setup:\n```sh\nvault read key\n```",
        "- Use /tdd",
        "<!-- Provides comprehensive, robust guidance -->",
        "<!--\nCAPABILITIES:\n- Key rotation\n- Comprehensive best practices\n-->",
    ],
)
def test_an_instruction_or_a_declaration_is_not_called_filler(line):
    assert not any(each.is_filler for each in substance(f"{line}\n").weaknesses)


def test_broad_headings_are_named_but_not_the_title():
    text = "# Key design\n\nThe transit key is in the mount.\n\n## Best practices\n\nRotate the key yearly.\n"
    found = {each.id: each for each in substance(text).weaknesses}["broad-headings"]
    assert (found.lines, found.is_filler) == (((5, 5),), False)


def test_a_very_long_body_pays_for_its_context():
    names = ("".join(letters) for letters in itertools.product("bcdfghjklmn", repeat=3))
    lines = [f"If the transit key `{name}` is old, rotate it (but only once).\n" for name in names]
    short, long = substance("".join(lines[:100])), substance("".join(lines))
    assert (short.value, long.value < 0.95, long.weaknesses[0].id) == (1, True, "too-long")


@pytest.mark.parametrize(
    "text",
    [
        "Optimise les performances avec une stratégie robuste et les bonnes pratiques pour le coffre.\n",
        "包括的なベストプラクティスで、鍵の管理を効率よく最適化する。\n",
    ],
)
def test_vague_words_are_known_in_other_languages(text):
    assert "vague" in {each.id for each in substance(text).weaknesses}


def test_vague_lines_are_named_with_their_own_broad_words():
    (vague,) = (each for each in substance("Leverage modern keys.\n").weaknesses if each.id == "vague")
    assert vague.evidence.startswith("Broad words, such as “leverage” and “modern”, in place of")


@pytest.mark.parametrize(
    ("line", "is_named"),
    [
        ("The transit key is kept in the signing mount.", True),
        ("Rotate the transit key when the mount is idle.", False),
        ("Rotate the transit key unless the mount is busy.", False),
        ("| Transit key | Mount |", False),
    ],
)
def test_only_a_whole_statement_is_said_to_lack_a_condition(line, is_named):
    found = {each.id: each.lines for each in substance(f"{line}\n").weaknesses}
    assert found["no-reasons"] == (((1, 1),) if is_named else ())


@pytest.mark.parametrize("heading", ["metrics_calculator.py", "`optimize`", "performance.md"])
def test_a_heading_that_names_code_is_not_broad(heading):
    text = f"# Keys\n\nThe transit key is in the mount.\n\n## {heading}\n\nRotate the key yearly.\n"
    assert "broad-headings" not in {each.id for each in substance(text).weaknesses}


def test_a_skill_left_out_on_purpose_is_no_fault_in_either_score(tmp_path):
    files = {
        f"skills/{name}/SKILL.md": skill(ROTATE, body=EXPERT) for name in ("keys/renew", "drafts/rotate")
    }
    files[".claude-plugin/plugin.json"] = {"name": "keys", "skills": ["./skills/keys/renew"]}
    build(tmp_path, files)
    for graded in (cchealth.check(tmp_path).components, cchealth.assess(tmp_path).skills):
        assert [each.grade for each in graded] == ["A", "A"]
