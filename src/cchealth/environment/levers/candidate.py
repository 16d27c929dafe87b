"""A lever before its effect is known, and the tasks that several of them share."""

import json
import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from cchealth.changes.edit import Edit, Step
from cchealth.changes.frontmatter_edits import set_field
from cchealth.changes.keys import SetKey
from cchealth.environment.facts import Facts
from cchealth.environment.levers.pasting import nested, settings_paste
from cchealth.environment.report import LeverStep, Paste
from cchealth.model.components import Scope, Skill
from cchealth.syntax.frontmatter import Document, Reading
from cchealth.syntax.wording import counted

MOST_TASKS = 50
OWN_SCOPES = (Scope.USER, Scope.PROJECT, Scope.ADDED)


class LeverTask(NamedTuple):
    """One thing to do: as told to the user, and as made on the overlay."""

    told: LeverStep
    made: Sequence[Step]


class LeverCandidate(NamedTuple):
    """One without tasks has found nothing to change."""

    kind: str
    area: str
    title: str
    evidence: str
    tasks: Sequence[LeverTask]

    @property
    def edit(self) -> Edit:
        return Edit(self.title, tuple(step for task in self.tasks for step in task.made))


def is_own(skill: Skill) -> bool:
    """Plugins are replaced on update, and managed files aren't the user's to change."""
    return skill.origin.scope in OWN_SCOPES


def one_or_many(names: Sequence[str], noun: str) -> str:
    """`the unused skill` with its name, or `3 unused skills`."""
    return f"the {noun} `{names[0]}`" if len(names) == 1 else counted(len(names), noun)


def field_task(document: Document, key: str, written: str, remark: str = "") -> LeverTask:
    line = f"{key}: {written}"
    if document.reading is Reading.ABSENT:
        paste = Paste("Paste this above the file's first line", f"---\n{line}\n---")
    elif key in document.fields:
        paste = Paste(f"Replace `{key}` and its value with this", line)
    else:
        paste = Paste("Paste this as a new line right below the first `---`", line)
    paste = paste._replace(action=paste.action + remark)
    told = LeverStep(f"Put this in the frontmatter{remark}", *document.place(key)[:2], line, paste=paste)
    return LeverTask(told, [set_field(document, key, written)])


def settings_path(facts: Facts, scope: Scope, *key: str) -> str | None:
    """The file that sets `key` now, else the user's own file for things of this scope.

    None where that file is the administrator's, or one that the client ignores.
    """
    launch = facts.session.launch
    if place := facts.session.settings.place(*key):
        path = place.path
    elif scope in (Scope.PROJECT, Scope.LOCAL, Scope.ADDED):
        path = os.path.join(launch.project, ".claude", "settings.local.json")
    else:
        path = os.path.join(launch.machine.config, "settings.json")
    closed = (file.path for file in facts.found.settings if file.skip or file.origin.scope is Scope.MANAGED)
    return None if path in closed else path


def settings_task(facts: Facts, path: str, values: dict[str, Any], *inside: str) -> LeverTask:
    """Sets these values at the top of the file, or in the object that `inside` leads to."""
    made = [SetKey(path, (*inside, name), json.dumps(value)) for name, value in values.items()]
    snippet = json.dumps(nested(values, inside), ensure_ascii=False)
    present = next((file.values for file in facts.found.settings if file.path == path), None)
    paste = settings_paste(present, values, inside)
    return LeverTask(LeverStep("Merge this into the settings", path, snippet=snippet, paste=paste), made)


def user_setting(facts: Facts, value: object, *key: str) -> list[LeverTask]:
    """The task that gives the user this setting, if there is a file to take it."""
    path = settings_path(facts, Scope.USER, *key)
    return [settings_task(facts, path, {key[-1]: value}, *key[:-1])] if path else []
