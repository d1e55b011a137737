"""The page as a whole, and the command that writes it."""

import itertools
import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from PIL import Image

from segassess_common.errors import InputError
from segassess_common.tables.files import write_table
from segassess_common.tables.results import ResultTables
from segassess_report import page as page_module
from segassess_report.methods import LABEL_WIDTH, style_methods
from segassess_report.plots.sheet import text_width
from segassess_report.reading.bias import distortions, feature_bias
from segassess_report.reading.failures import recall_by_size
from segassess_report.reading.folders import read_results
from segassess_report.reading.series import find_series
from segassess_report.reading.study import Study
from segassess_selection.options import Options as SelectionOptions
from segassess_selection.select import selection_tables
from tests.compare.tables import score_table
from tests.report.pages import Page, compared, page_of, pixel_results, write_collection
from tests.support import MARKUP, boxes, segassess, write_images

ODD_NAMES = ["<script>alert(1)</script>", "=1+1", "001", "1e5", "$x^2_{a$", "细胞 {0} {{x}}"]


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return write_collection(tmp_path_factory.mktemp("inputs"), ["epoch50", "epoch1000"])


@pytest.fixture(scope="module")
def results(folders, tmp_path_factory):
    return segassess("run", tmp_path_factory.mktemp("results"), **folders).out


def test_the_command_repeats_the_page_of_run_byte_for_byte(folders, results, tmp_path):
    unnamed = {key: value for key, value in folders.items() if key != "method"}  # the record knows their names
    again = segassess("report", tmp_path, results=results, workers=1, **unnamed).out
    assert (again / "report.html").read_bytes() == (results / "report.html").read_bytes()
    sections = ["verdict", "scores", "failures", "gallery", "selection", "series", "notices", "reference"]
    assert list(Page(again).sections) == sections
    assert str(folders["gtDir"].parent) not in Page(again).html


def test_any_subset_of_the_tables_gives_a_page_or_a_reason(results):
    tables = dict(ResultTables([results]))
    rng = np.random.default_rng(0)
    subsets = [{name} for name in tables] + [set(rng.choice(sorted(tables), 7, replace=False)) for _ in range(6)]
    for names in subsets:
        try:
            page = page_of({name: tables[name] for name in names})
        except InputError:
            assert not names & {"pixel", "region", "histogram", "ranking", "objects", "region_total", "selection"}
        else:
            assert page.sections
            assert not {"nan", "None"} & set(page.text.split())
            assert "ranking" in names or "is the best" not in page.text


def test_names_stay_text_in_the_page_and_in_saved_figures(tmp_path):
    folders = write_collection(tmp_path, ODD_NAMES, images=1)
    for folder in (folders["gtDir"], folders["intDir"], *folders["predDir"]):
        (folder / "img0.tif").rename(folder / f"{MARKUP}.tif")
    scored = segassess("region", tmp_path / "scores", **{k: v for k, v in folders.items() if k != "intDir"}).out
    out = segassess("report", tmp_path / "out", results=scored, saveFigures=True, **folders).out
    page = Page(out)
    assert page.html.count("<script") == page.html.count("</script") == 2
    assert "<img src=x" not in page.html
    assert MARKUP in page.sections["gallery"]
    assert all(name in page.sections["verdict"] for name in ODD_NAMES)
    assert set(ODD_NAMES) <= set(ElementTree.parse(out / "figure-errors.svg").getroot().itertext())
    for name in [*page.figures, "worst"]:
        assert (out / f"figure-{name}.svg").exists()
        assert np.asarray(Image.open(out / f"figure-{name}.png")).std() > 5


def test_long_names_get_distinct_short_labels():
    start = "a_very_long_name_of_a_model_that_was_trained"
    for names in (
        [f"{start}_size{size}_and_then_some_more_words_epoch{epoch}" for size in (1, 2) for epoch in (5, 50)],
        ["x" * 40 + letter + "x" * 40 for letter in "abc"],
        ["a\nb", "a\tb"],
    ):
        labels = [method.label for method in style_methods(names).values()]
        assert len(set(labels)) == len(names)
        assert max(map(text_width, labels)) <= LABEL_WIDTH
    labels = [method.label for method in style_methods([f"{start}_epoch1000", f"{start}_epoch50"]).values()]
    assert labels == ["a_…epoch50", "a_…epoch1000"]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["epoch1000", "epoch50", "other"], [("epochN", [50, 1000])]),
        (["v2_t0.5", "v2_t0.25", "v2_t1e-3"], [("v2_tN", [0.001, 0.25, 0.5])]),
        (["a1", "a2", "b1", "b2", "b3"], [("bN", [1, 2, 3]), ("aN", [1, 2])]),
        (["huang", "huang2", "run1", "run01"], []),
    ],
)
def test_series(names, expected):
    assert [found[:2] for found in find_series(style_methods(names).values())] == expected


def test_bias_joins_each_match_by_its_own_labels_and_file_names(tmp_path):
    truth = {f"w{n}": boxes(np.s_[2:12, 2 : 8 + n], np.s_[20:30, 20:30]) for n in (1, 2)}
    wider = {f"w{n}_masks": boxes(np.s_[20:30, 20:31], np.s_[2:12, 2 : 10 + n], np.s_[0:2, 28:30]) for n in (1, 2)}
    folders = {"gtDir": write_images(tmp_path / "gt", truth), "predDir": write_images(tmp_path / "m", wider)}
    out = segassess("run", tmp_path / "out", **folders).out
    bias = feature_bias(Study(ResultTables([out]), []), 1)
    area = bias.matched["area"][0]
    assert list(zip(area.true, area.predicted, strict=True)) == [(70, 90), (100, 110), (80, 100), (100, 110)]
    assert area.limits == pytest.approx(15 + 1.96 * np.std([20, 10, 20, 10], ddof=1) * np.array([-1, 1]))
    assert "m +5.6% (+17%)" in Page(out).sections["failures"]  # medians of 95 and 105, against 90


def test_errors_are_shares_of_the_true_objects_and_of_the_predictions():
    counts = {"n_gt": 10, "n_pred": 8, "tp": 6, "fn": 4, "fp": 2, "splits": 1, "merges": 2}
    page = page_of({"region_total": pl.DataFrame({"method": "m", "class": 1, **counts})})
    assert "misses 40% of the 10 true objects, and 25% of its 8 predictions are spurious." in page.text


def test_the_most_distorted_features_are_those_with_the_greatest_distance():
    totals = pl.DataFrame({"method": "m", "class": 1, "feature": list("abcdefghijkl"), "ks": np.arange(12) / 12})
    assert "".join(distortions(Study({"histogram_total": totals}, []), 1)) == "lkjihgfedc"


def test_the_leading_components_are_said_to_explain_their_sum():
    a, b = np.tile([0, 1], (2, 4)), np.tile([0, 0, 1, 1], (2, 2))
    tables = selection_tables({"region": score_table(f1=a, iou=a, pq=b)}, SelectionOptions())
    assert "2 components explain 100% of the variance of 3 metrics." in page_of(tables).text


def test_recall_by_size():
    areas = np.arange(1, 41)
    objects = {"method": "m", "image": "i", "class": 1, "gt_area": areas, "outcome": "tp", "iou": areas / 32}
    objects |= {"gt_label": areas, "pred_label": areas, "pred_area": areas}
    (recall,) = recall_by_size(Study({"objects": pl.DataFrame(objects)}, []), 1)
    assert (recall.size.tolist(), recall.share.tolist()) == ([10.5, 30.5], [0.25, 1])


def test_classes_get_averages_and_a_confusion_matrix(tmp_path):
    truth = boxes(np.s_[0:10, 0:10], np.s_[20:30, 0:30])
    predicted = np.where((truth == 2) & (np.arange(32) < 6), 1, truth)
    folders = {"gtDir": write_images(tmp_path / "gt", {"a": truth})}
    folders["predDir"] = write_images(tmp_path / "m", {"a": predicted})
    page = Page(segassess("run", tmp_path / "out", inputClasses=2, **folders).out)
    assert "background 100% 0% 0% 1 0% 100% 0% 2 0% 20% 80%" in page.sections["failures"]
    assert f"m {(200 / 260 + 480 / 540) / 2:.3f} {680 / 800:.3f}" in page.sections["verdict"]
    assert len(page.overlays) == 2


def test_skipped_images_and_warnings_are_listed_once():
    record = {"skipped": {"x<1>": "It is damaged."}, "warnings": ["Skipped x<1>: It is damaged.", "Looks inverted."]}
    page = page_of(pixel_results({"a": [0.5, 0.6]}), **record)
    assert "1 image was skipped. The run gave 1 warning." in page.sections["verdict"]
    assert page.sections["notices"].endswith("x<1> It is damaged. Warnings Looks inverted.")
    assert "1 image could not be used" in page.sections["reference"]


def test_the_methods_paragraph_follows_the_record():
    tables = compared(pixel_results({"a": [0.5] * 40, "b": np.linspace(0.4, 0.9, 40)}), alpha=0.01)
    reference = page_of(tables, options={"alpha": 0.01, "seed": 7, "erode": 2}).sections["reference"]
    for part in (
        "2 methods",
        "40 images",
        "segassess 9.9",
        "α = 0.01",
        "seed was 7",
        "also assessed with its masks cleaned by eroding by 2 px",
        "--alpha 0.01",
    ):
        assert part in reference
    assert "fnr False negative rate: share of the ground truth that was missed. lower 0 to 1" in reference


def test_a_page_without_the_record_invents_no_alpha_and_no_seed():
    scores = {"a": [0.5] * 40, "b": np.linspace(0.4, 0.9, 40), "c": np.linspace(0.3, 0.9, 40)}
    page = page_of(compared(pixel_results(scores), alpha=0.01), options={})
    assert "test of the means, at the α given to compare" in page.sections["verdict"]
    assert not any(claim in page.text for claim in ("α = ", "seed was", "The methods differ"))


def test_rankings_that_were_made_apart_name_no_winner(folders, tmp_path):
    apart = [
        segassess("run", tmp_path / name, gtDir=folders["gtDir"], predDir=folder, method=name).out
        for folder, name in zip(folders["predDir"], folders["method"], strict=True)
    ]
    assert Page(segassess("report", tmp_path / "a", results=apart).out).headline.endswith("no tests were run.")
    together = segassess("compare", tmp_path / "compared", results=apart, alpha=0.2).out
    page = Page(segassess("report", tmp_path / "b", results=[together, *apart]).out)
    assert "no tests" not in page.headline
    assert "test of the means, at α = 0.2." in page.sections["verdict"]


def test_the_page_describes_the_comparison_that_replaced_that_of_run(tmp_path):
    folders = write_collection(tmp_path, ["a", "b"], images=30)
    (metadata := tmp_path / "wells.csv").write_text("image,well\n" + "".join(f"img{n},{n % 9}\n" for n in range(30)))
    out = segassess("run", tmp_path / "out", features="area", metadata=metadata, groupBy="well", **folders).out
    segassess("compare", out, results=out, alpha=0.001, seed=7)
    page = Page(segassess("report", tmp_path / "page", results=out).out)
    assert "test of the means, at α = 0.001." in page.sections["verdict"]
    assert "The 95% intervals of means come from 2,000 bootstrap resamples. The random seed was 7." in page.text


@pytest.mark.parametrize(
    ("change", "advice"),
    [({"method": ["a", "b"]}, "--method"), ({"gtDir": []}, "--gtDir"), ({"predDir": [], "method": []}, "--predDir")],
)
def test_folders_that_do_not_fit_the_results_are_refused(folders, results, tmp_path, change, advice):
    assert advice in segassess("report", tmp_path, status=2, results=results, **folders | change).text


def test_masks_that_were_not_measured_get_no_outcomes(folders, results, tmp_path):
    run = segassess("report", tmp_path, results=results, **folders | {"gtDir": folders["predDir"][0]})
    assert "not the ones that were measured" in run.text
    assert not Page(run.out).overlays


def test_pictures_shrink_to_keep_the_page_small(folders, results, tmp_path, monkeypatch):
    limit = (results / "report.html").stat().st_size - 1
    monkeypatch.setattr(page_module, "LARGEST_PAGE", limit)
    page = Page(segassess("report", tmp_path, results=results, **folders).out)
    assert len(page.html.encode()) <= limit
    assert len(page.overlays) == 6
    assert all(overlay[..., 3].min() == 0 < overlay[..., 3].max() for overlay in page.overlays)


def test_no_cache_lands_in_a_home_that_is_the_output_folder(results, tmp_path):
    environment = {key: value for key, value in os.environ.items() if not key.startswith(("MPL", "XDG"))}
    command = [sys.executable, "-m", "segassess_report", "--results", results, "--outDir", ".", "--saveFigures"]
    done = subprocess.run(command, cwd=tmp_path, env=environment | {"HOME": str(tmp_path)}, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    others = {path.name for path in tmp_path.iterdir() if not path.name.startswith(("figure-", "table-"))}
    assert others == {"report.html", "report.json"}


def test_the_page_alone_needs_no_matplotlib(results, tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "segassess_report", "--results", results, "--outDir", tmp_path]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "jinja2" in imports
    assert "matplotlib" not in imports


@pytest.mark.filterwarnings("error")
def test_preview_names_every_figure(folders, results, tmp_path):
    options = {"results": results, "saveFigures": True, "workers": 1, **folders}
    written = segassess("report", tmp_path / "out", **options).out
    preview = segassess("report", tmp_path / "preview", preview=True, **options).out / "preview.json"
    assert {"figure-errors.svg", "figure-worst-1.png"} < {path.name for path in written.iterdir()}
    assert sorted(json.loads(preview.read_text())["outDir"]) == sorted(path.name for path in written.iterdir())


@pytest.mark.parametrize(
    "tables",
    [
        ["histogram", "features", "objects"],
        ["features", "region"],
        ["features", "histogram", "histogram_total", "selection"],
    ],
    ids=" ".join,
)
@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_columns_that_are_left_unread_change_no_result_on_the_page(results, tmp_path, tables, suffix):
    whole = {name: ResultTables([results])[name] for name in tables}
    for name, table in whole.items():
        write_table(table, tmp_path / f"{name}.{suffix}")
    read = read_results([tmp_path])
    assert any(read[name].width < whole[name].width for name in whole.keys() & {"features", "histogram"})
    narrow, wide = (page_of(each).sections for each in (read, whole))
    assert narrow | {"reference": ""} == wide | {"reference": ""}  # that section lists the metrics that were read


def test_hundreds_of_features_give_a_page_of_the_same_size(results):
    tables = dict(ResultTables([results]))
    for name in ("histogram", "histogram_total"):
        copies = (tables[name].with_columns(pl.col("feature") + f"_{copy}") for copy in range(45))
        tables[name] = pl.concat(itertools.chain([tables[name]], copies))
    assert len(page_of(tables).html) < 1.1 * len(page_of(dict(ResultTables([results]))).html)


NOTHING, SOMETHING = boxes(), boxes(np.s_[2:9, 2:9], np.s_[20:30, 20:30])


@pytest.mark.parametrize(
    ("truth", "first", "options", "statement"),
    [
        (NOTHING, NOTHING, {}, "No image could be scored on object"),
        (NOTHING, SOMETHING, {}, "a predicts 12 objects where the ground truth has none."),
        (SOMETHING, NOTHING, {}, "a found nothing; the ground truth has 12 objects."),
        (SOMETHING, SOMETHING, {"ignoreLabel": 2}, "a misses none of the 6 true objects, and none of its"),
        (NOTHING, SOMETHING, {"primary": "region:sensitivity"}, "No image could be scored on object sensitivity."),
    ],
)
def test_empty_masks(tmp_path, truth, first, options, statement):
    gt, a, b = (
        write_images(tmp_path / name, dict.fromkeys("uvwxyz", mask))
        for name, mask in (("gt", truth), ("a", first), ("b", NOTHING))
    )
    folders = {"gtDir": gt, "predDir": [a, b], "intDir": b}
    results = segassess("run", tmp_path / "out", **folders, **options).out
    written = Page(results)
    assert statement in written.text
    assert "nan" not in written.text.split()
    assert Page(segassess("report", results, results=results, **folders).out).html == written.html
