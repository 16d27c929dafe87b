"""Which version of the client is followed, and what stands in for one that isn't recorded."""

import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from trees import build, cli, skill

import cchealth
from cchealth.client.versions import NEWEST, RECORDED, nearest, version_in
from cchealth.environment.evidence.last_session import sent_listing

BREW = ".claude/skills/brew/SKILL.md"
CRLF = "---\r\ndescription: Use when: asked for tea\r\n---\r\nBoil the water.\r\n"


def listing_record(entries, **fields):
    content = "\n".join(f"- {name}: {text}" if text else f"- {name}" for name, text in entries.items())
    attachment = {"type": "skill_listing", "content": content, "isInitial": True, "names": list(entries)}
    return {"type": "attachment", "isSidechain": False, "attachment": attachment, **fields}


def ran(world, version, sent=None, *, folder=None, age=0):
    """A transcript as the client writes it: the last lines have no version."""
    shared = {"version": version, "cwd": str(world.project)}
    records = [listing_record(sent, **shared)] if sent else []
    records += [{"type": "assistant", "message": {"model": "claude-sonnet-4-5"}, **shared}, {"type": "mode"}]
    name = f"{folder or world.data}/{age}.jsonl"
    world.add({name: "".join(json.dumps(record) + "\n" for record in records)})
    path = world.home / name.removeprefix("~/")
    os.utime(path, (moment := path.stat().st_mtime + 1 - age, moment))
    return world


def bundled(result):
    return [entry.name for entry in result.skills if entry.source == "bundled"]


def test_every_command_follows_the_newest_transcript_of_any_project(world):
    ran(ran(world.add({BREW: skill()}), "2.1.280", age=60), "2.1.330", folder="~/.claude/projects/other")
    results = cchealth.loaded(world.project), world.report(), world.why("brew")
    assert [(result.client_version, result.notes) for result in results] == [("2.1.330", ())] * 3
    assert "from the newest transcript" in world.run("loaded").out


@pytest.mark.parametrize("command", [["loaded"], ["env"], ["why", "brew"]])
def test_the_flag_beats_the_transcript_and_no_transcripts_leaves_it_out(world, command):
    def version(*flags):
        return world.run(*command, "--format", "json", *flags).json["client_version"]

    ran(world.add({BREW: skill()}), "2.1.330")
    assert version("--client", "2.1.280 (Claude Code)") == "2.1.280"
    assert version("--client", "latest") == version("--no-transcripts") == NEWEST.version


def test_transcripts_that_name_no_version_are_passed_over(world):
    ran(ran(world, "2.1.280", age=60), "soon")
    world.add({f"{world.data}/cut.jsonl": b'\xff{"version": "2.1.3'})
    os.mkfifo(world.home / world.data.removeprefix("~/") / "pipe.jsonl")
    assert cchealth.loaded(world.project).client_version == "2.1.280"


@pytest.mark.parametrize(
    "flags", [("loaded", "--client"), ("check", "--client"), ("loaded", "--compare-client")]
)
def test_a_bad_version_names_the_flag_and_the_recorded_ones(world, flags):
    run = world.add({BREW: skill()}).run(*flags, "two")
    assert run.code == 2
    assert all(word in run.err for word in (flags[1], *RECORDED))


@pytest.mark.parametrize(
    ("asked", "taken"), [("1.0.999", "2.1.280"), ("2.1.305", "2.1.280"), ("2.1.306", "2.1.330")]
)
def test_the_nearest_version_stands_in_and_that_is_said(world, asked, taken):
    assert nearest(asked).version == taken
    for command in (
        ["loaded"],
        ["env"],
        ["why", "brew"],
        ["check"],
        ["tune"],
        ["would", "Read(a)"],
        ["vet", "kit"],
    ):
        run = world.add({BREW: skill(), "kit/.claude-plugin/plugin.json": {"name": "kit"}}).run(
            *command, "--client", asked
        )
        said = " ".join((run.out + run.err).split())
        assert f"{asked} is not recorded, so this follows the nearest, {taken}" in said


@given(st.text())
def test_any_text_is_a_version_or_none(text):
    assert (version := version_in(text)) is None or nearest(version) in RECORDED.values()


def test_bundled_skills_are_corrected_from_the_listing_that_was_sent(world):
    sent = {"brew": "Brews tea", "first": "x" * 91, "loop": "a\n- b: c", "last": "y", "init": None}
    ran(world.add({BREW: skill()}), "99.0.0", sent)
    result, report = cchealth.loaded(world.project), world.report()
    assert bundled(result) == ["first", "loop", "last", "init"]
    widths = [entry.wanted for entry in report.listing.entries[1:]]
    assert widths == [100, 15, 9, NEWEST.listing.bundled_widths["init"]]
    assert "with `first` and `last`, and without `dataviz`" in result.notes[0]
    assert report.notes == world.why("brew").notes == result.notes
    assert world.why("last").matches[0].works


def test_the_correction_decides_who_keeps_a_description(world):
    world.add({BREW: skill("tea " * 200)})
    assert cchealth.loaded(world.project, model="claude-sonnet-4-5").skills[0].state == "listed"
    ran(world, "99.0.0", {"brew": None, "dataviz": "x" * 1500, **dict.fromkeys("abcd", "x" * 1500)})
    assert cchealth.loaded(world.project, model="claude-sonnet-4-5").skills[0].state == "name-only"


def test_a_recorded_version_keeps_its_recording(world):
    ran(world, NEWEST.version, {"loop": "x"})
    assert bundled(cchealth.loaded(world.project)) == list(NEWEST.listing.bundled_widths)


def test_what_was_hidden_or_removed_is_not_taken_for_a_change_in_the_client(world):
    world.add({BREW: skill(), ".claude/settings.json": {"skillOverrides": {"dataviz": "off"}}})
    ran(world, "99.0.0", {"brew": "Brews tea", "removed": "Gone", "loop": "x"}, age=60)
    assert bundled(cchealth.loaded(world.project)) == ["loop", "dataviz"]
    assert "override" in [step.cause for step in world.why("dataviz").matches[0].steps]


def test_another_projects_skills_are_not_taken_for_bundled_ones(world, tmp_path_factory):
    ran(world.add({BREW: skill()}), "99.0.0", {"brew": "Brews tea", "loop": "x"})
    assert bundled(cchealth.loaded(tmp_path_factory.mktemp("other"))) == ["loop"]


@given(
    st.dictionaries(st.from_regex("[a-z]{1,6}", fullmatch=True), st.none() | st.text("ab: (-", min_size=1))
)
def test_a_sent_entry_has_its_width(tmp_path_factory, entries):
    path = tmp_path_factory.getbasetemp() / "listing.jsonl"
    path.write_text(json.dumps(listing_record(entries)))
    expected = {name: text and len(f"- {name}: {text}") for name, text in entries.items()}
    assert sent_listing(str(path), "1.0.0").widths == expected


def test_an_upgrade_is_compared_here(world):
    world.add(
        {BREW: CRLF, "AGENTS.md": "Tea.", "kit/.claude-plugin/plugin.json": {"name": "kit", "author": "me"}}
    )
    options = {"plugin_dirs": [world.project / "kit"], "model": "opus"}
    result = cchealth.loaded(world.project, client="2.1.280", compare_client="2.1.358", **options)
    assert set(result.comparison.differences) >= {
        ("model", "id", "claude-opus-5-5", "claude-opus-5-6"),
        ("listing", "budget", "6,000 characters", "30,000 characters"),
        ("skill", "brew", "listed as 'Boil the water.'", "listed as 'Use when: asked for tea'"),
        ("bundled skill", "plugin-authoring", "not loaded", "listed"),
        ("instructions", str(world.project / "AGENTS.md"), "not loaded", "loaded"),
        ("plugin", "kit@inline", "not loaded", "loaded"),
    }
    text = world.run("loaded", "--client", "2.1.280", "--compare-client", "2.1.358").out
    assert "from Claude Code 2.1.280 to 2.1.358" in text and "instructions AGENTS.md: not loaded" in text
    assert "Nothing" in world.run("loaded", "--compare-client", "latest").out


def test_check_takes_a_version_and_never_reads_one_from_the_home(world, tmp_path_factory):
    ran(world, "2.1.280")
    root = build(tmp_path_factory.mktemp("tree"), {BREW: CRLF})
    assert cli("check", cwd=root).code == 0
    older = cli("check", "--client", "2.1.330", "--format", "json", cwd=root).json
    assert older["client_version"] == "2.1.330"
    assert "frontmatter-lost" in [finding["rule"] for finding in older["findings"]]
    assert cli("check", "--client", "2.1.330", "--fix", "--unsafe-fixes", cwd=root).code == 0
