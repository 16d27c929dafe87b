"""The bundled skills of a client that isn't recorded, from a listing that it really sent."""

import os

from cchealth.client.value import Client
from cchealth.environment.evidence.last_session import SentListing
from cchealth.files.disk import Disk
from cchealth.loader.reader import Reader
from cchealth.loader.session import load_session
from cchealth.model.session import Launch, State


def with_sent_bundled(launch: Launch, sent: SentListing) -> Client | None:
    """None if the listing has no bundled skill.

    A transcript doesn't say where an entry came from, so that session's folder is loaded to rule out its own.
    """
    facts = launch.client.listing
    if os.path.isabs(sent.cwd) and os.path.isdir(sent.cwd):
        launch = launch._replace(project=os.path.realpath(sent.cwd))
    entries = load_session(Reader(Disk(), launch.client), launch).listing.entries
    own = {entry.name for entry in entries if entry.skill and entry.state is not State.UNLISTED}
    if not (names := _bundled_names(launch, sent, own)):
        return None
    widths = {name: sent.widths[name] or facts.bundled_widths.get(name, len(f"- {name}")) for name in names}
    # What a setting or a namesake keeps out of the listing is not thereby gone from the client.
    expected = {entry.name for entry in entries if not entry.skill and entry.state is not State.UNLISTED}
    widths |= {
        name: width
        for name, width in facts.bundled_widths.items()
        if name not in widths and name not in expected
    }
    return launch.client._replace(listing=facts._replace(bundled_widths=widths))


def _bundled_names(launch: Launch, sent: SentListing, own: set[str]) -> list[str]:
    """They come last, after everything that is read from a file."""
    names = list(sent.widths)
    is_known = (name in launch.client.listing.bundled_widths and name not in own for name in names)
    start = first_known = next((index for index, known in enumerate(is_known) if known), len(names))
    while start and names[start - 1] not in own and ":" not in names[start - 1]:
        start -= 1
    follows_plugin = start > 0 and ":" in names[start - 1]
    if not follows_plugin and _may_have_lost_skills(launch, sent.written):
        start = first_known
    return [name for name in names[start:] if name not in own and ":" not in name]


def _may_have_lost_skills(launch: Launch, since: float) -> bool:
    """A skill that was removed since looks like a new bundled one."""
    roots = launch.machine.config, os.path.join(launch.project, ".claude")
    folders = (os.path.join(root, name) for root in roots for name in ("skills", "commands", "workflows"))
    return any(os.path.isdir(folder) and os.path.getmtime(folder) > since for folder in folders)
