"""STAPLE on twelve masks of 4 megapixels, beside SimpleITK. Both read the masks and write the consensus.

SimpleITK's time grows with the number of iterations, and so with how much the masks disagree; ours does not.
"""

import json
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import polars as pl
import tifffile

from benchmarks.harness import Bench
from benchmarks.make_workloads import TILED
from segassess_threshold.arrays import threshold
from segassess_threshold.options import ALGORITHMS

SIDE = 2048


def _corner_of_slide(bench: Bench, folder: str) -> np.ndarray:
    return tifffile.imread(next((bench.workloads / "slide4k" / folder).iterdir()))[:SIDE, :SIDE]


def _race(bench: Bench, title: str, masks: Iterable[np.ndarray]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        paths = []
        for number, mask in enumerate(masks):
            paths.append(Path(folder, f"{number:02}.tif"))
            tifffile.imwrite(paths[-1], mask.astype(np.uint8), compression="zlib")
        theirs = Path(folder, "consensus.tif")

        def agree(printed: dict[str, str]) -> None:
            ours = pl.read_csv(bench.scratch / "consensus.csv").select("sensitivity", "specificity")
            np.testing.assert_allclose(ours.to_numpy().T, json.loads(printed["SimpleITK"]), atol=1e-6)
            written = tifffile.imread(bench.scratch / "consensus" / "00.ome.tif")
            assert np.array_equal(written > 0, tifffile.imread(theirs) > 0)

        commands = {
            "consensus": bench.ours("consensus", *(f"--predDir={path}" for path in paths)),
            "SimpleITK": bench.peer("staple", theirs, *paths),
        }
        bench.race(title, commands, agree)


def bench_thresholds(bench: Bench) -> None:
    image = _corner_of_slide(bench, "images")
    _race(bench, "the twelve thresholds of one image", (threshold(image, name) for name in ALGORITHMS))


def bench_raters(bench: Bench) -> None:
    truth, rng = _corner_of_slide(bench, "gt") > 0, np.random.default_rng(0)
    shifted = (np.roll(truth, rng.integers(-3, 4, 2), axis=(0, 1)) for _ in ALGORITHMS)
    _race(bench, "twelve raters who are a few pixels off", shifted)


def bench_fusion(bench: Bench) -> None:
    """No peer fuses objects, so the floor is STAPLE on the same files."""
    labels = tifffile.imread(bench.workloads / "dense" / "gt" / "slide.tif")
    tissue = np.block([[labels + (2 * row + column) * labels.max() for column in (0, 1)] for row in (0, 1)])
    with tempfile.TemporaryDirectory() as folder:
        for number, shift in enumerate([(0, 0), (2, 1), (-1, 2), (1, -2), (-2, -1)]):
            tifffile.imwrite(Path(folder, f"{number}.tif"), np.roll(tissue, shift, axis=(0, 1)), **TILED)
        masks = [f"--predDir={path}" for path in sorted(Path(folder).iterdir())]
        commands = {
            "STAPLE": bench.ours("consensus", *masks, "--maskType", "binary"),
            "objects": bench.ours("consensus", *masks),
        }
        bench.race("five dense label masks of 8192²", commands)
