"""What must hold of any policy and any call."""

import json

from hypothesis import given
from hypothesis import strategies as st

import cchealth
from cchealth.api.launch import launch_of
from cchealth.files.disk import Disk
from cchealth.loader.reader import Reader
from cchealth.loader.session import load_session
from cchealth.runtime.coverage import dead_rules

COMMANDS = [
    *("tea", "tea brew", "tea brew green", 'tea "brew"', "tea $LEAF", "tea brew && pkg a", "nice tea brew"),
    *(
        "python3 a.py",
        "python3 a.py &",
        "find . -delete",
        "cat src/a.py",
        "cat ../out/a",
        "echo a > src/log",
        "touch ../out/a",
    ),
]
CALLS = [
    *(f"Bash({command})" for command in COMMANDS),
    *(
        f"{tool}({path})"
        for tool in ("Read", "Write", "Edit")
        for path in ("src/a.py", "a/src/b", "../out/a")
    ),
    *(
        "WebFetch(https://a.tea.invalid/)",
        "Monitor(tea brew)",
        "mcp__pot__pour",
        "Agent(Plan)",
        "Skill(init)",
    ),
]
GROUPS = [
    [
        "Bash",
        *(
            f"Bash({text})"
            for text in (*COMMANDS[:6], "tea *", "tea:*", "tea*", "tea brew *", "tea brew:*", "* brew")
        ),
    ],
    ["Bash(*)", "Bash(python3 *)", "Bash(python3 a.py)", "Bash(find *)", "Bash(find . -delete)"],
    ["Read", "Edit", "Write", "Read(**)", "Read(src/**)", "Read(*.py)", "Read(!a.py)", "Read(/src/**)"],
    [
        "Edit",
        "Edit(**)",
        "Edit(src/**)",
        "Edit(src/*.py)",
        "Edit(/src/**)",
        "Edit(//**/out/**)",
        "Edit(//**)",
    ],
    ["WebFetch", "WebFetch(domain:*.tea.invalid)", "WebFetch(domain:a.tea.invalid)", "Agent", "Agent(Plan)"],
    ["mcp__pot", "mcp__pot__*", "mcp__pot__pour", "mcp__pot__p*", "mcp__*", "Skill", "Skill(init)"],
]
FILES = ("home/.claude/settings.json", "project/.claude/settings.json", "project/.claude/settings.local.json")
EFFECTS = st.sampled_from(["allow", "allow", "ask", "deny"])
# Rules from one group, so that they often cover each other.
POLICIES = st.sampled_from(GROUPS).flatmap(
    lambda group: st.lists(st.tuples(st.sampled_from(FILES), EFFECTS, st.sampled_from(group)), max_size=7)
)
MODES = st.sampled_from(["default", "acceptEdits", "plan", "dontAsk", "auto", "bypassPermissions"])
STRENGTH = {"allow": 0, "unknown": 1, "ask": 2, "deny": 3}


def write(root, policy):
    for name in FILES:
        lists = {effect: [] for effect in ("allow", "ask", "deny")}
        for file, effect, text in policy:
            lists[effect] += [text] * (file == name)
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(json.dumps({"permissions": lists}))
    return cchealth.Machine(str(root / "home"), str(root / "managed"), {}, 0)


def decisions(root, policy, calls=CALLS, **options):
    machine = write(root, policy)
    return [
        call.decision
        for call in cchealth.would(*calls, project=root / "project", machine=machine, **options).calls
    ]


def without_dead(root, policy):
    machine = write(root, policy)
    launch = launch_of(root / "project", None, (), (), None, machine)
    files = load_session(Reader(Disk(), launch.client), launch).settings.files
    dead = {found.rule.identity for found in dead_rules(files, launch.client)}
    return [
        entry
        for index, entry in enumerate(policy)
        if (str(root / entry[0]), entry[1], sum(other[:2] == entry[:2] for other in policy[:index]))
        not in dead
    ]


@given(POLICIES, MODES, st.booleans())
def test_removing_dead_rules_changes_no_decision(tmp_path, policy, mode, trust):
    kept, options = without_dead(tmp_path, policy), {"permission_mode": mode, "trust": trust}
    assert decisions(tmp_path, kept, **options) == decisions(tmp_path, policy, **options)
    # Nor for a colleague, who has only the shared file, nor in the user's other projects.
    for alone in FILES[:2]:
        before, after = ([entry for entry in rules if entry[0] == alone] for rules in (policy, kept))
        if before != after:
            assert decisions(tmp_path, after, **options) == decisions(tmp_path, before, **options)


def test_which_rules_are_dead(tmp_path):
    user, shared, local = FILES
    alive = [
        (user, "allow", "Bash(tea *)"),
        (user, "allow", "Bash(tea brew && pkg a)"),
        (user, "allow", "Bash(pkg a)"),
        (shared, "allow", "Bash(tea brew)"),
        (shared, "deny", "Bash(pkg *)"),
    ]
    dead = [
        (user, "allow", "Bash(tea:*)"),
        (local, "allow", "Bash(tea brew *)"),
        (local, "allow", "Bash(pkg b)"),
    ]
    assert without_dead(tmp_path, alive + dead) == alive


@given(POLICIES, st.sampled_from([text for group in GROUPS for text in group if "!" not in text]))
def test_one_more_deny_rule_allows_nothing_more(tmp_path, policy, text):
    before, after = decisions(tmp_path, policy), decisions(tmp_path, [*policy, (FILES[1], "deny", text)])
    assert all(STRENGTH[new] >= STRENGTH[old] for old, new in zip(before, after, strict=True))


PIECES = [
    *"$(){}[]<>|&;\"'`\\\n#*=~ é",
    "tea",
    "cd ",
    "rm ",
    "x=",
    " for ",
    " do ",
    " done",
    "<<E",
    "env ",
    "-",
]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), min_size=1, max_size=20))
def test_nothing_after_a_denied_command_gets_it_allowed(tmp_path, tails):
    policy = [(FILES[0], "allow", "Bash"), (FILES[0], "deny", "Bash(spill *)")]
    assert "allow" not in decisions(tmp_path, policy, [f"Bash(spill it\n{tail})" for tail in tails])


@given(
    st.lists(st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join), min_size=1, max_size=20)
)
def test_any_shell_text_gets_an_answer(tmp_path, texts):
    calls = [f"Bash({text})" for text in texts if text.strip()] or ["Bash(ls)"]
    assert set(decisions(tmp_path, [(FILES[0], "allow", "Bash(tea *)")], calls)) <= set(STRENGTH)
