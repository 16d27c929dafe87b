"""What can be typed at the cursor: fields, events, tools and the names of components."""

import re
from typing import NamedTuple

from cchealth.analysis.context import Context
from cchealth.server.cursor import Cursor, word_at
from cchealth.server.hover import meaning
from cchealth.server.sections import FieldSection, alternatives
from cchealth.syntax.source import Span

_NAMES = {
    **dict.fromkeys(("skill.allowed-tools", "skill.disallowed-tools", "handler.if"), "tool"),
    **dict.fromkeys(("agent.tools", "agent.disallowedTools"), "agent's tool"),
    **dict.fromkeys((f"settings.permissions.{key}" for key in ("allow", "ask", "deny")), "tool"),
    **dict.fromkeys(("skill.model", "agent.model", "handler.model", "settings.model"), "model"),
    **dict.fromkeys(("skill.agent", "settings.agent"), "agent"),
    "agent.skills": "skill",
    "settings.outputStyle": "output style",
}
_IN_BODY = {"skill": r"(?:(?:^|[\s`(\"])/|Skill\([\"']?)$", "agent": r"subagent_type[\"'`]? ?[:=] ?[\"'`]?$"}


class Offer(NamedTuple):
    label: str
    kind: str
    typed: str
    """What goes in place of `span`."""
    span: Span
    about: str = ""


def offers_at(
    cursor: Cursor, top: FieldSection, text: str, context: Context, *, is_json: bool
) -> list[Offer]:
    section = top.under(cursor.keys)
    if cursor.on_key and (fields := section.fields(context.client)):
        has_colon = re.match(r'"?[ \t]*:', text[cursor.word.end : cursor.word.end + 20])
        form = ('"{}"' if cursor.is_bare else "{}") + ("" if has_colon or is_json else ": ")
        kind = "event" if section.name == "event" else "field"
        return [
            Offer(key, kind, form.format(key), cursor.word, meaning(section, key, context.client))
            for key in sorted(fields)
        ]
    if not cursor.keys or (cursor.on_key and is_json):
        return []
    kind, values = _values(top.under(cursor.keys[:-1]), cursor.keys[-1], context)
    form = '"{}"' if cursor.is_bare and kind != "switch" else "{}"
    # YAML takes `key:value` for one word.
    gap = " " if not is_json and text[cursor.word.start - 1] == ":" else ""
    return [Offer(name, kind, gap + form.format(name), cursor.word, values[name]) for name in sorted(values)]


def offers_in_body(text: str, offset: int, context: Context) -> list[Offer]:
    word = word_at(text, offset, re.compile(r"[\w-]|(?<!subagent_type):"))
    before = text[max(0, word.start - 40) : word.start]
    kind = next((kind for kind, lead in _IN_BODY.items() if re.search(lead, before)), "")
    return [Offer(name, kind, name, word, about) for name, about in sorted(_names(kind, context).items())]


def _values(section: FieldSection, key: str, context: Context) -> tuple[str, dict[str, str]]:
    client = context.client
    kind = _NAMES.get(f"{section.name}.{section.dotted(key)}")
    if (section.name, key) == ("group", "matcher"):
        is_of_agents = section.event.startswith("Subagent")
        kind = "tool" if section.event in client.hooks.tool_events else "agent" if is_of_agents else None
    if kind:
        return kind.removeprefix("agent's "), _names(kind, context)
    shapes = alternatives([section.fields(client).get(key, object)])
    if choices := [name for shape in shapes if isinstance(shape, frozenset) for name in shape]:
        return "value", dict.fromkeys(choices, "")
    return "switch", dict.fromkeys(("true", "false") if bool in shapes else (), "")


def _names(kind: str, context: Context) -> dict[str, str]:
    """Each with a few words about it, where there are any."""
    client, inventory = context.client, context.inventory
    built_in = {
        "tool": client.tools.current,
        "agent's tool": client.tools.current - client.tools.not_for_agents,
        "model": frozenset(client.models.aliases),
        "agent": client.fields.built_in_agents,
        "output style": frozenset(client.fields.built_in_styles),
    }
    names = dict.fromkeys(built_in.get(kind, ()), "")
    if kind == "output style":
        names |= {style.name: "" for style in inventory.output_styles if not style.skip}
    elif kind in ("skill", "agent"):
        items = inventory.skills if kind == "skill" else inventory.agents
        names |= {item.name: item.description for item in items if not item.skip}
    return names
