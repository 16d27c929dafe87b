"""Whether a result passes."""

from cchealth.checking.config import Config
from cchealth.checking.results import CheckResult
from cchealth.rules.findings import Severity
from cchealth.syntax.wording import tallied

FAILING = {"error": (Severity.ERROR,), "warning": (Severity.ERROR, Severity.WARNING), "never": ()}


def gated(result: CheckResult, config: Config) -> CheckResult:
    """The result with its `failures`."""
    failures = []
    counts, new = result.counts, "new " if result.since else ""
    if found := tallied({f"{new}{severity}": counts[severity] for severity in FAILING[config.fail_on]}):
        failures.append(f"{found} (fail-on is {config.fail_on})")
    if config.min_score is not None and result.score is not None and result.score < config.min_score:
        failures.append(f"the score is {result.score:g} (min-score is {config.min_score:g})")
    return result._replace(failures=tuple(failures))
