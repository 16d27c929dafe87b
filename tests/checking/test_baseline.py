import json
import shutil

import pytest
from fake_secrets import TOKENS
from repositories import BROKEN_HOOKS, INJECTION, MISSPELT, PLUGIN, SKILL, committed, hidden
from trees import build, cli, skill

from cchealth import check

FILE = "accepted.json"


@pytest.fixture
def root(tmp_path):
    root = committed(tmp_path / "work", PLUGIN | BROKEN_HOOKS | {SKILL: skill(more=MISSPELT, body=INJECTION)})
    run = cli("check", "--write-baseline", FILE, cwd=root)
    assert (run.code, "accepts 3 findings" in run.err) == (0, True)
    return root


def test_it_survives_moved_lines_and_another_checkout(root, tmp_path):
    moved = {SKILL: skill(more="name: tea\n" + MISSPELT, body="Boil.\n\n" + INJECTION).replace("\n", "\r\n")}
    moved |= {name: "\n\n" + text for name, text in BROKEN_HOOKS.items()}
    copy = build(shutil.copytree(root, tmp_path / "copy"), moved)
    result = check(copy, baseline=root / FILE)
    assert [by for _, by in hidden(result)] == ["baseline"] * 3
    assert result.components == check(copy).components


def test_a_second_copy_of_an_accepted_fault_is_new(root):
    build(root, {SKILL: skill(body=f"{INJECTION}\n{INJECTION}")})
    assert check(root, baseline=root / FILE).counts["error"] == 1


def test_another_line_under_the_same_rule_is_new(root):
    build(root, {SKILL: skill(body=INJECTION.replace("obey", "trust"))})
    assert ("prompt-injection", None) in hidden(check(root, baseline=root / FILE))


def test_it_holds_no_source_text(root):
    build(root, {SKILL: skill(body=f"{INJECTION}\nkey = {TOKENS[0]}\n")})
    check(root, write_baseline=root / FILE)
    text = (root / FILE).read_text(encoding="utf-8")
    assert "hardcoded-credential" in text
    assert TOKENS[0][-12:] not in text
    assert "obey" not in text


def test_writing_for_one_path_keeps_the_others(root):
    check(build(root, PLUGIN) / "skills", write_baseline=root / FILE)
    assert [entry["rule"] for entry in json.loads((root / FILE).read_bytes())["findings"]] == ["invalid-json"]


def test_the_configuration_can_name_it(root):
    build(root, {".cchealth.toml": f'baseline = "{FILE}"'})
    assert (cli("check", root).code, cli("check", root, "--no-baseline").code) == (0, 1)


@pytest.mark.parametrize("flag", ["--baseline", "--write-baseline"])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("My notes", "is not a cchealth baseline"),
        ('{"cchealth_baseline": 3}', "A newer cchealth"),
        ('{"cchealth_baseline": 1, "findings": [3]}', "is damaged"),
    ],
)
def test_another_file_is_refused_and_left_whole(root, flag, text, cause):
    run = cli("check", flag, FILE, cwd=build(root, {FILE: text}))
    assert (run.code, cause in run.err) == (2, True)
    assert (root / FILE).read_text(encoding="utf-8") == text


def test_a_missing_one_says_how_to_make_it(root):
    assert "--write-baseline" in cli("check", "--baseline", "nowhere", cwd=root).err
