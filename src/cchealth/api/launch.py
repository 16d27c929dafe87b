"""The arguments that `loaded`, `env` and `why` share."""

import os
from collections.abc import Iterable

from cchealth.client.versions import NEWEST
from cchealth.errors import UsageError
from cchealth.files.system import AnyPath
from cchealth.model.session import Launch, Machine


def launch_of(
    project: AnyPath | None,
    model: str | None,
    plugin_dirs: Iterable[AnyPath],
    add_dirs: Iterable[AnyPath],
    window_size: int | None,
    machine: Machine | None,
) -> Launch:
    if window_size is not None and window_size <= 0:
        raise UsageError("The window size is a number of tokens above 0, such as 200000.")
    return Launch(
        machine or Machine.current(),
        os.path.realpath(_folder(project or ".")),
        NEWEST,
        model,
        tuple(map(_folder, plugin_dirs)),
        tuple(map(_folder, add_dirs)),
        window_size,
    )


def _folder(path: AnyPath) -> str:
    if not os.path.isdir(path):
        raise UsageError(f"{os.fspath(path)} is not a folder.")
    return os.path.abspath(path)
