import json
from importlib.resources import files
from pathlib import Path

import jsonschema
from trees import cli

from cchealth.rules.registry import all_rules


def test_the_list_names_every_rule():
    listed = {line.split()[0] for line in cli("rule").out.splitlines() if line[:2] == "  " != line[1:3]}
    assert listed == set(all_rules())


def test_one_rule_shows_its_explanation_examples_and_source():
    text = cli("rule", "agent-tools-key").out
    assert "Agents take `tools`." in text
    assert text.index("Reported:") < text.index("allowed-tools: Read") < text.index("Fine:")
    assert "https://code.claude.com/docs/en/sub-agents" in text


def test_json_follows_its_schema():
    schema = json.loads(files("cchealth").joinpath("schemas/rule.schema.json").read_text(encoding="utf-8"))
    jsonschema.validate(cli("rule", "--format", "json").json, schema)


def test_the_reference_is_current():
    reference = Path(__file__).parents[2] / "docs/rules.md"
    assert reference.read_text(encoding="utf-8") == cli("rule", "--format", "md").out, "Run `make docs`."
