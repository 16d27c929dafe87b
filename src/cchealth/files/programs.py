"""Running one of the user's own programs (Chrome, the client) so that it can never hang cchealth."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cchealth.files.saved_text import MAX_SAVED_BYTES


class Run(NamedTuple):
    """`failure` completes a sentence about the program ("exited with status 1"); None on success."""

    output: bytes
    failure: str | None


def find_program(name: str, variables: Mapping[str, str]) -> str | None:
    """The program at the path `name`, or by that name on the `PATH` of `variables`.

    Relative `PATH` entries are left out: they would run a file of the inspected project.
    """
    if os.path.dirname(name):
        return shutil.which(os.path.abspath(name))
    folders = [folder for folder in variables.get("PATH", "").split(os.pathsep) if os.path.isabs(folder)]
    found = shutil.which(name, path=os.pathsep.join(folders))
    return found if found and os.path.isabs(found) else None


def run_program(command: Sequence[str], variables: Mapping[str, str], *, cwd: str, timeout: float) -> Run:
    """Run `command` with exactly `variables`. Its error output, which may hold secrets, is dropped."""
    try:
        # A file, because a pipe stays open for as long as any grandchild lives.
        with tempfile.TemporaryFile() as output:
            process = subprocess.Popen(
                command,
                cwd=cwd,
                env=variables,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
            try:
                status = process.wait(timeout)
            except subprocess.TimeoutExpired:
                return Run(b"", f"did not finish within {timeout:g} s")
            finally:
                if process.returncode is None:
                    end_with_children(process)
            output.seek(0)
            return Run(output.read(MAX_SAVED_BYTES), f"exited with status {status}" if status else None)
    except OSError as error:
        return Run(b"", f"could not be started ({error.strerror})")


def end_with_children(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
