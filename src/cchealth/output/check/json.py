"""`check` as JSON."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Any

from cchealth.checking.results import ChangesSince, CheckResult
from cchealth.files.display import Shown, shown_from
from cchealth.output.json_document import json_document, located
from cchealth.rules.findings import Finding

if TYPE_CHECKING:
    from cchealth.quality.health.results import Check, Health


def render(result: CheckResult, folder: str) -> str:
    return json_document(_fields(result, shown_from(folder)))


def _fields(result: CheckResult, shown: Shown) -> dict[str, Any]:
    return {
        "client_version": result.client_version,
        "rubric": result.rubric,
        "summary": {
            "total_components": len(result.components),
            "score": result.score,
            "grade": result.grade,
            "findings": result.counts,
            "checked": result.checked,
        },
        "findings": [_finding(finding, shown) for finding in result.findings],
        "components": [_component(health, shown) for health in result.components],
        "plugins": [located(plugin, shown) for plugin in result.plugins],
        "passed_over": [shown(path) for path in result.passed_over],
        "notes": list(result.notes),
        "gate": {"passed": not result.failures, "failures": result.failures},
        "since": result.since and _since(result.since, shown),
    }


def _since(since: ChangesSince, shown: Shown) -> dict[str, Any]:
    return since._asdict() | {
        "new": [_finding(finding, shown) for finding in since.new],
        "fixed": [_finding(finding, shown) for finding in since.fixed],
        "scores": [located(item, shown) for item in since.scores],
        "capabilities": [located(item, shown) for item in since.capabilities],
        "unbumped": [located(item, shown) for item in since.unbumped],
        "gate_files": [shown(path) for path in since.gate_files],
    }


def _finding(finding: Finding, shown: Shown) -> dict[str, Any]:
    edit = finding.edit
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "message": finding.message,
        "path": shown(finding.path),
        "line": finding.line,
        "column": finding.column,
        "confidence": finding.confidence,
        "fix": edit and {"title": edit.title, "safe": edit.safe},
        "hidden_by": finding.hidden_by,
    }


@lru_cache(maxsize=1024)
def _check_fields(check: Check) -> dict[str, Any]:
    return check._asdict()


def _component(health: Health, shown: Shown) -> dict[str, Any]:
    suitability = health.suitability
    fields = located(health, shown)
    del fields["form"]
    substance = health.substance
    return fields | {
        "substance": substance
        and substance._asdict() | {"weaknesses": [each._asdict() for each in substance.weaknesses]},
        "checks": list(map(_check_fields, health.checks)),
        "suitability": suitability._asdict()
        | {"indicators": list(map(_check_fields, suitability.indicators))},
    }
