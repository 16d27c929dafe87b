import pytest
from trees import agent, build, skill

from cchealth import check
from cchealth.changes.edit import applied
from cchealth.files.disk import Disk
from cchealth.rules.registry import all_rules

FAMILIES = ("cchealth.rules.components.bodies", "cchealth.rules.components.substitutions")
OWN = {name for name, rule in all_rules().items() if rule.check.__module__ in FAMILIES} | {"rule-failed"}
BREW = "skills/brew/SKILL.md"
KIT = {
    ".claude-plugin/plugin.json": {"name": "kit"},
    "skills/brew/references/water.md": "Soft.",
    "skills/brew/scripts/boil.sh": "echo",
    "skills/pour/SKILL.md": skill(more="disable-model-invocation: true\n"),
    "skills/pour/references/cups.md": "Small.",
    "skills/big-pot/SKILL.md": skill(),
    "agents/taster.md": agent(),
    "workflows/ceremony.js": "",
}


def found(root, files):
    findings = check(build(root, KIT | files)).findings
    return [finding for finding in findings if finding.rule in OWN and finding.severity != "info"]


def rules(root, files):
    return [finding.rule for finding in found(root, files)]


@pytest.mark.parametrize(
    ("rule", "body"),
    [
        ("missing-file", "See [leaves](references/leaves.md#green)."),
        ("missing-file", "Read `references/leaves.md` first."),
        ("missing-file", "Tea is in a clone of the kettle. Read `references/leaves.md` first."),
        ("missing-file", "```bash\npython scripts/steep.py\n```"),
        ("missing-file", "Run `${CLAUDE_SKILL_DIR}/scripts/steep.py`."),
        ("missing-file", 'Run "${CLAUDE_PLUGIN_ROOT}/bin/steep".'),
        ("missing-file", "See [one](guides/one.md), [two](guides/two.md) and [three](guides/a/three.md)."),
        ("literal-argument", "Brew $ARGUMENTS.\n`pour() { echo $1; }`"),
        ("unreplaced-variable", "Run `cat $CLAUDE_PROJECT_DIR/plan.md`."),
        ("missing-component", "Then run /kit:steep."),
        ("missing-component", 'Use subagent_type: "kit:tester".'),
        ("manual-only-call", "Invoke the `pour` skill."),
        ("literal-argument", "`awk 'NR>1 {print $1}' cups`"),
        ("literal-argument", "```sql\nSELECT 1 FROM cups WHERE id = $1\n```"),
        ("literal-argument", '```bash\npour() {\n  echo "$1"\n}\n```'),
        ("literal-argument", "It costs $2 a cup."),
        ("example-runs", "<!-- !`date` -->"),
        ("example-runs", "```markdown\n---\ndescription: x\n---\nNow: !`date`\n```"),
        ("unreplaced-variable", "Brew ${ARGUMENTS}."),
        ("unreplaced-variable", "Brew ${user_config.tea}."),
    ],
)
def test_caught(tmp_path, rule, body):
    assert rules(tmp_path, {BREW: skill(body=body)}) == [rule]


@pytest.mark.parametrize(
    "body",
    [
        "Read `references/<topic>.md`, `references/{name}.md` and [it](references/foo.md).",
        "TCP/IP, CI/CD and Node.js/Vue.js; pull image@sha256:abc; open [it](app://x/y.md).",
        "Read `src/main.py`, `docs/plan.md`, `package.json` and `~/notes/tea.md`.",
        "Read [this](https://example.invalid/a.md), [that](#top) and [mine](~/a.md).",
        "Run the project's `scripts/build.sh`.",
        "For example, `references/leaves.md`.",
        "Write the result to `references/result.md`.",
        "Read `references/local.md` if it exists.",
        "```markdown\n[guide](references/guide.md)\n```\nand `[guide](docs/guide.md)`",
        "Run `${CLAUDE_SKILL_DIR}/scripts/boil.sh` and `${CLAUDE_PLUGIN_ROOT}/dist/main.js`.",
        "Read `${CLAUDE_PROJECT_DIR}/plan.md` and `${CLAUDE_PLUGIN_DATA}/state.json`.",
        "The pour skill has more in\n`references/cups.md`.",
        "Use the `other:steep` skill, the `steep` skill, /kit:ceremony, /kit:<name> and GET /api:v1.",
        "See **kit:big-pot**, `kit:big-pot/modules/a`, `kit:sqlite` and Skill(kit:pot-NAME).",
        "Tell the user to run /kit:pour.",
        "Fill in [the form](.github/form.md). Tasks go in `${CLAUDE_PLUGIN_ROOT}/tasks/`.",
        "```bash\npylint src/\npython scripts/train.py\n```",
        "Brew $ARGUMENTS. It costs $8 a pot.",
        "Put the notes in `$CLAUDE_PROJECT_DIR/notes.md`.",
        "Brew $0 in $1. It costs $1.50, $1,000, $1k or \\$1.",
        "`awk '{print $1}'` and `awk -F: '{ print $1, $2 }'`",
        "Now: !`date`\n```\n!`git diff`\n```\n```!\ndate\n```\nWrite (!`cmd`) or `x !` and `y`.",
        '```json\n{"command": "$CLAUDE_PROJECT_DIR/a.sh"}\n```\n`$CLAUDE_PLUGIN_ROOT` is a folder.',
        "`${CLAUDE_PLUGIN_ROOT:-.}/a.sh` and $CLAUDE_CONFIG_DIR/x",
        pytest.param("[a](" * 50_000 + "$1 !` a/b.md " * 20_000, id="one long line"),
    ],
)
def test_left_alone(tmp_path, body):
    assert rules(tmp_path, {BREW: skill(body=body)}) == []


@pytest.mark.parametrize(
    ("body", "fixed"),
    [
        ("Run `${CLAUDE_SKILL_DIR}/Scripts/Boil.sh`.", "Run `${CLAUDE_SKILL_DIR}/scripts/boil.sh`."),
        ("Run `$CLAUDE_SKILL_DIR/scripts/boil.sh`.", "Run `${CLAUDE_SKILL_DIR}/scripts/boil.sh`."),
        ("`awk '{s += $1 * $2}'`", "`awk '{s += \\$1 * \\$2}'`"),
    ],
)
def test_fixes(tmp_path, body, fixed):
    (finding,) = found(tmp_path, {BREW: skill(body=body)})
    assert applied(Disk(), finding.edit).read(finding.path).decode() == skill(body=fixed)


@pytest.mark.parametrize(
    ("name", "expected"),
    [("kit:taster", []), ("Explore", []), ("elsewhere", []), ("taster", ["missing-component"])],
)
def test_a_fork_needs_the_whole_name(tmp_path, name, expected):
    assert rules(tmp_path, {BREW: skill(more=f"context: fork\nagent: {name}\n")}) == expected


def test_a_preload_takes_a_short_name_too(tmp_path):
    files = {BREW: skill(), "agents/taster.md": agent(more="skills: brew, kit:brew, elsewhere\n")}
    assert rules(tmp_path, files) == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("commands/steep.md", skill(body="Run ${CLAUDE_SKILL_DIR}/a.sh")),
        ("agents/taster.md", agent(body="Log to ${CLAUDE_SESSION_ID}.log")),
        (".claude/skills/steep/SKILL.md", skill(body="Run ${CLAUDE_PLUGIN_ROOT}/a.sh")),
    ],
)
def test_a_variable_out_of_its_place(tmp_path, path, text):
    assert rules(tmp_path, {BREW: skill(), path: text}) == ["unreplaced-variable"]
