"""One pass of `check`: from the named paths to one result."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar

from cchealth.analysis.context import RuleOptions
from cchealth.checking.inspect import Batch, Inspection, inspect_batch
from cchealth.checking.results import CheckResult, PluginHealth, weakest_components, weakest_plugins
from cchealth.client.value import Client
from cchealth.errors import UsageError
from cchealth.files.disk import Disk
from cchealth.files.system import AnyPath, FileSystem, is_within
from cchealth.loader.reader import Reader
from cchealth.loader.survey import GivenPath, locate, survey
from cchealth.rules.findings import Finding

if TYPE_CHECKING:
    from cchealth.checking.footprint import Footprint
    from cchealth.quality.health.results import Health
    from cchealth.quality.health.score import FormScore

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")
Progress = Callable[[int, int], None]
_TARGETS_A_BATCH = 3


class Executor(Protocol):
    """What is needed of a `concurrent.futures.Executor`."""

    def map(self, function: Callable[[_Task], _Result], tasks: Iterable[_Task], /) -> Iterator[_Result]: ...


class Work(NamedTuple):
    batches: tuple[Batch, ...]
    passed_over: tuple[str, ...]
    rubric: str
    excluded: Callable[[str], bool]


def locate_all(paths: Iterable[AnyPath]) -> list[GivenPath]:
    """Each path in its surroundings, leaving out repeats."""
    disk = Disk()
    given_paths: dict[str, GivenPath] = {}
    for path in paths:
        if not disk.exists(absolute := os.path.abspath(path)):
            raise UsageError(f"{os.fspath(path)} doesn't exist.")
        given = locate(disk, disk.as_stored(absolute))
        given_paths.setdefault(given.focus, given)
    return list(given_paths.values())


def boundary_of(path: str, given_paths: Sequence[GivenPath]) -> str:
    return next((given for given in given_paths if is_within(path, given.boundary)), given_paths[0]).boundary


def plan(
    given_paths: Sequence[GivenPath],
    client: Client,
    options: RuleOptions,
    rubric: str,
    excluded: Callable[[str], bool] = lambda _: False,
    view: Callable[[str], FileSystem] = Disk,
) -> Work:
    """`view` gives the files within a boundary: the disk, or an overlay on it."""
    batches: list[Batch] = []
    passed_over: list[str] = []
    views = {boundary: view(boundary) for boundary in {given.boundary for given in given_paths}}
    for given in given_paths:
        files = views[given.boundary]
        found = survey(Reader(files, client), given, excluded)
        passed_over += found.passed_over
        for start in range(0, len(found.targets), _TARGETS_A_BATCH):
            targets = found.targets[start : start + _TARGETS_A_BATCH]
            batches.append(Batch(files, targets, given.focus, found.neighbours, options, rubric, client))
    return Work(tuple(batches), tuple(sorted(set(passed_over))), rubric, excluded)


def run(
    work: Work,
    executor: Executor | None = None,
    progress: Progress | None = None,
    footprints: list["Footprint"] | None = None,
) -> CheckResult:
    """`footprints`, if given, is filled from the same loading."""
    batches = [batch._replace(with_footprints=footprints is not None) for batch in work.batches]
    inspections: list[Inspection] = []
    for done, more in enumerate((executor.map if executor else map)(inspect_batch, batches), 1):
        inspections += more
        if progress:
            progress(done, len(batches))
    if footprints is not None:
        footprints += (own for each in inspections for own in each.footprints if not work.excluded(own.path))
    return merged(inspections, work, executor)


def merged(inspections: Sequence[Inspection], work: Work, executor: Executor | None = None) -> CheckResult:
    faults: dict[object, list[Finding]] = {}
    drafts: dict[tuple[str, str], FormScore] = {}
    plugins: dict[tuple[str, str], dict[str, tuple[str, str]]] = {}
    checked: set[tuple[str, str, str]] = set()
    left_out: set[str] = set()
    for inspection in inspections:
        # The survey leaves out whole folders and plugins. What a plugin loads is known only now.
        paths = {path for _, path, _ in inspection.checked} | {item.path for item in inspection.findings}
        left_out.update(filter(work.excluded, paths))
        checked.update(thing for thing in inspection.checked if thing[1] not in left_out)
        faults |= _by_fault(finding for finding in inspection.findings if finding.path not in left_out)
        for draft in inspection.components:
            if draft.path in left_out:
                continue
            drafts.setdefault(identity := (draft.kind, draft.path), draft)
            if draft.plugin and is_within(draft.path, inspection.root):
                plugins.setdefault((draft.plugin, inspection.root), {})[draft.path] = identity
    components = dict(zip(drafts, _finished(list(drafts.values()), executor), strict=True)) if drafts else {}
    findings: dict[object, Finding] = {}
    for finding in chain.from_iterable(faults.values()):
        findings.setdefault(finding.order, finding)
    graded = (
        PluginHealth.of(*key, [components[each] for each in members.values()])
        for key, members in plugins.items()
    )
    return CheckResult(
        findings=tuple(sorted(findings.values(), key=lambda finding: finding.order)),
        components=weakest_components(components.values()),
        plugins=weakest_plugins(graded),
        checked=dict(sorted(Counter(noun for noun, *_ in checked).items())),
        passed_over=tuple(sorted({*work.passed_over, *left_out})),
        rubric=work.rubric,
    )


def _finished(drafts: list["FormScore"], executor: Executor | None) -> list["Health"]:
    from cchealth.quality.health.score import finished

    return finished(drafts, executor.map if executor else map)


def _by_fault(findings: Iterable[Finding]) -> dict[object, list[Finding]]:
    """A file of both a project and a plugin has each fault in two wordings. The plugin's comes later."""
    faults: dict[object, list[Finding]] = {}
    for finding in findings:
        key = finding.identity, finding.severity, finding.subject, finding.path, finding.line, finding.column
        faults.setdefault(key, []).append(finding)
    return faults
