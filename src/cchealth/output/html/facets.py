"""What a page's rows can be narrowed by, and how rows with one name are told apart."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from cchealth.files.system import lineage

Facets = dict[str, list[str]]
"""A row's values of each facet that `script.js` knows. With none, it is no row of any plugin, say."""


class Owners:
    """Gives a row the facets that its fields and its path imply. The arguments are names by folder."""

    def __init__(self, plugins: Mapping[str, str], repositories: Mapping[str, str]) -> None:
        self._names = {"plugin": plugins, "repository": repositories}

    def facets(self, row: Any) -> Facets:
        found: Facets = {}
        if path := getattr(row, "path", None):
            for facet, names in self._names.items():
                if names:
                    found[facet] = [names[folder] for folder in lineage(path) if folder in names][:1]
        for facet in ("plugin", "rule", "severity", "grade"):
            if hasattr(row, facet):
                found[facet] = [value] if (value := getattr(row, facet)) else []
        return found

    def of_all(self, rows: Iterable[Any]) -> Facets:
        """For a row that stands for several."""
        found: Facets = {}
        for row in rows:
            for facet, values in self.facets(row).items():
                found.setdefault(facet, []).extend(values)
        return found


def repeated_names(rows: Iterable[Any]) -> set[str]:
    return {name for name, count in Counter(row.name for row in rows).items() if count > 1}
