"""Settings that name a style or an agent that isn't there."""

import os
from collections.abc import Iterator, Sequence

from cchealth.analysis.context import Context
from cchealth.loader.main_agent import agent_named
from cchealth.loader.output_styles import DEFAULT_STYLE, style_named
from cchealth.model.components import Agent, OutputStyle
from cchealth.model.settings import SettingsFile
from cchealth.rules.findings import Problem, Severity
from cchealth.rules.registry import rule
from cchealth.syntax.spelling import near_miss


@rule("output-style-not-found", Severity.WARNING, docs="output-styles#change-your-output-style")
def output_style_not_found(file: SettingsFile, context: Context) -> Iterator[Problem]:
    """`outputStyle` matches no style's name, so the client uses none and says nothing.

    A style goes by its `name` in its exact case, and by its file's name only if it has none. A plugin's is
    `plugin:name`. `check` can't see the user's own styles, so there a name that is close to none is advice.

    Both `.claude/output-styles/terse.md`:
        ---
        name: Terse
        ---
        Answer in one line.
    Bad `.claude/settings.json`:
        {"outputStyle": "terse"}
    Good `.claude/settings.json`:
        {"outputStyle": "Terse"}
    """
    name, styles = file.values.get("outputStyle"), context.inventory.output_styles
    is_chosen = name and isinstance(name, str) and name.lower() != DEFAULT_STYLE
    if is_chosen and not style_named(str(name), styles, context.client):
        text = f"No output style is named `{name}`, so the client uses none."
        yield _not_found(file, "outputStyle", text, styles, [*context.client.fields.built_in_styles], context)


@rule("main-agent-not-found", Severity.WARNING, docs="sub-agents#invoke-subagents-explicitly")
def main_agent_not_found(file: SettingsFile, context: Context) -> Iterator[Problem]:
    """`agent` matches no agent's name, so the session starts as usual, with every tool.

    `check` can't see the user's own agents, so there a name that is close to none is advice.

    Both `.claude/agents/taster.md`:
        ---
        name: tea-taster
        description: Tastes tea
        ---
        Taste it.
    Bad `.claude/settings.json`:
        {"agent": "taster"}
    Good `.claude/settings.json`:
        {"agent": "tea-taster"}
    """
    name, agents = file.values.get("agent"), context.inventory.agents
    built_in = context.client.fields.built_in_agents
    if name and isinstance(name, str) and name not in built_in and not agent_named(name, agents):
        text = f"No agent is named `{name}`, so the session doesn't run as one."
        yield _not_found(file, "agent", text, agents, [*built_in], context)


def _not_found(
    file: SettingsFile,
    key: str,
    text: str,
    items: Sequence[OutputStyle | Agent],
    built_in: list[str],
    context: Context,
) -> Problem:
    name = file.values[key]
    spellings = {known.lower(): known for known in built_in}
    for item in items:
        stem = os.path.splitext(os.path.basename(item.path))[0]
        for spelling in (stem, item.name.rpartition(":")[2], f"{item.origin.plugin}:{stem}", item.name):
            spellings[spelling.lower()] = item.name
    meant = spellings.get(name.lower()) or spellings.get(near_miss(name.lower(), spellings) or "")
    if meant:
        return Problem(file.document.place(key), text, f"Write `{meant}`.", name=name, meant=meant)
    if context.variables is not None:
        return Problem(file.document.place(key), text, f"Correct the name, or remove `{key}`.", name=name)
    text = f"{text[:-1]}, unless the user or a plugin has it."
    cure = "Add it to the project, so that everyone has it."
    return Problem(file.document.place(key), text, cure, severity=Severity.INFO, name=name)
