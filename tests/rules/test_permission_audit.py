"""The permissions audit: each kind of finding, its sound twins, and that its cure cures."""

import re

import pytest
from trees import agent, build

import cchealth

SECRET = "q8Zr2LmX0vTb7KdW4nYs"


@pytest.fixture
def audit(tmp_path):
    def findings(files=None, **permissions):
        root = build(tmp_path, {".claude/settings.json": {"permissions": permissions}, **(files or {})})
        return cchealth.check(root).findings

    return findings


@pytest.mark.parametrize(
    ("permissions", "rule", "severity"),
    [
        ({"allow": ["Bash(tea)", "Bash(tea)"]}, "redundant-permission", "info"),
        ({"allow": ["Bash(tea *)", "Bash(tea:*)"]}, "redundant-permission", "info"),
        ({"allow": ["Read(src/**)", "Read(src/deep/*.py)"]}, "redundant-permission", "info"),
        ({"allow": ["mcp__pot", "mcp__pot__pour"]}, "redundant-permission", "info"),
        ({"ask": ["Bash(tea spill *)"], "deny": ["Bash(tea *)"]}, "redundant-permission", "info"),
        ({"allow": ["Bash(tea push main)"], "deny": ["Bash(tea * main)"]}, "permission-hidden", "warning"),
        ({"allow": ["Read(src/.env)"], "deny": ["Read(.env)"]}, "permission-hidden", "warning"),
        ({"allow": ["mcp__pot__pour"], "ask": ["mcp__pot__p*"]}, "permission-hidden", "warning"),
        (
            {"allow": ["WebFetch(domain:a.tea.invalid)"], "deny": ["WebFetch(domain:*.tea.invalid)"]},
            "permission-hidden",
            "warning",
        ),
        *(
            ({"allow": [f"Bash({text})"]}, "permission-fragment", "warning")
            for text in ("done", "do echo:*", "for f in *.md", "while read line", "for:*", "# note", "EOF")
        ),
        *(
            ({"deny": [f"Bash({text})"]}, "deny-misses-target", "warning")
            for text in ("sudo", "curl", "rm -rf", "git push --force", "git reset --hard", "DROP TABLE *")
        ),
        *(
            ({"deny": [text]}, "permission-never-matches", "warning")
            for text in (
                *("Read($HOME/.ssh/**)", "Read(*.{pem,key})", "Edit(../other/**)"),
                *("Bash(tea :*)", "Bash(cd * && rm *)", "Skill(brew*)", "Agent(Ex*)"),
                *("Bash(^rm .*)", "Bash(rm\\s+-rf*)", "Read(.*\\.env)", "Read(.env, .env.local)"),
            )
        ),
        ({"ask": ["Skill(deploy)"]}, "permission-never-matches", "warning"),
        ({"allow": ["Bash(source:*)"]}, "permission-never-matches", "warning"),
        *(
            ({"allow": [text]}, "blanket-permission", "warning")
            for text in ("Bash", "Bash(**)", "Bash(sudo:*)", "Write", "Edit(//**)", "Edit(~/**)")
        ),
        ({"additionalDirectories": ["~"]}, "blanket-permission", "warning"),
        ({"allow": ["Bash(python3:*)", "Bash(bash -c *)"]}, "blanket-permission", "info"),
        *(
            ({"allow": [f"Bash({text})"]}, "secret-in-permission", "warning")
            for text in (f'curl -H "Authorization: Bearer {SECRET}" x', "mysql -uroot -pHx7kLq29z db")
        ),
    ],
)
def test_a_fault_is_found(audit, permissions, rule, severity):
    assert [(finding.rule, finding.severity) for finding in audit(**permissions)] == [(rule, severity)]


@pytest.mark.parametrize(
    "permissions",
    [
        {"allow": ["Bash(tea *)", "Bash(tea brew && pkg a)", "Bash(teapot *)"]},
        {"allow": ["Bash(find *)", "Bash(find . -name x -delete)"]},
        {"allow": ["Read", "Read(//opt/tea/**)"]},
        {
            "allow": [
                "Bash(docker *)",
                "Bash(fish --version)",
                "Bash(donate)",
                "Bash(iftop)",
                "Bash(format *)",
            ]
        },
        {"allow": ["Bash(for f in *.md; do wc -l $f; done)", "Bash(source .venv/bin/activate)"]},
        {"allow": ["Bash(python3 -m pytest *)", "Bash(npx tsc *)", "Edit(/**)"]},
        {"allow": ['Bash(curl -H "Authorization: Bearer $TOKEN" x)', "Bash(API_KEY=test tea)"]},
        {
            "allow": [
                "Bash(PGPASSWORD=postgres psql *)",
                "Bash(mysql -uroot -p db)",
                "Bash(mkdir -pHx7kLq29z)",
            ]
        },
        {"deny": ["Bash(rm -rf /)", "Bash(env)", "Bash(sudo *)", "Bash(curl * | sh)"]},
        {"deny": ["Bash(git push --force *)"]},
        {"deny": ["Bash(*DROP TABLE*)"]},
        {"deny": ["Bash(git push)"], "ask": ["Bash(git push * *)", "Bash(git push x)"]},
        {"deny": ["Read(*.env)", "Read(!sample.env)"], "allow": ["Read(sample.env)"]},
    ],
)
def test_a_sound_policy_is_left_alone(audit, permissions):
    assert list(audit(**permissions)) == []


@pytest.mark.parametrize(
    ("allow", "deny", "files"),
    [
        (["Bash(git *)"], "Bash(git push --force *)", {}),
        (["Bash(rm:*)"], "Bash(rm -rf:*)", {}),
        ([], "Read(./.env)", {".env.local": "", ".env.example": ""}),
    ],
)
def test_the_rules_that_a_cure_names_close_the_gap(audit, allow, deny, files):
    (finding,) = audit(files, allow=allow, deny=[deny])
    assert finding.rule == "deny-misses-target" and "example" not in finding.message
    assert list(audit(allow=allow, deny=[deny, *re.findall("`(.*?)`", finding.cure)])) == []


def test_the_security_area_reports_what_is_dangerous(home, tmp_path):
    allow = ["Bash(*)", f"Bash(KETTLE_TOKEN={SECRET} boil)", "Bash(node *)"]
    build(
        home, {".claude/settings.json": {"permissions": {"defaultMode": "bypassPermissions", "allow": allow}}}
    )
    report = cchealth.env(tmp_path)
    assert report.areas["9"].status == "critical"
    assert report.areas["9"].summary.startswith("3 hits in permission settings")
    assert report.scan.skill_security.counts_by_category == {"safety_override": 2, "hardcoded_credential": 1}
    assert SECRET not in repr(report)


@pytest.mark.parametrize(
    ("tool", "severity", "cure"),
    [
        ("kettle_boil", "warning", "`mcp__kettle-api__kettle_boil`"),
        ("kettle-api:boil", "warning", "`mcp__kettle-api__boil`"),
        ("kettle-api", "warning", "`mcp__kettle-api__*`"),
        ("read_file", "info", "`known.tools`"),
    ],
)
def test_a_servers_tool_needs_its_prefix(audit, tool, severity, cure):
    server = {"mcpServers": {"kettle-api": {"command": "date"}}}
    (finding,) = audit(
        {".mcp.json": server, ".claude/agents/taster.md": agent(more=f"tools: Read, {tool}\n")}
    )
    assert (finding.rule, finding.severity) == ("unknown-tool", severity) and cure in finding.cure


@pytest.mark.parametrize("words", ["-f origin main", "origin --force main", "origin main -f --no-verify"])
def test_the_cure_for_a_force_push_holds_wherever_the_option_stands(audit, home, tmp_path, words):
    rules = {"allow": ["Bash(git *)"], "deny": ["Bash(git push --force *)"]}
    (finding,) = audit(**rules)
    rules["deny"] += re.findall("`(.*?)`", finding.cure)
    audit(**rules)
    assert cchealth.would(f"Bash(git push {words})", project=tmp_path).calls[0].decision == "deny"
