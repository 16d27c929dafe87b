"""A lever before its effect is known, and the tasks that several of them share."""

import json
import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from cchealth.changes.edit import Edit, Step
from cchealth.changes.frontmatter_edits import set_field
from cchealth.changes.keys import SetKey
from cchealth.environment.facts import Facts
from cchealth.environment.report import LeverStep
from cchealth.model.components import Scope, Skill
from cchealth.syntax.frontmatter import Document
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


def field_task(action: str, document: Document, key: str, written: str) -> LeverTask:
    told = LeverStep(action, *document.place(key)[:2], snippet=f"{key}: {written}")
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


def settings_task(path: str, values: dict[str, Any], *inside: str) -> LeverTask:
    """Sets these values at the top of the file, or in the object that `inside` leads to."""
    made = [SetKey(path, (*inside, name), json.dumps(value)) for name, value in values.items()]
    for name in reversed(inside):
        values = {name: values}
    snippet = json.dumps(values, ensure_ascii=False)
    return LeverTask(LeverStep("Merge this into the settings", path, snippet=snippet), made)


def user_setting(facts: Facts, value: object, *key: str) -> list[LeverTask]:
    """The task that gives the user this setting, if there is a file to take it."""
    path = settings_path(facts, Scope.USER, *key)
    return [settings_task(path, {key[-1]: value}, *key[:-1])] if path else []
