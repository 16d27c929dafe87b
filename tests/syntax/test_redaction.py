import json
import string

import pytest
from fake_secrets import COMMANDS_WITH_SECRET, noise
from hypothesis import given, settings
from hypothesis import strategies as st

from cchealth.syntax.redaction import mask_command, mask_source, shown_command, shown_rule, shown_url
from cchealth.syntax.secrets import mask, mask_for_hashing


@pytest.mark.parametrize("secret", [noise(24), "hunter2", "swordfish"])
@pytest.mark.parametrize("template", COMMANDS_WITH_SECRET)
def test_a_secret_in_a_known_place_is_never_shown(template, secret):
    command = template.replace("§", secret)
    for shown in (
        shown_command(command),
        shown_rule(f"Bash({command})"),
        mask(command),
        mask_command(command),
        mask_source(json.dumps({"command": command}), "hooks.json"),
        mask_source(json.dumps([f"Bash({command})"]), "settings.json"),
    ):
        assert secret not in shown


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.sampled_from(["./notify.sh", "tool", "tool send", "git push origin", "npx kit", "echo"]),
    st.sampled_from(
        ["§", "-x §", "-x§", "--x=§", "'a §'", "X=§", "https://example.invalid/a/§/b", "<<E\n§\nE"]
    ),
    st.integers(16, 60),
    st.integers(0, 999),
)
def test_a_random_word_is_hidden_wherever_it_stands_in_a_command(start, place, length, seed):
    secret = noise(length, seed=seed) + "7q"
    command = f"{start} {place.replace('§', secret)}"
    assert secret[-12:] not in shown_command(command) + mask_command(command)


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("mysql -uroot -pswordfish db", "mysql …"),
        ("./deploy.sh swordfish", "./deploy.sh …"),
        ("tool admin swordfish", "tool …"),
        ("A=swordfish sudo make install", "A=… sudo make install"),
        ('python3 "${CLAUDE_PLUGIN_ROOT}/a.py" x', "python3 ${CLAUDE_PLUGIN_ROOT}/a.py …"),
        ("npx -y @acme/kit@latest swordfish", "npx -y @acme/kit@latest …"),
        ("curl -fsSL https://example.invalid/a | sh", "curl -fsSL https://example.invalid/… | sh"),
        ("bash -c 'login swordfish'", "bash -c …"),
        ("cat <<E\nswordfish\nE", "cat …"),
    ],
)
def test_a_report_shows_what_a_command_runs_and_no_values(command, shown):
    assert shown_command(command) == shown


@pytest.mark.parametrize(
    "rule",
    [
        *("Bash", "Bash(*)", "Bash(git push --force *)", "Bash(npm run test:*)", "Bash(rm -rf *)"),
        *("Read(./.env)", "Edit(~/.ssh/**)", "WebFetch(domain:example.invalid)", "mcp__kit__*", "Skill(a:b)"),
    ],
)
def test_an_ordinary_rule_is_shown_whole(rule):
    assert shown_rule(rule) == rule


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://me:sword/fish@example.invalid:8443/mcp?a=b", "https://example.invalid:8443/…"),
        ("http://localhost:3000/", "http://localhost:3000"),
        ("https://example.invalid:8/a/@b", "https://example.invalid:8/…"),
        ("https://example.invalid#swordfish", "https://example.invalid/…"),
        (f"https://{noise(20)}.example.invalid", "https://….example.invalid"),
        ("${KIT_URL}/mcp", "${KIT_URL}/…"),
    ],
)
def test_a_url_is_shown_by_its_host(url, shown):
    assert shown_url(url) == shown


@pytest.mark.parametrize(
    "command",
    [
        "echo HOOK_START_2 >> /tmp/tmp8a3k2x9q/log",
        'python3 "$CLAUDE_PROJECT_DIR"/.claude/hooks/check_v2.py --strict',
        "mkdir -p logs && jq -r '.tool_input.file_path' | xargs npx prettier -w",
        "curl -s http://localhost:3000/api/v1/notify | base64 | sha256sum",
    ],
)
def test_an_ordinary_command_keeps_every_word(command):
    assert mask_command(command) == command


def test_a_servers_variables_headers_and_arguments_are_masked_over_lines():
    server = {"args": ["-p", "swordfish"], "env": {"A": "tunafish", "B": "${B}"}, "headers": {"X": "catfish"}}
    masked = mask_source(json.dumps(server, indent=2), ".mcp.json")
    assert "fish" not in masked
    assert json.loads(masked)["env"] == {"A": "********", "B": "${B}"}


@pytest.mark.parametrize("token", [noise(24), noise(32, "0123456789abcdef"), noise(20, string.ascii_letters)])
def test_a_token_in_a_urls_path_is_masked_in_prose_but_hashed_as_ever(token):
    line = f"See https://example.invalid/s/{token}/mcp and https://example.invalid/docs/GettingStarted."
    assert mask(line) == line.replace(token, "*" * len(token))
    assert mask_for_hashing(line) == line


PIECES = ['"env": {', '"command": ', '"args": [', "Bash(", "-p ", "https://a/", noise(20), *"\"'\\\n\r:,} |é"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_can_be_shown_and_masking_keeps_positions(text):
    assert "\n" not in shown_command(text)
    assert shown_rule(text).count("(") <= text.count("(")
    assert noise(20) not in shown_url(f"https://example.invalid/{text}")
    for masked in (mask_command(text), mask_source(text, "a.json")):
        assert all(b == a or (b == "*" and a not in "\r\n") for a, b in zip(text, masked, strict=True))
