"""Paths as people read them."""

import os
from collections.abc import Callable
from functools import cache

from cchealth.files.system import relative

Shown = Callable[[str], str]


def shown_from(folder: str) -> Shown:
    """`relative`, for a result that names each path many times."""
    return cache(lambda path: relative(path, folder))


def familiar(path: str, project: str, home: str) -> str:
    """A path as its owner would say it: within the project, under `~`, or whole."""
    if path.startswith(project + os.sep):
        return relative(path, project)
    return "~/" + relative(path, home) if path.startswith(home + os.sep) else path


def with_familiar_paths(text: str, project: str, home: str) -> str:
    """Each path in a sentence starts at the project or at `~`, so that none names the user."""
    shorts = {project: "", home: "~/"}
    for folder, short in shorts.items():
        for before in "` ":
            text = text.replace(before + folder + os.sep, before + short)
    return text
