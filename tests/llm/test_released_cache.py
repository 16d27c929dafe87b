"""Answers that were paid for with 0.1.0 are still found: the same question has the same key.

The default rubric and the assessment now ask about substance too, so theirs are new questions.
"""

import pytest
from repositories import committed
from stub_api import serving
from trees import build

import cchealth

HEAD = "---\nname: brew\ndescription: Brews loose tea. Use when guests arrive\nargument-hint: <blend>\n---\n"
TEXT = HEAD + "1. Warm the pot with boiling water for a minute.\n2. Steep $ARGUMENTS for three minutes.\n" * 2


@pytest.mark.parametrize(
    ("run", "path", "model", "options", "key"),
    [
        (cchealth.check, "skills/brew/SKILL.md", "claude-sonnet-5-6", {"rubric": "literal"}, "8c936377840c"),
        (cchealth.check, "agents/brew.md", "claude-haiku-4-5", {"rubric": "literal"}, "43c397440499"),
        (cchealth.check, "commands/brew.md", "claude-sonnet-4-6", {"rubric": "literal"}, "d143c53421bc"),
        (
            cchealth.assess,
            "skills/brew/SKILL.md",
            "claude-opus-5",
            {"since": "HEAD"},
            "3305071045cd",
        ),
    ],
)
def test_a_question_keeps_its_key(tmp_path, home, monkeypatch, run, path, model, options, key):
    committed(tmp_path, {".claude-plugin/plugin.json": {"name": "tea"}, path: TEXT + "3. Pour.\n"})
    with serving(monkeypatch):
        run(build(tmp_path, {path: TEXT}), judge=cchealth.ModelJudge(model), **options)
    assert key in [file.stem[:12] for file in home.rglob("judge/*.json")]
