"""What to check and how. `check`, `--since` and `fix` all get their results here."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from cchealth.checking.config import OFF, Config, choice
from cchealth.checking.config_file import found_config, named_config
from cchealth.checking.results import CheckResult
from cchealth.checking.run import Plan, Progress, plan, run, scenes_of
from cchealth.files.disk import Disk
from cchealth.files.system import FileSystem
from cchealth.loader.survey import Scene
from cchealth.rules.findings import Finding, Severity
from cchealth.rules.registry import all_rules

if TYPE_CHECKING:
    from concurrent.futures import Executor

View = Callable[[str], FileSystem]
"""Gives the files within a scene's boundary: the disk, or an overlay on it."""
AnyPath = str | os.PathLike[str]


class Job(NamedTuple):
    scenes: tuple[Scene, ...]
    config: Config
    """With the caller's rubric, profile and baseline in place of the file's."""
    notes: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        paths: Sequence[AnyPath],
        *,
        config: AnyPath | bool = True,
        rubric: str | None = None,
        profile: str | None = None,
    ) -> Job:
        """`config` is a file, True to look for one, or False for none."""
        scenes = scenes_of(paths or ["."])
        settings, unused = found_config(scenes) if config is True else (Config(), [])
        if not isinstance(config, bool):
            settings = named_config(os.fspath(config), scenes)
        if rubric:
            settings = settings._replace(rubric=choice("rubric", rubric))
        if profile:
            options = settings.options._replace(profile=choice("profile", profile))
            settings = settings._replace(options=options)
        notes = [
            f"{os.path.relpath(path, settings.root)} is not used: "
            f"the outermost configuration, {os.path.basename(settings.path or '')}, governs."
            for path in unused
        ]
        return cls(tuple(scenes), settings, tuple(notes))

    def plan(self, view: View = Disk) -> Plan:
        return plan(self.scenes, self.config.options, self.config.rubric, self.config.excludes, view)

    def result(
        self, view: View = Disk, executor: Executor | None = None, progress: Progress | None = None
    ) -> CheckResult:
        """Grades come from the rules' own findings. Only then are severities changed and findings hidden."""
        view = cache(view)
        result = run(self.plan(view), executor, progress)
        findings = [
            finding._replace(hidden_by="config") if self.config.suppresses(finding) else finding
            for finding in self._with_severities(result.findings)
        ]
        return result._replace(findings=tuple(findings), notes=(*self.notes, *result.notes))

    def _with_severities(self, findings: Iterable[Finding]) -> list[Finding]:
        kept = []
        for finding in findings:
            level = self.config.severities.get(finding.rule)
            if level != OFF:
                kept.append(
                    finding._replace(severity=_severity(finding, Severity(level))) if level else finding
                )
        return sorted(kept, key=lambda finding: finding.order)


def _severity(finding: Finding, wanted: Severity) -> Severity:
    """A case that its rule rates below the usual, such as a harmless security hit, is never raised."""
    rule = all_rules().get(finding.rule)
    is_mild_case = rule is not None and finding.severity.rank > rule.severity.rank
    return finding.severity if is_mild_case and wanted.rank < finding.severity.rank else wanted
