"""`check` as JSON."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from cchealth.checking.results import Capability, CheckResult, Comparison, ScoreChange, Unbumped
from cchealth.files.system import relative
from cchealth.output.json_document import json_document
from cchealth.platform.client import VERSION
from cchealth.rules.findings import Finding
from cchealth.scoring.results import Health


def render(result: CheckResult, folder: str) -> str:
    return json_document(fields(result, folder))


def fields(result: CheckResult, folder: str) -> dict[str, Any]:
    return {
        "client_version": VERSION,
        "rubric": result.rubric,
        "summary": {
            "total_components": len(result.components),
            "score": result.score,
            "grade": result.grade,
            "findings": result.counts,
            "checked": result.checked,
        },
        "findings": [finding_fields(finding, folder) for finding in result.findings],
        "components": [_component(health, folder) for health in result.components],
        "plugins": [plugin._asdict() | {"path": relative(plugin.path, folder)} for plugin in result.plugins],
        "passed_over": [relative(path, folder) for path in result.passed_over],
        "notes": list(result.notes),
        "gate": {"passed": not result.failures, "failures": result.failures},
        "since": result.since and _since(result.since, folder),
    }


def _since(since: Comparison, folder: str) -> dict[str, Any]:
    def placed(items: Iterable[Capability | ScoreChange | Unbumped]) -> list[dict[str, Any]]:
        return [item._asdict() | {"path": relative(item.path, folder)} for item in items]

    return since._asdict() | {
        "new": [finding_fields(finding, folder) for finding in since.new],
        "fixed": [finding_fields(finding, folder) for finding in since.fixed],
        "scores": placed(since.scores),
        "capabilities": placed(since.capabilities),
        "unbumped": placed(since.unbumped),
        "gate_files": [relative(path, folder) for path in since.gate_files],
    }


def finding_fields(finding: Finding, folder: str) -> dict[str, Any]:
    edit = finding.edit
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "message": finding.message,
        "path": relative(finding.path, folder),
        "line": finding.line,
        "column": finding.column,
        "confidence": finding.confidence,
        "fix": edit and {"title": edit.title, "safe": edit.safe},
        "hidden_by": finding.hidden_by,
    }


def _component(health: Health, folder: str) -> dict[str, Any]:
    suitability = health.suitability
    return health._asdict() | {
        "path": relative(health.path, folder),
        "checks": [check._asdict() for check in health.checks],
        "suitability": suitability._asdict()
        | {"indicators": [check._asdict() for check in suitability.indicators]},
    }
