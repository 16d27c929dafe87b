"""What the client does with a field, and what the model is sent of a description. All of it is Markdown."""

import re
import tomllib
from functools import cache
from importlib.resources import files

from cchealth.analysis.context import Context
from cchealth.checking.footprint import startup_text
from cchealth.client.value import Client
from cchealth.loader.listing import entry_alone, head_of
from cchealth.loader.shapes import shape_wording
from cchealth.loader.tokens import estimate_tokens
from cchealth.model.components import Agent, Skill
from cchealth.model.session import Held
from cchealth.output.markdown import code, prose
from cchealth.server.cursor import Cursor
from cchealth.server.sections import FieldSection
from cchealth.syntax.frontmatter import Reading
from cchealth.syntax.spelling import near_miss
from cchealth.syntax.wording import counted, named

_LISTED_FIELDS = ("description", "when_to_use")
_WHY_UNLISTED = {
    Held.MANUAL_ONLY: "because of `disable-model-invocation`",
    Held.NO_DESCRIPTION: "because a plugin's skill needs a description",
    Held.PATHS: "until it works on a file that `paths` matches",
}


def hover_at(cursor: Cursor, top: FieldSection, path: str, text: str, context: Context) -> str:
    keys, word = cursor.keys, text[slice(*cursor.word)]
    is_key = cursor.on_key and re.match(r'"?[ \t]*:', text[cursor.word.end : cursor.word.end + 20])
    if not (keys := (*keys, word) if is_key else keys):
        return ""
    component = next((item for item in context.inventory.definitions if item.path == path), None)
    if keys[0] in _LISTED_FIELDS and component and keys[0] in top.fields(context.client):
        return f"{meaning(top, keys[0], context.client)}\n\n{_as_sent(component, context.client)}"
    if not is_key:
        return ""
    section = top.under(keys[:-1])
    said = meaning(section, word, context.client) or _unknown(section, word, context.client)
    if component and component.origin.plugin and isinstance(component, Agent):
        said += " **A plugin's agent ignores it.**" * (
            keys[0] in context.client.fields.ignored_in_plugin_agents
        )
    return said and f"{code(word)}: {said}"


def meaning(section: FieldSection, key: str, client: Client) -> str:
    """Empty for a key that the client doesn't know."""
    shape = section.fields(client).get(key)
    tables = (section.name, "manifest") if section.name == "entry" else (section.name,)
    sentences = [_meanings().get(table, {}).get(section.dotted(key), "") for table in tables]
    said = [next(filter(None, sentences), "")]
    if shape is None:
        return said[0]
    if section.name == "event":
        said.append(_about_event(key, client))
    elif shape is not object:
        said.append(f"It takes {shape_wording(shape)}.")
    if section.name == "settings" and key in client.settings.managed_only:
        said.append("Only managed settings can set it.")
    return " ".join(filter(None, said)) or "The client accepts this field. What it does is not documented."


@cache
def _meanings() -> dict[str, dict[str, str]]:
    return tomllib.loads(files(__package__).joinpath("meanings.toml").read_text(encoding="utf-8"))


def _about_event(event: str, client: Client) -> str:
    hooks = client.hooks
    said = f"Its hooks can be of the types {named(sorted(hooks.events[event]))}."
    if event in hooks.tool_events:
        return f"{said} A matcher is held against the tool's name."
    if values := hooks.matcher_values.get(event):
        return f"{said} A matcher picks from {named(sorted(values), most=len(values))}."
    return f"{said} A matcher is ignored." if event in hooks.ignores_matcher else said


def _unknown(section: FieldSection, key: str, client: Client) -> str:
    """Only frontmatter's fields and the events are known in full."""
    if section.keys or section.name not in ("skill", "agent", "output-style", "event"):
        return ""
    meant = near_miss(key, section.fields(client))
    return "The client ignores this key." + (f" Did you mean `{meant}`?" if meant else "")


def _as_sent(component: Skill | Agent, client: Client) -> str:
    if component.document.reading is Reading.LOST:
        return "The model is not sent this text, because the client can't read the frontmatter."
    if component.skip:
        return f"The model is sent nothing. {prose(component.skip.reason)}"
    line, more = startup_text(component, client), ""
    if isinstance(component, Skill):
        entry = entry_alone(component, client)
        if entry.held:
            return f"The model is sent nothing of it, {_WHY_UNLISTED[entry.held]}."
        line = f"{head_of(component, client)}: {entry.text}"
        more = f" It is cut at {client.listing.entry_characters:,} characters." if entry.cut else ""
        more += " When the list of skills is over its budget, only the name may be left."
    tokens = counted(estimate_tokens(line, client.models.characters_per_token), "token")
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", line))])
    return (
        f"The model is sent:\n\n{fence}text\n{line}\n{fence}\n\n"
        f"That is {len(line):,} characters, or about {tokens} in every session.{more}"
    )
