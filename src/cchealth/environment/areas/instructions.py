"""§8 Instructions and memory."""

import os
from collections import deque
from collections.abc import Iterator

from cchealth.client.constants import DOCS
from cchealth.environment.facts import Facts
from cchealth.environment.report import AREA_TITLES, Area, Status
from cchealth.environment.scan import ClaudeMd, InstructionFile, Memory, Scan
from cchealth.files.folder_names import VENDORED
from cchealth.files.system import Kind
from cchealth.loader.instructions import LOCAL_NAME, Instructions
from cchealth.loader.session_instructions import instruction_limits
from cchealth.loader.switches import bare_mode
from cchealth.model.instructions import Instruction, Reach
from cchealth.model.inventory import Inventory
from cchealth.model.skips import Cause
from cchealth.syntax.scalars import code_units
from cchealth.syntax.source import line_count
from cchealth.syntax.wording import counted, named, percent

_MOST_FOLDERS = 3_000
_MARKS = frozenset({"CLAUDE.md", LOCAL_NAME, ".claude"})
_OTHER_PEOPLES = VENDORED | {"target"}
MEMORY_FILLING = 0.5
# Compaction is at risk of thrashing from this many unscoped rules and this many tokens of instructions.
_MANY_RULES = 5
_LONG_CHAIN_TOKENS = 5_000


def instruction_files(facts: Facts) -> tuple[ClaudeMd, tuple[InstructionFile, ...]]:
    """CLAUDE.md files with their imports, and rules."""
    files, nested = facts.reader.files, _nested(facts)
    at_launch = [item for item in facts.found.instructions if item.kind != "memory"]
    known = {files.real(item.path) for item in at_launch}
    items = at_launch + [item for item in nested.instructions if files.real(item.path) not in known]
    logged = {files.real(os.path.abspath(path)) for path in facts.log.paths} if facts.log else None
    rows = [_row(facts, item, logged) for item in items]
    below = [row for row in rows if row.scope == Reach.NESTED]
    skips = (*facts.found.other_skips, *nested.other_skips)
    claude_md = ClaudeMd(
        files=tuple(row for row in rows if row.kind != "rule"),
        always_lines=sum(row.lines for row in rows if row.kind != "rule" and row.load_mode == "always"),
        nested_files=len(below),
        nested_lines=sum(row.lines for row in below),
        excluded=tuple(s.path for s in skips if s.kind == "instructions" and s.cause is Cause.DISABLED),
    )
    return claude_md, tuple(row for row in rows if row.kind == "rule")


def memory(facts: Facts) -> Memory | None:
    item = next((item for item in facts.found.instructions if item.kind == "memory"), None)
    if not item:
        return None
    whole = item.uncut_text or item.text
    lines, characters, limits = line_count(whole), code_units(whole), facts.client.limits
    share = max(lines / limits.memory_lines, characters / limits.memory_characters)
    cut = line_count(item.text) if item.uncut_text else None
    return Memory(item.path, lines, characters, share, cut, facts.file_tokens(item.path, item.text))


def instructions_area(facts: Facts, scan: Scan) -> Area:
    most_lines, limits = facts.client.context.instruction_lines, facts.client.limits
    always = [row for row in (*scan.claude_md.files, *scan.rules) if row.load_mode == "always"]
    long = sum(row.over_line_limit for row in always)
    tokens = sum(row.tokens.tokens or 0 for row in always)
    share = scan.memory.share_of_cap if scan.memory else 0
    status = Status.of(critical=share >= 1, attention=long or share > MEMORY_FILLING)
    files = f"{counted(len(always), 'file')} at the start, ~{tokens:,} tokens"
    parts = [files if always else "No instruction file at the start"]
    if long:
        parts.append(f"{long:,} over {most_lines} lines")
    if scan.memory:
        parts.append(f"memory at {percent(share)} of its cap")
    notes = [*_notes(scan), *map(facts.with_familiar_paths, _log_notes(facts, scan))]
    has_large_bodies = any(body.cut_after_compaction for body in scan.skill_bodies)
    rules = sum(row.kind == "rule" for row in always)
    if has_large_bodies and rules >= _MANY_RULES and tokens >= _LONG_CHAIN_TOKENS:
        notes.append(
            "Large skill bodies, many unscoped rules and a long instruction chain all return after "
            "compaction, and may refill the context at once: a risk of compaction thrashing."
        )
    threshold = (
        f"Attention at an always-loaded file over {most_lines} lines, or memory over half its cap; "
        f"critical at {limits.memory_lines} lines or {limits.memory_characters:,} characters of memory."
    )
    source = DOCS + "memory#write-effective-instructions"
    return Area("8", AREA_TITLES["8"], status, "; ".join(parts), tuple(notes), threshold, source)


def _notes(scan: Scan) -> Iterator[str]:
    if scan.memory and (cut := scan.memory.cut_after_line):
        yield f"`MEMORY.md` is cut after line {cut:,} of {scan.memory.lines:,}: the rest never loads."
    if nested := scan.claude_md.nested_files:
        yield (
            "Below this folder: "
            f"{counted(nested, 'file')} with {counted(scan.claude_md.nested_lines, 'line')}"
            ", loaded when work reaches them and gone after compaction."
        )
    if excluded := scan.claude_md.excluded:
        yield f"`claudeMdExcludes` leaves out {counted(len(excluded), 'file')}."


def _log_notes(facts: Facts, scan: Scan) -> Iterator[str]:
    if not facts.log:
        return
    rows, real = (*scan.claude_md.files, *scan.rules), facts.reader.files.real
    predicted = {real(row.path) for row in rows}
    missing = [row.path for row in rows if row.load_mode == "always" and not row.logged]
    extra = [path for path in facts.log.paths if real(os.path.abspath(path)) not in predicted]
    yield f"The InstructionsLoaded log confirms {counted(sum(bool(row.logged) for row in rows), 'file')}."
    if missing:
        yield f"Predicted to load, but not in the log: {named(missing)}."
    if extra:
        yield f"In the log, but not predicted: {named(extra)}."


def _row(facts: Facts, item: Instruction, logged: set[str] | None) -> InstructionFile:
    lines = line_count(item.text)
    return InstructionFile(
        path=item.path,
        kind=item.kind,
        scope=item.reach,
        load_mode="always" if item.at_start else "on-demand",
        compact_resilient=item.at_start,
        lines=lines,
        tokens=facts.file_tokens(item.path, item.text),
        over_line_limit=item.at_start and lines > facts.client.context.instruction_lines,
        logged=None if logged is None else facts.reader.files.real(item.path) in logged,
    )


def _nested(facts: Facts) -> Inventory:
    """Nearest folders first, so that the bound cuts the deepest."""
    found, launch, settings = Inventory(), facts.session.launch, facts.session.settings
    if settings.switch("CLAUDE_CODE_DISABLE_CLAUDE_MDS") or bare_mode(settings, facts.session.client):
        return found
    limits = instruction_limits(launch, settings)
    instructions = Instructions(found, facts.reader, launch.project, limits, launch.machine.home)
    waiting = deque([launch.project])
    for _ in range(_MOST_FOLDERS):
        entries = facts.reader.files.entries(folder := waiting.popleft())
        if folder != launch.project and not _MARKS.isdisjoint(entries):
            instructions.add_folder(folder, Reach.NESTED, Reach.NESTED)
        waiting += (
            os.path.join(folder, name)
            for name, kind in entries.items()
            if kind is Kind.FOLDER and name[0] != "." and name not in _OTHER_PEOPLES
        )
        if not waiting:
            return found
    facts.notes.append(f"Only the nearest {_MOST_FOLDERS:,} folders were searched for nested instructions.")
    return found
