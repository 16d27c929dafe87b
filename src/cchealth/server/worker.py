"""The one thread that does all of the server's work, so that the checks need no locks."""

import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from queue import Empty, SimpleQueue
from typing import Any, Protocol, TypeVar

from cchealth.server.views import Interrupted

_Result = TypeVar("_Result")


class Chores(Protocol):
    def catch_up(self) -> None:
        """Called whenever no task is waiting, so that a burst of keystrokes costs one check."""

    def pause_seconds(self) -> float: ...

    def on_pause(self, must_stop: Callable[[], bool]) -> None:
        """Called after that long without a task."""


class Worker:
    def __init__(self, chores: Chores) -> None:
        self._chores = chores
        self._tasks: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def submit(self, task: Callable[[], _Result]) -> "Future[_Result | None]":
        """A task that meets a bug gives None, and the log has the traceback."""
        future: Future[_Result | None] = Future()
        self._tasks.put((task, future))
        return future

    def stop(self) -> None:
        self._tasks.put(None)
        self._thread.join()

    def _run(self) -> None:
        while True:
            try:
                waiting = self._tasks.get(timeout=self._chores.pause_seconds())
            except Empty:
                _guarded(lambda: self._chores.on_pause(lambda: not self._tasks.empty()))
                continue
            if waiting is None:
                return
            task, future = waiting
            if future.set_running_or_notify_cancel():
                future.set_result(_guarded(task))
            if self._tasks.empty():
                _guarded(self._chores.catch_up)


def _guarded(task: Callable[[], _Result]) -> _Result | None:
    try:
        return task()
    except Interrupted:
        return None
    except Exception:
        traceback.print_exc()
        return None
