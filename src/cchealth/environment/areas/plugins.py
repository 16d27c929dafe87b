"""§1 Inventory and §10 Plugin components."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from cchealth.environment.facts import Facts
from cchealth.environment.report import AREA_TITLES, Area
from cchealth.environment.scan import InstalledPlugins, Orphan, Parts, PluginComponents, PluginRow, Scan
from cchealth.loader.installed import plugins_folder
from cchealth.model.inventory import Inventory
from cchealth.model.kinds import COMPONENT_KINDS
from cchealth.model.plugins import Plugin
from cchealth.model.skips import Cause
from cchealth.syntax.scalars import as_mapping, as_text
from cchealth.syntax.wording import counted, named, tallied

_STATES = {Cause.DISABLED: "disabled", Cause.NOT_INSTALLED: "missing", Cause.NOT_A_COMPONENT: "empty"}
_PARTS = {
    "bin": "executable",
    "monitor": "monitor",
    "lsp": "LSP server",
    "output-style": "output style",
    "channel": "channel",
}


def contents_by_plugin(found: Inventory) -> dict[tuple[str | None, str], Inventory]:
    """By a plugin's name and root: what it holds, but for files that have a fault of their own."""
    skips = {(plugin.name, plugin.root): plugin.skip for plugin in found.plugins}
    contents: dict[tuple[str | None, str], Inventory] = defaultdict(Inventory)
    for field in dict.fromkeys(kind.held_in for kind in COMPONENT_KINDS):
        for item in getattr(found, field):
            key = item.origin.plugin, item.origin.root
            if key in skips and item.skip == skips[key]:
                getattr(contents[key], field).append(item)
    return contents


def plugin_rows(facts: Facts) -> list[PluginRow]:
    contents = contents_by_plugin(facts.found)
    rows = (_row(facts, plugin, contents[plugin.name, plugin.root]) for plugin in facts.found.plugins)
    return sorted(rows, key=lambda row: row.id)


def uses_of(facts: Facts, held: Inventory) -> int:
    usage = facts.usage
    return (
        sum(usage.of_skill(skill.name, skill.label).total for skill in held.skills)
        + sum(usage.of_skill(workflow.name).total for workflow in held.workflows)
        + sum(usage.of_agent(agent.name) for agent in held.agents)
        + sum(usage.of_server(server.name) for server in held.servers)
    )


def installed_plugins(facts: Facts, rows: Iterable[PluginRow]) -> InstalledPlugins:
    orphans = tuple(_orphans(facts))
    return InstalledPlugins(tuple(row for row in rows if row.state != "disabled"), len(orphans), orphans)


def plugin_options(facts: Facts) -> dict[str, tuple[str, ...]]:
    configs = as_mapping(facts.session.settings.values.get("pluginConfigs"))
    keys = {name: sorted(as_mapping(as_mapping(configs[name]).get("options"))) for name in sorted(configs)}
    return {name: tuple(options) for name, options in keys.items() if options}


def plugin_components(facts: Facts) -> PluginComponents:
    contents = contents_by_plugin(facts.found)

    def parts(plugins: list[Plugin]) -> Parts:
        counts = Counter(part.kind for plugin in plugins for part in plugin.parts)
        counts["output-style"] = sum(len(contents[p.name, p.root].output_styles) for p in plugins)
        return Parts(*(counts[kind] for kind in _PARTS))

    active = sorted((p for p in facts.found.plugins if not p.skip and any(parts([p]))), key=lambda p: p.id)
    return PluginComponents({plugin.id: parts([plugin]) for plugin in active}, parts(active))


def inventory_area(facts: Facts, scan: Scan) -> Area:
    plugins = scan.installed_plugins
    states = Counter(row.state for row in (*plugins.plugins, *scan.disabled_plugins))
    rows = (*scan.installed_skills, *scan.installed_commands, *scan.local_skills)
    kinds = Counter(row.kind for row in rows)
    agents = sum(not agent.skip for agent in facts.found.agents)
    loaded = tallied({"plugin": states["enabled"], **kinds, "agent": agents})
    off = tallied({f"{state} plugin": states[state] for state in ("broken", *_STATES.values())})
    summary = "; ".join(filter(None, (loaded, off))) or "Nothing installed"
    notes = []
    if plugins.orphans:
        notes.append(
            f"The cache holds {counted(plugins.orphan_count, 'orphaned version')}. "
            f"They cost no context, and are swept after about {facts.client.plugins.orphan_days} days."
        )
    if rows and facts.usage.is_recorded:
        used = sum(bool(row.uses) for row in rows)
        notes.append(f"Skills and commands used in {facts.usage.history}: {used:,} of {len(rows):,}.")
    elif rows:
        notes.append("No use is on record, so nothing is called unused.")
    notes.append("Only exported variables and settings are visible, not what is set inside a session.")
    return Area("1", AREA_TITLES["1"], None, summary, tuple(notes))


def components_area(scan: Scan) -> Area:
    components = scan.plugin_components
    summary = tallied(dict(zip(_PARTS.values(), components.totals, strict=True)))
    notes = []
    if monitors := [name for name, parts in components.per_plugin.items() if parts.monitors]:
        notes.append(
            f"Monitors run in the background and add their output to the context: {named(monitors)}."
        )
    if scan.env_and_settings.agent_teams_enabled:
        notes.append("Agent teams are on: each teammate pays the start-up load in a window of its own.")
    return Area("10", AREA_TITLES["10"], None, summary or "None", tuple(notes))


def _row(facts: Facts, plugin: Plugin, held: Inventory) -> PluginRow:
    kinds = Counter(skill.kind for skill in held.skills)
    return PluginRow(
        name=plugin.name,
        id=plugin.id,
        version=plugin.version,
        path=plugin.root or None,
        state=_STATES.get(plugin.skip.cause, "broken") if plugin.skip else "enabled",
        skills=kinds["skill"],
        commands=kinds["command"],
        workflows=len(held.workflows),
        agents=len(held.agents),
        hooks=sum(len(config.hooks) for config in held.hook_configs),
        mcp_servers=len(held.servers),
        uses=uses_of(facts, held) if facts.usage.is_recorded else None,
    )


def _orphans(facts: Facts) -> Iterator[Orphan]:
    if (installations := facts.session.installations) is None:
        return
    files, folder = facts.reader.files, plugins_folder(facts.session.launch, facts.session.settings)
    paths = (as_text(record.get("installPath")) for records in installations.values() for record in records)
    in_use = {files.real(os.path.normpath(os.path.join(folder, path))) for path in paths}
    cache = os.path.join(folder, "cache")
    for market in files.entries(cache):
        for name in files.entries(os.path.join(cache, market)):
            for version in files.entries(os.path.join(cache, market, name)):
                path = os.path.join(cache, market, name, version)
                if files.is_folder(path) and files.real(path) not in in_use:
                    yield Orphan(f"{name}@{market}", version, path)
