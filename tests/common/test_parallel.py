import multiprocessing
import os
import signal
import sys
import threading
import time

import psutil
import pytest

from segassess_common import parallel
from segassess_common.errors import InputError, log
from segassess_common.parallel import map_processes, map_threads, worker_count
from tests.common.reading import python

forks = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the workers are threads")


@pytest.mark.parametrize("mapper", [map_processes, map_threads])
@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.parametrize("count", [0, 1, 3, 200])
def test_results_keep_their_order(mapper, workers, count):
    def work(item):
        time.sleep(0.02 * (item == 1))
        return item * item

    assert list(mapper(work, range(count), workers)) == [item * item for item in range(count)]


def test_threads_stay_only_a_little_ahead():
    started = []
    for item in map_threads(lambda item: item, (started.append(n) or n for n in range(100)), 2):
        assert len(started) <= item + 5


@forks
def test_work_is_shared_and_its_warnings_arrive_in_order(caplog):
    pids = set(map_processes(lambda item: log.warning("%d", item) or os.getpid(), range(50), 2))
    assert len(pids - {os.getpid()}) == 2
    assert caplog.messages == list(map(str, range(50)))


def test_the_first_error_is_the_one_raised():
    def work(item):
        time.sleep(0.05 * (item == 7))
        if item >= 7:
            raise InputError(f"item {item}")

    with pytest.raises(InputError) as raised:
        list(map_processes(work, range(20), 3))
    assert str(raised.value) == "item 7"
    assert not multiprocessing.active_children()


@forks
def test_a_result_that_cannot_be_sent_is_an_error():
    with pytest.raises(RuntimeError, match="local object"):
        list(map_processes(lambda item: lambda: item, range(9), 2))


@forks
@pytest.mark.parametrize("in_mid_reply", [False, True])
def test_a_killed_worker_is_an_error(in_mid_reply):
    def work(item):
        if item == 5 and in_mid_reply:
            type(multiprocessing.Pipe()[0]).send = lambda pipe, _: (os.write(pipe.fileno(), b"\0\0\1\0ab"), work(-1))
        elif item == -1 or item == 5:
            os.kill(os.getpid(), signal.SIGKILL)

    with pytest.raises(ChildProcessError, match="killed"):
        list(map_processes(work, range(20), 2))
    assert not multiprocessing.active_children()


BUSY = """
    import os, time
    from segassess_common.parallel import map_processes

    list(map_processes(lambda item: (os.write(1, b"%d\\n" % os.getpid()), time.sleep(600)), range(4), 2))
"""


@forks
@pytest.mark.parametrize("ctrl_c", [True, False])
def test_no_worker_outlives_the_run(ctrl_c):
    with python(BUSY, start_new_session=True) as process:
        workers = [psutil.Process(int(process.stdout.readline())) for _ in range(2)]
        if ctrl_c:
            os.killpg(process.pid, signal.SIGINT)  # a terminal signals the whole group
        else:
            process.kill()
        errors = process.communicate(timeout=60)[1]  # the pipes close only when the workers are gone too
    assert errors.count("KeyboardInterrupt") == ctrl_c
    assert len({worker.pid for worker in workers}) == 2


@pytest.mark.parametrize(("text", "quota"), [("150000 100000\n", 2), ("max 100000\n", None)])
def test_a_containers_quota(tmp_path, monkeypatch, text, quota):
    (tmp_path / "cpu.max").write_text(text)
    monkeypatch.setattr(parallel, "CPU_QUOTA", tmp_path / "cpu.max")
    assert parallel._cpu_quota() == quota
    monkeypatch.setattr(parallel, "_QUOTA", 1)
    assert (worker_count(None), worker_count(5)) == (1, 5)


@pytest.fixture
def command_without_forks(monkeypatch):
    monkeypatch.setattr(parallel, "_can_fork", lambda: False)
    monkeypatch.setattr(parallel, "is_the_program", lambda: True)
    monkeypatch.setattr(parallel, "SECONDS_WORTH_SPAWNING", -1)
    monkeypatch.setattr(parallel, "TRIED_PER_WORKER", 2)


@pytest.mark.usefixtures("command_without_forks")
def test_without_forks_a_long_job_goes_to_fresh_processes(caplog):
    def work(item):
        log.warning("%d", item)
        return item, os.getpid()

    items, pids = zip(*map_processes(work, range(50), 2, may_spawn=True), strict=True)
    assert list(items) == sorted(map(int, caplog.messages)) == list(range(50))
    assert len(set(pids) - {os.getpid()}) == 2
    assert not multiprocessing.active_children()


@pytest.mark.usefixtures("command_without_forks")
@pytest.mark.parametrize("reason", ["cannot be pickled", "not the command", "short"])
def test_without_forks_other_jobs_stay_on_threads(monkeypatch, reason):
    held = threading.Lock() if reason == "cannot be pickled" else True
    monkeypatch.setattr(parallel, "is_the_program", lambda: reason != "not the command")
    monkeypatch.setattr(parallel, "SECONDS_WORTH_SPAWNING", 1000 if reason == "short" else -1)
    assert list(map_processes(lambda item: held and os.getpid(), range(50), 2, may_spawn=True)) == [os.getpid()] * 50
