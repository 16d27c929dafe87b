"""What `env` and `why` say of things that load, but can't work on this machine."""

import pytest
from trees import Script, agent, build, hooks, skill

AGENT = ".claude/agents/t.md"
BREW = "skills/brew/SKILL.md"
SERVED = {
    BREW: skill(),
    ".mcp.json": {"mcpServers": {"db": {"command": "sh", "args": ["${CLAUDE_PLUGIN_ROOT}/server/main.js"]}}},
    "server/main.js": "",
}


def server(world, **config):
    (match,) = world.add({".mcp.json": {"mcpServers": {"db": config}}}).why("db").matches
    return match


@pytest.mark.parametrize("command", ["kettle", "./bin/gone", "${WHERE:-/nowhere}/kettle", "./bin/plain"])
def test_a_server_whose_program_is_not_installed_does_not_work(world, command):
    match = server(world.add({"bin/plain": "text"}), command=command)
    assert not match.works
    assert "program-not-installed" in [step.cause for step in match.steps]


def test_a_program_is_looked_for_where_the_client_would(world, monkeypatch):
    folder = str(world.add({"bin/kettle": Script("#!/bin/sh\n")}).project / "bin")
    assert server(world, command="./bin/kettle").works
    assert server(world, command="kettle", env={"PATH": f"{folder}:${{PATH}}"}).works
    assert server(world, type="http", url="https://example.invalid/mcp").works
    monkeypatch.setenv("PATH", folder)
    assert server(world, command="kettle").works
    monkeypatch.setenv("PROGRAM", "gone")
    assert not server(world, command="${PROGRAM}").works


def given(world, more, deny=()):
    world.add({AGENT: agent(more=more), ".claude/settings.json": {"permissions": {"deny": list(deny)}}})
    (match,) = world.why("taster").matches
    return next(step.text for step in match.steps if step.stage == "listed").partition("It gets ")[2]


@pytest.mark.parametrize(
    ("more", "deny", "tools"),
    [
        ("tools: Read, AskUserQuestion, Workflow, EnterPlanMode, ExitPlanMode\n", (), "Read."),
        ("tools: Read, ExitPlanMode, EnterPlanMode\npermissionMode: plan\n", (), "Read and ExitPlanMode."),
        (
            "tools: Read, MultiEdit, LS, BashOutput, KillShell, Task, grep, Bash(git *), mcp__no__tool\n",
            (),
            "Read, TaskStop, Agent and Bash.",
        ),
        ("tools: Read, Glob, Grep\n", (), "Read, Glob and Grep."),
        ("tools: Read, Glob, Grep, Bash\n", (), "Read and Bash."),
        (
            "tools: Read, Bash, Write, Edit, Agent\ndisallowedTools: Bash(rm *), Write, Task\n",
            (),
            "Read and Edit.",
        ),
        (
            "tools: Read, Bash, Write, WebFetch, Edit, WebSearch\n",
            ("Bash", "WebFetch(domain:x.com)", "Write(*)", "Edit(**)", "WebS*"),
            "Read, WebFetch and Edit.",
        ),
        ("tools: Read, CronList\nbackground: true\n", (), "Read."),
        ("tools: Read, TodoWrite\n", (), "Read. Only some sessions have TodoWrite."),
        (
            "disallowedTools: Write\n",
            ("Bash",),
            "every tool that a subagent can have, but for Bash and Write.",
        ),
    ],
)
def test_why_lists_the_tools_that_the_client_sent_the_agent(world, more, deny, tools):
    assert given(world, more, deny) == tools


def test_a_servers_tool_is_given_while_the_server_loads(world):
    world.add({".mcp.json": {"mcpServers": {"db": {"command": "sh"}}}})
    assert given(world, "tools: Read, mcp__db__ask\n") == "Read and mcp__db__ask."
    assert given(world, "tools: Read, mcp__db__ask\ndisallowedTools: mcp__db\n") == "Read."
    assert given(world, "tools: Read, mcp__db__ask\n", ["mcp__db__*"]) == "Read."


def test_an_agent_without_any_tool_is_not_started(world):
    (match,) = world.add({AGENT: agent(more="tools: LS\n")}).why("taster").matches
    assert not match.works
    assert any("without `LS`" in reason for reason in match.reasons)


def installed(world, cached, offered, version="1.0.0"):
    """A plugin in the cache at 1.0.0, and its marketplace's checkout."""
    manifest = ".claude-plugin/plugin.json"
    world.install({"kit": {manifest: {"name": "kit", "version": "1.0.0"}, **cached}})
    shop = {"name": "shop", "owner": {"name": "o"}, "plugins": [{"name": "kit", "source": "./kit"}]}
    folder = build(world.home / ".claude/plugins/shop", {".claude-plugin/marketplace.json": shop})
    build(folder / "kit", {manifest: {"name": "kit", "version": version}, **offered})
    return [fault.problem for fault in world.report().faults if fault.rule == "stale-cache"]


@pytest.mark.parametrize(
    ("cached", "offered", "name"),
    [
        ({BREW: skill("Old")}, {BREW: skill("New")}, BREW),
        ({BREW: skill()}, {BREW: skill(), "commands/pour.md": skill()}, "commands/pour.md"),
        ({BREW: skill(), "commands/pour.md": skill()}, {BREW: skill()}, "commands/pour.md"),
        (SERVED | {"server/part.js": "1"}, SERVED | {"server/part.js": "2"}, "server/part.js"),
    ],
    ids=["changed", "added", "removed", "a server's code"],
)
def test_a_cached_plugin_that_differs_at_the_same_version(world, cached, offered, name):
    (problem,) = installed(world, cached, offered)
    assert f"`{name}`" in problem
    for asked in ("kit", "kit:brew"):
        assert "stale-cache" in [step.cause for step in world.why(asked).matches[0].steps]


@pytest.mark.parametrize(
    ("cached", "offered", "version"),
    [
        ({BREW: skill("Old")}, {BREW: skill("New")}, "1.0.1"),
        ({BREW: skill(), "README.md": "a"}, {BREW: skill(), "README.md": "b", "tests/a.py": ""}, "1.0.0"),
        ({BREW: skill(), "node_modules/a/i.js": "", "skills/brew/out.log": ""}, {BREW: skill()}, "1.0.0"),
    ],
    ids=["an update waits", "nothing that loads", "made while it ran"],
)
def test_a_cached_plugin_that_is_not_stale(world, cached, offered, version):
    assert installed(world, cached, offered, version) == []


@pytest.mark.parametrize(
    "command", ['sh "$CLAUDE_PROJECT_DIR/tools/rinse.sh"', "sh tools/rinse.sh", "./tools/rinse.sh"]
)
def test_a_users_hook_whose_script_this_project_lacks(world, command):
    def missing():
        return [fault for fault in world.report().faults if fault.rule == "hook-script-missing"]

    world.add({"~/.claude/settings.json": hooks(command)})
    assert len(missing()) == 1
    assert not world.why("Stop").matches[0].works
    world.add({"tools/rinse.sh": Script("#!/bin/sh\n")})
    assert missing() == []
