"""What silently isn't working: the rules' findings, without what they quote of a command or an import."""

from collections.abc import Callable, Sequence
from typing import Any

from cchealth.checking.inline import with_comments
from cchealth.environment.facts import Facts
from cchealth.environment.scan import Fault
from cchealth.files.system import lineage
from cchealth.model.components import Hook
from cchealth.model.skips import Cause, Skip
from cchealth.rules.engine import run_rules
from cchealth.rules.findings import Finding, Severity
from cchealth.rules.registry import all_rules
from cchealth.syntax.secrets import mask

WIDEST_LOSSES = ("settings", "marketplace", "plugin")


def findings_of(facts: Facts) -> list[Finding]:
    """On what loads, and on whatever stops the rest. A lost plugin's other faults cost nothing yet."""
    obstacle = _obstacles(facts)
    return _findings(facts, lambda subject: not obstacle(subject))


def waiting_findings(facts: Facts, faults: Sequence[Fault]) -> list[Finding]:
    """On what one of these faults keeps from loading."""
    obstacle, places = _obstacles(facts), {(fault.path, fault.line) for fault in faults if fault.drops}

    def waits(subject: Any) -> bool:
        return bool((skip := obstacle(subject)) and skip.place[:2] in places)

    return _findings(facts, waits) if places else []


def _obstacles(facts: Facts) -> Callable[[Any], Skip | None]:
    """Gives what stops a subject, unless that is a fault of its own file."""
    of_hooks = {id(hook): config.skip for config in facts.found.hook_configs for hook in config.hooks}

    def obstacle(subject: Any) -> Skip | None:
        if isinstance(subject, Hook):
            return of_hooks.get(id(subject))
        skip: Skip | None = getattr(subject, "skip", None)
        return skip if skip and skip.path != subject.path else None

    return obstacle


def _findings(facts: Facts, wanted: Callable[[Any], bool]) -> list[Finding]:
    findings, _ = with_comments(
        run_rules(facts.rule_context(), wanted), lambda _: facts.reader.files, "default"
    )
    return [finding for finding in findings if not finding.hidden_by]


class Faults:
    """Turns findings into faults."""

    def __init__(self, facts: Facts) -> None:
        found, self._familiar = facts.found, facts.with_familiar_paths
        self._skips = {skip.place[:3]: skip for skip in found.skips if skip.cause is not Cause.DISABLED}
        self._plugins = {plugin.root: plugin.name for plugin in found.plugins if plugin.root}

    def plugin_at(self, path: str) -> str | None:
        return next((self._plugins[folder] for folder in lineage(path) if folder in self._plugins), None)

    def of(self, finding: Finding) -> Fault:
        skip = self._skip_behind(finding)
        problem, cure = (self._familiar(mask(text)) for text in (finding.unquoted, finding.cure))
        drops = skip.kind if skip and finding.severity is Severity.ERROR else None
        plugin = self.plugin_at(finding.path)
        return Fault(finding.rule, finding.severity, drops, problem, cure, finding.path, finding.line, plugin)

    def serious(self, findings: list[Finding]) -> tuple[Fault, ...]:
        faults = (self.of(f) for f in findings if f.severity is not Severity.INFO and not f.confidence)
        return tuple(sorted(faults, key=_urgency))

    def _skip_behind(self, finding: Finding) -> Skip | None:
        skip = self._skips.get((finding.path, finding.line, finding.column))
        rule = all_rules().get(finding.rule)
        is_about_it = skip and rule and (skip.cause in rule.subjects or skip.kind == "agent")
        return skip if is_about_it else None


def _urgency(fault: Fault) -> tuple[bool, ...]:
    """The widest losses first, and the user's own files before a plugin's."""
    is_error = fault.severity == Severity.ERROR
    return not fault.drops, fault.drops not in WIDEST_LOSSES, not is_error, fault.plugin is not None
