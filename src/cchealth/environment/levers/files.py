"""Levers on instructions, rules, skill bodies and tool schemas."""

from __future__ import annotations

import os
from collections.abc import Iterator

from cchealth.changes.edit import Replace
from cchealth.changes.frontmatter_edits import set_field
from cchealth.client.context import COMPACTED_SKILL_TOKENS, INSTRUCTION_LINES, SKILL_LINES
from cchealth.environment.areas.servers import VARIABLE
from cchealth.environment.facts import Facts
from cchealth.environment.levers.listing import is_own
from cchealth.environment.levers.proposal import (
    MOST_STEPS,
    Move,
    Proposal,
    merge_settings,
    one_or_many,
    settings_path,
)
from cchealth.environment.report import LeverStep
from cchealth.environment.scan import Scan
from cchealth.model.components import Scope
from cchealth.model.instructions import Instruction, Reach
from cchealth.syntax.frontmatter import Document, Reading
from cchealth.syntax.source import Span, line_count

# Smaller files aren't worth the work of moving.
_RULE_TOKENS = 300
_IMPORT_TOKENS = 1_000
_INSTRUCTION_TOKENS = 5_000
_EXAMPLE_PATHS = '["src/**"]'


def file_proposals(facts: Facts, scan: Scan) -> Iterator[Proposal]:
    at_start = [item for item in facts.found.instructions if item.at_start]
    own = [item for item in at_start if item.reach not in (Reach.MANAGED, Reach.MEMORY)]
    own.sort(key=lambda item: -len(item.text))
    yield from _scope_rules(facts, [item for item in own if item.kind == "rule"])
    yield from _drop_imports(facts, own)
    yield from _split(facts, [item for item in own if item.kind == "instructions"])
    yield from _move_bodies(facts, scan)
    if scan.env_and_settings.enable_tool_search.mode in ("upfront", "auto"):
        yield from _defer_schemas(facts, scan)


def _scope_rules(facts: Facts, rules: list[Instruction]) -> Iterator[Proposal]:
    large = [
        rule
        for rule in rules
        if rule.document.reading is not Reading.LOST and facts.estimate(rule.text) >= _RULE_TOKENS
    ][:MOST_STEPS]
    action = "Put this in the frontmatter, with the files that the rule is about"
    moves = [
        Move(
            LeverStep(action, *rule.document.place("paths")[:2], snippet=f"paths: {_EXAMPLE_PATHS}"),
            set_field(rule.document, "paths", _EXAMPLE_PATHS),
        )
        for rule in large
    ]
    if moves:
        title = f"Scope {one_or_many([os.path.basename(rule.path) for rule in large], 'rule')} with `paths`"
        yield Proposal.of("scope-rule", "8", title, "A rule without `paths` loads in every session.", moves)


def _drop_imports(facts: Facts, items: list[Instruction]) -> Iterator[Proposal]:
    """The imports of the file that brings in most. Each counts with all that it imports in turn."""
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
        return
    path = max(by_file, key=lambda path: sum(weights[item.path] for item in by_file[path]))
    imports = sorted(by_file[path], key=lambda item: -weights[item.path])
    if sum(weights[item.path] for item in imports) >= _INSTRUCTION_TOKENS:
        imports = [item for item in imports if weights[item.path] >= _RULE_TOKENS] or imports
    else:
        imports = [item for item in imports if weights[item.path] >= _IMPORT_TOKENS]
    imports = imports[:MOST_STEPS]
    source = next(item.document.source for item in facts.found.instructions if item.path == path)
    moves = []
    for item in imports:
        line, column = item.imported_at[1:3] if item.imported_at else (1, 1)
        start = source.line_span(line).start + column - 1
        action = (
            f"Remove the `@` that imports `{os.path.basename(item.path)}` (~{weights[item.path]:,} tokens)"
        )
        moves.append(Move(LeverStep(action, path, line), Replace(path, Span(start, start + 1), "")))
    if moves:
        names = one_or_many([os.path.basename(item.path) for item in imports], "file")
        evidence = "An import loads whole in every session. A plain path is read when it is needed."
        title = f"Stop importing {names} in `{os.path.basename(path)}`"
        yield Proposal.of("split-instructions", "8", title, evidence, moves)


def _split(facts: Facts, items: list[Instruction]) -> Iterator[Proposal]:
    long = [
        item
        for item in items
        if line_count(item.text) > INSTRUCTION_LINES or facts.estimate(item.text) > _INSTRUCTION_TOKENS
    ]
    target = "skills, or rules with `paths`"
    cuts = [
        (item, _cut(facts, item.document, INSTRUCTION_LINES, _INSTRUCTION_TOKENS, target)) for item in long
    ]
    if moves := [move for _, move in cuts if move]:
        names = one_or_many([os.path.basename(item.path) for item, move in cuts if move], "instruction file")
        evidence = f"Over {INSTRUCTION_LINES} lines or {_INSTRUCTION_TOKENS:,} tokens, in every session."
        yield Proposal.of("split-instructions", "8", f"Split {names}", evidence, moves)


def _move_bodies(facts: Facts, scan: Scan) -> Iterator[Proposal]:
    own = {skill.path: skill for skill in facts.found.skills if is_own(skill) and not skill.skip}
    large = [
        own[body.path]
        for body in scan.skill_bodies
        if body.path in own and (body.over_line_limit or body.cut_after_compaction)
    ][:MOST_STEPS]
    target = "a file under `references/`, and link to it"
    cuts = [
        (skill, _cut(facts, skill.document, SKILL_LINES, COMPACTED_SKILL_TOKENS, target)) for skill in large
    ]
    if moves := [move for _, move in cuts if move]:
        names = one_or_many([skill.name for skill, move in cuts if move], "skill")
        evidence = f"Over {SKILL_LINES} lines or {COMPACTED_SKILL_TOKENS:,} tokens, loaded whole on each use."
        yield Proposal.of("move-body", "4a", f"Move part of {names} into references", evidence, moves)


def _cut(facts: Facts, document: Document, most_lines: int, most_tokens: int, target: str) -> Move | None:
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
            return Move(told, Replace(document.path, span, ""))
    return None


def _defer_schemas(facts: Facts, scan: Scan) -> Iterator[Proposal]:
    path = settings_path(facts, Scope.USER, "env", VARIABLE)
    if move := merge_settings(facts, path, {"env": {VARIABLE: "true"}}):
        evidence = "Tool schemas load at the start."
        if scan.env_and_settings.enable_tool_search.proxy_fallback:
            evidence += " Your proxy must pass `tool_reference` blocks on."
        yield Proposal.of("defer-mcp", "7", "Defer tool schemas until they are needed", evidence, [move])
