"""What a page's rows can be narrowed by, and how rows with one name are told apart."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from cchealth.files.system import lineage

Facets = dict[str, list[str]]
"""A row's values of each facet that `script.js` knows. With none, it is no row of any plugin, say."""

PluginLabels = Mapping[tuple[str, str], str]
"""What the menu calls each plugin, by its name and folder."""


class Owners:
    """Gives a row the facets that its fields and its path imply. `repositories` are names by folder."""

    def __init__(self, plugins: PluginLabels, repositories: Mapping[str, str]) -> None:
        self._plugins = plugins
        by_folder = {folder: label for (_, folder), label in plugins.items()}
        self._names = {"plugin": by_folder, "repository": repositories}

    def facets(self, row: Any) -> Facets:
        found: Facets = {}
        folders = list(lineage(path)) if (path := getattr(row, "path", None)) else []
        for facet, names in self._names.items():
            if names and folders:
                found[facet] = [names[folder] for folder in folders if folder in names][:1]
        for facet in ("plugin", "rule", "severity", "grade"):
            if hasattr(row, facet):
                found[facet] = [value] if (value := getattr(row, facet)) else []
        if name := getattr(row, "plugin", None):
            found["plugin"] = [next(filter(None, (self._plugins.get((name, at)) for at in folders)), name)]
        return found

    def of_all(self, rows: Iterable[Any]) -> Facets:
        """For a row that stands for several."""
        found: Facets = {}
        for row in rows:
            for facet, values in self.facets(row).items():
                found.setdefault(facet, []).extend(values)
        return found


def plugin_labels(plugins: Collection[tuple[str, str]], shown: Callable[[str], str]) -> PluginLabels:
    """Plugins of one name get their folder too."""
    counts = Counter(name for name, _ in plugins)
    return {(name, at): f"{name} in {shown(at)}" if counts[name] > 1 else name for name, at in plugins}


def unclear_names(rows: Iterable[Any]) -> set[str]:
    """Those that repeat, and those of which the client has left only dashes, as it does of CJK ones."""
    counts = Counter(row.name for row in rows)
    return {name for name, count in counts.items() if count > 1 or not name.rpartition(":")[2].strip("-")}
