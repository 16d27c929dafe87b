import json
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from repositories import MANIFEST, committed
from trees import Link, Script, agent, build, cli, hooks, skill

from cchealth import fix
from cchealth.changes.encodings import as_utf8
from cchealth.syntax.frontmatter import Document
from cchealth.syntax.source import Source

BREW = ".claude/skills/brew/SKILL.md"
DEEP = ".claude/skills/drinks/brew/"
FLAT = ".claude/skills/brew.md"
TASTER = ".claude/agents/taster.md"
SETTINGS = ".claude/settings.json"
SERVERS = {"mcpServers": {"kit": {"command": "date"}}}
SENTENCES = {
    "cp1250": "Přečti soubor a ulož změny. Zażółć gęślą jaźń. Erős tűz.",
    "cp1251": "Файл и папка в доме",
    "cp1252": "Crème brûlée für mañana. It’s “hot” – café",
    "cp1253": "Το αρχείο ή ο φάκελος",
    "cp1254": "Dosyayı aç ve değiştir",
    "cp1257": "Įrašyk failą į aplanką",
    "cp850": "Möchte für später café",
    "shift_jis": "お茶 を いれる 表 ソ",
}


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def assert_left_alone(root, reason=""):
    before = contents(root)
    run = cli("check", "--fix", "--unsafe-fixes", cwd=root)
    assert contents(root) == before
    assert reason in run.err


@settings(derandomize=True, max_examples=300)
@given(st.data(), st.sampled_from(list(SENTENCES)))
def test_a_conversion_gives_the_authors_own_words_or_is_not_made(data, page):
    text = " ".join(data.draw(st.lists(st.sampled_from(SENTENCES[page].split()), min_size=1)))
    edit = as_utf8(Source("a.md", text.encode(page)))
    assert not edit or edit.steps[0].data == text.encode()


def test_letters_that_every_code_page_shares_are_converted(tmp_path):
    text = skill("It’s a café für “Tee”")
    fix(build(tmp_path, {BREW: text.encode("cp1252")}), unsafe=True)
    assert (tmp_path / BREW).read_bytes() == text.encode()


@pytest.mark.parametrize(
    "files",
    [
        {BREW: skill("Přečti soubor a ulož změny.").encode("cp1250")},
        {BREW: skill().encode("utf-16") + b"Then pour it.\n"},
        {SETTINGS: {"permissions": {"allow": ["bash"]}}},
        {TASTER: agent(more="permissionMode: bypass-permissions\n")},
        {SETTINGS: hooks('"$CLAUDE_PROJECT_DIR/a.sh"'), "a.sh": b"#!/bin/sh\r\nexit\r\n\x8b\r\n"},
        {SETTINGS: '{"model": "opus", "Stop": [{"hooks": []}], "env": {"A": "1"}, "env": {}}'},
    ],
    ids=["code page", "two encodings", "grant", "no prompts", "packed script", "repeated key"],
)
def test_a_fix_that_would_guess_or_lose_something_is_not_made(files, tmp_path):
    build(tmp_path, files)
    for script in tmp_path.glob("*.sh"):
        script.chmod(0o755)
    assert_left_alone(tmp_path)


@pytest.mark.parametrize("history", [DEEP, DEEP + "vendor/", ".claude/skills/drinks/"])
@pytest.mark.parametrize("marker", [{".git": "gitdir: ../x\n"}, {".git/HEAD": "ref: refs/heads/main\n"}])
def test_nothing_is_moved_out_of_a_submodule_or_a_clone(history, marker, tmp_path):
    committed(tmp_path, {DEEP + "SKILL.md": skill()})
    assert_left_alone(build(tmp_path, {history + name: text for name, text in marker.items()}), "repository")


@pytest.mark.parametrize("listed_in", [".gitignore", ".git/info/exclude"])
@pytest.mark.parametrize(
    ("pattern", "files"),
    [
        (".claude/mcp.json", {".claude/mcp.json": SERVERS}),
        (".mcp.json", {".claude/mcp.json": SERVERS}),
        (DEEP + "keys.txt", {DEEP + "SKILL.md": skill(), DEEP + "keys.txt": "x"}),
    ],
)
def test_a_move_never_changes_what_git_ignores(listed_in, pattern, files, tmp_path):
    committed(tmp_path, {"CLAUDE.md": "Brew.\n"})
    assert_left_alone(build(tmp_path, files | {listed_in: pattern}), "ignore")


@pytest.mark.parametrize(
    "files",
    [
        {FLAT: skill(), "README.md": f"See [it]({FLAT}#top)."},
        {FLAT: skill(), "docs/a.md": f"[it]: ../{FLAT}"},
        {FLAT: skill(), "CLAUDE.md": f"Follow @{FLAT}."},
        {FLAT: skill(), "docs/brew.md": Link(f"../{FLAT}")},
        {".claude/skills/my brew.md": skill(), "README.md": "[it](.claude/skills/my%20brew.md)"},
        {FLAT: skill(body="![A pot](../../pot.png)\n"), "pot.png": "x"},
        {DEEP + "SKILL.md": skill(), DEEP + "a.sh": ". ../common.sh\n", DEEP + "../common.sh": ""},
        {DEEP + "SKILL.md": skill(body=f"Run `{DEEP}a.sh`.\n"), DEEP + "a.sh": ""},
        {DEEP + "SKILL.md": skill(), DEEP + "a.sh": "", "Makefile": f'a:\n\tsh "$ROOT"/{DEEP}a.sh'},
        {".claude/mcp.json": SERVERS, "start.sh": "claude --mcp-config .claude/mcp.json"},
    ],
)
def test_a_move_leaves_no_link_dead(files, tmp_path):
    assert_left_alone(build(tmp_path, files), "not fixed .claude/")


def test_a_move_that_breaks_nothing_is_made_and_its_inner_links_follow(tmp_path):
    files = {
        DEEP + "SKILL.md": skill(body="Read [it](a.md).\n"),
        DEEP + "a.md": "x",
        DEEP + "b": Link("a.md"),
    }
    committed(tmp_path, files | {"README.md": "We brew. See other/brew/a.md.", ".gitignore": "*.pyc"})
    fix(tmp_path, unsafe=True)
    assert (tmp_path / ".claude/skills/brew/b").read_text() == "x"


@pytest.mark.parametrize(
    "files",
    [
        {TASTER: agent(more="tools: ['read', 'edit', 'search']\n")},
        {TASTER: agent(more="tools: [read_file, grep]\nmax_turns: 3\n")},
        {TASTER: agent(more="mode: subagent\ntools: read\n")},
        {TASTER: agent(more="model: gpt-5\ntools: read\n")},
        {".claude/agents/taster.agent.md": agent(more="tools: read\n")},
        {TASTER: Link("../../.opencode/agent/a.md"), ".opencode/agent/a.md": agent(more="tools: read\n")},
        {
            MANIFEST: {"name": "kit"},
            "hooks/hooks.json": {"version": 1, "hooks": {"stop": [{"command": "date"}]}},
        },
        {"CLAUDE.md": "x", ".mcp.json": {"servers": {"kit": {"command": "date", "args": ["${input:a}"]}}}},
    ],
)
def test_a_file_for_another_host_keeps_that_hosts_names(files, tmp_path):
    assert_left_alone(build(tmp_path, files), "another program")


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ('"fast" or "slow"', '"fast" or "slow"'),
        ("'fast' or 'slow'", "'fast' or 'slow'"),
        ('"a","b"', '"a","b"'),
        ("'Tis tea: hot", "'Tis tea: hot"),
        ('"Say "hi" to it"', 'Say "hi" to it'),
        ("'It''s Al's tea'", "It's Al's tea"),
    ],
)
def test_quotes_that_belong_to_the_words_stay(written, value, tmp_path):
    fix(build(tmp_path, {BREW: skill(written)}), unsafe=True)
    text = (tmp_path / BREW).read_text()
    assert (text != skill(written), Document(Source(BREW, text.encode())).fields["description"]) == (
        True,
        value,
    )


@pytest.mark.parametrize(
    ("written", "mended"),
    [
        ("model: sonet # cheap\n", "model: sonnet # cheap\n"),
        ('model: "sonet[1m]"\n', 'model: "sonnet[1m]"\n'),
        ("paths:\n  - **/*.py # code\n", 'paths:\n  - "**/*.py" # code\n'),
    ],
)
def test_a_mended_value_keeps_its_comment_and_suffix(written, mended, tmp_path):
    fix(build(tmp_path, {BREW: skill(more=written)}), unsafe=True)
    assert (tmp_path / BREW).read_text() == skill(more=mended)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.lists(st.sampled_from(["/", "a", "{1..3}", "{a,b}", "*", "$TWO", "$CLAUDE_TWO", "${TWO}"]), max_size=4)
)
def test_quoting_a_path_leaves_the_shell_the_same_words(tmp_path_factory, pieces):
    def words(command):
        variables = {"CLAUDE_PROJECT_DIR": str(root), "TWO": "x y", "CLAUDE_TWO": "x y"}
        listing = f"printf '<%s>' {command}"
        return subprocess.run(["/bin/bash", "-c", listing], env=variables, capture_output=True).stdout

    command = "ls $CLAUDE_PROJECT_DIR/" + "".join(pieces)
    root = build(tmp_path_factory.mktemp("tree"), {SETTINGS: hooks(command), "a": Script("")})
    fix(root)
    mended = json.loads((root / SETTINGS).read_text())["hooks"]["Stop"][0]["hooks"][0]["command"]
    assert words(mended) == words(command)
    assert '"' in mended or pieces


@pytest.mark.parametrize("link", ["[it](notes/Soft%20water.md)", "[it](notes/Soft%20water%20%282%29.md#top)"])
def test_mending_a_links_case_keeps_its_escapes(link, tmp_path):
    pages = {f".claude/skills/brew/notes/{name}.md": "x" for name in ("soft water", "soft water (2)")}
    fix(build(tmp_path, pages | {BREW: skill(body=f"Read {link} first.\n")}))
    assert (tmp_path / BREW).read_text() == skill(body=f"Read {link.lower()} first.\n")
