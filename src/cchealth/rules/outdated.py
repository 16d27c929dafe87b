"""Models and tools that the client once had."""

from collections.abc import Iterator

from cchealth.analysis.context import Context
from cchealth.model.components import Agent, Hook, Skill
from cchealth.model.settings import SettingsFile
from cchealth.rules.findings import Problem, Severity
from cchealth.rules.registry import rule
from cchealth.rules.settings.tools import ToolRule, tool_rules
from cchealth.syntax.scalars import as_mapping
from cchealth.syntax.source import KeyPath, Place
from cchealth.syntax.wording import named

_ModelUser = Skill | Agent | Hook | SettingsFile


@rule("retired-model", Severity.WARNING, docs="model-config#model-aliases")
def retired_model(subject: _ModelUser, context: Context) -> Iterator[Problem]:
    """A model is pinned that the client calls retired. An alias such as `sonnet` always names a current one.

    Cloud providers retire models on their own dates, so their ids are left alone. A model that the client
    swaps for the current Opus is advice. `known.models` in the configuration silences both.

    Bad `.claude/settings.json`:
        {"model": "claude-3-7-sonnet-20250219"}
    Good `.claude/settings.json`:
        {"model": "sonnet"}
    """
    models = context.client.models
    for model, place in _models_named(subject):
        if "@" in model or "." in model or model in context.options.known_models:
            continue
        name = models.plain_id(model)
        family = next((word for word in name.split("-") if word in models.aliases), "inherit")
        cure = f"Write `{family}`, or a current model's id."
        if models.remapped.fullmatch(model):
            text = f"`{name}` is retired, so the client uses `{models.aliases['opus']}` in its place."
            yield Problem(place, text, cure, severity=Severity.INFO, model=name)
        elif day := models.retired_on.get(name):
            text = f"`{name}` was retired on {day}, so Anthropic's API no longer serves it."
            yield Problem(place, text, cure, model=name)


def _models_named(subject: _ModelUser) -> Iterator[tuple[str, Place]]:
    given: dict[KeyPath, object]
    if isinstance(subject, Hook):
        given = {(*subject.key, "model"): subject.handler.get("model")}
    elif isinstance(subject, SettingsFile):
        variables = as_mapping(subject.values.get("env")).items()
        given = {("model",): subject.values.get("model")} | {
            ("env", name): value
            for name, value in variables
            if name.startswith(("ANTHROPIC_", "CLAUDE_CODE_")) and name.endswith("_MODEL")
        }
    else:
        given = {("model",): subject.document.fields.get("model")}
    for key, model in given.items():
        if isinstance(model, str) and model.startswith("claude-"):
            yield model, subject.document.place(*key)


@rule("removed-tool", Severity.INFO, docs="tools-reference")
def removed_tool(subject: Skill | Agent | SettingsFile, context: Context) -> Iterator[Problem]:
    """A list names a tool that the client no longer has, such as `MultiEdit` or `LS`, so that entry is idle.

    It is a warning where an agent's `tools` lacks the tool that took over, since the agent then goes without.

    Bad `.claude/agents/taster.md`:
        ---
        name: taster
        description: Tastes tea
        tools: Read, MultiEdit
        ---
        Taste it.
    Good `.claude/agents/taster.md`:
        ---
        name: taster
        description: Tastes tea
        tools: Read, Edit
        ---
        Taste it.
    """
    tools, entries = context.client.tools, tool_rules(subject)
    lists: dict[KeyPath, list[ToolRule]] = {}
    for entry in entries:
        if entry.name in tools.former and entry.name not in context.options.known_tools:
            lists.setdefault(entry.key[:2], []).append(entry)
    for first, *more in lists.values():
        gone = tuple(dict.fromkeys(entry.name for entry in (first, *more)))
        present = {entry.name for entry in entries if entry.effect == first.effect}
        heirs = (tools.successors.get(name) for name in gone)
        lacking = [heir for heir in dict.fromkeys(heirs) if heir and heir not in present]
        text = f"The client has removed {named(gone)}"
        if lacking and first.effect == "give":
            text += f", and this agent doesn't get {named(lacking, 'or')}, which took over."
            yield Problem(first.place, text, f"Write {named(lacking)}.", None, Severity.WARNING, tools=gone)
        else:
            them = "them" if len(gone) > 1 else "it"
            cure = f"Remove {them}" + (f", and name {named(lacking)} if that is meant." if lacking else ".")
            yield Problem(first.place, f"{text}, so naming {them} does nothing.", cure, tools=gone)
