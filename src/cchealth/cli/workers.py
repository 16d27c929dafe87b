"""Worker processes, started only once the work has shown that they will pay."""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from cchealth.errors import UsageError

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")

_MOST_PROCESSES = 8
# How long to work alone, and the work that must then be left for workers to pay. A fork takes a few
# milliseconds, but a spawned worker has to import everything again.
_SAMPLE_SECONDS = {"fork": 0.005, "spawn": 0.05}
_WORTH_SECONDS = {"fork": 0.05, "spawn": 0.8}


class Workers:
    """Has the `map` of an executor. This process works too, from the other end of the list."""

    def __init__(self, processes: int | None = None, start_method: str | None = None) -> None:
        if processes is not None and processes < 1:
            raise UsageError("--jobs takes a number from 1 up.")
        usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self.processes = processes or min(usable, _MOST_PROCESSES)
        self.start_method = start_method or ("fork" if sys.platform == "linux" else "spawn")

    def map(self, function: Callable[[_Task], _Result], tasks: Iterable[_Task], /) -> Iterator[_Result]:
        todo = list(tasks)
        sample, worth = _SAMPLE_SECONDS[self.start_method], _WORTH_SECONDS[self.start_method]
        shared = self._forked if self.start_method == "fork" else self._spawned
        started = time.monotonic()
        for done, task in enumerate(todo):
            spent, left = time.monotonic() - started, len(todo) - done
            is_long = spent > sample and spent * left > worth * done
            if self.processes > 1 and left > 1 and is_long:
                yield from shared(function, todo[done:])
                return
            yield function(task)

    def _forked(self, function: Callable[[_Task], _Result], tasks: Sequence[_Task]) -> Iterator[_Result]:
        from cchealth.cli.forks import Forks

        return Forks(function, tasks).results(min(self.processes, len(tasks)) - 1)

    def _spawned(self, function: Callable[[_Task], _Result], tasks: Sequence[_Task]) -> Iterator[_Result]:
        from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
        from multiprocessing import get_context

        try:
            context = get_context(self.start_method)
            pool = ProcessPoolExecutor(self.processes - 1, context, _start, (function, tasks))
            futures = [pool.submit(_do, index) for index in range(len(tasks))]
        except (OSError, NotImplementedError, BrokenExecutor):
            # Some sandboxes allow no processes or semaphores.
            yield from map(function, tasks)
            return
        own: list[_Result] = []
        try:
            for index, future in enumerate(futures):
                while (
                    not future.done()
                    and (last := len(tasks) - len(own) - 1) > index
                    and futures[last].cancel()
                ):
                    own.append(function(tasks[last]))
                if future.cancelled():
                    break
                try:
                    yield future.result()
                except BrokenExecutor:
                    yield function(tasks[index])
            yield from reversed(own)
        finally:
            pool.shutdown(cancel_futures=True)


# A worker gets all tasks once, at its start. They share most of their data.
_work: list[Any] = []


def _start(function: Callable[[Any], Any], tasks: Sequence[Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _work[:] = function, tasks


def _do(index: int) -> Any:
    function, tasks = _work
    return function(tasks[index])
