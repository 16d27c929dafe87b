import os
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import pytest
from trees import build, skill

from cchealth import check
from cchealth.cli import workers


@pytest.fixture
def tree(tmp_path):
    for n in range(30):
        files = {
            ".claude-plugin/plugin.json": {"name": f"p{n}"},
            "skills/a/SKILL.md": skill(f"Use when: {n}"),
        }
        build(tmp_path / f"p{n}", files)
    return tmp_path


@pytest.fixture
def eager(monkeypatch):
    monkeypatch.setattr(workers, "_SAMPLE_SECONDS", {"fork": -1, "spawn": -1})
    monkeypatch.setattr(workers, "_WORTH_SECONDS", {"fork": -1, "spawn": -1})


@pytest.mark.parametrize("start_method", ["fork", "spawn"])
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_workers_give_the_result_of_one_process(tree, start_method, eager):
    assert check(tree, executor=workers.Workers(2, start_method)) == check(tree)


def test_any_executor_gives_the_same_result(tree):
    for executor in (ThreadPoolExecutor(2), ProcessPoolExecutor(2, get_context("spawn"))):
        with executor:
            assert check(tree, executor=executor) == check(tree)


def dies_in_a_worker(task):
    parent, number = task
    return number if os.getpid() == parent else os._exit(1)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_worker_that_dies_loses_no_task(eager):
    tasks = [(os.getpid(), number) for number in range(9)]
    assert list(workers.Workers(2, "fork").map(dies_in_a_worker, tasks)) == list(range(9))


def fails_on_three(number):
    return 1 / (number - 3)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_task_that_raises_does_so_in_the_caller_and_leaves_no_process(eager, monkeypatch):
    forks, fork = [], os.fork
    monkeypatch.setattr(os, "fork", lambda: forks.append(fork()) or forks[-1])
    with pytest.raises(ZeroDivisionError):
        list(workers.Workers(3, "fork").map(fails_on_three, range(50)))
    assert len(forks) == 2
    for process in forks:
        with pytest.raises(ChildProcessError):
            os.waitpid(process, os.WNOHANG)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_results_larger_than_a_pipe_come_whole_and_in_order(eager):
    sizes = [3_000_000, 0, 70_000, 1, 2_000_000, 5]
    assert list(workers.Workers(3, "fork").map(bytes, sizes)) == list(map(bytes, sizes))


def test_where_no_process_may_start_the_caller_does_it_all(eager, monkeypatch):
    def refuse():
        raise PermissionError

    monkeypatch.setattr(os, "fork", refuse)
    assert list(workers.Workers(2, "fork").map(abs, [-1, 2, -3])) == [1, 2, 3]
