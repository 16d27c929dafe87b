"""`env --handoff`: what was saved and what is left to do, for the model that drives the command."""

import shlex
from typing import Any

from cchealth.output.delivery.channel import Channel
from cchealth.store.sidecar import Publication

_TITLE = "Context health"
_FAVICON = "🩺"
_CHANNELS = {"artifact.html": "artifact", "html": "local", "md": "markdown"}
_PUBLISHED = (
    "The report is now on claude.ai. To keep it local, pass `--local`, "
    "or ask me to run `cchealth config set artifact false`."
)


def handoff(
    channel: Channel,
    path: str | None,
    screenshot: str | None,
    published: Publication | None,
    summary: str,
    notices: list[str],
) -> dict[str, Any]:
    name = _CHANNELS[channel.kind] if path and channel.kind else "text"
    steps = ["Tell the user what `summary` says."]
    publish = None
    if name == "artifact" and path:
        title = (published and published.title) or _TITLE
        favicon = (published and published.favicon) or _FAVICON
        record = ["cchealth", "report", "published", path, "--title", title, "--favicon", favicon]
        publish = {
            "title": title,
            "favicon": favicon,
            "previous_url": published.url if published else None,
            "record_command": f"{shlex.join(record)} --url URL",
            "disclosure": _PUBLISHED,
        }
        steps = [
            "Publish `path` as an Artifact with `publish.title` and `publish.favicon`, unchanged.",
            "If that fails, run this command again with `--local --screenshot --open` and follow its steps.",
            "Run `publish.record_command` with the Artifact's address in place of URL.",
            "Tell the user what `summary` says, the address, and `publish.disclosure`.",
        ]
    elif name == "local":
        look = ["Look at `screenshot`, and mention anything that is cut off."] if screenshot else []
        steps = [*look, "Tell the user what `summary` says, and that the page is at `path`."]
    elif name == "markdown":
        steps = ["Show the user the Markdown at `path`, and say where it is saved."]
    return {
        "channel": name,
        "path": path,
        "screenshot": screenshot,
        "publish": publish,
        "next": steps,
        "notices": notices,
        "summary": summary,
    }
