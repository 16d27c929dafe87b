"""Loads, checks and scores targets. A batch and its result can cross to another process."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from cchealth.analysis.context import Context, RuleOptions
from cchealth.client.value import Client
from cchealth.files.system import FileSystem, is_within
from cchealth.loader.reader import Reader
from cchealth.loader.survey import Target
from cchealth.loader.targets import load_target
from cchealth.model.components import Skill
from cchealth.model.inventory import Inventory
from cchealth.model.kinds import ALL_KINDS
from cchealth.model.plugins import Entry, Marketplace
from cchealth.model.skips import Cause, Skip
from cchealth.rules.engine import failed, run_rules
from cchealth.rules.findings import Finding, Severity

if TYPE_CHECKING:
    from cchealth.checking.footprint import Footprint
    from cchealth.quality.health.score import FormScore


class Batch(NamedTuple):
    files: FileSystem
    targets: tuple[Target, ...]
    focus: str
    neighbours: Mapping[str, Entry]
    options: RuleOptions
    rubric: str
    client: Client
    with_footprints: bool = False
    with_grades: bool = True


class Inspection(NamedTuple):
    root: str
    findings: list[Finding]
    components: list["FormScore"]
    checked: set[tuple[str, str, str]]
    """The kind, path and key of each thing, so that overlapping paths count it once."""
    footprints: list["Footprint"]


class Focus:
    """Picks the subjects that belong to the path that the user named."""

    def __init__(self, path: str, target: Target, inventory: Inventory) -> None:
        self.path = path
        self.whole = is_within(target.root, path)
        components = inventory.components
        self.causes = [] if self.whole else [item.skip for item in components if item.skip and self(item)]

    def __call__(self, subject: Any) -> bool:
        if self.whole or is_within(subject.path, self.path):
            return True
        if isinstance(subject, Skip):
            # What stops a named component matters, wherever it stands.
            return subject in self.causes or (
                subject.cause is Cause.FAILED and is_within(self.path, subject.path)
            )
        if isinstance(subject, Skill) and subject.kind == "skill":
            folder = os.path.dirname(subject.path)
            return folder != subject.origin.root and is_within(self.path, folder)
        return False


def inspect_batch(batch: Batch) -> list[Inspection]:
    return [inspect_target(Reader(batch.files, batch.client), target, batch) for target in batch.targets]


def inspect_target(reader: Reader, target: Target, batch: Batch) -> Inspection:
    inventory = load_target(reader, target)
    context = Context(reader, inventory, batch.options, batch.neighbours)
    wanted = Focus(batch.focus, target, inventory)
    findings = _with_drops(run_rules(context, wanted), inventory)
    components: list[FormScore] = []
    if batch.with_grades:
        from cchealth.quality.health.score import score_components

        components, failures = score_components(context, findings, batch.rubric, wanted)
        findings += map(failed, failures)
    brought: list[Footprint] = []
    if batch.with_footprints:
        from cchealth.checking.footprint import footprints

        brought += footprints(context, wanted, batch.focus)
    return Inspection(target.root, findings, components, _checked(inventory, wanted), brought)


def _with_drops(findings: list[Finding], inventory: Inventory) -> list[Finding]:
    dropped = {skip.place[:3]: [skip.path] for skip in inventory.other_skips}
    for item in inventory.everything:
        if skip := getattr(item, "skip", None):
            path = item.root if isinstance(item, Marketplace) else item.path
            dropped.setdefault(skip.place[:3], []).append(path)
    with_errors = {each.path for each in findings if each.severity is Severity.ERROR}
    for marketplace in inventory.marketplaces:
        for entry in marketplace.entries if marketplace.path in with_errors else ():
            dropped.setdefault(entry.place("source")[:3], [marketplace.path])
    return [
        each._replace(drops=tuple(dict.fromkeys(paths)))
        if each.severity is Severity.ERROR and (paths := dropped.get((each.path, each.line, each.column)))
        else each
        for each in findings
    ]


def _checked(inventory: Inventory, wanted: Focus) -> set[tuple[str, str, str]]:
    return {
        (kind.noun, item.path, str(getattr(item, "key", "")))
        for kind in ALL_KINDS
        for item in inventory.of_kind(kind)
        if wanted(item) and not getattr(item, "in_frontmatter", False)
    }
