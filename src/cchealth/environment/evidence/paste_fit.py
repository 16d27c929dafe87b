"""Whether `/context` output is whole, and whether it was taken in the set-up that is being reported on."""

import os
from collections.abc import Collection, Iterator
from typing import NamedTuple

from cchealth.client.constants import LONG_SUFFIX
from cchealth.environment.evidence.context import ContextItem, ContextUsage
from cchealth.loader.tokens import estimate_tokens
from cchealth.model.session import Session, State
from cchealth.syntax.wording import counted, named

# Estimates can be off by half, so only a wider gap than this tells two set-ups apart.
_GAP_FACTOR = 3
_GAP_TOKENS = 100
_AGAIN = "Run `/context` again in this project, and pass all of its output."


class PasteFit(NamedTuple):
    usage: ContextUsage
    """Without the categories that don't fit."""
    estimated: frozenset[str]
    """The categories that it can't vouch for, since they don't fit or were cut off."""
    warnings: tuple[str, ...]


class _Held(NamedTuple):
    """What this set-up has under one category. Each thing has the names that `/context` may give it."""

    category: str
    noun: str
    shown: tuple[ContextItem, ...]
    things: list[tuple[str, ...]]
    tokens: int


def fit_of(usage: ContextUsage, session: Session) -> PasteFit:
    held = list(_held(usage, session))
    lost = _lost_categories(usage, [kind.category for kind in held])
    is_cut = bool(lost) or any(_lacks_items(usage, kind) for kind in held)
    misfits, estimated = [], set(lost)
    if usage.model and usage.model.removesuffix(LONG_SUFFIX) != session.model.id.removesuffix(LONG_SUFFIX):
        misfits.append(f"it was taken on `{usage.model}`, and predictions are for `{session.model.id}`")
    for kind in (kind for kind in held if kind.category not in lost):
        measured, is_whole = usage.categories.get(kind.category, 0), not _lacks_items(usage, kind)
        if not (kind.things or measured):
            continue
        lacks_most = is_whole and 2 * len(_missing(kind)) > len(kind.things)
        factor = 1 if lacks_most else _GAP_FACTOR
        if max(measured, kind.tokens) > min(measured, kind.tokens) * factor + _GAP_TOKENS:
            # A larger figure may be of something that cchealth doesn't see, so it stays.
            estimated |= {kind.category} if measured < kind.tokens else set()
            here = f"{'few' if measured < kind.tokens else 'many'} for {counted(len(kind.things), kind.noun)}"
            misfits.append(f"{measured:,} tokens are too {here}")
        elif is_whole:
            misfits += _name_differences(kind)
    warnings = []
    if is_cut:
        outcome = "so what it lacks is estimated" if lost else "so its totals count, but not each item"
        warnings.append(f"The `/context` output is cut off, {outcome}. {_AGAIN}")
    if misfits:
        outcome = " What it has too little of is estimated." if estimated - lost else ""
        how = "; ".join(misfits)
        warnings.append(f"The `/context` output doesn't fit this home: {how}.{outcome} {_AGAIN}")
    return PasteFit(_without(usage, estimated), frozenset(estimated), tuple(warnings))


def full_path(shown: str, session: Session) -> str:
    """The screen form gives paths from the project or `~`."""
    launch = session.launch
    base = launch.machine.home if shown.startswith("~/") else launch.project
    return os.path.normpath(os.path.join(base, shown.removeprefix("~/")))


def _held(usage: ContextUsage, session: Session) -> Iterator[_Held]:
    found, per_token = session.inventory, session.model.characters_per_token
    agents = [agent for agent in found.agents if not agent.skip]
    tokens = sum(estimate_tokens(f"{agent.name} {agent.description}", per_token) for agent in agents)
    yield _Held("custom_agents", "agent", usage.agents, [(agent.name,) for agent in agents], tokens)

    files = [item for item in found.instructions if item.at_start]
    shown = tuple(item._replace(name=full_path(item.name, session)) for item in usage.memory_files)
    tokens = sum(estimate_tokens(item.text, per_token) for item in files)
    yield _Held("memory_files", "memory file", shown, [(item.path,) for item in files], tokens)

    sent = (entry for entry in session.listing.entries if entry.state is not State.UNLISTED)
    skills = [(e.name, e.skill.label, f"{e.skill.origin.plugin}:{e.skill.label}") for e in sent if e.skill]
    yield _Held("skills", "skill", usage.skills, list(skills), session.listing.sent // per_token)


def _lost_categories(usage: ContextUsage, possible: Collection[str]) -> set[str]:
    """The system prompt comes first and the free space last. An empty category is not shown."""
    shown = usage.categories
    is_full = bool(usage.total and usage.window and usage.total >= usage.window * 0.8)
    if usage.form == "json" or ("system_prompt" in shown and ("free_space" in shown or is_full)):
        return set()
    order = ["system_prompt", "system_tools", "mcp_tools", *possible]
    present = [index for index, name in enumerate(order) if name in shown] or [len(order)]
    reaches_end = not shown.keys().isdisjoint(("messages", "free_space"))
    return {*order[: present[0]], *([] if reaches_end else order[present[-1] + 1 :])}


def _lacks_items(usage: ContextUsage, kind: _Held) -> bool:
    """The screen lists items only under `/context all`. Each is rounded, by up to 10 tokens."""
    if usage.form == "json" or not (usage.form == "markdown" or usage.agents or usage.memory_files):
        return False
    most = sum(item.tokens * 1.1 + 10 if item.tokens is not None else float("inf") for item in kind.shown)
    return most < usage.categories.get(kind.category, 0) * 0.9


def _missing(kind: _Held) -> list[str]:
    shown = {item.name for item in kind.shown}
    return [names[0] for names in kind.things if shown and shown.isdisjoint(names)]


def _name_differences(kind: _Held) -> Iterator[str]:
    if missing := _missing(kind):
        yield f"it lacks the {kind.noun}{'s' * (len(missing) > 1)} {named(missing, most=3)}"
    shown = {item.name for item in kind.shown}
    known = {name for names in kind.things for name in names}
    # Bundled skills come and go with the plan, and only a plugin's can be told from them.
    extra = [name for name in shown if name not in known and (kind.category != "skills" or ":" in name)]
    if extra:
        yield f"it has {counted(len(extra), kind.noun)} that this home doesn't load"


def _without(usage: ContextUsage, categories: set[str]) -> ContextUsage:
    return usage._replace(
        categories={name: size for name, size in usage.categories.items() if name not in categories},
        agents=() if "custom_agents" in categories else usage.agents,
        memory_files=() if "memory_files" in categories else usage.memory_files,
        skills=() if "skills" in categories else usage.skills,
    )
