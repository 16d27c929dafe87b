"""A launch of the client: where and how it starts, and what it then has."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Mapping
from enum import StrEnum
from typing import Any, NamedTuple

from cchealth.client.constants import MANAGED_FOLDERS
from cchealth.client.value import Client
from cchealth.model.components import OutputStyle, Skill, Workflow
from cchealth.model.inventory import Inventory
from cchealth.model.settings import Settings
from cchealth.syntax.source import Place, Source


class Machine(NamedTuple):
    """The parts of a computer that decide what loads. Pass your own to look at another home."""

    home: str
    managed: str
    variables: Mapping[str, str]
    now: float

    @classmethod
    def current(cls) -> Machine:
        usual = MANAGED_FOLDERS.get(sys.platform, MANAGED_FOLDERS["linux"])
        managed = os.path.abspath(os.environ.get("CCHEALTH_MANAGED_DIR") or usual)
        return cls(os.path.abspath(os.path.expanduser("~")), managed, dict(os.environ), time.time())

    @property
    def config(self) -> str:
        return os.path.abspath(self.variables.get("CLAUDE_CONFIG_DIR") or os.path.join(self.home, ".claude"))

    @property
    def state_file(self) -> str:
        folder = self.config if self.variables.get("CLAUDE_CONFIG_DIR") else self.home
        return os.path.join(folder, ".claude.json")


class Launch(NamedTuple):
    machine: Machine
    project: str
    client: Client
    model: str | None = None
    plugin_dirs: tuple[str, ...] = ()
    add_dirs: tuple[str, ...] = ()
    window_size: int | None = None
    last_model: str | None = None
    """The model of the newest transcript, used when nothing else names one."""
    settings: str | Source | None = None
    """`--settings`: a file's path, or the JSON itself."""
    agents: Mapping[str, Mapping[str, Any]] = {}
    """`--agents`: each definition by its name."""
    agent: str | None = None
    client_chosen_by: str = "the newest recording"
    client_note: str = ""
    """Says so where the user's version isn't recorded, and `client` stands in for it."""


class Model(NamedTuple):
    id: str
    chosen_by: str
    window: int
    """The listing's budget is a share of this."""
    characters_per_token: int
    usable_window: int
    """What `/context` divides by: the window, or the size at which the client compacts if that is less."""


class State(StrEnum):
    LISTED = "listed"
    NAME_ONLY = "name-only"
    UNLISTED = "unlisted"


class Held(StrEnum):
    """What holds a skill's description back from the model."""

    MANUAL_ONLY = "manual-only"
    PATHS = "paths"
    OVERRIDE = "override"
    NO_DESCRIPTION = "no-description"
    BUDGET = "budget"


class Listed(NamedTuple):
    """One skill's lot in the listing. `skill` is None for a bundled one, whose text isn't on disk."""

    name: str
    skill: Skill | Workflow | None
    state: State
    held: Held | None
    text: str | None
    """What it says when it is listed whole."""
    cut: bool
    """Whether `text` was cut at the cap for one entry."""
    full_width: int
    bare_width: int

    @property
    def width(self) -> int:
        return {State.LISTED: self.full_width, State.NAME_ONLY: self.bare_width}.get(self.state, 0)


class Listing(NamedTuple):
    entries: tuple[Listed, ...]
    budget: int
    entry_cap: int
    wanted: int
    """The width that it would have with no budget."""
    sent: int


class ChosenStyle(NamedTuple):
    """`own` is None for a built-in style, whose text isn't on disk."""

    name: str
    own: OutputStyle | None


class MainAgent(NamedTuple):
    """The agent that the session runs as. A built-in one has no `path`. `place` is what chose it."""

    name: str
    path: str | None
    place: Place
    tools: tuple[str, ...] | None
    disallowed_tools: tuple[str, ...]
    model: str


class Session(NamedTuple):
    launch: Launch
    settings: Settings
    state: dict[str, Any]
    """The content of `.claude.json`."""
    model: Model
    inventory: Inventory
    listing: Listing
    installations: dict[str, list[dict[str, Any]]] | None
    """The client's records of installed plugins, by id. None where it can't read them."""
    style: ChosenStyle | None = None
    main_agent: MainAgent | None = None
    managed_text: str = ""
    """The instructions under `claudeMd` in managed settings, where they are sent."""

    @property
    def client(self) -> Client:
        return self.launch.client
