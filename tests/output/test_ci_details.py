import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from repositories import INJECTION, MISSPELT, PLUGIN, SKILL, committed
from trees import build, cli, skill

from cchealth.output.log_commands import without_commands

COMMAND = r"(?:^|[\r\n])\s*::[\w-]|##(?:vso)?\["


def test_github_gets_the_ten_worst_of_a_level_and_a_count_of_the_rest(tmp_path):
    flood = {f"skills/a{n}/SKILL.md": "\n" + skill(more=MISSPELT) for n in range(13)}
    build(tmp_path, PLUGIN | flood | {SKILL: skill(body=INJECTION)})
    lines = cli("check", "--format", "github", cwd=tmp_path).out.splitlines()
    errors = [line for line in lines if line.startswith("::error")]
    assert (len(errors), "prompt-injection" in errors[0]) == (10, True)
    assert "4 more errors" in lines[-2]


def test_sarif_fingerprints_differ_and_outlast_a_moved_line_and_checkout(tmp_path):
    def marks(folder, lead):
        files = {
            name: skill(body=lead + INJECTION + "\n" + INJECTION) for name in (SKILL, "skills/b/SKILL.md")
        }
        [run] = cli("check", "--format", "sarif", cwd=build(tmp_path / folder, PLUGIN | files)).json["runs"]
        return [result["partialFingerprints"]["primaryLocationLineHash"] for result in run["results"]]

    first = marks("one", "")
    assert len(set(first)) == len(first) >= 4
    assert marks("two", "Boil it.\n\n") == first


@pytest.mark.parametrize("name", ["::error::x", "a\n::warning file=a::x", "##[error]x"])
@pytest.mark.parametrize(
    "call",
    [
        *(f"check --verbose --format {form}" for form in ("text", "md", "json", "sarif", "html", "report")),
        *(
            f"{command} --format {form}"
            for command in ("assess", "review")
            for form in ("text", "md", "json")
        ),
        *("check --diff", "check --fix", "loaded"),
    ],
)
def test_no_name_gives_a_command_to_a_ci_runner(call, name, tmp_path):
    committed(tmp_path, {f".claude/skills/{name}/SKILL.md": skill("a: b"), f"{name}/SKILL.md": skill("a: b")})
    run = cli(*call.split(), cwd=tmp_path)
    assert run.code < 2
    assert not re.search(COMMAND, f"{run.out}\n{run.err}")


def test_json_keeps_such_a_name_as_it_is(tmp_path):
    build(tmp_path, {"##[error]x/SKILL.md": skill()})
    assert cli("check", "--format", "json", cwd=tmp_path).json["components"][0]["name"] == "##[error]x"


@settings(derandomize=True, max_examples=300)
@given(st.lists(st.sampled_from(["::", "error", "#", "[", "vso", " ", "\xa0", "\n", "\r", "{"])).map("".join))
def test_no_text_keeps_a_command_and_other_text_stays(text):
    assert not re.search(COMMAND, without_commands(text))
    assert re.search(COMMAND, text) or without_commands(text) == text
