"""Levers on instructions, rules, skill bodies and tool schemas."""

import os

from cchealth.changes.edit import Replace
from cchealth.environment.areas.servers import VARIABLE
from cchealth.environment.facts import Facts
from cchealth.environment.levers.candidate import (
    MOST_TASKS,
    LeverCandidate,
    LeverTask,
    field_task,
    is_own,
    one_or_many,
    user_setting,
)
from cchealth.environment.report import LeverStep, Report
from cchealth.model.instructions import Instruction, Reach
from cchealth.syntax.frontmatter import Document, Reading
from cchealth.syntax.source import Span, line_count

# Smaller files aren't worth the work of moving.
_RULE_TOKENS = 300
_IMPORT_TOKENS = 1_000
_INSTRUCTION_TOKENS = 5_000
_EXAMPLE_PATHS = '["src/**"]'


def scope_rules(facts: Facts, report: Report) -> LeverCandidate:
    large = [
        rule
        for rule in _own_at_start(facts)
        if rule.kind == "rule" and rule.document.reading is not Reading.LOST
        if facts.estimate(rule.text) >= _RULE_TOKENS
    ][:MOST_TASKS]
    action = "Put this in the frontmatter, with the files that the rule is about"
    tasks = [field_task(action, rule.document, "paths", _EXAMPLE_PATHS) for rule in large]
    title = f"Scope {one_or_many([os.path.basename(rule.path) for rule in large], 'rule')} with `paths`"
    return LeverCandidate("scope-rule", "8", title, "A rule without `paths` loads in every session.", tasks)


def drop_imports(facts: Facts, report: Report) -> LeverCandidate | None:
    """The imports of the file that brings in most. Each counts with all that it imports in turn."""
    items = _own_at_start(facts)
    weights = {item.path: facts.estimate(item.text) for item in items}
    importers = {item.path: item.imported_at.path for item in items if item.imported_at}
    for path, tokens in list(weights.items()):
        while (path := importers.get(path, "")) in importers:
            weights[path] += tokens
    by_file: dict[str, list[Instruction]] = {}
    for item in items:
        if item.imported_at and item.imported_at.path not in importers:
            by_file.setdefault(item.imported_at.path, []).append(item)
    if not by_file:
        return None
    path = max(by_file, key=lambda path: sum(weights[item.path] for item in by_file[path]))
    imports = sorted(by_file[path], key=lambda item: -weights[item.path])
    if sum(weights[item.path] for item in imports) >= _INSTRUCTION_TOKENS:
        imports = [item for item in imports if weights[item.path] >= _RULE_TOKENS] or imports
    else:
        imports = [item for item in imports if weights[item.path] >= _IMPORT_TOKENS]
    imports = imports[:MOST_TASKS]
    source = next(item.document.source for item in facts.found.instructions if item.path == path)
    tasks = []
    for item in imports:
        line, column = item.imported_at[1:3] if item.imported_at else (1, 1)
        start, name = source.line_span(line).start + column - 1, os.path.basename(item.path)
        action = f"Remove the `@` that imports `{name}` (~{weights[item.path]:,} tokens)"
        tasks.append(LeverTask(LeverStep(action, path, line), [Replace(path, Span(start, start + 1), "")]))
    names = one_or_many([os.path.basename(item.path) for item in imports], "file")
    evidence = "An import loads whole in every session. A plain path is read when it is needed."
    title = f"Stop importing {names} in `{os.path.basename(path)}`"
    return LeverCandidate("split-instructions", "8", title, evidence, tasks)


def split_instructions(facts: Facts, report: Report) -> LeverCandidate:
    most_lines, target = facts.client.context.instruction_lines, "skills, or rules with `paths`"
    tasks = {
        item.path: task
        for item in _own_at_start(facts)
        if item.kind == "instructions"
        if line_count(item.text) > most_lines or facts.estimate(item.text) > _INSTRUCTION_TOKENS
        if (task := _cut(facts, item.document, most_lines, _INSTRUCTION_TOKENS, target))
    }
    title = f"Split {one_or_many([*map(os.path.basename, tasks)], 'instruction file')}"
    evidence = f"Over {most_lines} lines or {_INSTRUCTION_TOKENS:,} tokens, in every session."
    return LeverCandidate("split-instructions", "8", title, evidence, [*tasks.values()])


def move_bodies(facts: Facts, report: Report) -> LeverCandidate:
    most_lines, most_tokens = facts.client.context.skill_lines, facts.client.context.compacted_skill_tokens
    own = {skill.path: skill for skill in facts.found.skills if is_own(skill) and not skill.skip}
    large = [
        own[body.path]
        for body in report.scan.skill_bodies
        if body.path in own and (body.over_line_limit or body.cut_after_compaction)
    ][:MOST_TASKS]
    target = "a file under `references/`, and link to it"
    tasks = {
        s.name: task for s in large if (task := _cut(facts, s.document, most_lines, most_tokens, target))
    }
    title = f"Move part of {one_or_many([*tasks], 'skill')} into references"
    evidence = f"Over {most_lines} lines or {most_tokens:,} tokens, loaded whole on each use."
    return LeverCandidate("move-body", "4a", title, evidence, [*tasks.values()])


def defer_schemas(facts: Facts, report: Report) -> LeverCandidate:
    search = report.scan.env_and_settings.enable_tool_search
    tasks = user_setting(facts, "true", "env", VARIABLE) if search.mode in ("upfront", "auto") else []
    evidence = "Tool schemas load at the start."
    if search.proxy_fallback:
        evidence += " Your proxy must pass `tool_reference` blocks on."
    return LeverCandidate("defer-mcp", "7", "Defer tool schemas until they are needed", evidence, tasks)


def _own_at_start(facts: Facts) -> list[Instruction]:
    """The longest first."""
    own = (item for item in facts.found.instructions if item.reach not in (Reach.MANAGED, Reach.MEMORY))
    return sorted((item for item in own if item.at_start), key=lambda item: -len(item.text))


def _cut(
    facts: Facts, document: Document, most_lines: int, most_tokens: int, target: str
) -> LeverTask | None:
    """Takes off the lines from the first that passes either limit."""
    source, last = document.source, line_count(document.source.text)
    tokens = 0
    for line in range(source.place(document.body_start).line, last + 1):
        tokens += facts.estimate(source.line(line) + "\n")
        if line > most_lines or tokens > most_tokens:
            span = Span(source.line_span(line).start, len(source.text))
            told = LeverStep(
                f"Move lines {line:,} to {last:,}, or as much, into {target}", document.path, line
            )
            return LeverTask(told, [Replace(document.path, span, "")])
    return None
