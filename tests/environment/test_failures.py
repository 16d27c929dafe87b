"""A bug in one area or lever costs that part alone, and the report says so."""

import importlib
import json
from importlib.resources import files

import jsonschema
import pytest
from trees import skill

from cchealth.environment.levers import effects

SCHEMA = json.loads((files("cchealth") / "schemas/env.schema.json").read_bytes())
PARTS = {
    "environment.areas.plugins": "plugin_rows:1 installed_plugins:1 plugin_options:1 inventory_area:1 "
    "plugin_components:10 components_area:10",
    "environment.areas.startup": "startup:2 startup_area:2",
    "environment.areas.descriptions": "listing_bill:3 descriptions_area:3",
    "environment.areas.skills": "skill_rows:1 preloads:3 bodies:4a,4b size_area:4a compaction_area:4b",
    "environment.areas.overlaps": "overlaps:5 collisions_area:5",
    "environment.areas.hooks": "hook_inventory:6 hooks_area:6",
    "environment.areas.servers": "context_metrics:7 servers_area:7",
    "environment.areas.instructions": "instruction_files:8 memory:8 instructions_area:8",
    "environment.areas.security": "skill_security:9 security_area:9",
    "environment.build": "findings_of:6,9 recommendations:",
    "api.env": "collision_entries:5",
}
CASES = [(module, *part.split(":")) for module, parts in PARTS.items() for part in parts.split()]


def broken(*_):
    raise KeyError("private words")


@pytest.mark.parametrize(("module", "function", "areas"), CASES)
def test_a_failing_area_leaves_the_others(world, monkeypatch, module, function, areas):
    whole = world.add({".claude/skills/a/SKILL.md": skill()}).report()
    monkeypatch.setattr(importlib.import_module(f"cchealth.{module}"), function, broken)
    report = world.report()
    unchecked = [area for area in report.areas.values() if area.summary.startswith("Not checked")]
    assert ",".join(area.id for area in unchecked) == areas
    for area in unchecked:
        assert area.title == whole.areas[area.id].title
        assert area.status == (whole.areas[area.id].status and "attention")
    assert (len(report.notes), report.recommendations, sum(report.tally)) == (1, (), 6)
    if function.endswith("_area"):
        return  # The others leave an empty part, which each format must bear.
    jsonschema.Draft202012Validator(SCHEMA).validate(world.run("env", "--format", "json").json)
    for words in (["-v"], ["--format", "md"], ["--format", "html"]):
        run = world.run("env", *words)
        assert run.code == 0, run.err
        assert "KeyError" in run.out and "private words" not in run.out + run.err


def test_a_failing_lever_leaves_the_others(world, monkeypatch):
    monkeypatch.setattr(effects, "PROPOSERS", (broken, *effects.PROPOSERS))
    report = world.add({".claude/rules/r.md": "word " * 3000}).report()
    assert [lever.kind for lever in report.levers] == ["scope-rule"]
    assert "`broken` failed here with KeyError" in report.notes[0]


def test_what_was_not_checked_is_not_reported_as_gone(world, monkeypatch):
    world.add({".claude/skills/a/SKILL.md": skill()}).run("env", "--format", "md")
    monkeypatch.setattr("cchealth.environment.areas.skills.skill_rows", broken)
    assert world.report().changes is None
