"""`check` as GitHub workflow commands, which annotate a pull request's lines."""

from cchealth.checking.results import CheckResult
from cchealth.files.system import relative
from cchealth.output.check.wording import headline, shown, unbumped
from cchealth.output.terminal import printable
from cchealth.rules.findings import Severity

_COMMANDS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "notice"}
_PROPERTY_ESCAPES = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def render(result: CheckResult, folder: str, *, verbose: bool) -> str:
    lines = [
        _command(
            _COMMANDS[finding.severity],
            finding.message,
            file=relative(finding.path, folder),
            line=finding.line,
            col=finding.column,
            title=finding.rule,
        )
        for finding in shown(result.findings, verbose)
    ]
    lines += [
        _command("notice", unbumped(item), file=relative(item.path, folder), title="No version bump")
        for item in (result.since.unbumped if result.since else ())
    ]
    lines += [_command("notice", note, title="cchealth") for note in result.notes]
    return "\n".join([*lines, f"cchealth: {headline(result)}"]) + "\n"


def _command(name: str, message: str, **properties: object) -> str:
    """`printable` leaves no line break with which inspected text could start a command of its own."""
    pairs = (
        f"{key}={printable(str(value)).translate(_PROPERTY_ESCAPES)}" for key, value in properties.items()
    )
    return f"::{name} {','.join(pairs)}::{printable(message).replace('%', '%25')}"
