"""What a change gains, from a session without it and one with it. Levers and the plan both measure so."""

from typing import NamedTuple

from cchealth.environment.areas.startup import built_in, loads_upfront, text_load
from cchealth.model.session import Held, Session, State
from cchealth.syntax.wording import counted, listed


class Gain(NamedTuple):
    saved: int
    """Tokens off the start-up load."""
    restored: tuple[str, ...]
    """The skills that get their description back."""
    given_back: int
    """The tokens of those descriptions, less those that others lose."""
    phrases: tuple[str, ...]

    @property
    def told(self) -> str:
        """In a sentence. Empty where nothing changes."""
        text = ", and ".join(self.phrases) if len(self.phrases) <= 2 else listed(self.phrases)
        return text and f"{text[0].upper()}{text[1:]}."


def gain_between(before: Session, after: Session, also_saved: int | None = 0) -> Gain:
    """`also_saved` is what sessions don't show: hook output or MCP schemas. None: schemas of unknown size."""
    saved = startup_tokens(before) - startup_tokens(after) + (also_saved or 0)
    restored, displaced = _given_back(before, after), _given_back(after, before)
    given_back = (sum(restored.values()) - sum(displaced.values())) // before.model.characters_per_token
    phrases, still_without = [], name_only(after)
    if restored:
        left = f" (leaving {still_without:,} without)" if still_without else ""
        phrases.append(
            f"{counted(len(restored), 'skill gets its', 'skills get their')} description back{left}"
        )
    elif name_only(before) and not still_without:
        phrases.append("the listing fits its budget")
    if saved:
        phrases.append(f"every session starts ~{abs(saved):,} tokens {'lighter' if saved > 0 else 'heavier'}")
    elif not phrases and (shorter := before.listing.wanted - after.listing.wanted) > 0:
        phrases.append(f"the listing needs {counted(shorter, 'character')} less")
    if also_saved is None:
        phrases.append("MCP schemas of unknown size leave the start-up load")
    if (stopped := running_servers(before) - running_servers(after)) > 0:
        phrases.append(f"{counted(stopped, 'server no longer starts', 'servers no longer start')}")
    if (silent := len(before.inventory.active_hooks) - len(after.inventory.active_hooks)) > 0:
        phrases.append(f"{counted(silent, 'hook no longer runs', 'hooks no longer run')}")
    return Gain(saved, tuple(restored), given_back, tuple(phrases))


def startup_tokens(session: Session) -> int:
    """The estimate of all that is known without running anything."""
    own = built_in(session)
    tools = own.tools + (own.deferred_tools if loads_upfront(session) else 0)
    return own.system_prompt + tools + text_load(session).total()


def name_only(session: Session) -> int:
    return sum(entry.held is Held.BUDGET for entry in session.listing.entries)


def running_servers(session: Session) -> int:
    return sum(not server.skip for server in session.inventory.servers)


def _given_back(before: Session, after: Session) -> dict[str, int]:
    """The width of each description that the budget held back before, and that is sent after."""
    bare = {entry.name for entry in before.listing.entries if entry.held is Held.BUDGET}
    return {
        entry.name: entry.full_width - entry.bare_width
        for entry in after.listing.entries
        if entry.state is State.LISTED and entry.name in bare
    }
