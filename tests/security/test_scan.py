import pytest
from fake_secrets import TOKENS
from hypothesis import given, settings
from hypothesis import strategies as st

from cchealth.security.hits import Medium, Standing
from cchealth.security.scan import medium_of, scan
from cchealth.syntax.secrets import mask


def test_hits_come_in_order_with_columns_in_characters():
    hits = scan("true\necho é; chmod 777 a; rm -rf /\n".encode() + b"\xff; rm -rf ~", Medium.SCRIPT)
    assert [(hit.line, hit.column) for hit in hits] == [(2, 9), (2, 22), (3, 4)]


def test_a_test_that_nothing_runs_is_likely_safe():
    hits = scan(f"rm -rf ~\n{TOKENS[0]}".encode(), Medium.SCRIPT, Standing.TEST)
    assert [hit.confidence for hit in hits] == ["likely_safe"] * 2


def test_a_token_under_a_secret_name_is_one_hit_that_names_its_issuer():
    (hit,) = scan(f"API_KEY={TOKENS[0]}".encode(), Medium.CONFIG)
    assert "Anthropic" in hit.what
    assert TOKENS[0][-10:] not in repr(hit)
    assert mask(hit.what) == hit.what


@pytest.mark.parametrize("separator", [b"\n", b"; "])
def test_every_hit_is_kept(separator):
    assert len(scan((b"rm -rf /" + separator) * 2000, Medium.SCRIPT)) == 2000


@pytest.mark.parametrize(
    ("name", "medium"),
    [
        ("SKILL.md", Medium.PROSE),
        ("LICENSE", Medium.PROSE),
        ("run.PY", Medium.SCRIPT),
        ("session-start", Medium.SCRIPT),
        ("hooks.json", Medium.CONFIG),
        (".env", Medium.CONFIG),
        (".env.local", Medium.CONFIG),
        ("config.yaml.example", Medium.CONFIG),
        ("logo.png", None),
        ("bundle.tar.gz", None),
        ("package-lock.json", None),
        ("uv.lock", None),
    ],
)
def test_medium_of(name, medium):
    assert medium_of(name) is medium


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
@given(st.lists(st.sampled_from(PIECES), max_size=20).map(b"".join), st.sampled_from(Medium))
def test_any_bytes_give_hits_that_lie_in_the_text(data, medium):
    lines = data.split(b"\n")
    for hit in scan(data, medium):
        assert 1 <= hit.column <= len(lines[hit.line - 1]) + 1
