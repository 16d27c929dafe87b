"""Which form a report takes, and where it goes. A flag beats the config, which beats the default."""

from typing import NamedTuple

from cchealth.store.preferences import Preferences
from cchealth.store.reports import Kind


class Wishes(NamedTuple):
    """The flags. `in_conversation` makes an Artifact the default, where a terminal's is text."""

    format: str | None = None
    artifact: bool = False
    local: bool = False
    open: bool = False
    screenshot: bool = False
    in_conversation: bool = False


class Channel(NamedTuple):
    format: str
    kind: Kind | None
    """What is saved. Text and JSON are not."""
    opens: bool = False


def choose_channel(wishes: Wishes, preferences: Preferences) -> Channel:
    stored = preferences.values
    wants_page = wishes.artifact or wishes.local or wishes.open or wishes.screenshot
    default = "html" if wishes.in_conversation else "text"
    form = wishes.format or ("html" if wants_page else str(stored.get("default_format", default)))
    if form != "html":
        return Channel(form, "md" if form == "md" else None)
    needs_whole_page = wishes.open or wishes.screenshot
    by_default = stored.get("artifact", wishes.in_conversation) and not needs_whole_page
    if not wishes.local and (wishes.artifact or by_default):
        return Channel(form, "artifact.html")
    return Channel(form, "html", wishes.open or bool(stored.get("auto_open")))
