"""Times commands in turns, so that a busy moment hits them all alike."""

from __future__ import annotations

import os
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

CCHEALTH = str(Path(sys.executable).with_name("cchealth"))


class Command(NamedTuple):
    words: list[str]
    folder: Path
    home: Path
    memory_limit: int | None = None


class Figure(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of the largest process."""


def once(command: Command) -> Figure:
    def limit() -> None:
        if command.memory_limit:
            resource.setrlimit(resource.RLIMIT_AS, (command.memory_limit, command.memory_limit))

    variables = {
        "PATH": "/usr/bin:/bin",
        "LANG": "C.UTF-8",
        "HOME": str(command.home),
        "CCHEALTH_MANAGED_DIR": str(command.home / "managed"),
    }
    started = time.perf_counter()
    with subprocess.Popen(
        command.words,
        cwd=command.folder,
        env=variables,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        preexec_fn=limit if command.memory_limit else None,
    ) as process:
        complaints = process.stderr.read() if process.stderr else b""
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    # 1 is a failed gate. A crash must not pass for a quick run.
    if os.waitstatus_to_exitcode(status) not in (0, 1) or b"Traceback" in complaints:
        sys.exit(f"{' '.join(command.words)} failed:\n{complaints.decode(errors='replace')[-2000:]}")
    return Figure(seconds, usage.ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024))


def in_turns(commands: dict[str, Command], rounds: int) -> dict[str, Figure]:
    """The median time and the highest peak of each."""
    runs: dict[str, list[Figure]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            runs[name].append(once(command))
    return {
        name: Figure(statistics.median(run.seconds for run in found), max(run.megabytes for run in found))
        for name, found in runs.items()
    }
