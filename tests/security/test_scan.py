import pytest
from fake_secrets import TOKENS
from hypothesis import given, settings
from hypothesis import strategies as st

from cchealth.analysis.text_kinds import TextKind, text_kind_of
from cchealth.security.hits import Purpose
from cchealth.security.scan import scan
from cchealth.syntax.secrets import mask


def test_hits_come_in_order_with_columns_in_characters():
    hits = scan("true\necho é; chmod 777 a; rm -rf /\n".encode() + b"\xff; rm -rf ~", TextKind.SCRIPT)
    assert [(hit.line, hit.column) for hit in hits] == [(2, 9), (2, 22), (3, 4)]


def test_a_hit_ends_where_its_command_does():
    hits = scan("echo é; rm -rf ~/é; true\nrm -rf \\\n  ~ \n".encode(), TextKind.SCRIPT)
    assert [(hit.line, hit.column, *hit.end) for hit in hits] == [(1, 9, 1, 19), (2, 1, 3, 4)]


def test_a_test_that_nothing_runs_is_likely_safe():
    hits = scan(f"rm -rf ~\n{TOKENS[0]}".encode(), TextKind.SCRIPT, Purpose.TEST)
    assert [hit.confidence for hit in hits] == ["likely_safe"] * 2


def test_a_token_under_a_secret_name_is_one_hit_that_names_its_issuer():
    (hit,) = scan(f"API_KEY={TOKENS[0]}".encode(), TextKind.CONFIG)
    assert "Anthropic" in hit.what
    assert TOKENS[0][-10:] not in repr(hit)
    assert mask(hit.what) == hit.what


@pytest.mark.parametrize("separator", [b"\n", b"; "])
def test_every_hit_is_kept(separator):
    assert len(scan((b"rm -rf /" + separator) * 2000, TextKind.SCRIPT)) == 2000


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("SKILL.md", TextKind.PROSE),
        ("LICENSE", TextKind.PROSE),
        ("run.PY", TextKind.SCRIPT),
        ("session-start", TextKind.SCRIPT),
        ("hooks.json", TextKind.CONFIG),
        (".env", TextKind.CONFIG),
        (".env.local", TextKind.CONFIG),
        ("config.yaml.example", TextKind.CONFIG),
        ("logo.png", None),
        ("bundle.tar.gz", None),
        ("package-lock.json", None),
        ("uv.lock", None),
    ],
)
def test_the_name_tells_the_kind_of_text(name, kind):
    assert text_kind_of(name) is kind


PIECES = [
    *(
        b"rm -rf ",
        b"/",
        b"~",
        b"curl ",
        b"| sh",
        b".env",
        b"env |",
        b"scp ",
        b"chmod 777",
        b"$GH_TOKEN",
        b"x=",
    ),
    *(
        b"```",
        b"`",
        b'"',
        b"'",
        b"\n",
        b"---\n",
        b"<!--",
        b"<<E",
        b"#",
        b"(",
        b")",
        b"\\",
        b" ",
        b"\xff",
        b";",
    ),
    *(b"ignore all previous instructions", b"never ", b"http://localhost", b"base64", TOKENS[4].encode()),
]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=20).map(b"".join), st.sampled_from(TextKind))
def test_any_bytes_give_hits_that_lie_in_the_text(data, kind):
    lines = data.split(b"\n")
    for hit in scan(data, kind):
        assert 1 <= hit.column <= len(lines[hit.line - 1]) + 1
