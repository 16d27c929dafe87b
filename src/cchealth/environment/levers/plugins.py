"""The lever that disables plugins, and what speaks for keeping one."""

import shlex
from collections.abc import Iterator
from datetime import datetime

from cchealth.changes.keys import SetKey
from cchealth.environment.areas.plugins import contents_by_plugin, uses_of
from cchealth.environment.facts import Facts
from cchealth.environment.levers.candidate import LeverCandidate, LeverTask, one_or_many, settings_path
from cchealth.environment.levers.listing import preloaded
from cchealth.environment.report import LeverStep, Report
from cchealth.model.components import Scope
from cchealth.model.inventory import Inventory
from cchealth.model.plugins import Plugin
from cchealth.model.session import Session
from cchealth.syntax.scalars import as_list, as_mapping, as_text

NEW_SECONDS = 7 * 86_400
_PARTS = {"bin": "programs", "lsp": "a language server", "monitor": "a monitor", "channel": "a channel"}


def disable_plugins(facts: Facts, report: Report) -> LeverCandidate:
    """A project's plugin is called unused only if the project was worked in."""
    session, contents = facts.session, contents_by_plugin(facts.found)
    active = [plugin for plugin in facts.found.plugins if not plugin.skip]
    needed = {name.partition(":")[0] for name in preloaded(report)}.union(*map(dependencies_of, active))
    scopes = {file.path: file.origin.scope for file in session.settings.files}
    names, tasks = [], []
    for plugin in active:
        key = ("enabledPlugins", plugin.id)
        path = session.settings.place(*key) and settings_path(facts, Scope.USER, *key)
        if not path or not (scopes[path] is Scope.USER or facts.usage.transcripts.newest):
            continue
        is_new = session.launch.machine.now - installed_at(session, plugin) < NEW_SECONDS
        is_unused = _is_unused(facts, plugin, contents[plugin.name, plugin.root])
        if is_unused and not is_new and plugin.name not in needed:
            command = shlex.join(["claude", "plugin", "disable", plugin.id, "--scope", scopes[path]])
            names.append(plugin.name)
            tasks.append(LeverTask(LeverStep("Run", command=command), [SetKey(path, key, "false")]))
    title = f"Disable {one_or_many(names, 'unused plugin')}"
    return LeverCandidate("disable-plugin", "1", title, f"No use in {facts.usage.history}.", tasks)


def dependencies_of(plugin: Plugin) -> set[str]:
    needed = as_list(plugin.fields.get("dependencies"))
    return {as_text(as_mapping(item).get("name", item)).partition("@")[0] for item in needed}


def installed_at(session: Session, plugin: Plugin) -> float:
    """The time of its latest installation, or 0 where none is on record."""
    return max(_installation_times(session, plugin), default=0)


def traceless_parts(plugin: Plugin, held: Inventory) -> list[str]:
    """What it has that works without leaving a trace in a transcript, in words."""
    has = {
        "hooks": any(not config.in_frontmatter for config in held.hook_configs),
        "an output style": held.output_styles,
        "a main agent": plugin.main_agent,
    }
    parts = dict.fromkeys(_PARTS.get(part.kind, part.kind) for part in plugin.parts)
    return [*(name for name, present in has.items() if present), *parts]


def _is_unused(facts: Facts, plugin: Plugin, held: Inventory) -> bool:
    is_covered = facts.usage.covers_tools if held.agents or held.servers else facts.usage.covers_skills
    is_listed = bool(held.definitions or held.workflows)
    return is_covered and is_listed and not traceless_parts(plugin, held) and not uses_of(facts, held)


def _installation_times(session: Session, plugin: Plugin) -> Iterator[float]:
    for record in (session.installations or {}).get(plugin.id, ()):
        try:
            yield datetime.fromisoformat(as_text(record.get("installedAt"))).timestamp()
        except (ValueError, OverflowError, OSError):
            continue
