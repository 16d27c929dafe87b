import pytest
from hypothesis import given
from hypothesis import strategies as st
from repositories import INJECTION, MISSPELT, PLUGIN, SKILL, hidden
from trees import build, skill

from cchealth import check
from cchealth.checking.inline import comments_in
from cchealth.syntax.source import Source

WHOLE = "<!-- cchealth: ignore-file misspelt-key -->\n"


@pytest.mark.parametrize(
    ("more", "body", "hidden_by"),
    [
        ("# cchealth: ignore misspelt-key -- another host reads it\n", "Boil.\n", "comment"),
        ("# cchealth: ignore bad-value, misspelt-key\r\n\r\n", "Boil.\n", "comment"),
        ("# cchealth: ignore misspelt-key\n# cchealth: ignore bad-value\n", "Boil.\n", "comment"),
        ("", "Boil.\n" + WHOLE, "comment"),
        ("# cchealth: ignore misspelt-key\nname: tea\n", "Boil.\n", None),
        ("# cchealth: ignore bad-value\n", "Boil.\n", None),
        ("", f"```\n{WHOLE}```\n", None),
        ("", f"Write {WHOLE}", None),
        ("", "# cchealth: ignore-file misspelt-key\n", None),
    ],
)
def test_what_a_comment_covers(tmp_path, more, body, hidden_by):
    result = check(build(tmp_path, PLUGIN | {SKILL: skill(more=more + MISSPELT, body=body)}))
    assert hidden(result) == [("misspelt-key", hidden_by)]


@pytest.mark.parametrize(
    ("rule", "note"), [("mispelt-key", "Did you mean `misspelt-key`?"), ("", "names no rule")]
)
def test_a_comment_that_does_nothing_is_pointed_out(tmp_path, rule, note):
    result = check(build(tmp_path, PLUGIN | {SKILL: skill(more=f"# cchealth: ignore {rule}\n{MISSPELT}")}))
    assert result.notes[0].startswith(f"{SKILL}:3: ")
    assert note in result.notes[0]


@pytest.mark.parametrize(
    ("policy", "security", "other"),
    [("", None, "comment"), ("all", "comment", "comment"), ("none", None, None)],
)
def test_a_file_hides_its_own_security_finding_only_by_leave(tmp_path, policy, security, other):
    body = f"{WHOLE}<!-- cchealth: ignore prompt-injection -->\n{INJECTION}"
    config = {".cchealth.toml": f'inline-suppressions = "{policy}"'} if policy else {}
    result = check(build(tmp_path, PLUGIN | config | {SKILL: skill(more=MISSPELT, body=body)}))
    assert hidden(result) == [("prompt-injection", security), ("misspelt-key", other)]
    assert result.components[0].capped


@pytest.mark.parametrize("opener", ["#", "  //"])
def test_comments_in_scripts(opener):
    source = Source("/run.sh", f"one\n{opener} cchealth: ignore a,b -- why\nthree\n".encode())
    assert [(comment.rules, comment.covers) for comment in comments_in(source)] == [(("a", "b"), 3)]


@given(st.lists(st.sampled_from(["---", "```", "", "x", "# cchealth: ignore a", "<!--cchealth:ignore a-->"])))
def test_a_comment_covers_the_next_line_with_content(lines):
    for comment in comments_in(Source("/a.md", "\n".join(lines).encode())):
        assert lines[comment.covers - 1]
        assert all("cchealth" in line for line in lines[comment.place.line - 1 : comment.covers - 1] if line)
