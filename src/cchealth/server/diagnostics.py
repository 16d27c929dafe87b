"""Findings as an editor's diagnostics."""

import os

from lsprotocol import types
from pygls.uris import from_fs_path

from cchealth.client.constants import DOCS
from cchealth.rules.findings import Finding, Severity
from cchealth.rules.registry import all_rules
from cchealth.server.positions import EditorText
from cchealth.syntax.source import Place

SOURCE = "cchealth"
_SEVERITIES = {
    Severity.ERROR: types.DiagnosticSeverity.Error,
    Severity.WARNING: types.DiagnosticSeverity.Warning,
    Severity.INFO: types.DiagnosticSeverity.Information,
}
# Some rules rest on a recording or on the security scan. They link to the nearest page that there is.
_PAGES = {"Security": "security", "Plugins": "plugins-reference", "Marketplaces": "plugin-marketplaces"}
_USUAL_PAGE = "debug-your-config"


def uri_of(path: str) -> str:
    return from_fs_path(path) or path


def diagnostic(finding: Finding, text: EditorText) -> types.Diagnostic:
    return types.Diagnostic(
        text.range_of(_place(finding)),
        finding.message,
        severity=_SEVERITIES[finding.severity],
        code=finding.rule,
        code_description=types.CodeDescription(_link(finding.rule)),
        source=SOURCE,
    )


def loss(cause: Finding, text: EditorText, cause_text: EditorText) -> types.Diagnostic:
    """On the first line of a file that doesn't load because of a finding in another."""
    where = types.Location(uri_of(cause.path), cause_text.range_of(_place(cause)))
    return types.Diagnostic(
        text.range(*text.source.line_span(1)),
        f"This doesn't load, because of line {cause.line} of {os.path.basename(cause.path)}. {cause.problem}",
        severity=_SEVERITIES[Severity.INFO if cause.severity is Severity.INFO else Severity.WARNING],
        code=cause.rule,
        code_description=types.CodeDescription(_link(cause.rule)),
        source=SOURCE,
        related_information=[types.DiagnosticRelatedInformation(where, cause.cure or cause.problem)],
    )


def _place(finding: Finding) -> Place:
    return Place(finding.path, finding.line, finding.column, finding.end_line, finding.end_column)


def _link(name: str) -> str:
    rule = all_rules().get(name)
    return (rule and rule.docs) or DOCS + _PAGES.get(rule.family if rule else "", _USUAL_PAGE)
