import pytest
from skill_collections import assessed, item, ring
from trees import build, cli


def test_a_profile_of_ones_own_names_other_markers(tmp_path):
    files = {name: text.replace("BIDIRECTIONAL_PARTNERS", "PEERS") for name, text in ring().items()}
    files["team.toml"] = (
        'extends = "nexus"\nskip = ["journal"]\nmax_lines = 10\n[markers]\npartners = "PEERS"\nhub = ""\n'
    )
    brew = assessed(tmp_path, files, profile=tmp_path / "team.toml")
    assert brew.profile == "team"
    assert [item(brew, name).earned for name in ("partners", "journal", "hub", "size")] == [5, None, None, 0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sections = [", "can't be used"),
        ("version = 2", "newer cchealth"),
        ('extends = "other"', "`extends` must be nexus or generic"),
        ("sectoins = []", "did you mean `sections`"),
        ('sections = "Workflow"', "a list of strings"),
        ("max_lines = true", "a whole number"),
        ('[markers]\nparters = "X"', "did you mean `partners`"),
        ("[files]\nroster = 3", "a table of strings"),
        ('skip = ["jornal"]', "did you mean `journal`"),
    ],
)
def test_a_broken_profile_is_named_with_its_cause(tmp_path, text, cause):
    run = cli("assess", "--profile", "team.toml", cwd=build(tmp_path, {**ring(), "team.toml": text}))
    assert (run.code, run.out) == (2, "")
    assert "team.toml" in run.err
    assert cause in run.err


def test_an_unknown_profile_lists_the_choices(tmp_path):
    assert "nexus or generic" in cli("assess", "--profile", "nexsu", cwd=build(tmp_path, ring())).err
