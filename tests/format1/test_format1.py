"""Results of format 1 stay usable.

`results` is what version 0.1.0 wrote, less its page, for three small images and a time series of three frames:
``run --gtDir gt --predDir close --predDir rough --classes 1,2 --boundary --features area,solidity``. Never rewrite it.
"""

import csv
from pathlib import Path

import pytest

from segassess_common.tables.results import ResultTables
from tests.report.pages import Page
from tests.support import segassess

RESULTS = Path(__file__).parent / "results"
NAMES = sorted(path.stem for path in RESULTS.glob("*.csv"))


def assert_holds(table, name):
    """`table` has every row and cell of the file, as the csv module reads it. It may have more columns."""
    with (RESULTS / f"{name}.csv").open(newline="") as file:
        written = list(csv.DictReader(file))
    assert len(table) == len(written) > 0
    for row, cells in zip(table.to_dicts(), written, strict=True):
        for column, cell in cells.items():
            value = row[column]
            if isinstance(value, bool):
                assert cell == str(value).lower()
            elif isinstance(value, int | float):
                assert float(cell) == pytest.approx(value, rel=1e-12)
            else:
                assert cell == (value or "")


@pytest.mark.parametrize("name", NAMES)
def test_every_table_opens_whole(name):
    assert_holds(ResultTables([RESULTS])[name], name)


def test_compare_ranks_them(tmp_path):
    ranking = segassess("compare", tmp_path, results=RESULTS).table("ranking")
    primary = ranking.filter(level="region", metric="f1_iou50", **{"class": 1})
    assert primary.select("method", "rank", "n").rows() == [("close", 1, 6), ("rough", 2, 6)]
    assert primary["n_units"][0] == 4  # the frames are known by their names


def test_selection_covers_every_level_and_class(tmp_path):
    selection = segassess("selection", tmp_path, results=RESULTS).table("selection")
    assert {("pixel", 1), ("pixel", 2), ("region", 1), ("region", 2)} <= set(selection.select("level", "class").rows())


def test_gather_keeps_the_measurements(tmp_path):
    gathered = segassess("gather", tmp_path, results=RESULTS)
    for name in ("pixel", "region", "objects", "features", "confusion", "pixel_total"):
        assert_holds(gathered.table(name), name)


def test_the_report_shows_them(tmp_path):
    segassess("report", tmp_path, results=RESULTS)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert all(text in page for text in ("close", "rough", "Leaderboard", "0.714", "How they fail"))


def test_the_report_keeps_their_verdict_and_says_whose_it_is(tmp_path):
    verdict = Page(segassess("report", tmp_path, results=RESULTS).out).sections["verdict"]
    assert "Class 1 close leads, and is separated from every other method." in verdict
    assert "These tables are of version 0.1.0" in verdict
