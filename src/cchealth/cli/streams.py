"""Results go to stdout or a file, and all else to stderr."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterator

from cchealth.errors import UsageError
from cchealth.files.atomic import write_atomically
from cchealth.output.log_commands import without_commands
from cchealth.output.terminal import Terminal, printable_lines

_PATIENCE_SECONDS = 1.5
_WIDEST = 120
_WIDTH_WITHOUT_TERMINAL = 100


def terminal(output: str | None) -> Terminal:
    """How to lay out text that is bound for `output`, or for stdout."""
    if output or not sys.stdout.isatty():
        return Terminal(_WIDTH_WITHOUT_TERMINAL, colour=False)
    import shutil

    colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return Terminal(min(shutil.get_terminal_size().columns, _WIDEST), colour)


def emit(text: str | Iterator[str], output: str | None, *, for_runner: bool = False) -> None:
    """A terminal gets its own encoding. Files and pipes get UTF-8, whatever the locale.

    Only text that is `for_runner` may give commands to the runner of a CI job. JSON may come in pieces.
    """
    if isinstance(text, str):
        pieces = iter([text if for_runner else without_commands(text)])
    else:
        pieces = (without_commands(piece, in_json=True) for piece in text)
    data = (piece.encode("utf-8", "backslashreplace") for piece in pieces)
    try:
        if output and os.path.exists(output) and not os.path.isfile(output):
            with open(output, "wb") as stream:
                stream.writelines(data)
        elif output:
            write_atomically(output, data)
        elif sys.stdout.isatty() or not hasattr(sys.stdout, "buffer"):
            sys.stdout.writelines(pieces)
        else:
            sys.stdout.flush()
            sys.stdout.buffer.writelines(data)
            sys.stdout.flush()
    except BrokenPipeError:
        # The reader has seen enough. The exit code must still tell whether the gate passed.
        discard_stdout()
    except OSError as error:
        raise UsageError(f"Can't write {output or 'the result'}: {error.strerror}.") from error


def discard_stdout() -> None:
    """For a closed pipe: Python flushes stdout once more at exit, and would complain then."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def note(text: str) -> None:
    print(without_commands(printable_lines(text)), file=sys.stderr)


@contextlib.contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a function of (done, total). The bar appears on a terminal, once the work has proved long."""
    state: list[int | None] = [0, None]

    def advance(done: int, total: int) -> None:
        state[:] = done, total

    if not sys.stderr.isatty():
        yield advance
        return
    import threading

    finished = threading.Event()

    def show() -> None:
        if finished.wait(_PATIENCE_SECONDS):
            return
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(label, total=None)
            while not finished.wait(0.1):
                bar.update(task, completed=state[0], total=state[1])

    painter = threading.Thread(target=show, daemon=True)
    painter.start()
    try:
        yield advance
    finally:
        finished.set()
        painter.join()
