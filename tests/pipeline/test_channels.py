"""Features of several channels from one run."""

import numpy as np
import polars as pl
import pytest
import tifffile

import segassess
from tests.support import segassess as command

LABELS = np.kron(np.arange(1, 10).reshape(3, 3), np.pad(np.ones((6, 6), int), 3)).astype(np.uint8)
STACK = np.random.default_rng(0).integers(0, 255, (4, *LABELS.shape), np.uint8)
LAST = np.moveaxis(STACK, 0, -1)
FEATURES = "area,mean_intensity"


def check(table, channels):
    assert [name for name in table.columns if "area" in name or "intensity" in name] == [
        "area",
        *(f"mean_intensity_c{channel}" for channel in channels),
    ]
    for channel in channels:
        means = [STACK[channel][np.equal(LABELS, label)].mean() for label in range(1, 10)]
        np.testing.assert_allclose(table[f"mean_intensity_c{channel}"], means)


@pytest.mark.parametrize(
    ("image", "options", "channels"),
    [
        (STACK, {"axes": "CYX", "channel": None}, [0, 1, 2, 3]),
        (STACK, {"axes": "CYX", "channel": [3, 1, 3]}, [1, 3]),
        (LAST, {"axes": "YXC"}, [0, 1, 2, 3]),
        (LAST[..., :3], {"channel": "0,1,2"}, [0, 1, 2]),
    ],
)
def test_each_channel_of_an_array_is_measured_under_its_own_number(image, options, channels):
    check(segassess.measure(LABELS, image, FEATURES, **options), channels)
    results = segassess.evaluate(LABELS, LABELS, intensity=image, features=FEATURES, **options)
    check(results.features.filter(method="prediction"), channels)


def test_a_missing_channel_is_refused():
    with pytest.raises(segassess.InputError, match="has 4 channels"):
        segassess.measure(LABELS, STACK, axes="CYX", channel=[0, 4])
    with pytest.raises(segassess.InputError, match="One channel"):
        segassess.threshold(STACK, axes="CYX", channel=[0, 1])


def test_the_command_takes_them_to_the_histograms_and_the_report(tmp_path):
    for folder in ("gt", "pred", "images"):
        (tmp_path / folder).mkdir()
    tifffile.imwrite(tmp_path / "gt" / "a.tif", LABELS)
    tifffile.imwrite(tmp_path / "pred" / "a.tif", np.roll(LABELS, 1))
    tifffile.imwrite(tmp_path / "images" / "a.tif", STACK, imagej=True, metadata={"axes": "CYX"})
    folders = {"gtDir": tmp_path / "gt", "predDir": tmp_path / "pred", "intDir": tmp_path / "images"}
    command("run", out := tmp_path / "out", **folders, channel="1,3", features=FEATURES)
    check(pl.read_csv(out / "features.csv").filter(method="ground_truth"), [1, 3])
    assert set(pl.read_csv(out / "histogram.csv")["feature"]) == {"area", "mean_intensity_c1", "mean_intensity_c3"}
    page = (out / "report.html").read_text("utf-8")
    assert "Mean intensity, channel 3" in page
    assert "of the images were used" in page
    command("report", tmp_path / "again", results=out, **folders)
