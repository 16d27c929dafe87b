"""The limits of the open Agent Skills specification, under `--profile agentskills`."""

import os
import re
from collections.abc import Iterator

from cchealth.analysis.context import Context
from cchealth.model.components import Skill
from cchealth.rules.components.frontmatter import is_misread
from cchealth.rules.findings import Problem, Severity
from cchealth.rules.registry import rule
from cchealth.syntax.frontmatter import Reading
from cchealth.syntax.source import Place, line_count

_DOCS = "https://agentskills.io/specification"
_PROFILE = "agentskills"
_NAME = re.compile(r"[^\W_]+(?:-[^\W_]+)*")
_LONGEST = {"name": 64, "description": 1024, "compatibility": 500}
_MOST_LINES = 500
_REJECTED = "so other hosts and claude.ai reject this skill"


def _applies(skill: Skill) -> bool:
    return skill.kind == "skill" and not is_misread(skill.document)


@rule("agentskills-name", Severity.ERROR, docs=_DOCS, profile=_PROFILE)
def agentskills_name(skill: Skill) -> Iterator[Problem]:
    """`name` is required, equals the folder's name, and is in kebab-case.

    Bad `skills/brew/SKILL.md`:
        ---
        name: Brew Tea
        description: Brews tea
        ---
        Boil the water.
    Good `skills/brew/SKILL.md`:
        ---
        name: brew
        description: Brews tea
        ---
        Boil the water.
    """
    if not _applies(skill):
        return
    name, folder = skill.document.fields.get("name"), os.path.basename(os.path.dirname(skill.path))
    place = skill.document.place("name")
    if not name or not isinstance(name, str):
        yield Problem(place, f"There is no `name`, {_REJECTED}.", f"Add `name: {folder}`.")
    elif not _NAME.fullmatch(name) or name != name.lower():
        text = f"`name` is not in kebab-case, {_REJECTED}."
        yield Problem(place, text, "Use lower case and single hyphens.")
    elif name != folder:
        text = f"`name` differs from the folder `{folder}`, {_REJECTED}."
        yield Problem(place, text, "Make them the same.", folder=folder)


@rule("agentskills-field", Severity.ERROR, docs=_DOCS, profile=_PROFILE)
def agentskills_field(skill: Skill, context: Context) -> Iterator[Problem]:
    """The frontmatter is strict YAML with a description, only six fields, and values within their limits.

    Bad `skills/brew/SKILL.md`:
        ---
        name: brew
        description: Brews tea
        owner: kitchen
        ---
        Boil the water.
    Good `skills/brew/SKILL.md`:
        ---
        name: brew
        description: Brews tea
        metadata:
          owner: kitchen
        ---
        Boil the water.
    """
    if not _applies(skill):
        return
    document = skill.document
    if document.reading is Reading.REPAIRED:
        yield Problem(document.error_place, f"This is not strict YAML, {_REJECTED}.", "Quote the value.")
    if not skill.described:
        yield Problem(document.place("description"), f"There is no `description`, {_REJECTED}.", "Add one.")
    for key, value in document.fields.items():
        if flaw := _field_flaw(key, value, context):
            yield Problem(document.place(key), f"`{key}` {flaw[0]}, {_REJECTED}.", flaw[1], field=key)


def _field_flaw(key: str, value: object, context: Context) -> tuple[str, str] | None:
    if key not in context.client.fields.open_specification:
        return "is not in the specification", "Remove it, or move it under `metadata`."
    if key == "metadata":
        is_flat = isinstance(value, dict) and all(isinstance(item, str) for item in value.values())
        return None if is_flat else ("is not a map of strings", "Quote each value.")
    if not isinstance(value, str):
        return (
            None if key in ("name", "description") else ("is not a string", "Write it as one line of text.")
        )
    if len(value) > _LONGEST.get(key, len(value)):
        return f"has {len(value):,} characters where {_LONGEST[key]:,} are allowed", "Shorten it."
    return None


@rule("agentskills-size", Severity.INFO, docs=_DOCS, profile=_PROFILE)
def agentskills_size(skill: Skill) -> Iterator[Problem]:
    """The specification advises a body under 500 lines.

    Bad `skills/brew/SKILL.md` (repeated 130 times):
        ---
        name: brew
        description: Brews tea
        ---
    Good `skills/brew/SKILL.md`:
        ---
        name: brew
        description: Brews tea
        ---
        Boil the water.
    """
    if _applies(skill) and (lines := line_count(skill.document.body)) > _MOST_LINES:
        text = f"The body has {lines:,} lines, and all of them load on each use."
        yield Problem(Place(skill.path), text, "Move detail into `references/`.")
