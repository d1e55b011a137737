"""`Results` in a notebook, in a terminal and on the disk."""

import gc
import pickle
import re

import numpy as np
import pytest
from PIL import Image

import segassess

HOSTILE = "<img src=x onerror=alert(1)> $a$"


def squares(grown=0):
    labels = np.zeros((48, 48), np.uint16)
    for index in range(9):
        top, left = 3 + index // 3 * 15, 3 + index % 3 * 15
        labels[top : top + 5 + index % 3 + grown, left : left + 6 + grown] = index + 1
    return labels


def photo(seed=0):
    return (100 * (squares() > 0) + np.random.default_rng(seed).integers(0, 40, (48, 48))).astype(np.uint8)


@pytest.fixture(scope="module")
def scored():
    return segassess.evaluate([squares()] * 8, {HOSTILE: [squares()] * 8, "wide": [squares(3)] * 8}, workers=1)


@pytest.fixture(scope="module")
def unscored():
    masks = {HOSTILE: [squares()], "wide": [squares(3)], "near": [squares(1)]}
    return segassess.evaluate(None, masks, intensity=[photo()], workers=1)


@pytest.mark.parametrize("kind", ["scored", "unscored"])
def test_a_notebook_shows_the_headline_and_leaderboard_of_the_page(kind, request, tmp_path):
    results = request.getfixturevalue(kind)
    results.write(tmp_path)
    page, shown = (tmp_path / "report.html").read_text("utf-8"), results._repr_html_()
    for part in ('<p class="headline">.*?</p>', "<tbody>.*?</tbody>"):
        assert re.search(part, page, re.DOTALL)[0] in shown
    assert "<img" not in shown
    assert "<a " not in shown


def test_no_style_reaches_the_notebook(scored):
    style = re.sub(r"/\*.*?\*/|\([^()]*\)", "", re.search("<style>(.*)</style>", scored._repr_html_(), re.DOTALL)[1])
    selectors = [one.strip() for rule in re.findall(r"([^{}]+)\{", style) for one in rule.split(",")]
    assert selectors
    assert all(selector.startswith("div.segassess-verdict") for selector in selectors)


def test_printing_gives_the_verdict(scored, unscored, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert f"{HOSTILE} is " in str(scored)
    assert "\x1b" not in str(scored)
    assert "provisional" in str(unscored)
    assert "report.html" not in str(scored) + str(unscored)


def test_figures_are_those_that_are_saved(tmp_path):
    results = segassess.evaluate(squares(), {"a": squares(), "b": squares(2)}, save_figures=True, workers=1)
    results.write(tmp_path / "run")
    assert {f"figure-{name}.svg" for name in results.figures} == {path.name for path in tmp_path.glob("run/*.svg")}
    name, figure = next(iter(results.figures.items()))
    for file in (f"figure-{name}.svg", f"figure-{name}.png"):
        figure.save(tmp_path / file)
        assert (tmp_path / file).read_bytes() == (tmp_path / "run" / file).read_bytes()
    assert Image.open(tmp_path / file).format == "PNG"
    assert 'fill="white"' in figure._repr_svg_()
    with pytest.raises(segassess.InputError, match=r"\.svg or \.png"):
        figure.save(tmp_path / "figure.pdf")


def test_tables_become_pandas(scored):
    pytest.importorskip("pandas")
    pytest.importorskip("pyarrow", reason="the environment is older than its dependencies")
    for table in (*scored.tables.values(), segassess.measure(squares()), scored.region.filter(method="wide")):
        converted = table.to_pandas()
        assert (list(converted.columns), len(converted)) == (table.columns, len(table))


def test_a_copy_outlives_the_results(tmp_path):
    results = segassess.evaluate(None, {"a": squares(), "b": squares(1)}, intensity=photo(), workers=1)
    copy = pickle.loads(pickle.dumps(results))
    del results
    gc.collect()
    copy.write(tmp_path)
    assert (tmp_path / "recommended" / "image.ome.tif").exists()


def test_arrays_of_backgrounds_and_regions_reach_the_methods_paragraph(tmp_path):
    backdrop, regions = np.zeros((48, 48), np.uint8), np.zeros((48, 48), np.uint8)
    regions[:32] = 1
    segassess.evaluate(intensity=photo(), background=backdrop, algorithm="otsu,huang").write(tmp_path / "a")
    segassess.evaluate(squares(), squares(1), region_dir=regions).write(tmp_path / "b")
    assert "difference from a second backdrop" in (tmp_path / "a" / "report.html").read_text("utf-8")
    assert "regions marked as completely annotated" in (tmp_path / "b" / "report.html").read_text("utf-8")


@pytest.mark.parametrize("truth", [True, False])
def test_any_key_names_a_file_inside_the_folder(truth, tmp_path):
    names = ["../../../up", "a/b", "a_b", "..", "", str(tmp_path / "absolute"), "x" * 300, "nul\0", "c:\\d?"]
    masks = {method: dict.fromkeys(names, squares(grown)) for grown, method in enumerate(["a", "../b"])}
    if truth:
        results = segassess.evaluate(masks["a"], masks, save_errors=True, fill_holes=True, workers=1)
    else:
        results = segassess.evaluate(None, masks, intensity=dict.fromkeys(names, photo()), workers=1)
    results.write(out := tmp_path / "1" / "2" / "3" / "out")
    assert all(out in path.parents for path in tmp_path.rglob("*") if path.is_file())
    for folder in ["errors/a", "cleaned/a"] if truth else ["recommended", "consensus"]:
        assert len(list((out / folder).glob("*.tif"))) == len(names)
    assert set((results.region if truth else results.recommend)["image"]) == set(names)
