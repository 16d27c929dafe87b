"""A plan in the making: what its steps are proposed from."""

import json
import os
import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from cchealth.changes.edit import Edit, EditError, Replace, Step, applied, together
from cchealth.changes.keys import SetKey
from cchealth.environment.areas.session_start import injected
from cchealth.environment.facts import Facts
from cchealth.environment.levers.candidate import OWN_SCOPES
from cchealth.environment.plan.checkouts import Checkouts
from cchealth.environment.plan.history import DAY, History, Name, Project
from cchealth.files.limits import STATE_FILE_BYTES
from cchealth.files.overlay import Overlay
from cchealth.loader.session import load_session
from cchealth.model.components import Agent, Skill
from cchealth.model.session import Listed, Session
from cchealth.model.skips import Skip
from cchealth.store.journal import Journal
from cchealth.syntax.scalars import as_list, as_mapping, as_tools

TOO_LITTLE_HISTORY = "There is too little history to tell whether you need it."
_TRIAL_DAYS = 30


class ProposedStep(NamedTuple):
    """A step before its effect is known. It is safe alone, whichever other steps are left out."""

    id: str
    title: str
    evidence: str
    edits: Sequence[Step]
    names: Sequence[str] = ()
    caution: str | None = None
    """Why only the user can decide on it."""
    felt_in: Project | None = None
    """Another project to measure it in, where it may change nothing in this one."""
    tidies: str | None = None
    """The effect of a step that changes nothing that loads."""

    @property
    def kind(self) -> str:
        return self.id.partition(":")[0]

    @property
    def edit(self) -> Edit:
        return Edit(self.title, tuple(self.edits))


class WhatIf:
    """The files with these steps taken, and each project as the client would then load it."""

    def __init__(self, facts: Facts, steps: Sequence[ProposedStep], files: Overlay | None = None) -> None:
        self._facts, self.steps = facts, steps
        self.files = files or applied(facts.reader.files, together(step.edit for step in steps))
        self._reader = facts.reader.over(self.files)
        self._sessions = {} if steps else {facts.session.launch.project: facts.session}

    def with_step(self, step: ProposedStep) -> "WhatIf":
        """Replacements count offsets in a file's first text, so those of one file are made at once."""
        replaced = (self.files.real(edit.path) for edit in step.edits if isinstance(edit, Replace))
        files = applied(self.files, step.edit) if self.files.changes.keys().isdisjoint(replaced) else None
        return WhatIf(self._facts, [*self.steps, step], files)

    def session(self, project: Project) -> Session:
        if project.folder not in self._sessions:
            self._sessions[project.folder] = load_session(self._reader, project.launch)
        return self._sessions[project.folder]

    def value(self, path: str, *key: str) -> Any:
        """What a JSON file has at this key, or None."""
        document = self._reader.json(path, "settings", STATE_FILE_BYTES)
        value = None if isinstance(document, Skip) else document.value
        for name in key:
            value = as_mapping(value).get(name)
        return value


class Draft:
    def __init__(self, facts: Facts, keep: Collection[str]) -> None:
        self.facts, self.history = facts, History(facts)
        journal = Journal(facts.session.launch.machine.variables)
        self.keep = journal.kept() | set(keep)
        self.lately_withheld = journal.withheld_since(self.history.today - _TRIAL_DAYS * DAY)
        """The skills that had no description until an earlier plan, and now get their chance."""
        self.here = self.history.here
        self.checkouts = Checkouts(facts)
        self.user_settings = os.path.join(facts.session.launch.machine.config, "settings.json")
        self._injected = injected(facts).by_plugin
        self.start = self.now = WhatIf(facts, ())
        """`now` has the steps that are selected so far."""

    def sessions_at_start(self) -> Iterator[tuple[Project, Session]]:
        return ((project, self.start.session(project)) for project in self.history.projects)

    def hook_tokens(self, session: Session) -> int:
        """What SessionStart hooks add, which only this project's last transcript is read for."""
        if session.launch.project != self.here.folder:
            return 0
        running = {hook.origin.plugin for hook in session.inventory.active_hooks}
        return sum(tokens for plugin, tokens in self._injected.items() if plugin is None or plugin in running)

    def require_editable(self, path: str) -> None:
        """Raises `EditError` where a change can't be made, or would have no effect."""
        self.checkouts.require_open(path)
        if path in self._ignored_settings:
            raise EditError(f"Claude Code ignores `{path}`")

    @cached_property
    def _ignored_settings(self) -> set[str]:
        inventories = (session.inventory for _, session in self.sessions_at_start())
        return {file.path for found in inventories for file in found.settings if file.skip}

    def is_in_use(self, names: Sequence[Name]) -> bool:
        is_kept = any(name in self.keep for _, name in names)
        return is_kept or self.history.is_current(self.history.use_of(names))

    def appended(self, path: str, key: tuple[str, ...], items: Sequence[str]) -> SetKey:
        """The step that adds these to a list in a JSON file."""
        listed = as_list(self.now.value(path, *key))
        return SetKey(path, key, json.dumps(listed + [item for item in items if item not in listed]))

    @cached_property
    def mentioned(self) -> set[str]:
        """The words of the user's instructions and of their own components in use, and what agents preload.

        What these name may be needed on a rare day.
        """
        texts, preloaded = set(), set()
        for _, session in self.sessions_at_start():
            found = session.inventory
            texts |= {item.text for item in found.instructions}
            for item in found.definitions:
                is_own, is_used = item.origin.scope in OWN_SCOPES, self.is_in_use(names_of(item))
                if is_own and is_used:
                    texts.add(item.document.body)
                if isinstance(item, Agent) and (is_own or is_used):
                    preloaded.update(as_tools(item.document.fields.get("skills")))
        return preloaded | {word for text in texts for word in re.findall(r"\w(?:[\w:-]*\w)?", text)}


def names_of(item: Skill | Agent | Listed) -> list[Name]:
    """The names under which a use of it is recorded."""
    if isinstance(item, Agent):
        return [("agent", item.name)]
    skill = item.skill if isinstance(item, Listed) else item
    label = skill.label if isinstance(skill, Skill) else ""
    return [("skill", name) for name in (item.name, label) if name]
