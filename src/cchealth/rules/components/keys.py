"""Keys that the client ignores although their author meant something by them."""

from collections.abc import Collection, Iterator
from functools import lru_cache

from cchealth.analysis.context import Context
from cchealth.changes import frontmatter_edits, json_edits
from cchealth.changes.edit import Edit
from cchealth.model.components import Agent, Skill
from cchealth.model.plugins import Plugin
from cchealth.model.settings import SettingsFile
from cchealth.rules.findings import Problem, Severity
from cchealth.rules.registry import rule
from cchealth.syntax.frontmatter import Document
from cchealth.syntax.json_text import JsonDocument
from cchealth.syntax.scalars import as_mapping
from cchealth.syntax.source import KeyPath
from cchealth.syntax.spelling import near_miss

_SKILL_DOCS = "skills#frontmatter-reference"
_AGENT_DOCS = "sub-agents#supported-frontmatter-fields"
_PERMISSION_KEYS = frozenset({"allow", "ask", "deny", "defaultMode", "additionalDirectories"})
# One slip away from a real key, and in common use as other hosts' keys or plain notes.
_OTHER_WORDS = frozenset(
    {"agents", "models", "authors", "names", "content", "contexts", "colors", "category"}
)
_SKILL_TOOL_KEYS = frozenset({"allowed-tools"})


@lru_cache(maxsize=2048)
def _meant(key: str, known: frozenset[str]) -> str | None:
    return None if key in _OTHER_WORDS else near_miss(key, known)


def has_misspelt(subject: Skill | Agent, field: str) -> bool:
    return any(_meant(key, frozenset({field})) for key in subject.document.fields)


@rule("misspelt-key", Severity.WARNING, docs=_SKILL_DOCS, fixes=True)
def misspelt_key(subject: Skill | Agent | SettingsFile | Plugin, context: Context) -> Iterator[Problem]:
    """The client ignores a key that differs from its own in case, hyphens or one letter.

    A key that is merely unknown is left alone.

    Bad `skills/deploy/SKILL.md`:
        ---
        description: Deploys the site
        disable_model_invocation: true
        ---
        Run the deployment.
    Good `skills/deploy/SKILL.md`:
        ---
        description: Deploys the site
        disable-model-invocation: true
        ---
        Run the deployment.
    """
    client, extra = context.client, context.options.known_keys
    if isinstance(subject, Plugin):
        if subject.manifest:
            known = frozenset({*client.plugins.manifest.known, *client.plugins.descriptive_keys})
            yield from _misspelt(subject.manifest, (), subject.fields, known, extra)
    elif isinstance(subject, SettingsFile):
        permissions = as_mapping(subject.values.get("permissions"))
        known = frozenset({*client.settings.shape.known, "hooks"})
        yield from _misspelt(subject.document, (), subject.values, known, extra)
        yield from _misspelt(subject.document, ("permissions",), permissions, _PERMISSION_KEYS, extra)
    else:
        is_agent = isinstance(subject, Agent)
        needed = ("name", "description") if is_agent and not subject.origin.plugin else ()
        known = client.fields.agent if is_agent else client.fields.skill
        yield from _misspelt(subject.document, (), subject.document.fields, known, extra, needed)


def _misspelt(
    document: Document | JsonDocument,
    parent: tuple[str, ...],
    keys: Collection[str],
    known: frozenset[str],
    extra: Collection[str],
    needed: Collection[str] = (),
) -> Iterator[Problem]:
    for key in keys:
        # With the right key there too, the other is a deliberate copy for some other reader.
        if key in known or key in extra or not (meant := _meant(key, known)) or meant in keys:
            continue
        outcome = "this agent does not load" if meant in needed else "it ignores this"
        text = f"The client knows `{meant}`, not `{key}`, so {outcome}."
        severity = Severity.ERROR if meant in needed else Severity.INFO if meant in _INERT else None
        place, edit = document.key_place(*parent, key), renamed(document, (*parent, key), meant)
        yield Problem(place, text, f"Write `{meant}`.", edit, severity, field=key, meant=meant)


_INERT = frozenset(
    {"version", "license", "metadata", "compatibility", "author", "keywords", "$schema", "homepage"}
)


def renamed(document: Document | JsonDocument, key: KeyPath, name: str) -> Edit:
    if isinstance(document, Document):
        return Edit(f"Rename to {name}", (frontmatter_edits.rename_key(document, key, name),))
    return Edit(f"Rename to {name}", (json_edits.rename_key(document, key, name),))


@rule("agent-tools-key", Severity.WARNING, docs=_AGENT_DOCS, fixes=True)
def agent_tools_key(agent: Agent) -> Iterator[Problem]:
    """Agents take `tools`. Under any other name the list is ignored and the agent gets every tool.

    Bad `.claude/agents/taster.md`:
        ---
        name: taster
        description: Tastes tea
        allowed-tools: Read
        ---
        Taste it.
    Good `.claude/agents/taster.md`:
        ---
        name: taster
        description: Tastes tea
        tools: Read
        ---
        Taste it.
    """
    document = agent.document
    for key in () if "tools" in document.fields else document.fields:
        if key in _SKILL_TOOL_KEYS or _meant(key, _SKILL_TOOL_KEYS):
            text = f"Agents don't read `{key}`, so this agent gets every tool."
            edit = renamed(document, (key,), "tools")
            yield Problem(document.key_place(key), text, "Write `tools`.", edit, field=key)


_IGNORED_ON_AGENTS = {
    **dict.fromkeys(("context", "agent", "user-invocable"), Severity.INFO),
    **dict.fromkeys(("when_to_use", "paths", "disable-model-invocation"), Severity.WARNING),
}
_TRIGGERS = "the model never sees these phrases", "Move them into `description` or `when_to_use`."
_IGNORED_ON_SKILLS = {
    **dict.fromkeys(("triggers", "trigger", "trigger-phrases", "trigger_phrases"), _TRIGGERS),
    "tools": ("this list neither limits nor approves any tool", "To approve them, write `allowed-tools`."),
    "permissionMode": ("the mode stays as it is", "Set it on an agent, and fork to that agent."),
    "maxTurns": ("the turns are not limited", "Set it on an agent, and fork to that agent."),
    "mcpServers": ("these servers never start", "Declare them in `.mcp.json`."),
}


@rule("ignored-field", Severity.WARNING, docs=_SKILL_DOCS)
def ignored_field(subject: Skill | Agent, context: Context) -> Iterator[Problem]:
    """A field belongs to another kind of component or another host, and does nothing here.

    Bad `skills/brew/SKILL.md`:
        ---
        description: Brews tea
        triggers: [kettle, cuppa]
        ---
        Boil the water.
    Good `skills/brew/SKILL.md`:
        ---
        description: Brews tea
        when_to_use: When the user mentions a kettle or a cuppa
        ---
        Boil the water.
    """
    document, fields = subject.document, subject.document.fields
    for key, value in fields.items():
        if not value or key in context.options.known_keys:
            continue
        severity = None
        if isinstance(subject, Agent):
            if key not in _IGNORED_ON_AGENTS:
                continue
            outcome, cure = "it has no effect", "Remove it."
            severity = _IGNORED_ON_AGENTS[key]
        elif key in _IGNORED_ON_SKILLS and not (key == "tools" and "allowed-tools" in fields):
            outcome, cure = _IGNORED_ON_SKILLS[key]
            if _IGNORED_ON_SKILLS[key] is _TRIGGERS and (subject.manual_only or str(value).startswith("/")):
                continue
        elif key == "paths" and subject.kind == "command":
            outcome, cure = "the command is always listed", "Make it a skill."
        else:
            continue
        article = "an" if subject.kind == "agent" else "a"
        text = f"The client doesn't read `{key}` on {article} {subject.kind}, so {outcome}."
        yield Problem(document.key_place(key), text, cure, severity=severity, field=key)
    if isinstance(subject, Skill) and fields.get("agent") and fields.get("context") != "fork":
        text = "`agent` counts only with `context: fork`, so this runs in the main conversation."
        yield Problem(document.place("agent"), text, "Add `context: fork`, or remove `agent`.")


@rule("ignored-in-plugin", Severity.WARNING, docs="plugins-reference#agents")
def ignored_in_plugin(agent: Agent, context: Context) -> Iterator[Problem]:
    """A plugin's agents can't set `permissionMode`, `hooks`, `mcpServers` or `initialPrompt`.

    Both `.claude-plugin/plugin.json`:
        {"name": "kit"}
    Bad `agents/taster.md`:
        ---
        name: taster
        description: Tastes tea
        permissionMode: plan
        ---
        Taste it.
    Good `agents/taster.md`:
        ---
        name: taster
        description: Tastes tea
        tools: Read
        ---
        Taste it.
    """
    for key in context.client.fields.ignored_in_plugin_agents if agent.origin.plugin else ():
        if agent.document.fields.get(key) not in (None, "default"):
            text = f"The client ignores `{key}` in a plugin's agent, so it has no effect."
            cure = _PLUGIN_WAYS.get(key, "Remove it, or have users copy the agent to `.claude/agents/`.")
            yield Problem(agent.document.key_place(key), text, cure, field=key)


_PLUGIN_WAYS = {"hooks": "Move them to `hooks/hooks.json`.", "mcpServers": "Move them to `.mcp.json`."}
