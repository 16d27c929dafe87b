"""The plan as a result. Like the report, it holds names, paths and counts, and no file's content."""

from typing import NamedTuple

APPLY_COMMAND = "cchealth tune --apply"


class StartupLoad(NamedTuple):
    """What a session starts with."""

    tokens: int
    """Estimated, without MCP schemas, whose size is not on disk."""
    described: int
    """Skills that the model is sent with their description."""
    name_only: int
    """Skills whose description doesn't fit the listing's budget."""
    plugins: int
    agents: int
    servers: int


class PlanStep(NamedTuple):
    id: str
    """Its kind, and after a colon what it is about: `disable-plugin:kit@shop`."""
    kind: str
    title: str
    """An imperative, without a full stop."""
    selected: bool
    held_back: str | None
    """Why it is taken only when it is chosen by hand."""
    evidence: str
    effect: str
    """In a sentence, given the selected steps before it."""
    saving: int
    """Tokens off this project's start-up load. Negative where it costs tokens."""
    restored: tuple[str, ...]
    """The skills that get their description back in this project."""
    given_back: int
    """The tokens of those descriptions, less those that others lose. Freed room is often refilled so."""
    names: tuple[str, ...]
    """The plugins, servers, skills or agents that it is about, as `--keep` takes them."""
    files: tuple[str, ...]
    """Those that it changes."""


class OtherProject(NamedTuple):
    path: str
    before: StartupLoad
    after: StartupLoad


class Plan(NamedTuple):
    project: str
    home: str
    before: StartupLoad
    after: StartupLoad
    """With every selected step taken."""
    history: str
    """What the counts of use rest on, as in `60 sessions in 2 projects over 30 days`."""
    steps: tuple[PlanStep, ...]
    """In the order that they are taken. The savings of the selected ones add up."""
    other_projects: tuple[OtherProject, ...]
    """Every other folder that a transcript began in. The user's settings reach them too."""
    kept: tuple[str, ...]
    """The names that no step may touch."""
    notes: tuple[str, ...]
    """What it can't know, and what it had to leave alone."""
    applied: bool = False

    @property
    def selected(self) -> list[PlanStep]:
        return [step for step in self.steps if step.selected]

    @property
    def offered(self) -> list[PlanStep]:
        """The steps that are not selected, with the largest gain first."""
        left = (step for step in self.steps if not step.selected)
        return sorted(left, key=lambda step: -step.saving - step.given_back)

    @property
    def changed_projects(self) -> list[OtherProject]:
        return [each for each in self.other_projects if each.before != each.after]

    @property
    def outcome(self) -> str:
        """What the selected steps come to, in a sentence."""
        before, after = self.before, self.after
        load = f"The start-up load goes from ~{before.tokens:,} to ~{after.tokens:,} tokens"
        if before.tokens == after.tokens:
            load = "The start-up load stays the same here"
        if before.name_only and not after.name_only:
            return f"{load}, and every listed skill has its description."
        if before.name_only != after.name_only:
            return (
                f"{load}, and skills without a description from {before.name_only:,} to {after.name_only:,}."
            )
        return f"{load}."


class Undone(NamedTuple):
    applied_at: str
    """ISO 8601, in UTC."""
    restored: tuple[str, ...]
    """The files that are as they were, to the byte."""
    merged: tuple[str, ...]
    """The files that had changed since. Only the plan's own changes were taken out of them."""
    conflicts: tuple[str, ...]
    """A sentence for each change that was left, because something else changed the same place."""
    old_bytes_in: str | None
    """After a conflict, the file that still holds what the plan had replaced."""
    earlier_plans: int
    """How many more can be undone."""
