"""`check` as GitHub workflow commands, which annotate a pull request's lines."""

from cchealth.checking.inline import is_security
from cchealth.checking.results import CheckResult
from cchealth.files.system import relative
from cchealth.output.check.wording import by_rule, headline, shown, unbumped
from cchealth.output.terminal import printable
from cchealth.rules.findings import Finding, Severity
from cchealth.syntax.wording import tallied

_COMMANDS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "notice"}
_MOST_SHOWN = 10
_PROPERTY_ESCAPES = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def render(result: CheckResult, folder: str, *, verbose: bool) -> str:
    """GitHub shows ten annotations of a level and drops the rest, so the worst go first."""
    notices = [_command("notice", note, title="cchealth") for note in result.notes]
    notices += [
        _command("notice", unbumped(item), file=relative(item.path, folder), title="No version bump")
        for item in (result.since.unbumped if result.since else ())
    ]
    findings = _worst_first(shown(result.findings, verbose))
    errors, warnings, advice = (
        [_annotation(finding, folder) for finding in findings if finding.severity is severity]
        for severity in _COMMANDS
    )
    notices += advice
    left_out = {"more error": len(errors[_MOST_SHOWN:]), "more warning": len(warnings[_MOST_SHOWN:])}
    if any(left_out.values()) or notices[_MOST_SHOWN:]:
        # The count is a notice too, so that it shows on the pull request.
        left_out["more notice"] = len(notices[_MOST_SHOWN - 1 :])
        text = f"Not annotated: {tallied(left_out)}. `--format json` has them all."
        notices.insert(0, _command("notice", text, title="cchealth"))
    lines = [*errors[:_MOST_SHOWN], *warnings[:_MOST_SHOWN], *notices[:_MOST_SHOWN]]
    return "\n".join([*lines, f"cchealth: {headline(result)}"]) + "\n"


def _worst_first(findings: list[Finding]) -> list[Finding]:
    """The rules take turns, so that a flood from one can't push out the others. Security comes first."""
    turns = [(turn, finding) for group in by_rule(findings) for turn, finding in enumerate(group)]
    turns.sort(key=lambda pair: (pair[0] > 0, not is_security(pair[1]), pair[0]))
    return [finding for _, finding in turns]


def _annotation(finding: Finding, folder: str) -> str:
    return _command(
        _COMMANDS[finding.severity],
        finding.message,
        file=relative(finding.path, folder),
        line=finding.line,
        col=finding.column,
        title=finding.rule,
    )


def _command(name: str, message: str, **properties: object) -> str:
    """`printable` leaves no line break with which inspected text could start a command of its own."""
    pairs = (
        f"{key}={printable(str(value)).translate(_PROPERTY_ESCAPES)}" for key, value in properties.items()
    )
    return f"::{name} {','.join(pairs)}::{printable(message).replace('%', '%25')}"
