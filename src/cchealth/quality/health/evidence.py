"""What the rules have found, looked up by component. Scores don't work it out a second time."""

import os
from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum

from cchealth.analysis.context import Context
from cchealth.analysis.scripts import scripts_of
from cchealth.files.system import is_within
from cchealth.model.components import Agent, HookConfig, Skill
from cchealth.model.skips import Cause, Skip
from cchealth.quality.answers import Answer, fail
from cchealth.rules.findings import Finding, Severity

Component = Skill | Agent | HookConfig


class ScoredRule(StrEnum):
    """The rules whose findings cost points."""

    MISSING_FILE = "missing-file"
    MISSING_COMPONENT = "missing-component"
    UNKNOWN_TOOL = "unknown-tool"
    MISSPELT_KEY = "misspelt-key"
    AGENT_TOOLS_KEY = "agent-tools-key"
    FRONTMATTER_LOST = "frontmatter-lost"
    FRONTMATTER_CUT = "frontmatter-cut"
    DUPLICATE_KEY = "duplicate-key"
    SCRIPT_MISSING = "hook-script-missing"
    SCRIPT_CANNOT_START = "hook-script-cannot-start"
    SCRIPT_SYNTAX = "hook-script-syntax"
    HOOK_PATH = "hook-path"
    HANDLER_UNSUPPORTED = "hook-handler-unsupported"
    HOOK_CONDITION = "hook-condition"
    HOOK_INPUT = "hook-input"
    HOOK_OUTPUT = "hook-output"
    HOOK_VARIABLE = "hook-variable"
    GUARD_EXIT = "hook-guard-exit"
    STOP_LOOP = "hook-stop-loop"
    TEXT_UNSEEN = "hook-text-unseen"
    SCRIPT_IMPORT = "script-import"


# A hook with one of these runs, and doesn't do what it says.
CONTRACT_RULES = (
    *(ScoredRule.HOOK_INPUT, ScoredRule.HOOK_OUTPUT, ScoredRule.HOOK_VARIABLE),
    *(ScoredRule.GUARD_EXIT, ScoredRule.STOP_LOOP, ScoredRule.TEXT_UNSEEN),
)


CAPPING_RULES = frozenset({"prompt-injection", "data-exfil", "destructive", "hardcoded-credential"})


def is_danger(finding: Finding) -> bool:
    return finding.rule in CAPPING_RULES and finding.confidence == "suspicious"


def obstacle(component: Component) -> Skip | None:
    """Why it won't load. Being left out on purpose, or loaded by another path, is no fault."""
    skip = component.skip
    return skip if skip and skip.cause not in (Cause.NOT_PICKED, Cause.SAME_FILE) else None


def failure(
    causes: Sequence[Finding] | Sequence[Skip], cost: Callable[[str, str], Answer] = fail
) -> Answer | None:
    """A failed check that gives the first cause, if there is one."""
    if not causes:
        return None
    first = causes[0]
    more = f" ({len(causes) - 1} more like it.)" if causes[1:] else ""
    return cost((first.reason if isinstance(first, Skip) else first.problem) + more, first.cure)


class RuleEvidence:
    def __init__(self, context: Context, findings: Iterable[Finding]) -> None:
        self.context = context
        self._by_subject: dict[str, list[Finding]] = {}
        self._dangers: list[Finding] = []
        for finding in findings:
            if is_danger(finding):
                self._dangers.append(finding)
            else:
                self._by_subject.setdefault(finding.subject, []).append(finding)

    def found(self, component: Component, *rules: ScoredRule) -> list[Finding]:
        """Errors and warnings: a note is a doubt, not a fault."""
        return [finding for finding in self.noted(component, *rules) if finding.severity is not Severity.INFO]

    def noted(self, component: Component, *rules: ScoredRule) -> list[Finding]:
        """Findings of any severity."""
        return [finding for finding in self._by_subject.get(component.path, ()) if finding.rule in rules]

    def cap(self, component: Component) -> str | None:
        """Why the score may not pass the cap."""
        if skip := obstacle(component):
            return skip.reason
        if not isinstance(component, HookConfig) and component.document.source.is_garbled:
            return "The file is not UTF-8 text, so the model gets nothing that it can read."
        for finding in self.found(component, *CONTRACT_RULES) if isinstance(component, HookConfig) else ():
            if finding.rule == ScoredRule.GUARD_EXIT or "defeats" in finding.arguments:
                return f"The guard on line {finding.line} lets through what it should stop."
        for danger in self._dangers:
            if self._reaches(component, danger.path):
                where = f"{os.path.basename(danger.path)}:{danger.line}"
                return f"A suspicious `{danger.rule}` finding stands at {where}."
        return None

    def _reaches(self, component: Component, path: str) -> bool:
        """Whether a file is the component's own, lies in its skill folder, or is run by one of its hooks."""
        if path == component.path:
            return True
        if component.kind == "skill" and is_within(path, os.path.dirname(component.path)):
            return True
        configs = (config for config in self.context.inventory.hook_configs if config.path == component.path)
        hooks = (hook for config in configs for hook in config.hooks)
        return any(script.path == path for hook in hooks for script in scripts_of(hook, self.context))
