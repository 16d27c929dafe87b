"""The repository that was checked, and the repositories or marketplaces in a tree of several."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple, Protocol

from cchealth.files.disk import Disk
from cchealth.files.system import lineage, relative
from cchealth.loader.marketplaces import marketplace_file
from cchealth.loader.survey import locate
from cchealth.model.grades import grade_of
from cchealth.output.terminal import GRADE_STYLES, Piece, Terminal

_ELSEWHERE = "(elsewhere)"


class Scored(Protocol):
    @property
    def path(self) -> str: ...
    @property
    def score(self) -> float: ...


class RepositoryRow(NamedTuple):
    name: str
    path: str
    size: int
    """How many things in it have a score."""
    score: float | None
    counts: dict[str, int]

    @property
    def grade(self) -> str | None:
        return None if self.score is None else grade_of(self.score)


def checked_folder(paths: Sequence[str]) -> str:
    """The repository, marketplace or folder that holds all the paths that the user named."""
    return _common([locate(Disk(), os.path.abspath(path)).boundary for path in paths or ["."]])


def repository_rows(scored: Sequence[Scored], counted: dict[str, list[str]]) -> list[RepositoryRow]:
    """The weakest first, or none unless there are several. `counted` has a path for each thing to count."""
    paths = {*(each.path for each in scored), *(path for own in counted.values() for path in own)}
    top = _common(map(os.path.dirname, paths)) if paths else ""
    if not top or _is_in_marketplace(top):
        return []

    @cache
    def root_of(folder: str) -> str:
        """The outermost one, since a marketplace's plugins may be clones or marketplaces themselves."""
        if folder == top or (parent := os.path.dirname(folder)) == folder:
            return top
        if (outer := root_of(parent)) != top:
            return outer
        return folder if _is_repository(folder) or _is_marketplace(folder) else top

    roots = {path: root_of(os.path.dirname(path)) for path in paths}
    if len(marked := set(roots.values()) - {top}) < 2:
        return []
    roots |= _beside(marked, [path for path, root in roots.items() if root == top])
    scores: dict[str, list[float]] = {root: [] for root in roots.values()}
    for each in scored:
        scores[roots[each.path]].append(each.score)
    counts = {noun: Counter(map(roots.get, own)) for noun, own in counted.items()}
    rows = (
        RepositoryRow(
            name=_ELSEWHERE if root == top else relative(root, top),
            path=root,
            size=len(own),
            score=round(sum(own) / len(own), 1) if own else None,
            counts={noun: found[root] for noun, found in counts.items()},
        )
        for root, own in scores.items()
    )
    return sorted(rows, key=lambda row: (row.score is None, row.score, row.name))


def show_repositories(out: Terminal, rows: Sequence[RepositoryRow], noun: str) -> None:
    if not rows:
        return
    out.heading("Repositories and marketplaces", "weakest first")
    table: list[list[Piece]] = [[(title, "dim") for title in ("score", noun, *rows[0].counts, "")]]
    for row in rows:
        score: Piece = (f"{row.score:.1f} {row.grade}", GRADE_STYLES[row.grade]) if row.grade else "-"
        table.append([score, *(f"{count:,}" for count in (row.size, *row.counts.values())), row.name])
    out.table(table, right=range(len(table[0]) - 1))


def _beside(roots: set[str], paths: Iterable[str]) -> dict[str, str]:
    """A plain folder that lies beside a repository, as an unpacked archive does, is the root of its paths."""
    parents = set(map(os.path.dirname, roots))
    above = {folder for parent in parents for folder in lineage(parent)}
    return {
        path: folder
        for path in paths
        for folder in lineage(os.path.dirname(path))
        if os.path.dirname(folder) in parents and folder not in above
    }


def _common(folders: Iterable[str]) -> str:
    """Paths on two drives have no common folder, so the first stands in."""
    first, *others = folders
    drive = os.path.splitdrive(first)[0]
    return os.path.commonpath([first, *(each for each in others if os.path.splitdrive(each)[0] == drive)])


def _is_in_marketplace(folder: str) -> bool:
    nearest = next((each for each in lineage(folder) if _is_marketplace(each) or _is_repository(each)), None)
    return bool(nearest and _is_marketplace(nearest))


def _is_marketplace(folder: str) -> bool:
    return os.path.exists(marketplace_file(folder))


def _is_repository(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, ".git"))
