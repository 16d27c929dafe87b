"""Plugins that don't load because another one is missing."""

from collections.abc import Iterator

from cchealth.loader.plugins import losses
from cchealth.loader.versions import satisfies
from cchealth.model.inventory import Inventory
from cchealth.model.plugins import Plugin
from cchealth.model.skips import Cause, Skip
from cchealth.syntax.scalars import as_list, as_mapping, as_text
from cchealth.syntax.source import Place


def drop_unmet(plugins: list[Inventory]) -> None:
    """Losing one plugin may leave another without its dependency."""
    while unmet := next(_unmet(plugins), None):
        unmet[0].drop(unmet[1])


def _unmet(plugins: list[Inventory]) -> Iterator[tuple[Inventory, Skip]]:
    active = [inventory for inventory in plugins if not inventory.plugins[0].skip]
    own = [inventory.plugins[0] for inventory in active]
    present = {name: plugin for plugin in own for name in (plugin.id, plugin.id.rpartition("@")[0])}
    for inventory, plugin in zip(active, own, strict=True):
        for index, needed in enumerate(as_list(plugin.fields.get("dependencies"))):
            if flaw := _flaw(plugin, needed, present):
                reason = f"{flaw[0]}, so the plugin `{plugin.name}` doesn't load{losses(inventory)}."
                place = (
                    plugin.manifest.place("dependencies", index) if plugin.manifest else Place(plugin.path)
                )
                yield inventory, Skip(place, "plugin", Cause.DEPENDENCY, reason, flaw[1], plugin.name)


def _flaw(plugin: Plugin, needed: object, present: dict[str, Plugin]) -> tuple[str, str] | None:
    """The problem and its cure."""
    fields = as_mapping(needed)
    name, _, market = as_text(fields.get("name", needed)).partition("@^")[0].partition("@")
    market = fields.get("marketplace") or market or (plugin.entry.marketplace if plugin.entry else "")
    provider = present.get(f"{name}@{market}" if market else name) or present.get(f"{name}@inline")
    if not provider:
        return f"Its dependency `{name}` is not enabled", f"Install and enable `{name}`."
    wanted = as_text(fields.get("version"))
    if wanted and plugin.entry and provider.entry and not satisfies(provider.version or "", wanted):
        return f"Its dependency `{name}` is not at version `{wanted}`", f"Install that version of `{name}`."
    return None
