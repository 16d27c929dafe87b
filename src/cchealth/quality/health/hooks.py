"""The checklist and the suitability of a hook configuration. Nothing here takes reading."""

from collections.abc import Callable

from cchealth.analysis.scripts import scripts_of
from cchealth.model.components import HookConfig
from cchealth.model.skips import Cause, Skip
from cchealth.quality.answers import PASSED, UNWEIGHED, Answer, fail
from cchealth.quality.health.evidence import CONTRACT_RULES, RuleEvidence, ScoredRule, failure
from cchealth.rules.findings import Finding
from cchealth.syntax.json_text import JsonDocument

HandlerChecks = Callable[[HookConfig, RuleEvidence], dict[str, Answer]]
"""The checks that differ by rubric: of the handlers' types and their scripts."""


def hook_answers(config: HookConfig, evidence: RuleEvidence, rubric: HandlerChecks) -> dict[str, Answer]:
    flaws: dict[str, list[Skip]] = {"structure": [], "events": [], "nesting": [], "type": []}
    for skip in (config.skip, *config.dropped):
        if skip and skip.path == config.path and (check := _check_failed_by(skip, config)):
            flaws[check].append(skip)
    empty = fail("It holds no hook that the client keeps.", "Add a hook, or remove the file.")
    answers = rubric(config, evidence)
    return {
        "json": _json(config),
        **{check: failure(flaws[check]) or PASSED for check in ("structure", "events", "nesting")},
        **answers,
        "type": failure(flaws["type"]) or (answers["type"] if config.hooks else empty),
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


def _json(config: HookConfig) -> Answer:
    document = config.document
    if not isinstance(document, JsonDocument) or not document.flaw:
        return PASSED
    line = document.source.place(document.flaw.span.start).line
    return fail(f"Line {line} has {document.flaw.problem}.", "Make it strict JSON.")


def handlers(config: HookConfig, evidence: RuleEvidence) -> dict[str, Answer]:
    has_scripts = any(scripts_of(hook, evidence.context) for hook in config.hooks)
    has_commands = any(hook.command for hook in config.hooks)
    absent = evidence.found(
        config, ScoredRule.SCRIPT_MISSING, ScoredRule.SCRIPT_CANNOT_START, ScoredRule.SCRIPT_IMPORT
    )
    idle = evidence.found(config, ScoredRule.HANDLER_UNSUPPORTED, ScoredRule.HOOK_CONDITION)
    unsound = evidence.found(config, ScoredRule.SCRIPT_SYNTAX, *CONTRACT_RULES)
    return {
        "type": failure(idle) or PASSED,
        "script-syntax": unless_found(unsound, has_commands),
        "script-path": unless_found(evidence.found(config, ScoredRule.HOOK_PATH), has_scripts),
        "script-exists": unless_found(absent, has_scripts),
    }


def unless_found(faults: list[Finding], applies: bool) -> Answer:
    return failure(faults) or (PASSED if applies else UNWEIGHED)
