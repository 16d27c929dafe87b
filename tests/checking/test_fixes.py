import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rule_examples import lay_out
from trees import Link, agent, build, cli, serious, skill

from cchealth import check, fix
from cchealth.changes.edit import Edit, Replace
from cchealth.rules.explain import explain
from cchealth.rules.registry import all_rules
from cchealth.syntax.source import Span

FIXABLE = [explain(rule) for rule in all_rules().values() if rule.fixes]
BREW = ".claude/skills/brew/SKILL.md"
MANIFEST = ".claude-plugin/plugin.json"


def contents(root):
    return {str(path.relative_to(root)): path.read_bytes() for path in root.rglob("*") if path.is_file()}


@pytest.mark.parametrize("rule", FIXABLE, ids=lambda rule: rule.name)
def test_each_fix_cures_its_example_and_a_second_run_changes_nothing(rule, tmp_path):
    lay_out(tmp_path, rule, "bad")
    result = fix(tmp_path, unsafe=True)
    assert rule.name in {finding.rule for finding in result.fixed}
    assert serious(check(tmp_path)) == []
    assert fix(tmp_path, unsafe=True).fixed == ()


@pytest.mark.parametrize(
    ("header", "mended"),
    [
        ("description: Use when: asked", 'description: "Use when: asked"'),
        ('description: "Brews" tea', 'description: "\\"Brews\\" tea"'),
        ('description: "Brews tea', 'description: "Brews tea"'),
        ("description: 'It's tea'", 'description: "It\'s tea"'),
        ('description: "In C:\\dir"', 'description: "In C:\\\\dir"'),
        ("description: Brews tea\nand coffee", 'description: "Brews tea\n  and coffee"'),
        ("description: a: b\n# Why\nmodel: opus # fast", 'description: "a: b"\n# Why\nmodel: opus # fast'),
        ("description: Tea\nmetadata:\n\towner: me", "description: Tea\nmetadata:\n  owner: me"),
        (
            "description: Tea\npaths:\n  - **/*.py\n  - src",
            'description: Tea\npaths:\n  - "**/*.py"\n  - src',
        ),
        ("description: |\n  Tea\nargument-hint: [a] [b]", 'description: |\n  Tea\nargument-hint: "[a] [b]"'),
        (
            "description: Tea.\n<example>\nuser: hi\n</example>\nmodel: opus",
            'description: "Tea.\n  <example>\n  user: hi\n  </example>"\nmodel: opus',
        ),
    ],
)
@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_quoting_keeps_words_comments_mark_and_line_ends(header, mended, mark, newline, tmp_path):
    def saved(text):
        return (mark + f"---\n{text}\n---\nBoil it.\n".replace("\n", newline)).encode()

    build(tmp_path, {BREW: saved(header)})
    fix(tmp_path, unsafe=True)
    assert (tmp_path / BREW).read_bytes() == saved(mended)


@given(st.text(alphabet="ab :#'\"[]{}*&!|>%@`\\,-é", min_size=1, max_size=12))
def test_fixing_any_value_converges_and_lowers_no_score(tmp_path_factory, value):
    root = build(tmp_path_factory.mktemp("tree"), {BREW: skill(value, "model: opus\n")})
    before = check(root)
    after = fix(root, unsafe=True).after
    assert after.score >= before.score
    assert after.findings == check(root).findings
    assert fix(root, unsafe=True).fixed == ()


def test_safe_fixes_leave_alone_what_changes_loading(tmp_path):
    build(tmp_path, {BREW: skill("Use when: asked"), ".claude/skills/pour.md": skill("Pours tea")})
    assert [finding.rule for finding in fix(tmp_path).fixed] == ["frontmatter-repaired"]
    assert (tmp_path / ".claude/skills/pour.md").exists()


def test_fixing_repeats_for_what_a_fault_had_hidden(tmp_path):
    text = "\n" + skill("Use when: asked", "disable_model_invocation: true\n")
    build(tmp_path, {".claude/skills/brew/skill.md": text.encode("utf-16")})
    fix(tmp_path, unsafe=True)
    assert contents(tmp_path) == {
        BREW: skill('"Use when: asked"', "disable-model-invocation: true\n").encode()
    }


def test_a_manifest_is_mended_step_by_step(tmp_path):
    manifest = '{\n  "name": "kit",\n  "version": 1.10\n  "skills": "extra",\n  "agents": ["./crew"],\n}\n'
    build(tmp_path, {MANIFEST: manifest, "extra/brew/SKILL.md": skill(), "crew/taster.md": agent()})
    fix(tmp_path, unsafe=True)
    assert json.loads((tmp_path / MANIFEST).read_text()) == {
        "name": "kit",
        "version": "1.10",
        "skills": "./extra",
        "agents": ["./crew/taster.md"],
    }


def test_a_moved_skill_takes_its_files_modes_and_links(tmp_path):
    deep = ".claude/skills/drinks/brew/"
    build(
        tmp_path,
        {deep + "SKILL.md": skill(), deep + "a.sh": "true\n", deep + "l": Link("../../../../n"), "n": "x"},
    )
    (tmp_path / deep / "a.sh").chmod(0o750)
    fix(tmp_path, unsafe=True)
    moved = tmp_path / ".claude/skills/brew"
    assert os.listdir(moved.parent) == ["brew"]
    assert (moved / "a.sh").stat().st_mode & 0o777 == 0o750
    assert (moved / "l").read_text() == "x"


@pytest.mark.parametrize(
    "files",
    [
        {".claude/skills/brew.md": skill("One"), BREW: skill("Two")},
        {".claude/skills/brew.md": skill("One"), ".claude/commands/brew.md": "Brew it.\n"},
        {".claude/settings.json": '// Mine\n{"model": "opus",}'},
        {BREW: skill("お茶をいれる").encode("shift_jis")},
    ],
    ids=["would overwrite", "would shadow", "would lose a comment", "would guess an encoding"],
)
def test_a_fix_that_could_do_harm_is_not_made(files, tmp_path):
    before = contents(build(tmp_path, files))
    assert serious(check(tmp_path))
    assert fix(tmp_path, unsafe=True).fixed == ()
    assert contents(tmp_path) == before


def test_two_skills_are_never_moved_into_one_folder(tmp_path):
    build(tmp_path, {f".claude/skills/{group}/brew/SKILL.md": skill(group) for group in ("hot", "cold")})
    assert len(fix(tmp_path, unsafe=True).fixed) == 1
    assert sorted(contents(tmp_path).values()) == [skill("cold").encode(), skill("hot").encode()]


def test_a_faulty_fix_is_dropped_and_its_neighbour_kept(tmp_path, monkeypatch):
    def faulty(source):
        return Edit("Break it", (Replace(source.path, Span(0, 0), "\n"),), safe=True)

    from cchealth.rules.components import frontmatter

    sound = frontmatter.quote_values
    monkeypatch.setattr(
        frontmatter, "quote_values", lambda d, c: faulty(d) if "brew" in d.path else sound(d, c)
    )
    build(tmp_path, {BREW: skill("a: b"), ".claude/skills/pour/SKILL.md": skill("c: d")})
    assert [os.path.basename(os.path.dirname(f.path)) for f in fix(tmp_path).fixed] == ["pour"]
    assert (tmp_path / BREW).read_text() == skill("a: b")


def test_diff_shows_and_writes_nothing(tmp_path):
    before = contents(build(tmp_path, {BREW: skill("a: b"), ".claude/skills/pour.md": skill("Pours")}))
    run = cli("check", "--diff", "--unsafe-fixes", cwd=tmp_path)
    assert '-description: a: b\n+description: "a: b"\n' in run.out
    assert "rename to .claude/skills/pour/SKILL.md" in run.out
    assert (run.code, contents(tmp_path)) == (1, before)


def test_the_gate_judges_what_is_left_after_fixing(tmp_path):
    build(tmp_path, {".claude/skills/pour.md": skill("Pours")})
    assert cli("check", "--fix", cwd=tmp_path).code == 1
    run = cli("check", "--fix", "--unsafe-fixes", "--format", "json", cwd=tmp_path)
    assert (run.code, run.json["findings"]) == (0, [])
    assert "Fixed 1 finding" in run.err


def test_a_full_disk_leaves_every_file_whole(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    before = contents(build(tmp_path, {BREW: skill("a: b"), ".claude/skills/pour.md": skill("Pours")}))
    monkeypatch.setattr(os, "fsync", full)
    run = cli("check", "--fix", "--unsafe-fixes", cwd=tmp_path)
    assert run.code == 2
    assert "No space left on device" in run.err
    assert contents(tmp_path) == before
