"""Which model a session uses, and its window."""

from __future__ import annotations

from cchealth.client import models
from cchealth.model.session import Launch, Model
from cchealth.model.settings import Settings

BY_TRANSCRIPT = "the newest transcript"


def choose_model(launch: Launch, settings: Settings) -> Model:
    choices = {
        "--model": launch.model,
        "ANTHROPIC_MODEL": settings.variables.get("ANTHROPIC_MODEL"),
        "the model setting": settings.values.get("model"),
        "ANTHROPIC_DEFAULT_MODEL": settings.variables.get("ANTHROPIC_DEFAULT_MODEL"),
        BY_TRANSCRIPT: launch.last_model,
        "the client's default": models.DEFAULT_MODEL,
    }
    chosen_by, asked = next((source, name) for source, name in choices.items() if name)
    suffix = models.LONG_SUFFIX if asked.lower().endswith(models.LONG_SUFFIX) else ""
    name = asked[: len(asked) - len(suffix)]
    if family := models.ALIASES.get(name.lower()):
        name = settings.variables.get(f"ANTHROPIC_DEFAULT_{family.split('-')[1].upper()}_MODEL") or family
    if models.RETIRED.fullmatch(name):
        name = models.ALIASES["opus"]
    older = bool(models.OLDER_GENERATION.search(name.lower()))
    long = (suffix or not older) and not settings.switch("CLAUDE_CODE_DISABLE_1M_CONTEXT")
    window = models.LONG_WINDOW if long else models.STANDARD_WINDOW
    if (not suffix and "claude" not in name.lower()) or settings.switch("DISABLE_COMPACT"):
        window = positive_number(settings, "CLAUDE_CODE_MAX_CONTEXT_TOKENS") or window
    per_token = models.OLDER_CHARACTERS_PER_TOKEN if older else models.CHARACTERS_PER_TOKEN
    return Model(name + suffix, chosen_by, launch.window_size or window, per_token)


def positive_number(settings: Settings, variable: str) -> int | None:
    try:
        return max(int(float(settings.variables.get(variable, "").replace(",", ""))), 0) or None
    except (ValueError, OverflowError):
        return None
