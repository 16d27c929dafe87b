"""Whether a set of fixes did only good."""

from collections import Counter
from collections.abc import Iterable, Sequence

from cchealth.changes.edit import Move
from cchealth.checking.results import CheckResult
from cchealth.files.system import is_within
from cchealth.quality.health.weighed import score_of_form
from cchealth.rules.findings import Finding, Severity

# While one of these stands, the other faults of its file or plugin can't be seen.
_HIDING = frozenset(
    {"wrong-encoding", "invalid-json", "frontmatter-lost", "misplaced-manifest", "misspelt-key"}
    | {"hook-shape", "hook-event", "hook-handler", "hooks-unwrapped", "mcp-server", "rule-scope-key"}
)
# No fix may bring one of these to light, unless the file was unreadable before.
_BREAKAGE = frozenset({"invalid-json", "frontmatter-lost", "frontmatter-cut", "duplicate-key", "rule-failed"})


def is_improvement(before: CheckResult, after: CheckResult, fixed: Sequence[Finding]) -> bool:
    """Each finding is gone, none was caused, and no component's score fell."""
    moves = [step for f in fixed if f.edit for step in f.edit.steps if isinstance(step, Move)]

    def moved(path: str) -> str:
        return next((move.after(path) for move in moves if is_within(path, move.path)), path)

    def tally(findings: Iterable[Finding]) -> Counter[tuple[str, str]]:
        return Counter((finding.rule, moved(finding.path)) for finding in findings)

    def identities(findings: Iterable[Finding]) -> Counter[tuple[str, ...]]:
        return Counter((moved(finding.path), *finding.identity) for finding in findings)

    old, new = identities(before.findings), identities(after.findings)
    if any(new[key] > old[key] - count for key, count in identities(fixed).items()):
        return False
    remaining = tally(_serious(before.findings)) - tally(fixed)
    for rule, path in tally(_serious(after.findings)) - remaining:
        if not any(_uncovers(f, rule) for f in fixed if _shares_file(moved(f.path), path, after)):
            return False
    scores = {(health.kind, health.path): score_of_form(health) for health in after.components}
    # Unread frontmatter was scored as part of the body, so that score is no measure.
    unread = {finding.path for finding in fixed if finding.rule in ("frontmatter-lost", "wrong-encoding")}
    graded = (health for health in before.components if health.path not in unread)
    # By form alone: substance moves a little with any change of wording, and with the siblings in view.
    return all(scores.get((h.kind, moved(h.path)), 100) >= score_of_form(h) for h in graded)


def _serious(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity is not Severity.INFO]


def _shares_file(fixed: str, found: str, after: CheckResult) -> bool:
    """A hook's file brings its scripts with it."""
    return fixed == found or any(f.path == found and f.subject == fixed for f in after.findings)


def _uncovers(fixed: Finding, rule: str) -> bool:
    if fixed.rule in ("wrong-encoding", "misplaced-manifest"):
        return True
    is_hidden = rule not in _BREAKAGE or (fixed.rule, rule) == ("invalid-json", "duplicate-key")
    return fixed.rule in _HIDING and is_hidden
