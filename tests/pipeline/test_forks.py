"""The public functions in other people's workers and threads."""

import logging
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import segassess
from segassess_common.errors import log
from segassess_common.messages import listening
from segassess_common.parallel import map_processes, map_threads

forks = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux forks its workers.")

START = """
import multiprocessing, sys, numpy as np, polars as pl
labels = np.kron(np.arange(1, 10).reshape(3, 3), np.pad(np.ones((8, 8), int), 3))
image = 90 * (labels > 0) + np.arange(42)
masks = {"same": labels, "moved": np.roll(labels, 2, 0), "far": np.roll(labels, 3, 1)}
pl.DataFrame({"a": [2, 1]}).sort("a")  # starts its threads
def in_fork(work):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply_async(work).get(200)
"""


def run(code, folder):
    done = subprocess.run([sys.executable, "-c", START + code], capture_output=True, text=True, cwd=folder)
    assert done.returncode == 0, done.stderr


@forks
def test_functions_of_arrays_work_in_the_fork_itself(tmp_path):
    code = """
import segassess
many = np.arange(1, 160_001).reshape(400, 400)
def work():
    tables = [
        segassess.measure(labels, image, "all"),
        segassess.measure(labels % 3, classes={"a": 1, "b": 2}),
        segassess.measure(many, features="area", min_area=1, mask_type="labels"),
        segassess.measure(0 * labels),
        segassess.fuse(masks).objects,
    ]
    return [table.rows() for table in tables], repr([
        segassess.pixel_metrics(labels, masks["moved"]),
        segassess.region_metrics(labels, masks["moved"], boundary=True),
        segassess.compare_distributions([1, 2, 3], [2, 3, 4]),
        segassess.threshold(image), segassess.cleanup(labels, fill_holes=True), segassess.staple(masks),
    ])
assert work() == in_fork(work)
"""
    run(code, tmp_path)


@forks
def test_evaluate_works_in_a_fork_with_the_users_metrics_warnings_and_errors(tmp_path):
    code = """
import os, segassess
@segassess.metric(better="higher")
def twice(c: segassess.Counts): return 2 * c.tp
@segassess.feature
def height(mask): return len(mask)
def score(): return segassess.evaluate(labels, masks, features="height")
def work():
    results = score()
    results.write("out")
    try: segassess.evaluate(labels, labels[1:])
    except segassess.InputError: return results
ours, theirs = score(), in_fork(work)
assert all(table.equals(theirs.tables[name]) for name, table in ours.tables.items())
assert "twice" in theirs.region and "height" in theirs.features and os.path.exists("out/report.html")
assert ours.warnings and ours.warnings == theirs.warnings and str(ours) == str(theirs)
"""
    run(code, tmp_path)


@forks
def test_a_fork_may_be_the_first_to_import_us(tmp_path):
    code = """
def work():
    import segassess
    return len(segassess.review(image, masks).questions), len(segassess.parseg(image, masks, repeats=2))
questions, ranked = in_fork(work)
assert questions and ranked == 3
"""
    run(code, tmp_path)


@pytest.mark.parametrize("parallel", [map_threads, map_processes])
def test_a_listener_hears_its_own_workers_and_no_other_thread(parallel):
    def work(item):
        log.warning("item %d", item)

    with listening() as outer:
        with listening(hold=True) as held:
            list(parallel(work, range(6), 2))
            stranger = threading.Thread(target=work, args=(99,))
            stranger.start()
            stranger.join()
        work(7)
    assert sorted(record.getMessage() for record in held) == [f"item {item}" for item in range(6)]
    assert [record.getMessage() for record in outer] == ["item 7"]


def test_concurrent_runs_keep_their_own_warnings(monkeypatch):
    from segassess.steps import Run

    together, histogram = threading.Barrier(2, timeout=200), Run.histogram

    def warn_while_both_run(self):
        together.wait()
        logging.getLogger("segassess").warning("about %s", *self.dataset.methods)
        together.wait()
        histogram(self)

    monkeypatch.setattr(Run, "histogram", warn_while_both_run)
    masks = [np.pad(np.ones((4, 4), int), 2)] * 5
    with ThreadPoolExecutor(2) as pool:
        runs = list(pool.map(lambda name: segassess.evaluate(masks, {name: masks}, workers=2), "ab"))
    assert [[text for text in each.warnings if text.startswith("about")] for each in runs] == [["about a"], ["about b"]]
