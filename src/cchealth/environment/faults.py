"""What silently isn't working: the rules' findings, without what they quote of a command or an import."""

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

_WIDEST_LOSSES = ("settings", "marketplace", "plugin")


def findings_of(facts: Facts) -> list[Finding]:
    """On what loads, and on whatever stops the rest. A lost plugin's other faults cost nothing yet."""
    found = facts.found
    lost_hooks = {id(hook) for config in found.hook_configs if config.skip for hook in config.hooks}

    def matters(subject: Any) -> bool:
        if isinstance(subject, Hook):
            return id(subject) not in lost_hooks
        skip = getattr(subject, "skip", None)
        return not skip or skip.path == subject.path

    context = facts.rule_context()
    findings, _ = with_comments(run_rules(context, matters), lambda _: facts.reader.files, "default")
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
    return not fault.drops, fault.drops not in _WIDEST_LOSSES, not is_error, fault.plugin is not None
