"""The steps of one thing's way to the model, up to the one that drops it."""

import os
from collections.abc import Iterator
from functools import cached_property

from cchealth.analysis.scripts import scripts_of
from cchealth.environment.areas.overlaps import collision_entries
from cchealth.environment.facts import Facts
from cchealth.environment.why.agent_tools import agent_steps
from cchealth.environment.why.denial import denial
from cchealth.environment.why.instructions import instruction_steps, nested_step
from cchealth.environment.why.lookup import Subject
from cchealth.environment.why.results import Stage, StepOutcome, Trace, TraceStep
from cchealth.environment.why.servers import server_steps
from cchealth.environment.why.settings import SettingsKey, setting_steps
from cchealth.environment.why.skills import passed, skill_steps, stopped
from cchealth.environment.why.styles import style_step
from cchealth.llm.collisions import Collision
from cchealth.model.components import Agent, Hook, McpServer, OutputStyle, Skill, Workflow
from cchealth.model.instructions import Instruction
from cchealth.model.plugins import Plugin
from cchealth.model.session import Listed, State
from cchealth.model.settings import SettingsFile
from cchealth.model.skips import Cause, Skip
from cchealth.quality.collisions import find_collisions
from cchealth.quality.health.evidence import CONTRACT_RULES, ScoredRule
from cchealth.rules.engine import run_rules
from cchealth.rules.findings import Finding, Severity
from cchealth.syntax.redaction import shown_rule
from cchealth.syntax.secrets import mask
from cchealth.syntax.source import Place
from cchealth.syntax.wording import counted, named

_NOT_FOUND = (
    *(Cause.UNREADABLE, Cause.DANGLING_LINK, Cause.SKILL_FILE_CASE, Cause.SKILL_FLAT_FILE),
    *(Cause.WRONG_FOLDER, Cause.WRONG_EXTENSION, Cause.RESERVED_NAME, Cause.HIDDEN_BY_MANIFEST),
    *(Cause.SKILL_TOO_DEEP, Cause.NOT_PICKED, Cause.HOOKS_UNREAD, Cause.MCP_UNREAD),
    *(Cause.WORKFLOW_ENDING, Cause.SYNCED),
)
_STAGES = {
    **dict.fromkeys(_NOT_FOUND, Stage.FOUND),
    Cause.SHADOWED: Stage.UNIQUE,
    Cause.SAME_FILE: Stage.UNIQUE,
    Cause.DISABLED: Stage.ALLOWED,
}
_ORDER = list(Stage)
# The listing's own step says the same as these rules.
_SAID_ELSEWHERE = ("nobody-can-invoke",)

# These are warnings, but the hook doesn't do what it is there for.
_DEFEATING = (*CONTRACT_RULES, ScoredRule.HOOK_CONDITION, ScoredRule.SCRIPT_IMPORT, ScoredRule.SCRIPT_MISSING)


class Tracer:
    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self._context = facts.rule_context()

    def match(self, subject: Subject) -> Trace:
        if self._is_main(subject):
            subject = subject._replace(skip=None)
        steps = sorted(self._steps(subject), key=lambda step: _ORDER.index(step.stage))
        if subject.skip:
            steps = steps[
                : 1 + next(i for i, step in enumerate(steps) if step.outcome is StepOutcome.STOPPED)
            ]
        reasons = tuple(
            f"{f'{step.path}:{step.line}: ' if step.path else ''}{step.text} {step.cure}".rstrip()
            for step in steps
            if step.outcome is not StepOutcome.PASSED
        )
        works = all(step.outcome is not StepOutcome.STOPPED for step in steps)
        name = mask(subject.name)
        return Trace(name, subject.kind, subject.path, works, reasons, self._text(subject), tuple(steps))

    def _is_main(self, subject: Subject) -> bool:
        """The main agent works even where it is not on offer to itself."""
        main = self.facts.session.main_agent
        return bool(main and subject.kind == "agent" and subject.path == main.path)

    def _steps(self, subject: Subject) -> list[TraceStep]:
        """What was found against it, and a pass for each early stage with nothing against it."""
        if isinstance(subject.item, SettingsKey):
            findings = run_rules(self._context, lambda other: isinstance(other, SettingsFile))
            return list(setting_steps(self.facts, subject.item, findings))
        if isinstance(subject.item, Instruction):
            return [*instruction_steps(subject.item), *self._findings(subject.item)]
        if subject.kind == "instructions" and subject.path and not subject.skip:
            return [nested_step(subject.path)]
        steps = list(self._dropped(subject, subject.skip) if subject.skip else self._loaded(subject))
        taken = {step.stage for step in steps if step.outcome is StepOutcome.STOPPED}
        return [step for step in _early_passes(subject) if step.stage not in taken] + steps

    def _dropped(self, subject: Subject, skip: Skip) -> Iterator[TraceStep]:
        if skip.key[:1] != ("permissions",) and skip.cause is Cause.DISABLED and skip.kind == "agent":
            yield from self._denied(subject)
        is_plugins = skip.kind in ("plugin", "marketplace")
        stage = Stage.PLUGIN if is_plugins else _STAGES.get(skip.cause, Stage.PARSED)
        cause = "plugin-disabled" if is_plugins and skip.cause is Cause.DISABLED else skip.cause
        reason = skip.reason
        if skip.cause is Cause.SHADOWED:
            reason = f"It is shadowed by `{skip.other}`. {reason}"
        yield stopped(stage, cause, mask(reason), mask(skip.cure) or "Undo that, if you want it.", skip.place)

    def _loaded(self, subject: Subject) -> Iterator[TraceStep]:
        item = subject.item
        yield from self._denied(subject)
        if entry := self._entry(subject):
            yield from skill_steps(self.facts, entry)
            yield from self._rivals(entry.name)
        elif isinstance(item, OutputStyle):
            yield style_step(self.facts.session, item)
        elif isinstance(item, Agent) and self._is_main(subject):
            yield passed(Stage.LISTED, "The session runs as this agent.")
        elif isinstance(item, Agent):
            yield from agent_steps(self.facts.session, item)
        elif isinstance(item, Hook):
            is_active = any(hook is item for hook in self.facts.found.active_hooks)
            when = "" if is_active else ", but only while its skill or agent is active"
            text = f"It is registered as a `{item.type}` hook on `{item.event}`{when}."
            paths = (script.path for script in scripts_of(item, self._context))
            if scripts := [os.path.basename(path) for path in paths if path]:
                text += f" It runs {mask(named(scripts))}."
            yield passed(Stage.LISTED, text)._replace(path=item.path, line=item.place().line)
            if condition := item.handler.get("if"):
                yield passed(
                    Stage.LISTED, f"Its `if` lets it run only for calls that match `{mask(condition)}`."
                )
        elif isinstance(item, McpServer):
            yield from server_steps(self.facts.session, item)
        if isinstance(item, Skill | Workflow | OutputStyle | Agent | Hook | McpServer):
            yield from self._findings(item)
        yield from self._stale_copy(item)
        if uses := self._uses(subject):
            yield passed(Stage.USES, uses)

    def _stale_copy(self, item: object) -> Iterator[TraceStep]:
        root = item.root if isinstance(item, Plugin) else getattr(getattr(item, "origin", None), "root", None)
        findings = run_rules(self._context, lambda other: isinstance(other, Plugin) and other.root == root)
        return (_checked(finding) for finding in findings if finding.rule == "stale-cache")

    def _findings(self, item: object) -> Iterator[TraceStep]:
        def is_about_it(other: object) -> bool:
            is_inside = isinstance(item, Instruction) and isinstance(other, Skip) and other.path == item.path
            return other is item or is_inside

        for finding in run_rules(self._context, is_about_it):
            if finding.severity is not Severity.INFO and finding.rule not in _SAID_ELSEWHERE:
                step = _checked(finding)
                # The file loads, whatever is wrong in it.
                yield step._replace(outcome=StepOutcome.CAUTION) if isinstance(item, Instruction) else step

    def _denied(self, subject: Subject) -> Iterator[TraceStep]:
        if denied := denial(self.facts.session, subject.kind, subject.name):
            text = f"The deny rule `{shown_rule(denied[0])}` keeps the model from using it."
            yield stopped(Stage.ALLOWED, "deny-rule", text, "Remove it from `permissions.deny`.", denied[1])

    def _entry(self, subject: Subject) -> Listed | None:
        if isinstance(subject.item, Listed):
            return subject.item
        entries = self.facts.session.listing.entries if isinstance(subject.item, Skill | Workflow) else ()
        return next((entry for entry in entries if entry.skill is subject.item), None)

    def _text(self, subject: Subject) -> str | None:
        if isinstance(subject.item, Agent) and not subject.skip:
            return mask(subject.item.description)
        entry = self._entry(subject)
        return mask(entry.text) if entry and entry.text and entry.state is State.LISTED else None

    @cached_property
    def _collisions(self) -> tuple[Collision, ...]:
        return find_collisions(collision_entries(self.facts.session)).collisions

    def _rivals(self, name: str) -> Iterator[TraceStep]:
        pairs = (pair[:2] for pair in self._collisions if name in pair[:2])
        if rivals := [second if first == name else first for first, second in pairs]:
            text = f"A request meant for it could also match {named(rivals)}."
            yield TraceStep(
                Stage.RIVALS, StepOutcome.CAUTION, text, "collision", "Say in each when to use the other."
            )

    def _uses(self, subject: Subject) -> str | None:
        usage, last = self.facts.usage, None
        if subject.kind in ("skill", "command", "workflow") and usage.is_recorded:
            total, _, last = usage.of_skill(subject.name, getattr(subject.item, "label", ""))
        elif subject.kind in ("agent", "mcp") and usage.transcripts.files_read:
            total = (usage.of_agent if subject.kind == "agent" else usage.of_server)(subject.name)
        else:
            return None
        return f"{counted(total, 'use')} on record{f', the last on {last}' if last else ''}."


def _early_passes(subject: Subject) -> Iterator[TraceStep]:
    origin = getattr(subject.item, "origin", None)
    if isinstance(subject.item, Listed):
        yield passed(Stage.FOUND, "It is bundled with the client.")
    elif subject.kind == "plugin":
        yield passed(Stage.PLUGIN, "It is enabled, and loads.")
        return
    else:
        yield passed(Stage.FOUND, f"In the {origin.scope} scope." if origin else "The file is there.")
        yield passed(Stage.PARSED, "The client can read it.")
    if origin and origin.plugin:
        yield passed(Stage.PLUGIN, f"The plugin `{origin.plugin}` is enabled, and loads.")
    if subject.kind not in ("hook", "instructions"):
        yield passed(Stage.UNIQUE, "Nothing else takes its name.")
    yield passed(Stage.ALLOWED, "No setting stands in its way.")


def _checked(finding: Finding) -> TraceStep:
    """A security finding is a reason for care, not for failure."""
    place = Place(finding.path, finding.line)
    if finding.rule == "frontmatter-lost":
        text = f"The client can't read its YAML frontmatter. {finding.problem}"
        return stopped(Stage.PARSED, finding.rule, text, finding.cure, place)
    step = stopped(Stage.CHECKED, finding.rule, finding.problem, finding.cure, place)
    is_fatal = (finding.severity is Severity.ERROR and not finding.confidence) or finding.rule in _DEFEATING
    return step if is_fatal else step._replace(outcome=StepOutcome.CAUTION)
