"""What to check and how. `check`, `--since` and `fix` all get their results here."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from cchealth.checking.baseline import Baseline
from cchealth.checking.config import OFF, Config, choice, score_limit
from cchealth.checking.config_file import found_config, named_config
from cchealth.checking.gate import gated
from cchealth.checking.inline import is_security, with_comments
from cchealth.checking.results import CheckResult
from cchealth.checking.run import Executor, Progress, Work, boundary_of, locate_all, plan, run
from cchealth.client.value import Client
from cchealth.files.disk import Disk
from cchealth.files.system import AnyPath, FileSystem
from cchealth.loader.survey import GivenPath
from cchealth.model.session import Machine
from cchealth.rules.findings import Finding, Severity
from cchealth.rules.registry import rule_named
from cchealth.syntax.wording import counted

if TYPE_CHECKING:
    from cchealth.checking.footprint import Footprint

View = Callable[[str], FileSystem]
"""Gives the files within a given path's boundary: the disk, or an overlay on it."""


class Job(NamedTuple):
    given_paths: tuple[GivenPath, ...]
    client: Client
    config: Config
    """With the caller's choices in place of the file's."""
    baseline: Baseline | None = None
    notes: tuple[str, ...] = ()
    grades: bool = True

    @classmethod
    def of(
        cls,
        paths: Sequence[AnyPath],
        client: Client,
        machine: Machine,
        *,
        config: AnyPath | bool = True,
        rubric: str | None = None,
        profile: str | None = None,
        baseline: AnyPath | bool = True,
        fail_on: str | None = None,
        min_score: float | None = None,
        grades: bool = True,
    ) -> Job:
        """`config` and `baseline` are each a file, True for the usual one, or False for none."""
        given_paths = [given.on(machine) for given in locate_all(paths or ["."])]
        settings, unused = found_config(given_paths) if config is True else (Config(), [])
        if not isinstance(config, bool):
            settings = named_config(os.fspath(config), given_paths)
        if rubric:
            settings = settings._replace(rubric=choice("rubric", rubric))
        if profile:
            options = settings.options._replace(profile=choice("profile", profile))
            settings = settings._replace(options=options)
        if fail_on:
            settings = settings._replace(fail_on=choice("fail-on", fail_on))
        if min_score is not None:
            settings = settings._replace(min_score=score_limit(min_score))
        accepted = settings.baseline if baseline is True else baseline
        notes = [
            f"{os.path.relpath(path, boundary_of(path, given_paths))} is not used: "
            "what lies inside a marketplace, "
            "a plugin or another configuration can't set its own rules. `--config` can name it."
            for path in unused
        ]
        known = Baseline(os.fspath(accepted), given_paths) if accepted else None
        graded = grades or settings.min_score is not None
        return cls(tuple(given_paths), client, settings, known, tuple(notes), graded)

    def plan(self, view: View = Disk) -> Work:
        work = plan(
            self.given_paths, self.client, self.config.options, self.config.rubric, self.config.excludes, view
        )
        return work._replace(batches=tuple(batch._replace(with_grades=self.grades) for batch in work.batches))

    def result(
        self,
        view: View = Disk,
        executor: Executor | None = None,
        progress: Progress | None = None,
        footprints: list[Footprint] | None = None,
    ) -> CheckResult:
        view = cache(view)
        return self.configured(run(self.plan(view), executor, progress, footprints), view)

    def configured(self, result: CheckResult, view: View) -> CheckResult:
        """Grades come from the rules' own findings. Only then are severities changed and findings hidden."""
        result = result._replace(client_version=self.client.version)
        findings = [
            finding._replace(hidden_by="config") if self.config.suppresses(finding) else finding
            for finding in self._with_severities(result.findings)
        ]
        findings, remarks = with_comments(
            findings, lambda path: view(boundary_of(path, self.given_paths)), self.config.inline_suppressions
        )
        if self.baseline:
            findings = self.baseline.applied(findings)
        notes = [
            f"{os.path.relpath(at.path, boundary_of(at.path, self.given_paths))}:{at.line}: {text}"
            for at, text in remarks
        ]
        if (excused := _alarms(result.findings) - _alarms(findings)) > 0:
            notes.append(
                f"Suppressed, turned off or in the baseline: {counted(excused, 'security finding')}."
            )
        result = result._replace(findings=tuple(findings), notes=(*self.notes, *notes, *result.notes))
        return gated(result, self.config)

    def _with_severities(self, findings: Iterable[Finding]) -> list[Finding]:
        kept = []
        for finding in findings:
            level = self.config.severities.get(finding.rule)
            if level != OFF:
                kept.append(
                    finding._replace(severity=_severity(finding, Severity(level))) if level else finding
                )
        return sorted(kept, key=lambda finding: finding.order)


def _alarms(findings: Iterable[Finding]) -> int:
    return sum(f.severity is not Severity.INFO and not f.hidden_by for f in findings if is_security(f))


def _severity(finding: Finding, wanted: Severity) -> Severity:
    """A case that its rule rates below the usual, such as a harmless security hit, is never raised."""
    rule = rule_named(finding.rule)
    is_mild_case = rule is not None and finding.severity.rank > rule.severity.rank
    return finding.severity if is_mild_case and wanted.rank < finding.severity.rank else wanted
