"""References that are there and give nothing: stubs, copies, and paths behind a made-up variable."""

import os
import re

from cchealth.changes.edit import Edit, Replace
from cchealth.quality.answers import Gap
from cchealth.quality.reading import ComponentReading
from cchealth.quality.substance.body import COPY, STUB
from cchealth.syntax.source import Place, Span
from cchealth.syntax.wording import named

_IF_ALL_HOLLOW, _FOR_A_VARIABLE = 0.4, 0.15
_MADE_UP = r"(?i)(?<![${])\{\{?skill[_-]?(?:path|dir|directory|root|folder)\}\}?(/[\w./-]*)?"
_SKILL_DIR = "${CLAUDE_SKILL_DIR}"
_HOLLOW = {
    STUB: ("Only a stub, of under 300 characters, is at {}.", "Write it out, or fold it into the body."),
    COPY: ("Another of its references has the same text as {}.", "Keep one, and link that."),
}


def hollow_references(reading: ComponentReading) -> list[Gap]:
    """Each gap's share is of the points for references."""
    files, path = reading.sorted_body.files, reading.document.path
    gaps = []
    for holds, (text, cure) in _HOLLOW.items():
        if hollow := [file for file in files if file.holds == holds]:
            names, share = named(file.written for file in hollow), _IF_ALL_HOLLOW * len(hollow) / len(files)
            gaps.append(Gap(text.format(names), Place(path, hollow[0].line), share, "stubs", cure))
    return gaps + _made_up_variable(reading)


def _made_up_variable(reading: ComponentReading) -> list[Gap]:
    document, text = reading.document, reading.page.text
    if "{skill" not in text and "{SKILL" not in text:
        return []
    uses = list(re.compile(_MADE_UP).finditer(text, document.body_start))
    folder, files = os.path.dirname(document.path), reading.context.files
    own = [use for use in uses if use[1] and files.exists(folder + use[1].rstrip("."))]
    # On its own, the variable is being explained. Before a file that isn't here, it means some other skill.
    if not own or not all(use[1] for use in uses):
        return []
    steps = tuple(Replace(document.path, Span(use.start(), use.start(1)), _SKILL_DIR) for use in own)
    written, place = text[slice(*steps[0].span)], reading.page.place(own[0].start())
    problem = f"Nothing replaces `{written}` in line {place.line}, so the model has to guess the folder."
    cure = f"Write `{_SKILL_DIR}`."
    return [Gap(problem, place, _FOR_A_VARIABLE, "variables", cure, Edit(cure.rstrip("."), steps))]
