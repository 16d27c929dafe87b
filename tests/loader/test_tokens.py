import pytest

from cchealth.loader.tokens import estimate_tokens


@pytest.mark.parametrize(
    ("text", "per_token", "tokens"),
    [
        ("", 4, 0),
        ("a", 4, 1),
        ("a" * 12, 4, 3),
        ("a" * 12, 3, 4),
        ("é" * 12, 4, 3),
        ("日本語のテキスト", 4, 8),
        ("한국어 text", 4, 5),
    ],
)
def test_estimates(text, per_token, tokens):
    assert estimate_tokens(text, per_token) == tokens
