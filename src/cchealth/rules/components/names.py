"""Two things with one name."""

from collections.abc import Iterator

from cchealth.analysis.context import Context
from cchealth.model.components import Agent, Scope, Skill
from cchealth.model.skips import Cause, Skip
from cchealth.rules.findings import Problem, Severity
from cchealth.rules.registry import rule
from cchealth.syntax.source import Place


@rule("shadowed", Severity.WARNING, causes=(Cause.SHADOWED,), docs="skills#where-skills-live")
def shadowed(skip: Skip) -> Iterator[Problem]:
    """Of two components with one name, the client keeps one and says nothing.

    A user skill beats a project skill, and a skill beats a command; inside a plugin the command wins.
    A project agent beats a user agent. Overriding a plugin or an MCP server is usually meant, and is advice.

    Both `.claude/skills/brew/SKILL.md` (plain skill):
    Bad `.claude/commands/brew.md`:
        Brew some coffee.
    Good `.claude/commands/brew-coffee.md`:
        Brew some coffee.
    """
    yield Problem.of(skip, severity=Severity.INFO if skip.kind in ("mcp", "plugin") else None)


@rule("refused-name", Severity.ERROR, causes=(Cause.REFUSED_NAME,))
def refused_name(skip: Skip) -> Iterator[Problem]:
    """The client refuses a name with `<`, `>` or a hidden character, and keeps `anthropic-skills` for itself.

    Bad `.claude/commands/anthropic-skills/brew.md`:
        Brew some tea.
    Good `.claude/commands/tea/brew.md`:
        Brew some tea.
    """
    yield Problem.of(skip)


@rule("shadows-built-in", Severity.WARNING)
def shadows_built_in(subject: Skill | Agent, context: Context) -> Iterator[Problem]:
    """A user or project skill takes over the built-in command of its name.

    Replacing a bundled skill or a built-in agent is often meant, and is advice.

    Bad `.claude/commands/clear.md`:
        Clear the table.
    Good `.claude/commands/clear-table.md`:
        Clear the table.
    """
    if subject.skip or subject.origin.plugin:
        return
    name, place, cure = subject.name, Place(subject.path), "Rename it, unless that is meant."
    fields = context.client.fields
    if isinstance(subject, Agent):
        if name in fields.built_in_agents:
            text = f"This agent replaces the built-in agent `{name}`."
            yield Problem(place, text, cure, severity=Severity.INFO, name=name)
    elif name in fields.built_in_commands or name in context.client.listing.bundled_widths:
        is_offered = subject.user_invocable and subject.origin.scope is not Scope.STANDALONE
        severity = None if is_offered and name in fields.built_in_commands else Severity.INFO
        text = f"`/{name}` runs this {subject.kind}, so the client's own `/{name}` is out of reach."
        yield Problem(place, text, cure, severity=severity, name=name)
