import re

import pytest
from fake_secrets import TOKENS, noise, private_key
from hypothesis import given, settings
from hypothesis import strategies as st

from cchealth.syntax.secrets import TOKEN_SHAPES, mask


def test_every_shape_has_a_sample():
    assert all(any(re.match(shape.pattern, token) for token in TOKENS) for shape in TOKEN_SHAPES)


@pytest.mark.parametrize("token", TOKENS, ids=range(len(TOKENS)))
def test_a_token_is_hidden_wherever_it_stands(token):
    masked = mask(f"é “{token}” and\n{token}.")
    assert token[-10:] not in masked
    assert masked.startswith("é “" + token[:3])


@pytest.mark.parametrize("secret", [noise(24), "hunter2", "p4ss!w0rd"])
@pytest.mark.parametrize(
    "template",
    [
        "API_KEY=§ ./run",
        "export DB_PASSWORD='§'",
        '{"apiKey": "§", "port": 1}',
        r'"{\"token\": \"§\"}"',
        "client_secret: §",
        'token: str = "§"',
        "const secret = `§`",
        "${API_TOKEN:-§}",
        "server --token § --port 1",
        "server --api-key=§",
        '["--password", "§"]',
        'curl -H "Authorization: Bearer §" https://example.invalid',
        'curl -H "Authorization: §"',
        'curl -H "X-Api-Key: §"',
        "Authorization: Api-Key §",
        "curl -u me:§ https://example.invalid",
        "https://§@example.invalid/x",
        "https://example.invalid/?a=1&key=§&b=2",
        "https://example.invalid/?access_token=§",
        "redis://:§@example.invalid",
    ],
)
def test_only_the_value_is_hidden(template, secret):
    assert mask(template.replace("§", secret)) == template.replace("§", "*" * len(secret))


def test_user_and_password_of_a_url_are_hidden():
    assert mask("postgres://me:swordfish@example.invalid/db") == "postgres://**:*********@example.invalid/db"


def test_a_plain_word_is_hidden_where_no_sentence_could_stand():
    assert mask('PASSWORD=swordfish token: "two words"') == 'PASSWORD=********* token: "*********"'


def test_a_private_key_is_hidden_line_by_line():
    assert mask(private_key(f"{noise(64)}\r\n{noise(20)}")) == private_key(f"{'*' * 64}\r\n{'*' * 20}")


def test_a_line_from_the_middle_of_a_private_key_is_hidden():
    assert mask("  " + noise(64)) == "  " + "*" * 64


@pytest.mark.parametrize(
    "text",
    [
        "Use when the user asks about tokens, keys or passwords.",
        "Bearer tokens expire. Basic usage is simple.",
        "Unknown key: allowed_tools",
        "One token: about four characters",
        "max_tokens: 4096",
        "Basic TabView layout",
        "const apiKey = process.env.API_KEY;",
        "allow_credentials=True",
        "API_KEY=$API_KEY",
        'TOKEN="${GITHUB_TOKEN}"',
        "TOKEN=${GITHUB_TOKEN:-}",
        'TOKEN="$(gh auth token)"',
        '"apiKey": "${user_config.api_key}"',
        'curl -H "Authorization: Bearer $TOKEN"',
        "--token <token> --verbose",
        "Pass --token to sign in, or set the --api-key flag.",
        "https://$USER:$PASS@example.invalid/?key=${KEY}",
        "ssh://git@example.invalid/repo.git",
        "token = read_token(path)",
        "if token == expected:",
        "task-management-and-planning-for-large-teams",
        "skills/password-reset/SKILL.md",
        "0123456789abcdef" * 4,
    ],
)
def test_ordinary_text_and_references_stay(text):
    assert mask(text) == text


PIECES = [
    *TOKENS[:5],
    "token",
    "=",
    ": ",
    '"',
    "'",
    "\n",
    "\r\n",
    "://",
    "@",
    "Bearer ",
    "$X",
    "é",
    "İ",
    "--",
    "a1",
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_characters_are_only_ever_starred(text):
    for before, after in zip(text, mask(text), strict=True):
        assert after == before or (after == "*" and before not in "\r\n")
