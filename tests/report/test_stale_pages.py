"""No page, figure or export outlives the tables that it was made from."""

import os
import shutil

import pytest

from segassess_common.output import output_folder
from segassess_common.tables.schema import TABLES
from segassess_report.options import Options as ReportOptions
from tests.common.test_output import contents, publish, results
from tests.report.pages import Page, write_collection
from tests.support import ROOT, segassess, shell_words

SHOWN = {"report.html": "1", "figure-scores.svg": "1", "errors/a/x.geojson": "1"}
MEASURED = {"region.csv": "1", "ranking.csv": "1", "cleaned/a/x.ome.tif": "1"}


def test_compare_leaves_only_tables_and_says_how_to_get_a_page(tmp_path):
    folders = write_collection(tmp_path, ["a", "b"], images=2, shape=(24, 30))
    extras = {f"save{name[5:].title()}": True for name in vars(ReportOptions()) if name.startswith("save_")}
    out = segassess("run", tmp_path / "my out", features="area", workers=1, **extras, **folders).out
    (out / "figure-mine.svg").write_text("mine")
    said = segassess("compare", out, results=out, primary="pixel:f1").text
    left = {path.name for path in out.rglob("*") if path.stem not in TABLES}
    assert left == {"run.json", "compare.json", "figure-mine.svg"}
    program, command, *words = shell_words(" ".join(said.split()).split("`")[-2])
    assert (program, command, words) == ("segassess", "report", ["--results", str(out), "--outDir", str(out)])
    page = Page(segassess("report", out, results=out).out)
    assert "The primary metric was the pixel-level f1." in page.text
    assert "Removed" not in page.text


def test_a_page_that_shows_another_folder_stays(tmp_path):
    old = shutil.copytree(ROOT / "tests" / "format1" / "results", tmp_path / "old")
    out = segassess("compare", tmp_path / "out", results=old, metrics="pixel:f1").out
    segassess("report", out, results=old)
    segassess("compare", out, results=old, metrics="pixel:f1", alpha=0.1)
    assert (out / "report.html").exists()


@pytest.mark.parametrize("maker", ["run", "report"])
@pytest.mark.parametrize(
    ("stage", "table"), [("compare", "ranking.parquet"), ("region", "region.csv"), ("run", "region.csv")]
)
def test_any_stage_that_replaces_a_table(tmp_path, maker, stage, table):
    publish(tmp_path, MEASURED | (SHOWN if maker == "run" else {}), "run")
    if maker == "report":
        publish(tmp_path, SHOWN, "report")
    publish(tmp_path, {table: "2"}, stage)
    assert not results(tmp_path).keys() & {*SHOWN, "errors", "errors/a"}
    assert not (tmp_path / "report.json").exists()
    assert stage == "run" or "cleaned/a/x.ome.tif" in results(tmp_path)


@pytest.mark.parametrize(("table", "stays"), [("ranking.csv", False), ("parseg.csv", True)])
def test_a_new_table_overrules_the_page_only_if_it_is_a_ranking(tmp_path, table, stays):
    publish(tmp_path, {"region.csv": "1"}, "region")
    publish(tmp_path, SHOWN, "report")
    publish(tmp_path, {table: "1"}, "other")
    assert (tmp_path / "report.html").exists() == stays


def test_edited_files_and_inputs_stay(tmp_path, caplog):
    publish(tmp_path, MEASURED | SHOWN, "run")
    (tmp_path / "figure-scores.svg").write_text("retouched")
    publish(tmp_path, {"ranking.csv": "2"}, "compare", inputs=[tmp_path / "errors" / "a"])
    assert results(tmp_path) == MEASURED | {
        "ranking.csv": "2",
        "figure-scores.svg": "retouched",
        "errors/a/x.geojson": "1",
    }
    assert "changed since: figure-scores.svg" in caplog.text


def test_a_failed_run_keeps_the_page(tmp_path, caplog, monkeypatch):
    publish(tmp_path, MEASURED | SHOWN, "run")
    before, replace = contents(tmp_path), os.replace
    with pytest.raises(ZeroDivisionError), output_folder(tmp_path, "compare", writes=["ranking"]):
        raise ZeroDivisionError
    assert contents(tmp_path) == before

    def failing(source, target):
        if target.name == "compare.json":
            raise KeyboardInterrupt
        replace(source, target)

    monkeypatch.setattr("pathlib.Path.replace", failing)
    with pytest.raises(KeyboardInterrupt):
        publish(tmp_path, {"ranking.csv": "2"}, "compare")
    assert contents(tmp_path) == before
    assert "Removed" not in caplog.text
