"""The words that the terminal and Markdown share."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence

from cchealth.syntax.wording import counted, listed, named, tallied
from cchealth.vetting.results import Ability, AbilityKind, Concern, VettedPlugin, Vetting

TITLES = {
    AbilityKind.RUNS_CODE: "Runs code",
    AbilityKind.UNPINNED_CODE: "Downloads code with no fixed version",
    AbilityKind.SENDS_DATA: "Sends data",
    AbilityKind.APPROVES_CALLS: "Approves tool calls",
    AbilityKind.GRANTS_TOOLS: "Grants tools",
    AbilityKind.CHANGES_SETTINGS: "Changes settings",
    AbilityKind.UNREAD: "Couldn't be read",
}
_ABSENT = {
    AbilityKind.RUNS_CODE: "code that runs",
    AbilityKind.UNPINNED_CODE: "unpinned downloads",
    AbilityKind.SENDS_DATA: "requests",
    AbilityKind.APPROVES_CALLS: "approvals",
    AbilityKind.GRANTS_TOOLS: "granted tools",
    AbilityKind.CHANGES_SETTINGS: "changes to settings",
}
_KINDS = {
    "project": "Not a plugin: this applies when Claude Code is started in that folder.",
    "loose": "Not a plugin: these are files to copy by hand.",
}
_SHORT_KINDS = {"project": " (project)", "loose": " (files to copy)"}
NO_FINDINGS = "No security warning and no error."
CAVEAT = "This comes from reading the files, and nothing was run. It is no proof of safety."


def title(plugin: VettedPlugin) -> str:
    return f"{plugin.name} {plugin.version or ''}".rstrip()


def row_names(plugins: Sequence[VettedPlugin]) -> Iterator[str]:
    """A name that repeats gets the folder above it."""
    uses = Counter((plugin.name, plugin.kind) for plugin in plugins)
    for plugin in plugins:
        above = os.path.basename(os.path.dirname(plugin.path)) if uses[plugin.name, plugin.kind] > 1 else ""
        yield f"{plugin.name}{above and f' in {above}/'}{_SHORT_KINDS.get(plugin.kind, '')}"


def origin(result: Vetting) -> str:
    return f"{result.target} at {result.commit[:10]}" if result.commit else result.target


def summary(plugin: VettedPlugin) -> str:
    held = tallied(dict(plugin.contents))
    return f"{_KINDS.get(plugin.kind, '')} {f'It has {held}.' if held else ''}".strip()


def cost(plugin: VettedPlugin) -> str:
    if not plugin.startup_tokens:
        return "No descriptions or instructions are added to a session."
    parts = [f"About {counted(plugin.startup_tokens, 'token')} in every session."]
    if plugin.displaced:
        parts.append(
            f"{len(plugin.displaced)} of your skills would lose their description: {named(plugin.displaced)}."
        )
    else:
        parts.append("None of your skills would lose its description.")
    if plugin.name_only:
        parts.append(f"The listing has no room to describe {len(plugin.name_only)} of its own.")
    return " ".join(parts)


def uncounted(plugin: VettedPlugin) -> str:
    extra = {"MCP server": "its servers' tools", "hook": "what its hooks print"}
    missing = listed(words for noun, words in extra.items() if noun in plugin.contents)
    return f"That leaves out {missing}." if missing else ""


def update(plugin: VettedPlugin) -> tuple[str, str]:
    """A heading, and what changes besides the new capabilities."""
    assert plugin.update
    installed, tokens, removed, files = plugin.update
    added = any(each.new for each in plugin.capabilities) or any(each.new for each in plugin.findings)
    parts = ["No new capability or finding."] if not added else []
    parts += [f"{tokens:+,} tokens in every session."] if tokens else []
    parts += [f"Gone: {counted(len(removed), 'capability', 'capabilities')}."] if removed else []
    if files:
        parts.append(
            f"Files that run and are new or changed: {named(within(plugin, path) for path in files)}."
        )
    return f"What it adds to the installed {installed or 'copy'}", " ".join(parts)


def absent(plugin: VettedPlugin) -> str:
    present = {each.kind for each in plugin.capabilities}
    missing = listed((words for kind, words in _ABSENT.items() if kind not in present), "or", most=9)
    return f"Found no {missing}." if missing else ""


def within(plugin: VettedPlugin, path: str) -> str:
    return os.path.relpath(path, plugin.path).replace(os.sep, "/")


def place(plugin: VettedPlugin, item: Ability | Concern) -> str:
    return f"{within(plugin, item.path)}:{item.line}"


def is_on_use(ability: Ability) -> bool:
    return not ability.automatic and ability.kind is not AbilityKind.UNREAD
