"""Agents: from a folder to values."""

import os
import unicodedata

from cchealth.client.value import Client
from cchealth.loader.containment import contained
from cchealth.loader.folders import markdown_files, too_large
from cchealth.loader.hooks import frontmatter_hooks
from cchealth.loader.names import name_refusal, qualified
from cchealth.loader.reader import Reader
from cchealth.model.components import Agent, Origin
from cchealth.model.inventory import Inventory
from cchealth.model.skips import Cause, Skip
from cchealth.syntax.frontmatter import Document, Reading
from cchealth.syntax.scalars import as_text, as_tools
from cchealth.syntax.source import Place


@contained
def add_agents_folder(found: Inventory, reader: Reader, folder: str, origin: Origin) -> None:
    for path in markdown_files(found, reader, folder, "agent", in_plugin=bool(origin.plugin)):
        subfolders = os.path.dirname(path)[len(folder) + 1 :]
        add_agent(found, reader, path, origin, subfolders.replace(os.sep, ":") + ":" if subfolders else "")


@contained
def add_agent(found: Inventory, reader: Reader, path: str, origin: Origin, prefix: str = "") -> None:
    stem = os.path.splitext(os.path.basename(path))[0]
    if not (document := found.unless_skip(reader.markdown(path, "agent", qualified(origin, stem)))):
        return
    fields, client = document.fields, reader.client
    name = as_text(fields.get("name")) or stem
    skip = too_large(document, "agent", name, client.limits.component_bytes)
    if not origin.plugin:
        skip = skip or _refusal(document, name, client) or _hook_refusal(document, name, origin, client)
    if skip and skip.cause is Cause.NOT_A_COMPONENT:
        found.other_skips.append(skip)
        return
    agent = agent_from(document, qualified(origin, prefix + name) if origin.plugin else name, origin)
    # Finding the name's place takes the YAML parser, so it waits until the name is refused.
    if origin.plugin and not skip and (skip := name_refusal(agent, Place(path), client)):
        skip = skip._replace(place=document.place("name"))
    found.agents.append(agent._replace(skip=skip))


def agent_from(document: Document, name: str, origin: Origin) -> Agent:
    fields = document.fields
    tools, denied = as_tools(fields.get("tools")), as_tools(fields.get("disallowedTools"))
    return Agent(
        name=name,
        origin=origin,
        document=document,
        description=as_text(fields.get("description")).strip(),
        tools=tuple(tools) if tools and "*" not in tools else None,
        disallowed_tools=() if "*" in denied else tuple(denied),
    )


def _refusal(document: Document, name: str, client: Client) -> Skip | None:
    """Outside a plugin, an agent needs readable frontmatter with a name and a description."""

    def skip(place: Place, cause: Cause, problem: str, cure: str) -> Skip:
        return Skip(place, "agent", cause, f"{problem}, so this agent doesn't load.", cure, name)

    top = Place(document.path)
    if document.reading is Reading.LOST and document.error:
        problem = f"Line {document.error_place.line} has {document.error.problem}"
        return skip(document.error_place, Cause.FRONTMATTER_LOST, problem, "Mend the YAML.")
    if document.reading is Reading.ABSENT:
        if document.source.wide_encoding or document.source.text.lstrip().startswith("---"):
            cure = "Save it as UTF-8, with `---` as the very first line and again after the fields."
            return skip(top, Cause.FRONTMATTER_LOST, "The client finds no frontmatter", cure)
        reason = "This file has no frontmatter, so it is not an agent."
        return Skip(top, "agent", Cause.NOT_A_COMPONENT, reason, "Add `name` and `description`.", name)
    for key in ("name", "description"):
        value = document.fields.get(key)
        if not value or not isinstance(value, str):
            problem = f"`{key}` is {'not text' if value else 'missing'}"
            refusal = skip(document.place(key), Cause.AGENT_INCOMPLETE, problem, f"Give it a `{key}`.")
            return refusal._replace(key=(key,))
    longest = client.limits.agent_name_characters
    flaws = {
        "The name has a colon": ":" in unicodedata.normalize("NFKC", name),
        "The name starts with a hyphen": name.startswith("-"),
        f"The name is longer than {longest} characters": len(name) > longest,
    }
    cure = "Use a few letters, digits and inner hyphens."
    return next(
        (skip(document.place("name"), Cause.AGENT_NAME, flaw, cure) for flaw in flaws if flaws[flaw]), None
    )


def _hook_refusal(document: Document, name: str, origin: Origin, client: Client) -> Skip | None:
    hooks = frontmatter_hooks(document, origin, client)
    if not hooks or not hooks.skip:
        return None
    return hooks.skip._replace(
        kind="agent", name=name, reason=f"{hooks.skip.reason}, so this agent doesn't load."
    )
