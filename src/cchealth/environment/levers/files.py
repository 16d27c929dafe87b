"""Levers on instructions, rules, skill bodies and tool schemas."""

import os
from collections import Counter
from collections.abc import Iterator

from cchealth.changes.edit import Replace
from cchealth.environment.areas.servers import VARIABLE, tool_search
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
from cchealth.syntax.source import Place, Span, line_count
from cchealth.syntax.wording import counted

# Smaller files aren't worth the work of moving.
_RULE_TOKENS = 300
IMPORT_TOKENS = 1_000
_INSTRUCTION_TOKENS = 5_000
_SECTION_TOKENS = 150
_EXAMPLE_PATHS = '["src/**"]'


def scope_rules(facts: Facts, report: Report) -> LeverCandidate:
    large = [
        rule
        for rule in own_at_start(facts)
        if rule.kind == "rule" and rule.document.reading is not Reading.LOST
        if facts.estimate(rule.text) >= _RULE_TOKENS
    ][:MOST_TASKS]
    remark = ", with the files that the rule is about"
    tasks = [field_task(rule.document, "paths", _EXAMPLE_PATHS, remark) for rule in large]
    title = f"Scope {one_or_many([os.path.basename(rule.path) for rule in large], 'rule')} with `paths`"
    return LeverCandidate("scope-rule", "8", title, "A rule without `paths` loads in every session.", tasks)


def drop_imports(facts: Facts, report: Report) -> LeverCandidate | None:
    """The imports of the file that brings in most."""
    items = own_at_start(facts)
    weights, imported = import_weights(facts, items), {item.path for item in items if item.imported_at}
    by_file: dict[str, list[Instruction]] = {}
    for item in items:
        if item.imported_at and item.imported_at.path not in imported:
            by_file.setdefault(item.imported_at.path, []).append(item)
    if not by_file:
        return None
    path = max(by_file, key=lambda path: sum(weights[item.path] for item in by_file[path]))
    imports = sorted(by_file[path], key=lambda item: -weights[item.path])
    if sum(weights[item.path] for item in imports) >= _INSTRUCTION_TOKENS:
        imports = [item for item in imports if weights[item.path] >= _RULE_TOKENS] or imports
    else:
        imports = [item for item in imports if weights[item.path] >= IMPORT_TOKENS]
    imports = imports[:MOST_TASKS]
    tasks = []
    for item in imports:
        name = os.path.basename(item.path)
        action = f"Remove the `@` that imports `{name}` (~{weights[item.path]:,} tokens)"
        for place in import_places(item):
            tasks.append(LeverTask(LeverStep(action, *place[:2]), [unimporting(facts, place)]))
    names = one_or_many([os.path.basename(item.path) for item in imports], "file")
    evidence = "An import loads whole in every session. A plain path is read when it is needed."
    title = f"Stop importing {names} in `{os.path.basename(path)}`"
    return LeverCandidate("split-instructions", "8", title, evidence, tasks)


def import_weights(facts: Facts, items: list[Instruction]) -> dict[str, int]:
    """The tokens of each file. An imported one counts with all that it imports in turn."""
    weights = {item.path: facts.estimate(item.text) for item in items}
    importers = {item.path: item.imported_at.path for item in items if item.imported_at}
    for path, tokens in list(weights.items()):
        while (path := importers.get(path, "")) in importers:
            weights[path] += tokens
    return weights


def import_places(item: Instruction) -> list[Place]:
    """It loads for as long as one of them is left."""
    return [item.imported_at, *item.also_imported_at] if item.imported_at else []


def unimporting(facts: Facts, place: Place) -> Replace:
    """Takes out the `@` at this place."""
    source = next(item.document.source for item in facts.found.instructions if item.path == place.path)
    start = source.line_span(place.line).start + place.column - 1
    return Replace(place.path, Span(start, start + 1), "")


def split_instructions(facts: Facts, report: Report) -> LeverCandidate:
    long = [item for item in own_at_start(facts) if item.kind == "instructions" and is_long(facts, item.text)]
    title = f"Split {one_or_many([os.path.basename(item.path) for item in long], 'instruction file')}"
    most_lines = facts.client.context.instruction_lines
    evidence = f"Over {most_lines} lines or {_INSTRUCTION_TOKENS:,} tokens, in every session."
    tasks = [task for item in long for task in _splitting(facts, item)][:MOST_TASKS]
    return LeverCandidate("split-instructions", "8", title, evidence, tasks)


def is_long(facts: Facts, text: str) -> bool:
    most_lines = facts.client.context.instruction_lines
    return line_count(text) > most_lines or facts.estimate(text) > _INSTRUCTION_TOKENS


def movable_sections(facts: Facts, document: Document) -> list[tuple[Span, Span]]:
    """The main sections, largest first: each whole, and without its heading. A lone title is none."""
    sections, text = document.markdown.sections, document.source.text
    levels = Counter(section.level for section in sections)
    level = min((level for level in levels if levels[level] > 1), default=max(levels, default=0))
    main = [section for section in sections if section.level <= level]
    ends = [*(section.start for section in main[1:]), len(text)]
    spans = [
        (Span(section.start, end), Span(section.content.start, end))
        for section, end in zip(main, ends, strict=False)
        if section.level == level and len(sections) > 1
        if facts.estimate(text[section.content.start : end]) >= _SECTION_TOKENS
    ]
    return sorted(spans, key=lambda pair: pair[0].start - pair[0].end)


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
    return deferring(facts)


def deferring(facts: Facts) -> LeverCandidate:
    search = tool_search(facts.session)
    tasks = user_setting(facts, "true", "env", VARIABLE) if search.mode in ("upfront", "auto") else []
    evidence = "Tool schemas load at the start."
    if search.proxy_fallback:
        evidence += " Your proxy must pass `tool_reference` blocks on."
    return LeverCandidate("defer-mcp", "7", "Defer tool schemas until they are needed", evidence, tasks)


def own_at_start(facts: Facts) -> list[Instruction]:
    """The longest first."""
    own = (item for item in facts.found.instructions if item.reach not in (Reach.MANAGED, Reach.MEMORY))
    return sorted((item for item in own if item.at_start), key=lambda item: -len(item.text))


def _splitting(facts: Facts, item: Instruction) -> Iterator[LeverTask]:
    """Whole sections, until the rest is short enough."""
    source, left, target = item.document.source, item.document.source.text, "a skill, or a rule with `paths`"
    for whole, _ in (sections := movable_sections(facts, item.document)):
        text, line = source.text[whole.start : whole.end], source.place(whole.start).line
        action = f"Move this section, of {counted(line_count(text), 'line')}, into {target}"
        yield LeverTask(LeverStep(action, item.path, line), [Replace(item.path, whole, "")])
        if not is_long(facts, left := left.replace(text, "", 1)):
            return
    most_lines = facts.client.context.instruction_lines
    if not sections and (task := _cut(facts, item.document, most_lines, _INSTRUCTION_TOKENS, target)):
        yield task


def _cut(
    facts: Facts, document: Document, most_lines: int, most_tokens: int, target: str
) -> LeverTask | None:
    """Measures the lines from the first that passes either limit. Which parts go is the user's choice."""
    source, last = document.source, line_count(document.source.text)
    tokens = 0
    for line in range(source.place(document.body_start).line, last + 1):
        tokens += facts.estimate(source.line(line) + "\n")
        if line > most_lines or tokens > most_tokens:
            span = Span(source.line_span(line).start, len(source.text))
            action = f"Move whole topics, of about {counted(last - line + 1, 'line')} in all, into {target}"
            told = LeverStep(action, document.path, line)
            return LeverTask(told, [Replace(document.path, span, "")])
    return None
