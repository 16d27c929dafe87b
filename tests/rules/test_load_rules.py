"""Whole kinds of fault in files, fields, plugins and settings, and what must be left alone."""

import pytest
from trees import Link, agent, build, hooks, serious, skill

from cchealth import check
from cchealth.model.skips import Cause
from cchealth.rules import engine
from cchealth.rules.registry import all_rules, rules_about

BREW = ".claude/skills/brew/SKILL.md"
TASTER = ".claude/agents/taster.md"
MANIFEST = ".claude-plugin/plugin.json"
SETTINGS = ".claude/settings.json"
KIT = {MANIFEST: {"name": "kit"}}


def shop(*entries):
    return {
        ".claude-plugin/marketplace.json": {"name": "shop", "owner": {"name": "Shop"}, "plugins": entries}
    }


def pinned(sha):
    return shop({"name": "kit", "source": {"source": "github", "repo": "tea/kit", "sha": sha}})


def monitors(*names, **fields):
    entries = [{"name": name, "command": "date", "description": "Watches", **fields} for name in names]
    return KIT | {"monitors/monitors.json": entries, "skills/brew/SKILL.md": skill()}


def language_servers(**endings):
    servers = {name: {"command": name, "extensionToLanguage": {end: "go"}} for name, end in endings.items()}
    return KIT | {".lsp.json": servers}


def option_in_a_prompt(**fields):
    option = {"type": "string", "title": "Room", "description": "Where", **fields}
    return {
        MANIFEST: {"name": "kit", "userConfig": {"room": option}},
        "skills/brew/SKILL.md": skill(body="Serve in ${user_config.room}.\n"),
    }


def own_server(files):
    return {MANIFEST: {"name": "kit", "mcpServers": {"kettle": {"command": "date"}}}, **files}


FAULTS = {
    "heading before the frontmatter": ("frontmatter-lost", {BREW: "# Tea\n" + skill()}),
    "no space after the colon": ("frontmatter-lost", {BREW: "---\ndescription:Tea\n---\nBoil.\n"}),
    "old Mac line ends": ("frontmatter-lost", {BREW: skill().replace("\n", "\r")}),
    "agent with an open quote": ("frontmatter-lost", {TASTER: agent(more='model: "opus\n')}),
    "rule that loses its paths": (
        "frontmatter-lost",
        {".claude/rules/a.md": "---\npaths:\n  - **/*.py\n---\nx"},
    ),
    "dashes inside quotes": ("frontmatter-cut", {BREW: skill('"Tea --- fast"')}),
    "flush dialogue": ("frontmatter-cut", {TASTER: agent(more="user: Taste\nuser: Again\n")}),
    "dashes in a comment": ("frontmatter-cut", {BREW: skill(more="# ---\nmodel: opus\n")}),
    "UTF-16 agent": ("wrong-encoding", {TASTER: agent().encode("utf-16")}),
    "UTF-16 settings without a mark": ("wrong-encoding", {SETTINGS: "{}    ".encode("utf-16-le")}),
    "UTF-16 instructions": ("wrong-encoding", {"CLAUDE.md": "Be brief.".encode("utf-16")}),
    "capital name on an agent": ("misspelt-key", {TASTER: agent().replace("name:", "Name:")}),
    "typo": ("misspelt-key", {BREW: skill().replace("description", "descripton")}),
    "skill's spelling on an agent": ("misspelt-key", {TASTER: agent(more="disallowed-tools: Write\n")}),
    "manifest key": ("misspelt-key", {MANIFEST: {"name": "kit", "mcp_servers": {}}}),
    "settings key": ("misspelt-key", {SETTINGS: {"permission": {"deny": ["Read(.env)"]}}}),
    "agent without fork": ("ignored-field", {BREW: skill(more="agent: Explore\n")}),
    "switch": ("bad-value", {BREW: skill(more="disable-model-invocation: always\n")}),
    "model": ("bad-value", {TASTER: agent(more="model: sonet\n")}),
    "tools as a map": ("bad-value", {TASTER: agent(more="tools:\n  Read: true\n")}),
    "two agents, one name": ("shadowed", {TASTER: agent(), ".claude/agents/other.md": agent()}),
    "singular folder": ("misplaced-component", {".claude/command/pour.md": "Pour it."}),
    "capital folder": ("misplaced-component", KIT | {"Skills/brew/SKILL.md": skill()}),
    "capital ending": ("file-name", {".claude/commands/pour.MD": "Pour it."}),
    "lower-case instructions": ("file-name", {"claude.md": "Be brief."}),
    "link loop": ("broken-link", {".claude/skills/brew": Link("brew")}),
    "incomplete option": (
        "invalid-manifest",
        {MANIFEST: {"name": "kit", "userConfig": {"a": {"type": "string", "title": "A"}}}},
    ),
    "escaping path": ("plugin-path", {MANIFEST: {"name": "kit", "skills": ["./../other"]}}),
    "missing source": ("plugin-source", shop({"name": "kit", "source": "./kit"})),
    "escaping source": ("plugin-source", shop({"name": "kit", "source": "./../kit"})),
    "remote source without repo": ("plugin-source", shop({"name": "kit", "source": {"source": "github"}})),
    "entry without source": ("invalid-marketplace", shop({"name": "kit"})),
    "channel without server": ("plugin-part", {MANIFEST: {"name": "kit", "channels": [{"server": "chat"}]}}),
    "short commit id": ("plugin-source", pinned("abc1234")),
    "monitor of a missing skill": ("plugin-part", monitors("log", when="on-skill-invoke:pour")),
    "two monitors, one name": ("plugin-part", monitors("log", "log")),
    "two language servers, one ending": ("plugin-part", language_servers(gopls=".go", other=".go")),
    "sensitive option in a prompt": ("user-config", option_in_a_prompt(sensitive=True)),
    "undeclared option in a prompt": (
        "user-config",
        option_in_a_prompt() | {"skills/brew/SKILL.md": skill(body="Serve in ${user_config.hall}.\n")},
    ),
    "skill names its server's tool bare": (
        "plugin-mcp-prefix",
        own_server({"skills/brew/SKILL.md": skill(more="allowed-tools: mcp__kettle__boil\n")}),
    ),
    "agent names its server's tool bare": (
        "plugin-mcp-prefix",
        own_server({"agents/taster.md": agent(more="tools: Read, mcp__kettle__boil\n")}),
    ),
    "misspelt tool in a hook's condition": (
        "hook-condition",
        {SETTINGS: hooks(event="PreToolUse", **{"if": "bash(git *)"})},
    ),
    "override of a plugin skill": (
        "setting-without-effect",
        {SETTINGS: {"skillOverrides": {"kit:brew": "off"}, "enabledPlugins": {"kit@shop": True}}},
    ),
    "AGENTS.md behind a private file": (
        "agents-md-hidden",
        {"AGENTS.md": "Test.", "CLAUDE.local.md": "Mine."},
    ),
}

FINE = {
    "no name, no manifest": {"skills/brew/SKILL.md": skill(), "agents/taster.md": agent()},
    "command without frontmatter": {".claude/commands/pour.md": "Pour it.\n\n---\n\nThen drink.\n"},
    "command that shows frontmatter": {".claude/commands/new.md": "Write:\n```\n---\nname: x\n---\n```\n"},
    "agent named unlike its file": {".claude/agents/other.md": agent()},
    "tools as a string": {TASTER: agent(more="tools: Read, Grep\n")},
    "tools as a list": {TASTER: agent(more="tools:\n  - Read\n")},
    "hint in brackets": {BREW: skill(more="argument-hint: [file]\n")},
    "hint in two brackets": {BREW: skill(more="argument-hint: [file] [line]\n")},
    "description of 1,300 characters": {BREW: skill("Brews tea. " * 118)},
    "hash inside a word or quotes": {BREW: skill("Brews C# tea", 'when_to_use: "In #kitchen"\n')},
    "unknown keys": {BREW: skill(more="tags: [a]\nauthor: Me\n"), SETTINGS: {"futureSwitch": 1}},
    "override of what may be a home command": {SETTINGS: {"skillOverrides": {"git:push": "off"}}},
    "unknown models": {TASTER: agent(more="model: claude-nova-9\n"), BREW: skill(more="model: opus[1m]\n")},
    "unknown source kind": shop({"name": "kit", "source": {"source": "oci", "image": "kit"}}),
    "whole commit id": pinned("a1" * 20),
    "monitors of a skill": monitors("log", "heat", when="on-skill-invoke:brew"),
    "a language server for each ending": language_servers(gopls=".go", other=".mod"),
    "plain option in a prompt": option_in_a_prompt(),
    "a channel's option in a prompt": {
        **option_in_a_prompt(),
        MANIFEST: {
            "name": "kit",
            "mcpServers": {"chat": {"command": "date"}},
            "channels": [{"server": "chat", "userConfig": option_in_a_prompt()[MANIFEST]["userConfig"]}],
        },
    },
    "own server's tool in full": own_server(
        {"agents/taster.md": agent(more="tools: Read, mcp__plugin_kit_kettle__boil\n")}
    ),
    "model that the config knows": {
        TASTER: agent(more="model: sonet\n"),
        "pyproject.toml": '[tool.cchealth.known]\nmodels = ["sonet"]\n',
    },
    "documents beside components": KIT | {"agents/README.md": "About.", "skills/README.md": "About."},
    "documents beside project agents": {TASTER: agent(), ".claude/agents/style.md": "# Style\n"},
    "shared files among skills": {BREW: skill(), ".claude/skills/_shared/notes.md": "Notes."},
    "sample inside a skill": {BREW: skill(), ".claude/skills/brew/assets/sample/SKILL.md": "\n---"},
    "other hosts": {
        BREW: skill(),
        **{f".{host}/skills/a/SKILL.md": "\n" for host in ("cursor", "codex", "gemini")},
    },
    "fixtures and templates": {
        BREW: skill(),
        "tests/a/SKILL.md": "",
        "templates/a/.claude/settings.json": "{",
    },
    "ignored by git": {BREW: skill(), ".gitignore": "out/\n", "out/a/SKILL.md": ""},
    "a collection in groups": {"skills/drinks/brew/SKILL.md": skill()},
    "mentions that aren't imports": {"CLAUDE.md": "Use @types/node, mail me@example.invalid, see @~/mine.md"},
    "private import": {"CLAUDE.md": "@notes/mine.md", ".gitignore": "notes/\n"},
    "entries that share a folder": {
        **shop(*({"name": n, "source": "./", "strict": False, "skills": [f"./skills/{n}"]} for n in "ab")),
        **{f"skills/{name}/SKILL.md": skill(name) for name in "abc"},
    },
}


@pytest.mark.parametrize("name", FAULTS)
def test_one_cause_gives_one_finding(name, tmp_path):
    rule, files = FAULTS[name]
    assert serious(check(build(tmp_path, files))) == [rule]


@pytest.mark.parametrize("name", FINE)
def test_left_alone(name, tmp_path):
    assert serious(check(build(tmp_path, FINE[name]))) == []


def test_a_message_names_cause_consequence_and_cure(tmp_path):
    text = '{\n"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]},\n'
    build(tmp_path, {SETTINGS: text + '"permissions": {"deny": ["Read(a)", "Read(b)",]}\n}'})
    (finding,) = check(tmp_path).findings
    assert (finding.line, finding.column) == (3, 46)
    assert finding.message == (
        "Line 3 has a trailing comma, so this whole file is ignored: "
        "1 hook and 2 deny rules are off. Remove the comma."
    )


def test_every_cause_of_a_skip_has_a_rule_or_is_harmless():
    covered = {subject for rule in all_rules().values() for subject in rule.subjects}
    reported_on_the_agent = {Cause.AGENT_INCOMPLETE, Cause.AGENT_NAME, Cause.FRONTMATTER_LOST}
    assert set(Cause) - covered - reported_on_the_agent == {
        Cause.DISABLED,
        Cause.EMPTY,
        Cause.SAME_FILE,
        Cause.FAILED,
        Cause.NEXT_START,
        Cause.FORBIDDEN_FLAG,
        Cause.SYNCED,
    }


def test_one_mistake_in_a_list_of_paths_is_one_finding_with_one_fix(tmp_path):
    paths = ["skills/brew", "skills/pour", "skills/steep"]
    files = {f"{path}/SKILL.md": skill(path) for path in paths}
    build(tmp_path, files | {".claude-plugin/plugin.json": {"name": "kit", "skills": paths}})
    (finding,) = (each for each in check(tmp_path).findings if each.severity != "info")
    assert (finding.rule, len(finding.edit.steps)) == ("invalid-manifest", 3)
    assert "2 other items" in finding.message


@pytest.mark.parametrize("fields", [{"hooks": ["./hooks/"]}, {"agents": ["agents/a.md", "agents/b.md"]}])
def test_one_flaw_of_a_manifest_is_reported_once(tmp_path, fields):
    files = {"hooks/a.sh": "", "agents/a.md": agent("a"), "agents/b.md": agent("b")}
    build(tmp_path, files | {".claude-plugin/plugin.json": {"name": "kit", **fields}})
    assert serious(check(tmp_path)) == ["invalid-manifest"]


def test_a_rule_that_raises_is_reported_and_the_others_go_on(tmp_path, monkeypatch):
    def broken(skill):
        raise KeyError("text from the file")

    first = rules_about("Skill")[0]._replace(name="broken", check=broken)
    monkeypatch.setattr(engine, "rules_about", lambda kind: [first] * (kind == "Skill") + rules_about(kind))
    result = check(build(tmp_path, {BREW: skill(more="triggers: [a]\n"), SETTINGS: hooks()}))
    assert serious(result) == ["ignored-field", "rule-failed"]
    assert "text from the file" not in str(result.findings)


@pytest.mark.parametrize("ending", ["", "\n"])
@pytest.mark.parametrize("lines", [500, 501])
def test_a_body_is_as_long_without_its_last_line_ending(tmp_path, lines, ending):
    build(tmp_path, {BREW: skill(more="name: brew\n", body="\n".join(["Boil."] * lines) + ending)})
    rules = {finding.rule for finding in check(tmp_path, profile="agentskills").findings}
    assert ("agentskills-size" in rules) == (lines > 500)


@pytest.mark.parametrize("excess", [0, 1])
@pytest.mark.parametrize(("key", "longest"), [("name", 64), ("description", 1024), ("compatibility", 500)])
def test_the_open_specification_limits_a_field_to_the_character(tmp_path, key, longest, excess):
    fields = {"name": "brew", "description": "Brews tea", key: "a" * (longest + excess)}
    frontmatter = "".join(f"{name}: {value}\n" for name, value in fields.items())
    build(tmp_path, {f"skills/{fields['name']}/SKILL.md": f"---\n{frontmatter}---\nBoil.\n"})
    assert serious(check(tmp_path, profile="agentskills")) == ["agentskills-field"] * excess
