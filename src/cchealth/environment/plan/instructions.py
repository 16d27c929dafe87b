"""Steps on instruction files. They change what the model is told, so they are only ever offered."""

import os
import re
from collections.abc import Iterator

from cchealth.changes.edit import Replace, Write
from cchealth.environment.levers.files import (
    IMPORT_TOKENS,
    import_places,
    import_weights,
    is_long,
    movable_sections,
    own_at_start,
    unimporting,
)
from cchealth.environment.plan.draft import Draft, ProposedStep
from cchealth.files.display import familiar
from cchealth.model.instructions import Instruction
from cchealth.syntax.source import Span, line_count
from cchealth.syntax.wording import counted

_ALWAYS_NEEDED = "Only you can tell whether every session needs it."
_MOST_SECTIONS = 8
_LEAST_REPEATED_TOKENS = 50
_LEAST_REPEATED_CHARACTERS = 60
_PARAGRAPH = r"(?m)^(?![#\s]).*(?:\n(?![#\s]*$|#).*)*\n?"


def import_steps(draft: Draft) -> Iterator[ProposedStep]:
    items = own_at_start(draft.facts)
    weights = import_weights(draft.facts, items)
    for item in items:
        if (place := item.imported_at) and weights[item.path] >= IMPORT_TOKENS:
            yield ProposedStep(
                f"drop-import:{_short(draft, item.path)}",
                f"Stop importing `{item.path}` in `{place.path}`",
                f"The `@` on line {place.line} loads it in every session. A plain path is read when needed.",
                [unimporting(draft.facts, each) for each in import_places(item)],
                caution=_ALWAYS_NEEDED,
            )


def section_steps(draft: Draft) -> Iterator[ProposedStep]:
    """The heading stays, over a pointer. The new file lies beside the old, so that relative paths hold."""
    for item in own_at_start(draft.facts):
        if item.kind != "instructions" or not is_long(draft.facts, item.text):
            continue
        source, new_paths = item.document.source, _free_paths(draft, item.path)
        for whole, below in movable_sections(draft.facts, item.document)[:_MOST_SECTIONS]:
            line, text, path = source.place(whole.start).line, source.text[slice(*whole)], next(new_paths)
            note = f"\nBefore any work on this, read `{os.path.basename(path)}`, in this file's folder.\n"
            yield ProposedStep(
                f"move-section:{_short(draft, item.path)}:{line}",
                f"Move the section at line {line} of `{item.path}` into `{path}`",
                f"Its {counted(line_count(text), 'line')} always load. The heading stays, with a pointer.",
                [
                    Write(path, text.encode("utf-8", "backslashreplace")),
                    Replace(item.path, below, note + "\n" * (below.end < len(source.text))),
                ],
                caution=_ALWAYS_NEEDED,
            )


def repeat_steps(draft: Draft) -> Iterator[ProposedStep]:
    """The copy that stays is in the file that loads first, which reaches the most projects."""
    own, first_in = own_at_start(draft.facts), dict[str, Instruction]()
    for item in (item for item in draft.facts.found.instructions if item.at_start):
        repeated: dict[str, list[Span]] = {}
        for words, span in _paragraphs(item):
            if (first := first_in.setdefault(words, item)) is not item:
                repeated.setdefault(first.path, []).append(span)
        for other, spans in repeated.items() if item in own else ():
            text = "".join(item.document.source.text[slice(*span)] for span in spans)
            line = item.document.source.place(spans[0].start).line
            if draft.facts.estimate(text) >= _LEAST_REPEATED_TOKENS:
                yield ProposedStep(
                    f"repeated-text:{_short(draft, item.path)}:{_short(draft, other)}",
                    f"Remove {counted(len(spans), 'paragraph')} from `{item.path}` that `{other}` has too",
                    f"Both files load in every session. The first is on line {line}.",
                    [Replace(item.path, span, "") for span in spans],
                    caution="Someone who has only this file would lose the text.",
                )


def _paragraphs(item: Instruction) -> Iterator[tuple[str, Span]]:
    """Those that the model is sent, outside code, each with its words evenly spaced."""
    document, sent = item.document, " ".join(item.text.split())
    for found in re.compile(_PARAGRAPH).finditer(document.source.text, document.body_start):
        words = " ".join(found[0].split())
        is_code = document.markdown.fence_at(found.start()) or "```" in words or "~~~" in words
        if len(words) >= _LEAST_REPEATED_CHARACTERS and not is_code and "-->" not in words and words in sent:
            yield words, Span(*found.span())


def _free_paths(draft: Draft, path: str) -> Iterator[str]:
    stem, number = os.path.splitext(path)[0], 0
    while number := number + 1:
        if not draft.facts.reader.files.exists(free := f"{stem}.part-{number}.md"):
            yield free


def _short(draft: Draft, path: str) -> str:
    return familiar(path, draft.here.folder, draft.here.launch.machine.home)
