"""`--since REF`: the same job on an earlier commit, and what differs."""

import os
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from cchealth.checking.fingerprints import fingerprint
from cchealth.checking.footprint import EVERY_TOOL, Footprint, PluginVersion
from cchealth.checking.gate import gated
from cchealth.checking.job import Job
from cchealth.checking.protection import Protection, removed
from cchealth.checking.results import Capability, ChangesSince, CheckResult, ScoreChange, Unbumped
from cchealth.checking.revision import GitRevision
from cchealth.checking.run import Executor, Progress, boundary_of
from cchealth.files.system import is_within, lineage
from cchealth.rules.findings import Finding
from cchealth.syntax.secrets import mask

_Side = Sequence[Footprint]
_SHIPPED_DOT_NAMES = (".claude-plugin", ".mcp.json", ".lsp.json")
_ABOUT_THE_PLUGIN = ("readme", "changelog", "license", "contributing", "docs", "test", "tests", "evals")


def result_since(job: Job, ref: str, executor: Executor | None, progress: Progress | None) -> CheckResult:
    """Today's result with its `since`, and with the findings that were already there hidden.

    Both sides are judged by today's configuration.
    """
    revision = GitRevision(job.given_paths, ref)
    before: list[Footprint] = []
    after: list[Footprint] = []
    now = job.result(executor=executor, progress=progress, footprints=after)
    given_paths = tuple(
        given for given in job.given_paths if revision.view(given.boundary).exists(given.focus)
    )
    earlier = job._replace(given_paths=given_paths)
    then = earlier.result(revision.view, executor, footprints=before)
    new, fixed = _new_and_fixed(job, then.findings, now.findings, revision)
    is_new = {id(finding) for finding in new}
    findings = [f if f.hidden_by or id(f) in is_new else f._replace(hidden_by="since") for f in now.findings]
    capabilities = {*_new_powers(before, after), *_executables(job, revision, after)}
    capabilities.update(removed(_protections(before), _protections(after)))
    gate_files = (job.config.path, job.baseline and os.path.abspath(job.baseline.path))
    comparison = ChangesSince(
        ref=ref,
        new=tuple(new),
        fixed=tuple(finding._replace(hidden_by=None) for finding in fixed),
        score_before=then.score,
        scores=tuple(_score_changes(then, now)),
        tokens_before=_tokens(before),
        tokens_after=_tokens(after),
        capabilities=tuple(sorted(capabilities)),
        unbumped=tuple(_unbumped(before, after, revision.changed)),
        gate_files=tuple(path for path in gate_files if path and path in revision.changed),
    )
    return gated(now._replace(findings=tuple(findings), since=comparison), job.config)


def _new_and_fixed(
    job: Job, then: Sequence[Finding], now: Sequence[Finding], revision: GitRevision
) -> tuple[list[Finding], list[Finding]]:
    def likeness(finding: Finding) -> Hashable:
        return finding.severity, fingerprint(finding, boundary_of(finding.path, job.given_paths))

    def in_place(finding: Finding) -> Hashable:
        return finding.path, likeness(finding)

    def moved(finding: Finding) -> Hashable:
        """A finding in a file that has gone may be the one in a file that has come."""
        was_there = revision.view(boundary_of(finding.path, job.given_paths)).exists(finding.path)
        stayed = was_there and os.path.lexists(finding.path)
        return id(finding) if stayed else (os.path.basename(finding.path), likeness(finding))

    for key in (in_place, moved):
        then, now = _unmatched(then, key, map(key, now)), _unmatched(now, key, map(key, then))
    return list(now), list(then)


def _unmatched(
    findings: Sequence[Finding], key: Callable[[Finding], Hashable], known: Iterable[Hashable]
) -> list[Finding]:
    """Each known key excuses one finding, so a second copy of an old fault is still new."""
    left = Counter(known)
    rest = []
    for finding in findings:
        left[identity := key(finding)] -= 1
        if left[identity] < 0:
            rest.append(finding)
    return rest


def _score_changes(then: CheckResult, now: CheckResult) -> list[ScoreChange]:
    """The largest fall first; then what came or went."""
    before, after = ({(h.kind, h.path): h for h in result.components} for result in (then, now))
    changes = []
    for key, health in (before | after).items():
        old, new = (side[key].score if key in side else None for side in (before, after))
        if old != new:
            changes.append(ScoreChange(health.kind, health.name, health.path, old, new))
    return sorted(changes, key=lambda item: (item.change is None, item.change or 0, item.path, item.kind))


def _tokens(side: _Side) -> int:
    return sum({own.path: own.tokens for own in side if own.tokens}.values())


def _plugins(side: _Side) -> dict[tuple[str, str], PluginVersion]:
    return {(own.plugin.root, own.plugin.name): own.plugin for own in side if own.plugin}


def _protections(side: _Side) -> list[Protection]:
    return [protection for own in side for protection in own.protections]


def _new_powers(then: _Side, now: _Side) -> Iterator[Capability]:
    before, after = ([power for own in side for power in own.powers] for side in (then, now))
    known: dict[tuple[str, ...], list[object]] = {}
    for capability, definition in before:
        known.setdefault(capability[:3], []).append(definition)
    counts = Counter(capability[:3] for capability, _ in after)
    for capability, definition in after:
        earlier = known.get(capability[:3], [])
        is_narrowed = capability.kind == "tool" and ("tool", EVERY_TOOL, capability.path) in known
        if definition not in earlier and not (is_narrowed and ": " not in capability.name):
            yield capability._replace(change="changed" if len(earlier) >= counts[capability[:3]] else "new")


def _executables(job: Job, revision: GitRevision, after: _Side) -> Iterator[Capability]:
    """Those that a plugin, a skill or a `.claude` folder ships, or a command launches; not other tools."""
    homes = {root for root, _ in _plugins(after)} | {own.home[1] for own in after if own.home}
    launched = {path for own in after for path in own.scripts}.intersection(revision.changed)
    scripts = {path: revision.view(boundary_of(path, job.given_paths)).exists(path) for path in launched}
    for path, ran_before in (scripts | revision.executables).items():
        is_shipped = any(folder in homes or os.path.basename(folder) == ".claude" for folder in lineage(path))
        is_checked = any(
            is_within(path, given.focus) for given in job.given_paths
        ) and not job.config.excludes(path)
        if path in launched or (is_shipped and is_checked):
            yield Capability(
                "executable", os.path.basename(path), path, 1, "changed" if ran_before else "new"
            )


def _unbumped(before: _Side, after: _Side, changed: Sequence[str]) -> Iterator[Unbumped]:
    """A plugin without a version goes by its commit, so it needs no bump."""
    old, new = _plugins(before), _plugins(after)
    roots = [root for root, _ in new]
    known = set(roots)
    by_root: dict[str | None, list[str]] = {}
    for path in changed:
        root = next((folder for folder in lineage(path) if folder in known), None)
        by_root.setdefault(root, []).append(path)
    for key, plugin in sorted(new.items()):
        if plugin.version and key in old and old[key].version == plugin.version:
            homes = {own.home[1] for own in (*before, *after) if own.home and own.home[0] == plugin.name}
            alone = roots.count(plugin.root) == 1
            files = [path for path in by_root.get(plugin.root, []) if _is_content(path, plugin, homes, alone)]
            if files:
                yield Unbumped(plugin.name, plugin.path, mask(plugin.version), len(files))


def _is_content(path: str, plugin: PluginVersion, homes: set[str], alone: bool) -> bool:
    """Where plugins share a folder, each answers only for its own components."""
    if any(folder in homes and folder != plugin.root for folder in lineage(path)):
        return True
    top = os.path.relpath(path, plugin.root).split(os.sep)[0]
    if not alone or os.path.basename(path) == "marketplace.json":
        return False
    return (
        top in _SHIPPED_DOT_NAMES
        if top.startswith(".")
        else top.lower().split(".")[0] not in _ABOUT_THE_PLUGIN
    )
