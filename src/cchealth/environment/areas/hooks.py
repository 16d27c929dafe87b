"""§6 Hooks."""

import os
from collections import Counter
from collections.abc import Iterable

from cchealth.client.constants import MANIFEST_FOLDER
from cchealth.environment.facts import Facts
from cchealth.environment.faults import Faults
from cchealth.environment.report import AREA_TITLES, Area
from cchealth.environment.scan import HookInventory, HookRow, SharedTrigger
from cchealth.model.components import Hook
from cchealth.rules.findings import Finding
from cchealth.syntax.redaction import shown_rule
from cchealth.syntax.wording import counted, listed

_ASKING_A_MODEL = ("prompt", "agent")


def hook_inventory(facts: Facts, findings: list[Finding], faults: Faults) -> HookInventory:
    rows = tuple(map(_row, facts.found.active_hooks))
    triggers: dict[tuple[str, str | None], list[str]] = {}
    for row in rows:
        matcher = None if row.matcher == "*" else row.matcher
        triggers.setdefault((row.event, matcher), []).append(row.plugin or row.source)
    issues = (faults.of(finding) for finding in findings if "hook" in finding.rule.split("-"))
    return HookInventory(
        hooks=rows,
        type_counts=ranked(row.type for row in rows),
        event_counts=ranked(row.event for row in rows),
        source_counts=ranked("inline" if row.inline else "file" for row in rows),
        event_collisions=tuple(
            SharedTrigger(*trigger, len(owners), tuple(dict.fromkeys(owners)))
            for trigger, owners in sorted(triggers.items(), key=lambda item: -len(item[1]))
            if len(owners) > 1
        ),
        llm_hooks=sum(row.type in _ASKING_A_MODEL for row in rows),
        without_matcher=sum(row.event in facts.client.hooks.tool_events and not row.matcher for row in rows),
        schema_issues=tuple(issues),
    )


def ranked(names: Iterable[str]) -> dict[str, int]:
    """How often each stands, the most frequent first."""
    return dict(Counter(map(str, names)).most_common())


def hooks_area(hooks: HookInventory) -> Area:
    summary, notes = "None", []
    if hooks.hooks:
        summary = f"{counted(len(hooks.hooks), 'hook')} on {counted(len(hooks.event_counts), 'event')}"
    if hooks.llm_hooks:
        summary += f"; {counted(hooks.llm_hooks, 'calls', 'call')} a model"
        notes.append("A `prompt` or `agent` hook calls a model, and costs tokens, each time that it fires.")
    if hooks.schema_issues:
        summary += f"; {counted(len(hooks.schema_issues), 'finding')}"
    if hooks.event_collisions:
        shared = (f"`{t.event} {t.matcher}`" if t.matcher else f"`{t.event}`" for t in hooks.event_collisions)
        notes.append(f"Hooks that share an event and matcher run at once, in no set order: {listed(shared)}.")
    if hooks.without_matcher:
        notes.append(
            f"{counted(hooks.without_matcher, 'hook on a tool event has', 'hooks on tool events have')} "
            "no matcher, which means every tool."
        )
    return Area("6", AREA_TITLES["6"], None, summary, tuple(notes))


def _row(hook: Hook) -> HookRow:
    origin = hook.origin
    in_manifest = os.path.basename(os.path.dirname(hook.path)) == MANIFEST_FOLDER
    matcher = shown_rule(hook.matcher) if hook.matcher else None
    inline = in_manifest or not origin.plugin
    return HookRow(hook.event, matcher, hook.type, origin.scope, origin.plugin, inline, *hook.place()[:2])
