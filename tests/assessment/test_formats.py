import json
from importlib.resources import files as package_files

import jsonschema
import pytest
import yaml
from repositories import committed
from skill_collections import changed, ring
from trees import build, cli, skill

BREW = "brew/SKILL.md"


@pytest.fixture
def root(tmp_path):
    files = changed(changed(ring(), BREW, "Pour (pots)", "Ghost, Taste"), BREW, "/water.md", "/Water.md")
    files["_common/BOUNDARIES.md"] += "| **Ghost** | Haunts |\n"
    committed(tmp_path, {**files, "bare/SKILL.md": skill()}, "2026-01-01")
    return tmp_path


@pytest.mark.parametrize(
    "words",
    [
        ("assess",),
        ("assess", "--profile", "generic"),
        ("assess", "--record", "--since", "HEAD", "--apply"),
        ("review",),
    ],
)
def test_json_follows_its_schema(root, words):
    schema = json.loads(package_files("cchealth").joinpath(f"schemas/{words[0]}.schema.json").read_bytes())
    jsonschema.Draft202012Validator.check_schema(schema)
    jsonschema.validate(cli(words[0], "--format", "json", *words[1:], cwd=root).json, schema)


def test_yaml_has_exactly_the_published_fields(root):
    (document,) = yaml.safe_load_all(cli("assess", "brew", "--format", "yaml", cwd=root).out)
    report, proposal = document["HEALTH_SCORE_REPORT"], document["ENHANCEMENT_PROPOSAL"]
    assessment, first = proposal["architect_assessment"], proposal["proposals"][0]
    assert [" ".join(each) for each in (report, proposal, assessment, first)] == [
        "agent score grade breakdown top_issues",
        "agent date architect_assessment proposals implementation_order",
        "health_score_current grade_current health_score_projected grade_projected breakdown",
        "id title priority category description current_gap expected_impact files",
    ]
    inner = (assessment["breakdown"]["content"], first["expected_impact"], first["files"][0])
    assert [" ".join(each) for each in inner] == [
        "score issues",
        "score_delta affected_components",
        "path action description",
    ]
    assert proposal["implementation_order"][0] == {"phase": "P1", "proposals": [1, 2], "estimated_files": 1}


def test_a_large_collection_fits_a_screen_and_says_where_to_start(tmp_path):
    files = changed(ring(*(f"cup{n}" for n in range(100))), "cup7/SKILL.md", "Cup8 (pots)", "Ghost")
    out = cli("assess", cwd=build(tmp_path, files)).out
    assert out.count("\n") < 40
    assert "Start with cup7" in out
    assert "No skill is named `Ghost`" in out
    assert "cup7/SKILL.md:17" in out


def test_verbose_gives_the_evidence_of_every_item(root):
    out = cli("assess", "brew", "-v", cwd=root).out
    assert "The frontmatter is valid. brew/SKILL.md:1" in out
    assert "Workflow 5/5  heuristic" in out


@pytest.mark.parametrize("command", ["assess", "review"])
@pytest.mark.parametrize("form", ["text", "md", "json"])
def test_reports_quote_no_instructions_and_pass_no_escapes(root, command, form):
    build(root, {"odd\x1b[31m<b>/SKILL.md": skill()})
    out = cli(command, "--format", form, "-v", cwd=root).out
    assert "brew" in out
    assert "\x1b" not in out
    assert "Warm the pot" not in out


@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        (("--min-score", "90"), 1, "Below the minimum score of 90"),
        (("--as-of", "tomorrow"), 2, "is not a date"),
        (("_common",), 2, "Found no skill"),
        (("--since", "nowhere"), 2, "no commit, branch or tag"),
    ],
)
def test_exit_codes(root, words, code, said):
    run = cli("assess", *words, cwd=root)
    assert run.code == code
    assert said in run.err


@pytest.mark.parametrize(
    "content", [b"", b"\xff\xfe\0\0junk", "---\n: [\n---\n", "<!--" * 9000, "# a\n" * 9000]
)
def test_one_bad_file_leaves_the_rest(root, content):
    build(root, {"odd/SKILL.md": content})
    assert cli("assess", "--format", "json", cwd=root).json["summary"]["total_skills"] == 5
