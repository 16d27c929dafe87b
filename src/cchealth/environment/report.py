"""The environment report: one result for every format.

No type here or in `scan.py` has a field for file content. They hold names, absolute paths, counts, line
numbers and cchealth's own sentences, in which `backticks` mark code. Names are other people's text: escape
them. Lists are whole and in the order to show them, so a format cuts them to its own size.
"""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple

from cchealth.environment.plan.results import Plan
from cchealth.environment.scan import Fault, Scan
from cchealth.environment.tokens import Basis, Tokens
from cchealth.model.session import Model

AREA_TITLES = {
    "1": "Inventory",
    "2": "Start-up context",
    "3": "Descriptions",
    "4a": "Body size",
    "4b": "After compaction",
    "5": "Trigger collisions",
    "6": "Hooks",
    "7": "MCP",
    "8": "Instructions and memory",
    "9": "Security",
    "10": "Plugin components",
}


class Status(StrEnum):
    CRITICAL = "critical"
    ATTENTION = "attention"
    HEALTHY = "healthy"

    @classmethod
    def of(cls, *, critical: object, attention: object) -> Status:
        return cls.CRITICAL if critical else cls.ATTENTION if attention else cls.HEALTHY


class Area(NamedTuple):
    id: str
    """`1`, `2`, `3`, `4a`, `4b`, `5` … `10`."""
    title: str
    status: Status | None
    """None where the area is observational."""
    summary: str
    """Its main figures, in a short line without a full stop."""
    notes: tuple[str, ...] = ()
    threshold: str | None = None
    """When a graded area needs attention, and when it is critical."""
    source: str | None = None
    """The page of the client's documentation behind the threshold."""


class Tally(NamedTuple):
    """The six graded areas."""

    healthy: int
    attention: int
    critical: int


class Cost(NamedTuple):
    """One bar of the bill. `id` is a source such as `listing`, or a plugin's id."""

    id: str
    label: str
    tokens: int | None
    basis: Basis


class Startup(NamedTuple):
    """What is in the context before the first prompt."""

    total: Tokens
    """The sum of the known `sources`."""
    share: float
    """Of the model's usable window: 0.1 is a tenth."""
    caveat: str | None
    """The advice to run `/context`. None once it is measured."""
    sources: tuple[Cost, ...]
    """Largest first, unknown last: `system_prompt`, `tools`, `listing`, `agents`, `instructions` (with
    imports), `rules`, `memory`, `output_style`, `session_start`, `mcp`, and any other that `/context` shows.
    Empty ones are left out."""
    plugins: tuple[Cost, ...]
    """Each plugin's part of `listing`, `agents`, `output_style` and `session_start`, largest first."""
    deferred: tuple[Cost, ...]
    """Tool schemas that load when they are searched for. Not in the total."""
    on_demand: tuple[Cost, ...]
    """Skill bodies, scoped rules and nested instructions. Not in the total."""


class ListingEntry(NamedTuple):
    """One line of the skill listing. Widths are in characters, a CJK one counting two."""

    name: str
    source: str
    """A scope such as `user`, `plugin` or `bundled`."""
    plugin: str | None
    path: str | None
    wanted: int
    """Its width with no budget."""
    sent: int
    loses_description: bool
    over_cap: bool
    held_by: str | None = None
    """Why no description of its own is sent: `budget`, `override` or `no-description`."""


class Drift(NamedTuple):
    """The predicted listing against the one last sent, by skill name."""

    client_version: str | None
    compared: int
    sent_bare: tuple[str, ...]
    """Predicted to have their description."""
    sent_whole: tuple[str, ...]
    """Predicted to be bare."""
    not_sent: tuple[str, ...]
    not_predicted: tuple[str, ...]


class ListingBill(NamedTuple):
    """The skill listing against its budget, in characters."""

    budget: int
    entry_cap: int
    wanted: int
    sent: int
    bundled: int
    """The part of `wanted` that the client's own skills take."""
    saturation: float
    """`wanted` over `budget`."""
    entries: tuple[ListingEntry, ...]
    """In the order sent. Unlisted skills are only counted, in `manual_only` and `hidden`."""
    losing_description: tuple[str, ...]
    over_cap: tuple[str, ...]
    largest: tuple[str, ...]
    """The five widest, bundled skills aside."""
    over_twice_mean: tuple[str, ...]
    manual_only: int
    hidden: int
    drift: Drift | None


class Pair(NamedTuple):
    """A candidate has a `similarity` from 0 to 1, and only keywords that are part of its names."""

    skill_a: str
    skill_b: str
    classification: str
    """`DUPLICATE` or `OVERLAP`."""
    shared_keywords: tuple[str, ...]
    note: str
    similarity: float | None


class Overlaps(NamedTuple):
    total_descriptions_analyzed: int
    method: str
    """`tf-idf` and `embeddings` give candidates; `model` is a model's verdict, unchanged."""
    collisions: tuple[Pair, ...]


class Paste(NamedTuple):
    """`text` keeps the file valid when it is put exactly where `action` says."""

    action: str
    text: str


class LeverStep(NamedTuple):
    """Part of a lever's exact edit: run `command`, or do as `action` says at `path`."""

    action: str
    path: str | None = None
    line: int | None = None
    snippet: str | None = None
    """What to add: JSON to merge into a settings file, or a line of frontmatter."""
    command: str | None = None
    paste: Paste | None = None
    """The snippet as it fits into the file as it is now."""


class Lever(NamedTuple):
    """A change, with the effect found by loading the environment again with it made."""

    kind: str
    """`manual-only`, `trim`, `override`, `disable-plugin`, `scope-rule`, `split-instructions`,
    `move-body`, `defer-mcp` or `raise-budget`."""
    area: str
    title: str
    """An imperative, without a full stop."""
    effect: str
    evidence: str
    """Why it is proposed."""
    when: str
    """`start-up` or `on-use`: which load `saving` comes off."""
    saving: Tokens
    """Negative where it costs tokens."""
    restored: tuple[str, ...]
    """The skills that get their description back."""
    steps: tuple[LeverStep, ...]


class Recommendation(NamedTuple):
    severity: str
    """`critical`, `attention` or `info`."""
    area: str | None
    """None for something that doesn't load or work."""
    action: str
    reason: str
    path: str | None = None
    line: int | None = None


class Change(NamedTuple):
    text: str
    better: bool | None
    """None where it is neither."""
    names: tuple[str, ...] = ()
    """All that it is about, where `text` may name only a few."""


class Changes(NamedTuple):
    since: str
    """When the last report was saved: ISO 8601 in UTC."""
    items: tuple[Change, ...]


class Report(NamedTuple):
    client_version: str
    """The version whose behaviour is predicted."""
    project: str
    home: str
    model: Model
    tally: Tally
    top_lever: Lever | None
    faults: tuple[Fault, ...]
    """What silently isn't working: whole files and plugins that are dropped, then errors, then warnings."""
    areas: dict[str, Area]
    startup: Startup
    listing: ListingBill
    collisions: Overlaps
    levers: tuple[Lever, ...]
    """Start-up levers by gain, then on-use ones. They are alternatives: their effects don't add up."""
    recommendations: tuple[Recommendation, ...]
    """Most severe first."""
    changes: Changes | None
    """None when no report was saved for this project."""
    notes: tuple[str, ...]
    """Input that could not be used, and any part of cchealth that failed."""
    scan: Scan
    plan: Plan | None = None
    """What `cchealth tune` would do. None where it could not be made."""
    waiting: tuple[Fault, ...] = ()
    """Faults in what another fault keeps from loading. They will count once that one is mended."""
