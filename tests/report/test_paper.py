"""The saved figures and tables: their numbers, and the commands that docs/papers.md gives for them."""

import io
import json
import re
import shlex
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
import tifffile
from PIL import Image

from segassess_common.errors import InputError
from segassess_common.tables.files import read_table
from segassess_parseg.scoring import Score
from segassess_parseg.search import search
from segassess_parseg.spline import fit, last_fit
from segassess_report.methods import style_methods
from segassess_report.paper import answers, scores
from segassess_report.paper.pictures import painted
from segassess_report.paper.tables import table_files
from segassess_report.plots.intervals import Intervals, interval_sheet
from segassess_report.plots.splines import touching_point
from segassess_report.reading.headlines import headline_metrics
from segassess_report.reading.named import check_named_metrics
from segassess_report.reading.study import Study
from segassess_report.reading.titles import feature_title, metric_title
from tests.report.pages import compared, pixel_results, write_collection
from tests.support import ROOT, segassess, write_images

MANUAL = (ROOT / "docs" / "papers.md").read_text(encoding="utf-8")


def texts(path):
    return [text.text for text in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def seeds():
    """On black and on white, with blurred edges that the thresholds disagree about."""
    y, x = np.ogrid[:90, :120]
    share = np.clip((11 - np.hypot(y % 30 - 15, x % 30 - 15)) / 5, 0, 1)[..., None]
    noise = np.random.default_rng(0).integers(0, 50, (2, 90, 120, 3))
    return ((share * [150, 110, 60] + (1 - share) * np.array([0, 200])[:, None, None, None]) + noise).astype(np.uint8)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """The folder in which the manual's commands have run. PNG files are slow, and have tests of their own."""
    folder = tmp_path_factory.mktemp("papers")
    write_collection(folder, "abc", images=5, shape=(90, 120))
    for index, names in enumerate([("cellpose", "epoch50"), ("mesmer", "epoch200"), ("unet", "epoch1000")]):
        for name in names:
            write_images(folder / name, {path.stem: tifffile.imread(path) for path in (folder / f"m{index}").iterdir()})
    for name, photo in zip(("black", "white"), seeds(), strict=True):
        (folder / name).mkdir()
        Image.fromarray(photo).save(folder / name / "seeds.png")
    quicker = {"run --intDir black": "--subsets 2 --repeats 4 --algorithm otsu,mean,triangle,percentile"}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setattr("segassess_report.plots.png.png_files", lambda sheets, workers: [b""] * len(sheets))
        for command in re.findall(r"(?m)^segassess (\w+ --.*)", MANUAL.replace("\\\n", "")):
            extra = next((words for start, words in quicker.items() if command.startswith(start)), "")
            stage, *words = shlex.split(f"{command} {extra} --workers 1")
            at = words.index("--outDir")
            said = segassess(stage, words[at + 1], *words[:at], *words[at + 2 :]).text
            assert ("Time saved: " in said) == ("--allPixels" in words)
    return folder


def test_the_manuals_commands_make_its_files(made):
    named = re.findall(r"`([\w-]+/[\w-]+\.\w+)`", MANUAL)
    assert len(named) > 20
    twins = [name.replace(".png", ".svg").replace(".tex", ".csv") for name in named]
    assert [name for name in named + twins if not (made / name).is_file()] == []


def test_named_metrics_and_counts_are_drawn_in_their_order(made):
    titles = ["F1 at IoU 0.5", "F1, centroid rule", "False discovery rate, centroid rule", "IoU, centroid rule"]
    drawn = texts(made / "goyal/figure-scores-region.svg")
    assert [text for text in drawn if text[0].isupper()][:4] == titles
    assert "False positives, centroid rule" in texts(made / "counts/figure-scores-region.svg")
    saved, region = pl.read_csv(made / "counts/table-scores-region.csv"), read_table(made / "goyal/region.csv")
    for method, mean, std in saved.filter(metric="fp").select("method", "mean", "std").rows():
        counts = region.filter(method=method)["fp"].to_numpy()
        assert (mean, std) == pytest.approx((counts.mean(), counts.std(ddof=1)))


def test_a_count_given_to_compare_reaches_the_report(made, tmp_path):
    segassess("compare", tmp_path, results=made / "goyal", metrics="region:merges")
    out = segassess("report", tmp_path / "out", results=[made / "goyal", tmp_path]).out
    assert ">Merges</text>" in (out / "report.html").read_text(encoding="utf-8")


def test_default_keeps_the_usual_metrics_and_slips_are_refused():
    tables = pixel_results({"a": [0.5, 0.6]})

    def drawn(*metrics):
        return headline_metrics(Study(tables, [], metrics=metrics), "pixel", 1)

    assert drawn("mcc", "pixel:fp") == ["f1", "mcc", "fp"]
    assert drawn("default", "mcc") == [*drawn(), "mcc"]
    assert drawn("all") == drawn()
    for slip in ("mc", "region:fp"):
        with pytest.raises(InputError, match="not among the scores"):
            check_named_metrics(Study(tables, [], metrics=[slip]))


def test_the_heat_map_holds_abs_loading_times_variance(made):
    pixel = read_table(made / "goyal/pixel.csv")
    ranked = read_table(made / "goyal/selection.csv").filter(level="pixel").sort("rank", "metric")
    variances, vectors = np.linalg.eigh(np.corrcoef(pixel.select(ranked["metric"].to_list()).to_numpy().T))
    expected = abs(vectors[:, ::-1]) * 100 * variances[::-1] / variances.sum()
    written = texts(made / "goyal/figure-importance-pixel.svg")
    components = sum(text.startswith("PC") for text in written)
    cells = [float(text) for text in written if re.fullmatch(r"\d+\.\d", text)][:-1]  # the last ends the key
    assert cells == pytest.approx(expected[:, :components].ravel(), abs=0.051)


def test_side_by_side_shows_the_median_image_with_its_scores(made):
    region = read_table(made / "goyal/region.csv")
    image = region.group_by("image").agg(pl.mean("f1_iou50")).sort("f1_iou50", "image")["image"][2]
    written = texts(made / "goyal/figure-side-by-side-1.svg")
    assert {image, "Image", "Ground truth", "20 px"} <= set(written)
    for method, score in region.filter(image=image).select("method", "f1_iou50").rows():
        assert written[written.index(method) + 1] == f"F1 at IoU 0.5: {score:.3f}"


def test_touching_objects_are_painted_apart():
    labels = np.array([[0, 7, 7, 7, 2**40, 2**40, 2**40]])
    row = np.asarray(painted(Image.new("RGB", (7, 1)), labels))[0]
    assert row.any(axis=1).tolist() == [False, True, True, True, False, True, True]
    assert row[1].tolist() == row[3].tolist() != row[5].tolist()


def test_pictures_carry_their_key_a_bar_and_the_consensus(made):
    assert {"matched", "missed", "20 px"} <= set(texts(made / "goyal/figure-worst-1.svg"))
    assert {"agreed", "disputed", "STAPLE consensus"} <= set(texts(made / "frigau/figure-masks-1.svg"))


def test_a_later_report_finds_the_consensus_and_previews_its_files(made, tmp_path, monkeypatch):
    monkeypatch.setattr("segassess_report.plots.png.png_files", lambda sheets, workers: [b""] * len(sheets))
    folders = {"intDir": made / "black", "backgroundDir": made / "white", "predDir": made / "frigau/candidates/otsu"}
    options = {"results": made / "frigau", "saveFigures": True, **folders}
    out = segassess("report", tmp_path / "out", **options).out
    assert "STAPLE consensus" in texts(out / "figure-masks-1.svg")
    largest = np.abs(np.subtract(*seeds(), dtype=float)).mean(axis=-1).max()
    assert f"black is 0, and white {largest:.4g}" in texts(out / "figure-difference-1.svg")
    preview = segassess("report", tmp_path / "preview", preview=True, **options).out
    promised = json.loads((preview / "preview.json").read_text())["outDir"]
    assert sorted(promised) == sorted(path.name for path in out.iterdir())


def test_parsegs_tables(made):
    found = read_table(made / "frigau/parseg.csv").drop_nulls("rank").sort("rank", "method")
    saved = pl.read_csv(made / "frigau/table-parseg-1.csv").drop_nulls("whole_rank")
    for kind, column in (("whole", "score"), ("sampled", "sampled_score")):
        score = found[column].to_numpy()
        assert saved[f"{kind}_normalised"].to_list() == pytest.approx(np.interp(score, np.sort(score)[[0, -1]], [0, 1]))
    saving = 1 - found["sampled_pixels_used"].to_numpy() / (90 * 120)
    assert pl.read_csv(made / "frigau/table-sampling-1.csv")["work_saved"].drop_nulls().to_list() == pytest.approx(
        saving
    )
    assert pl.read_csv(made / "frigau/table-sampling.csv").select("work_saved", "tau_x").row(0) == pytest.approx(
        (saving.mean(), found["tau_x"][0])
    )


def test_the_tangent_touches_a_parabola_where_its_slope_is_minus_one():
    x = np.arange(1.0, 41)
    y = (x - 41) ** 2
    knee = 41 - y.std(ddof=1) / x.std(ddof=1) / 2
    at, height = touching_point(fit(x.tolist(), y.tolist()))
    assert at * x.std(ddof=1) + x.mean() == pytest.approx(knee, abs=1e-6)
    assert height * y.std(ddof=1) + y.mean() == pytest.approx((knee - 41) ** 2 + 2 / 3)  # a mean of three adds 2/3


@pytest.mark.parametrize("seed", range(20))
def test_the_drawn_spline_is_the_one_that_ended_the_search(seed):
    rng, sizes = np.random.default_rng(seed), (100 * 1.4 ** np.arange(9 + seed)).astype(int).tolist()
    size, curve = search(sizes, Score(1, 0, 1), lambda size: Score(1 - rng.random() / size**0.3, size**-0.3, 1))
    found = last_fit([point.size for point in curve], [point.psi for point in curve])
    assert size == (sizes[found.pick] if found else sizes[-1])


def test_the_leaderboard_keeps_names_as_text():
    names = ["=1+1", r"[a_b] 5% \input{x} & $#~^ --"]
    dice = dict(zip(names, ([0.9, 0.8] * 5, [0.5, 0.6] * 5), strict=True))
    _, table = scores.leaderboards(Study(compared(pixel_results(dice)), []))
    files = table_files(table)
    saved = pl.read_csv(io.BytesIO(files["table-leaderboard.csv"]))
    assert saved.select("method", "rank", "against_leader").rows() == [("'=1+1", 1, None), (names[1], 2, "worse")]
    assert saved["mean"].to_list() == pytest.approx([0.85, 0.55])
    escaped = r"2 & {[}a\_b] 5\% \textbackslash{}input\{x\} \& \$\#\textasciitilde{}\textasciicircum{} -{}- & 0.550 &"
    assert escaped in files["table-leaderboard.tex"].decode()


def test_the_leaderboard_from_answers():
    columns = ["method", "rank", "rank_low", "rank_high", "score", "score_low", "score_high"]
    ranking = pl.DataFrame([("a", 2, 1, 2, 0.6, 0.5, 0.7), ("b", 1, 1, 2, 0.654, 0.6, 0.8)], columns, orient="row")
    study = Study({"review_ranking": ranking.with_columns(metric=pl.lit("dice"), answers=200)}, [])
    figure, table = answers.leaderboard(study)
    assert "Dice; higher is better" in [text.text for text in figure.sheet.texts]
    assert rb"1 & b & 0.65 & 0.60 to 0.80 & 1 to 2 \\" in table_files(table)["table-leaderboard.tex"]


def test_the_annotators_band_spans_their_interval():
    methods, values = list(style_methods("ab").values()), np.array([[0.5, 0.2, 1.0], [0.6, 0.4, 0.8]])
    sheet = interval_sheet(Intervals(methods, values, "F1", {}, "", banded=True))
    ticks = {text.text: text.x for text in sheet.texts}
    (band,) = next(paths for style, paths in sheet.paths.items() if style.fill)
    assert (band[:, 0].min(), band[:, 0].max()) == pytest.approx((ticks["0.4"], ticks["0.8"]))


@pytest.mark.parametrize(
    ("unit", "boxes", "expected"),
    [
        ("micrometre", "y_start", ["Area (µm²)", "Perimeter (µm)", "Area: Wasserstein distance (µm²)", "HD95 (µm)"]),
        ("pixel", "z_start", ["Volume (px³)", "Surface area (px²)", "Volume: Wasserstein distance (px³)", "HD95 (px)"]),
    ],
)
def test_titles_have_the_tables_units(unit, boxes, expected):
    units = pl.DataFrame({"distance_unit": [unit]})
    study = Study({"features_images": units, "region": units, "objects": pl.DataFrame({boxes: [0]})}, [])
    titles = [feature_title(study, name) for name in ("area", "perimeter")]
    titles += [metric_title(study, "histogram", "area:wasserstein"), metric_title(study, "region", "hausdorff95")]
    assert titles == expected
    assert feature_title(study, "mean_intensity_c1") == "Mean intensity, channel 1 (grey value)"
    assert feature_title(study, "AreaShape_Area") == "AreaShape_Area"
