"""The steps of an instruction file: CLAUDE.md, a rule, an import or the memory index."""

import os
from collections.abc import Iterator

from cchealth.environment.why.results import Stage, StepOutcome, TraceStep
from cchealth.environment.why.skills import passed, stopped
from cchealth.files.system import is_within
from cchealth.model.instructions import Instruction
from cchealth.syntax.secrets import mask
from cchealth.syntax.source import Place
from cchealth.syntax.wording import counted, named


def instruction_names(path: str) -> list[str]:
    name = os.path.basename(path)
    return [name, name.removesuffix(".md")]


def instruction_steps(file: Instruction) -> Iterator[TraceStep]:
    if place := file.imported_at:
        yield TraceStep(Stage.FOUND, StepOutcome.PASSED, "Another file imports it.", None, "", *place[:2])
    else:
        yield passed(Stage.FOUND, "It is in a place that the client reads.")
    if file.at_start:
        lines = counted(len(file.text.splitlines()), "line")
        yield passed(Stage.LISTED, f"The model is sent its {lines} at the start of each session.")
    elif file.paths:
        globs = named(map(mask, file.paths), "or")
        text = f"`paths` holds it back until the model reads a file that matches {globs}."
        yield stopped(
            Stage.PATHS,
            "paths",
            text,
            "Open such a file first, or remove `paths`.",
            file.document.place("paths"),
        )
    else:
        yield nested_step(file.path)


def is_nested(path: str, project: str) -> bool:
    """A session doesn't search subfolders, so such a file is known only by its path."""
    is_read = os.path.basename(path) in ("CLAUDE.md", "CLAUDE.local.md") or "/.claude/rules/" in path
    return is_read and is_within(path, project)


def nested_step(path: str) -> TraceStep:
    text = "It belongs to a subfolder, so it loads only once the model reads a file there."
    cure = "Open such a file first, or start the session in that folder."
    return stopped(Stage.PATHS, "nested", text, cure, Place(path))
