"""Finds the skills, commands and agents that a component names, and resolves them as the client does."""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from cchealth.analysis import illustration
from cchealth.analysis.context import Context
from cchealth.model.components import Agent, HookConfig, Skill
from cchealth.model.inventory import Inventory
from cchealth.syntax.scalars import as_text, as_tools
from cchealth.syntax.source import Place
from cchealth.syntax.spelling import near_miss

_NAME = r"[A-Za-z][\w-]{0,80}+(?::[\w-]{1,80}+){0,3}+(?![\w/<{$*]|[.:][\w<{$*\[])"
_AGENT_CALL = re.compile(rf"subagent_type[\"'`]? ?[:=] ?[\"'`]?({_NAME})")
_SKILL_CALL = re.compile(rf"Skill\((?:skill ?[:=] ?)?[\"']?({_NAME})")
_SLASH = re.compile(rf"/(?<=[\s`(\"]/)({_NAME})")
_AFTER_COLON = re.compile(
    r":(?<=[a-z0-9]:)[a-z][\w-]{0,80}+(?::[\w-]{1,80}+)?+(?![\w/<{$(@=]|\*(?!\*)|[.:]\w)"
)
_NOUN = re.compile(r"` (skill|agent|subagent|command)\b")
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789_-"
_ORDER = r"(?i)\b(?:use|invoke|call|load|launch|dispatch|spawn|activate|sub-skill:)(?: the| skill)?[ *`]*$"
_HANDS_OVER = (
    r"(?i)\b(?:delegate|hand|pass|send|route)\b[\w ]{0,20} to(?: the)?[ *`]*$|\b(?:run|ask|start) the[ *`]*$"
)
_MODULE_SCHEMES = ("bun", "node", "npm", "jsr", "astro", "cloudflare")
_TO_THE_USER = r"(?i)\b(?:users?|suggest|recommend|tell|ask|they|not)\b"


class MentionedAs(StrEnum):
    PRELOAD = "preload"
    FORK = "fork"
    CALL = "call"
    """The model is told to invoke it."""
    NAME = "name"


class ComponentMention(NamedTuple):
    written: str
    kind: str
    """`skill` (commands too), `agent`, or `component` where the text doesn't say."""
    use: MentionedAs
    component: Skill | Agent
    """Who names it."""
    at: int | tuple[str]
    """An offset into the text, or a frontmatter key."""
    target: Skill | Agent | None = None
    """None for a built-in too. It may have a `skip`."""
    missing: bool = False
    """It surely doesn't exist. Without a target and without this, it may be installed elsewhere."""
    meant: str | None = None
    """The name that would resolve."""

    @property
    def place(self) -> Place:
        document = self.component.document
        if isinstance(self.at, int):
            return document.source.place(self.at, self.at + len(self.written))
        return document.place(*self.at)


def find_components(component: Skill | Agent, context: Context) -> list[ComponentMention]:
    found: dict[tuple[str, MentionedAs], ComponentMention] = {}
    for named in (*_in_frontmatter(component), *_in_body(component, context)):
        if (named.written, named.use) not in found:
            mention = _resolved(named, context)
            if mention.target is not component and not (mention.missing and _is_example(mention)):
                found[named.written, named.use] = mention
    return list(found.values())


def _in_frontmatter(component: Skill | Agent) -> Iterator[ComponentMention]:
    fields = component.document.fields
    if isinstance(component, Agent):
        for name in as_tools(fields.get("skills")):
            yield ComponentMention(name, "skill", MentionedAs.PRELOAD, component, ("skills",))
    elif fields.get("context") == "fork" and (name := as_text(fields.get("agent"))):
        yield ComponentMention(name, "agent", MentionedAs.FORK, component, ("agent",))


def _in_body(component: Skill | Agent, context: Context) -> Iterator[ComponentMention]:
    text, body = component.document.source.text, component.document.body_start
    taken = set()
    for pattern, kind in ((_AGENT_CALL, "agent"), (_SKILL_CALL, "skill")):
        for match in pattern.finditer(text, body):
            taken.add(match.start(1))
            yield ComponentMention(match[1], kind, MentionedAs.CALL, component, match.start(1))
    for match in _SLASH.finditer(text, body):
        # Any other word after a slash may be a route or a folder.
        if ":" in match[1] or match[1] in _index(context.inventory, context)["skill"]:
            taken.add(match.start(1))
            yield ComponentMention(match[1], "skill", MentionedAs.NAME, component, match.start(1))
    for match in _NOUN.finditer(text, body):
        start = text.rfind("`", max(body, match.start() - 100), match.start()) + 1
        if start and start not in taken and re.fullmatch(_NAME, name := text[start : match.start()]):
            taken.add(start)
            kind = "agent" if match[1].endswith("agent") else "skill"
            if match[1] != "command" or name in _index(context.inventory, context)[kind]:
                yield ComponentMention(name, kind, _use_at(text, start), component, start)
    for match in _AFTER_COLON.finditer(text, body):
        lead = text[max(0, match.start() - 80) : match.start()]
        plugin = lead[len(lead.rstrip(_NAME_CHARACTERS)) :]
        start = match.start() - len(plugin)
        is_plugin = plugin == component.origin.plugin or plugin in context.neighbours
        if is_plugin and start not in taken and text[start - 1] in " \n`*(\"'":
            yield ComponentMention(plugin + match[0], "component", _use_at(text, start), component, start)


def _use_at(text: str, start: int) -> MentionedAs:
    before = illustration.around(text, start, start)[0].rpartition(". ")[2]
    return (
        MentionedAs.CALL
        if re.search(_ORDER, before[-30:]) and not re.search(_TO_THE_USER, before)
        else MentionedAs.NAME
    )


def _resolved(named: ComponentMention, context: Context) -> ComponentMention:
    name, own = named.written, named.component.origin.plugin
    prefix, _, rest = name.partition(":")
    theirs = context.plugin_contents(prefix) if rest else None
    index = _index(theirs or context.inventory, context)
    known, client = index[named.kind], context.client
    built_in = client.fields.built_in_agents if named.kind == "agent" else client.listing.bundled_widths
    target, missing, meant = known.get(name), False, None
    if not target and theirs:
        missing, meant = not _is_other_part(rest, prefix, theirs), _near(name, known)
        if not meant and named.kind != "component" and (doubled := known.get(f"{prefix}:{prefix}-{rest}")):
            meant = doubled.name
    elif not target and name not in built_in:
        target = known.get(f"{own}:{name}") or _by_ending(known, context).get(name)
        if target and named.use is MentionedAs.FORK:
            # A skill is found by its short name, but an agent only by its whole one.
            missing, meant, target = True, target.name, None
        elif not target and isinstance(named.at, tuple):
            # No name holds a slash, and only a whole session shows all that is installed.
            meant = _near(name, known)
            missing = "/" in name or context.variables is not None or meant is not None
    return named._replace(target=target, missing=missing, meant=meant)


def is_unknown_delegate(mention: ComponentMention, context: Context) -> bool:
    """Whether the model is told to hand work to an agent that is not in view."""
    if mention.kind != "agent" or mention.target or mention.missing or not isinstance(mention.at, int):
        return False
    name, document = mention.written, mention.component.document
    before = illustration.around(document.source.text, mention.at, mention.at)[0].rpartition(". ")[2]
    is_order = mention.use is MentionedAs.CALL or re.search(_HANDS_OVER, before[-40:])
    # A body that names agents where there are none describes roles, or relies on another plugin.
    has_agents = any(
        agent.origin.plugin == mention.component.origin.plugin for agent in context.inventory.agents
    )
    is_unknown = ":" not in name and name not in context.client.fields.built_in_agents and name.islower()
    text = document.source.text
    is_whole = text[mention.at - 1] in "`\"'" and text[mention.at + len(name) :][:1] in "`\"'"
    return bool(is_order) and is_whole and has_agents and is_unknown and not _is_example(mention)


def _is_other_part(name: str, plugin: str, contents: Inventory) -> bool:
    """Workflows, servers and output styles take a plugin's prefix too."""
    names = [item.name for item in contents.contents if not isinstance(item, Skill | Agent | HookConfig)]
    names += (part.name for found in contents.plugins if found.name == plugin for part in found.parts)
    names += (skip.name for skip in contents.other_skips if skip.kind == "workflow")
    return any(other.endswith(name) for other in names)


def _by_ending(known: dict[str, Skill | Agent], context: Context) -> dict[str, Skill | Agent]:
    """By what follows each colon of a name. The first of an ending wins."""

    def build() -> dict[str, Skill | Agent]:
        pairs = reversed(known.items())
        return {key.split(":", n + 1)[-1]: item for key, item in pairs for n in range(key.count(":"))}

    return context.once(("components by ending", id(known)), build)


def _near(name: str, known: dict[str, Skill | Agent]) -> str | None:
    short = {key.rpartition(":")[2]: item.name for key, item in known.items()}
    last = re.split("[:/]", name.removesuffix("/SKILL.md").rstrip("/"))[-1]
    return short.get(last) or short.get(near_miss(last, short) or "")


def _is_example(mention: ComponentMention) -> bool:
    if not isinstance(mention.at, int):
        return False
    document = mention.component.document
    before, after = illustration.around(document.source.text, mention.at, mention.at + len(mention.written))
    return (
        (mention.kind == "component" and _may_be_code(mention, mention.at))
        or illustration.words_show_example(before.rpartition(". ")[2])
        or before.endswith("<!-- ")
        or re.match(r"\W*\(if (?:it )?(?:exists|available|installed)", after) is not None
        or illustration.teaches_authoring(document.path)
        or re.search(r"\b(?:name|foo|bar|xxx|my|your|[A-Z]+)\b", mention.written.partition(":")[2])
        is not None
    )


def _may_be_code(mention: ComponentMention, offset: int) -> bool:
    """Modules and scripts are spelled alike, as in `bun:sqlite`."""
    if mention.written.partition(":")[0] in _MODULE_SCHEMES:
        return True
    is_one_word = "-" not in mention.written.partition(":")[2] and mention.use is MentionedAs.NAME
    return (is_one_word and not mention.meant) or mention.component.document.markdown.fence_at(
        offset
    ) is not None


def _index(inventory: Inventory, context: Context) -> dict[str, dict[str, Skill | Agent]]:
    def build() -> dict[str, dict[str, Skill | Agent]]:
        # What loads comes last, and so wins its name.
        loaded_last = sorted(inventory.definitions, key=lambda item: item.skip is None)
        agents: dict[str, Skill | Agent] = {item.name: item for item in loaded_last if item.kind == "agent"}
        skills: dict[str, Skill | Agent] = {
            item.label: item for item in loaded_last if isinstance(item, Skill) and item.label
        }
        skills |= {item.name: item for item in loaded_last if item.kind != "agent"}
        return {"skill": skills, "agent": agents, "component": agents | skills}

    return context.once(("components by name", id(inventory)), build)
