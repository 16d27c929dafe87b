"""The checklist and the suitability of a hook configuration. Nothing here takes reading."""

from __future__ import annotations

from cchealth.analysis.scripts import scripts_of
from cchealth.llm.questions import FAIL, Verdict
from cchealth.model.components import HookConfig
from cchealth.model.skips import Cause, Skip
from cchealth.quality.health.evidence import PASSED, UNWEIGHED, RuleEvidence, ScoredRule, failure
from cchealth.rules.findings import Finding
from cchealth.syntax.json_text import JsonDocument

_PLUGIN_ROOT = "${CLAUDE_PLUGIN_ROOT}"


def hook_verdicts(config: HookConfig, evidence: RuleEvidence) -> dict[str, Verdict]:
    flaws: dict[str, list[Skip]] = {"structure": [], "events": [], "nesting": [], "type": []}
    for skip in (config.skip, *config.dropped):
        if skip and skip.path == config.path and (check := _check_failed_by(skip, config)):
            flaws[check].append(skip)
    empty = Verdict(FAIL, "It holds no hook that the client keeps.", "Add a hook, or remove the file.")
    return {
        "json": _json(config),
        **{check: failure(flaws[check]) or PASSED for check in ("structure", "events", "nesting")},
        "type": failure(flaws["type"]) or (_type(config, evidence) if config.hooks else empty),
        **(_literal_scripts(config, evidence) if evidence.literal else _scripts(config, evidence)),
        "focus": PASSED if config.hooks else empty,
        "naming": UNWEIGHED,
        "kind": PASSED if config.hooks else UNWEIGHED,
        "siblings": UNWEIGHED,
        "documentation": UNWEIGHED,
    }


def _check_failed_by(skip: Skip, config: HookConfig) -> str | None:
    if skip.cause is Cause.HOOK_SHAPE:
        return "nesting" if len(skip.key) > len(config.key) + 1 else "structure"
    checks = {Cause.HOOKS_UNWRAPPED: "structure", Cause.HOOK_EVENT: "events", Cause.HOOK_HANDLER: "type"}
    return checks.get(skip.cause)


def _json(config: HookConfig) -> Verdict:
    document = config.document
    if not isinstance(document, JsonDocument) or not document.flaw:
        return PASSED
    line = document.source.place(document.flaw.span.start).line
    return Verdict(FAIL, f"Line {line} has {document.flaw.problem}.", "Make it strict JSON.")


def _type(config: HookConfig, evidence: RuleEvidence) -> Verdict:
    if not evidence.literal:
        return failure(evidence.found(config, ScoredRule.HANDLER_UNSUPPORTED)) or PASSED
    for hook in config.hooks:
        if hook.type != "command":
            return Verdict(FAIL, f"A `{hook.event}` hook has type `{hook.type}`.", 'Use `"type": "command"`.')
    return PASSED


def _scripts(config: HookConfig, evidence: RuleEvidence) -> dict[str, Verdict]:
    has_scripts = any(scripts_of(hook, evidence.context) for hook in config.hooks)
    has_commands = any(hook.command for hook in config.hooks)
    absent = evidence.found(config, ScoredRule.SCRIPT_MISSING, ScoredRule.SCRIPT_CANNOT_START)
    return {
        "script-syntax": _verdict(evidence.found(config, ScoredRule.SCRIPT_SYNTAX), has_commands),
        "script-path": _verdict(evidence.found(config, ScoredRule.HOOK_PATH), has_scripts),
        "script-exists": _verdict(absent, has_scripts),
    }


def _literal_scripts(config: HookConfig, evidence: RuleEvidence) -> dict[str, Verdict]:
    def python(rule: ScoredRule) -> Verdict:
        found = [item for item in evidence.found(config, rule) if ".py" in item.problem + item.path[-3:]]
        return _verdict(found, any(".py" in str(hook.handler) for hook in with_scripts))

    with_scripts = [hook for hook in config.hooks if scripts_of(hook, evidence.context)]
    path = PASSED if with_scripts else UNWEIGHED
    for hook in with_scripts:
        if _PLUGIN_ROOT not in str(hook.handler):
            problem = f"A `{hook.event}` hook runs a script without `{_PLUGIN_ROOT}`."
            path = Verdict(FAIL, problem, "Start the script's path with it.")
    return {
        "script-syntax": python(ScoredRule.SCRIPT_SYNTAX),
        "script-path": path,
        "script-exists": python(ScoredRule.SCRIPT_MISSING),
    }


def _verdict(faults: list[Finding], applies: bool) -> Verdict:
    return failure(faults) or (PASSED if applies else UNWEIGHED)
