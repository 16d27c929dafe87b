"""Which steps the user takes."""

from collections.abc import Collection
from typing import NamedTuple

from cchealth.environment.plan.draft import Draft, ProposedStep
from cchealth.environment.plan.results import Plan
from cchealth.errors import UsageError
from cchealth.syntax.spelling import nearest

KINDS = (
    *("disable-plugin", "scope-plugin", "disable-server", "duplicate-server", "defer-schemas"),
    *("hide-skills", "manual-skills", "deny-agents", "duplicate-hooks", "dead-rules"),
    *("drop-import", "move-section", "repeated-text", "fit-budget"),
)


class Choice(NamedTuple):
    """`keep` has names. The others have ids, or kinds."""

    keep: Collection[str] = ()
    only: Collection[str] | None = None
    also: Collection[str] = ()
    skip: Collection[str] = ()

    def takes(self, step: ProposedStep, *, is_shared: bool) -> bool:
        """A step with a caution must be named by its id. `also` with a kind allows shared files too."""
        if step.id in self.skip or step.kind in self.skip:
            return False
        if step.id in self.also or step.id in (self.only or ()):
            return True
        if step.caution:
            return False
        return step.kind in self.also or (not is_shared and (self.only is None or step.kind in self.only))


def require_known_steps(ids: Collection[str], plan: Plan) -> None:
    known = [*(step.id for step in plan.steps), *KINDS]
    for unknown in (each for each in ids if each not in known):
        longer = [each for each in known if each.startswith(f"{unknown}@") or f":{unknown}@" in each]
        raise UsageError(f"The plan has no step `{unknown}`. {_hint(longer or nearest(unknown, known))}")


def require_known_names(names: Collection[str], draft: Draft) -> None:
    """A slip in a name would otherwise lose the very thing that was to be kept."""
    known = set()
    for _, session in draft.sessions_at_start() if names else ():
        found = session.inventory
        known |= {item.name for item in (*session.listing.entries, *found.definitions, *found.servers)}
        known |= {name for plugin in found.plugins for name in (plugin.id, plugin.name)}
    for unknown in (name for name in names if name not in known):
        meant = sorted(name for name in known if name.endswith(f":{unknown}")) or nearest(unknown, known)
        raise UsageError(f"No plugin, skill, agent or server is called `{unknown}`. {_hint(meant)}")


def _hint(meant: list[str]) -> str:
    return f"Did you mean `{meant[0]}`?" if meant else "`cchealth tune --verbose` shows them."
