"""Which model a session uses, and its window."""

from cchealth.client.constants import LONG_SUFFIX
from cchealth.loader.model_policy import ModelPolicy
from cchealth.model.session import Launch, MainAgent, Model
from cchealth.model.settings import Settings

_BY_DEFAULT = "the client's default"
BY_TRANSCRIPT = "the newest transcript"


def choose_model(launch: Launch, settings: Settings, main: MainAgent | None = None) -> Model:
    models, policy = launch.client.models, ModelPolicy(settings, launch.client.models)
    choices = {
        "--model": launch.model,
        "the main agent": main.model if main and main.model != "inherit" else None,
        "ANTHROPIC_MODEL": settings.variables.get("ANTHROPIC_MODEL"),
        "the model setting": settings.values.get("model"),
        "ANTHROPIC_DEFAULT_MODEL": settings.variables.get("ANTHROPIC_DEFAULT_MODEL"),
        BY_TRANSCRIPT: launch.last_model,
        _BY_DEFAULT: models.default,
    }
    chosen_by, asked = next((source, name) for source, name in choices.items() if name)
    is_default = chosen_by == _BY_DEFAULT or asked.lower() == "default"
    asked = models.default if is_default else asked
    suffix = LONG_SUFFIX if asked.lower().endswith(LONG_SUFFIX) else ""
    name = asked[: len(asked) - len(suffix)]
    if family := models.aliases.get(name.lower()):
        name = settings.variables.get(f"ANTHROPIC_DEFAULT_{family.split('-')[1].upper()}_MODEL") or family
    if models.remapped.fullmatch(name):
        name = models.aliases["opus"]
    if not policy.allows(name) and (not is_default or policy.default() != models.default_steps[0]):
        name, suffix, chosen_by = policy.default(), "", "the models that settings allow"
    older = bool(models.older_generation.search(name.lower()))
    window = models.windows[models.recorded_as(name)]
    window = models.long_window if suffix else window
    if settings.switch("CLAUDE_CODE_DISABLE_1M_CONTEXT"):
        window = models.standard_window
    if (not suffix and "claude" not in name.lower()) or settings.switch("DISABLE_COMPACT"):
        window = positive_number(settings, "CLAUDE_CODE_MAX_CONTEXT_TOKENS") or window
    per_token = models.older_characters_per_token if older else models.characters_per_token
    usable = launch.window_size or min(window, _compacts_at(name, launch, settings) or window)
    return Model(name + suffix, chosen_by, launch.window_size or window, per_token, usable)


def _compacts_at(name: str, launch: Launch, settings: Settings) -> int | None:
    is_off = any(map(settings.switch, ("DISABLE_COMPACT", "DISABLE_AUTO_COMPACT")))
    if is_off or settings.values.get("autoCompactEnabled") is False:
        return None
    asked = positive_number(settings, "CLAUDE_CODE_AUTO_COMPACT_WINDOW")
    if isinstance(asked := asked or settings.values.get("autoCompactWindow"), int):
        return max(asked, launch.client.context.least_compaction_window)
    return launch.client.models.compacts_at.get(launch.client.models.recorded_as(name))


def positive_number(settings: Settings, variable: str) -> int | None:
    try:
        return max(int(float(settings.variables.get(variable, "").replace(",", ""))), 0) or None
    except (ValueError, OverflowError):
        return None
