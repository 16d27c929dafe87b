"""Shares tasks with forked copies of this process.

A pool takes as long to import and start as a small tree takes to check, and its threads leave a worker idle
while this process is busy. Here each process picks its own next task, and only results travel.
"""

import fcntl
import mmap
import os
import pickle
import select
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import BinaryIO, Generic, NoReturn, TypeVar

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")

_PIPE_BYTES = 1 << 20


class Forks(Generic[_Task, _Result]):
    """Workers take tasks from the front of the list, and this process from its end."""

    def __init__(self, function: Callable[[_Task], _Result], tasks: Sequence[_Task]) -> None:
        self.function, self.tasks = function, tasks
        # Shared memory. It needs no lock: at worst, two processes do the same task.
        self.taken = mmap.mmap(-1, len(tasks))
        self.workers: dict[BinaryIO, int] = {}
        self.done: dict[int, _Result] = {}

    def results(self, workers: int) -> Iterator[_Result]:
        """In order. What a worker leaves undone, by dying or by raising, is done here."""
        try:
            with suppress(OSError):  # Some sandboxes allow no processes.
                for _ in range(workers):
                    self._start()
            own = self._take(range(len(self.tasks))[::-1])
            for index, task in enumerate(self.tasks):
                while index not in self.done and self.workers:
                    if finished := next(own, None):
                        self.done.update([finished])
                    self._receive(timeout=0 if finished else None)
                yield self.done.pop(index) if index in self.done else self.function(task)
        finally:
            for pipe in list(self.workers):
                self._stop(pipe)

    def _take(self, indexes: range) -> Iterator[tuple[int, _Result]]:
        for index in indexes:
            if not self.taken[index]:
                self.taken[index] = 1
                yield index, self.function(self.tasks[index])

    def _start(self) -> None:
        reading, writing = os.pipe()
        with os.fdopen(reading, "rb") as pipe, os.fdopen(writing, "wb") as results:
            # With room for many results, a worker needn't wait until this process has ended its task.
            with suppress(OSError, AttributeError):
                fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
            if not (process := os.fork()):
                self._work(results, [pipe, *self.workers])
            self.workers[os.fdopen(os.dup(reading), "rb")] = process

    def _work(self, results: BinaryIO, inherited: list[BinaryIO]) -> NoReturn:
        try:
            # If these stayed open, a worker whose parent was killed would wait for ever on a full pipe.
            for pipe in inherited:
                pipe.close()
            for finished in self._take(range(len(self.tasks))):
                pickle.dump(finished, results, pickle.HIGHEST_PROTOCOL)
                results.flush()
        finally:
            os._exit(0)

    def _receive(self, timeout: float | None) -> None:
        """Every result that has arrived."""
        while self.workers and (ready := select.select(self.workers, (), (), timeout)[0]):
            for pipe in ready:
                try:
                    self.done.update([pickle.load(pipe)])
                except (EOFError, pickle.UnpicklingError):
                    self._stop(pipe)
            timeout = 0

    def _stop(self, pipe: BinaryIO) -> None:
        pipe.close()
        process = self.workers.pop(pipe)
        # Where the caller ignores SIGCHLD, a worker that has ended is gone already.
        with suppress(ChildProcessError):
            if not os.waitpid(process, os.WNOHANG)[0]:
                os.kill(process, signal.SIGKILL)
                os.waitpid(process, 0)
