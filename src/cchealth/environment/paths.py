"""Paths inside the report's sentences, which may be published."""

from __future__ import annotations

import os


def with_familiar_paths(text: str, project: str, home: str) -> str:
    """Each path starts at the project or at `~`, so that none names the user."""
    shorts = {project: "", home: "~/"}
    for folder, short in shorts.items():
        for before in "` ":
            text = text.replace(before + folder + os.sep, before + short)
    return text
