"""Command and path patterns, against slower matchers and against their own claims of covering."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pathspec import GitIgnoreSpec

from cchealth.syntax.path_rules import AnchorFolders, path_pattern
from cchealth.syntax.permission_rules import command_pattern, split_rule, wildcard_matches
from cchealth.syntax.shell_call import Doubt, ShellCall

FOLDERS = AnchorFolders("/home", "/project", ("/project",))
SPECIFIERS = st.lists(st.sampled_from(["a", "b", " ", " ", "*", ":*"]), min_size=1, max_size=5).map("".join)
COMMANDS = [
    f"{a}{b}{c}".strip() for a in ("a", "b", "ab") for b in ("", " a", " b", ":") for c in ("", " a", "b")
]
SEGMENTS = st.lists(st.sampled_from(["a", "b", "*", "**", "*.py", "a*"]), min_size=1, max_size=3).map(
    "/".join
)
NAMES = ["a", "b", "ab", "a.py"]
PATHS = [*NAMES, *(f"{a}/{b}" for a in NAMES for b in NAMES), *(f"a/{b}/{c}" for b in NAMES for c in NAMES)]


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("Bash", ("Bash", None)),
        ("Bash(echo (a) b)", ("Bash", "echo (a) b")),
        (r"Bash(print\(1\))", ("Bash", "print(1)")),
        ("Bash(open", ("Bash", None)),
        ("Bash()", ("Bash", "")),
    ],
)
def test_a_rule_splits_at_its_outer_brackets(text, parts):
    assert split_rule(text) == parts


@given(st.text("ab*", max_size=6), st.text("ab", max_size=6))
def test_a_wildcard_means_what_a_regular_expression_does(pattern, text):
    assert wildcard_matches(pattern, text) == bool(re.fullmatch(pattern.replace("*", ".*"), text))


def test_many_wildcards_do_not_stall():
    assert not wildcard_matches("*a" * 500 + "b", "a" * 10_000)
    assert not path_pattern("**/a/" * 50 + "b", restricts=True).matches("/project" + "/a" * 200, FOLDERS)


@given(SPECIFIERS, SPECIFIERS)
def test_a_command_pattern_matches_all_that_it_covers(first, second):
    wide, narrow = command_pattern(first), command_pattern(second)
    if wide.covers(narrow):
        assert [text for text in COMMANDS if narrow.matches(text) and not wide.matches(text)] == []


@given(SEGMENTS, SEGMENTS, st.booleans(), st.booleans())
def test_a_path_pattern_matches_all_that_it_covers(first, second, first_restricts, second_restricts):
    wide, narrow = (
        path_pattern(first, restricts=first_restricts),
        path_pattern(second, restricts=second_restricts),
    )
    paths = [f"/project/{path}" for path in PATHS if wide.covers(narrow)]
    assert [path for path in paths if narrow.matches(path, FOLDERS) and not wide.matches(path, FOLDERS)] == []


@given(SEGMENTS.filter(lambda pattern: not pattern.endswith("**")))
def test_a_path_pattern_means_what_it_does_to_git(pattern):
    git, ours = GitIgnoreSpec.from_lines([pattern]), path_pattern(pattern, restricts=False)
    for path in PATHS:
        names = path.split("/")
        is_ignored = any(git.match_file("/".join(names[:end])) for end in range(1, len(names) + 1))
        assert ours.matches(f"/project/{path}", FOLDERS) == is_ignored, path


def test_a_long_chain_is_read_whole():
    call = ShellCall(" && ".join(["tea a"] * 300), frozenset())
    assert (len(call.commands), call.doubt, call.is_unread) == (300, Doubt.NONE, False)
