"""The functions on arrays beside their peers, in one process as in a training loop. That Python needs the peers."""

import functools
import statistics
import time
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import tifffile

import segassess
from benchmarks.harness import Bench
from tests.support import DATA

FIELDS = 200
SIZES = {"plate1k": "256 × 256", "slide4k": "4096 × 4096"}
IN_SCIKIT_IMAGE = {
    "label": "label",
    "area": "area",
    "centroid_y": "centroid-0",
    "centroid_x": "centroid-1",
    "mean_intensity": "intensity_mean",
}
IN_MIKAN = {"f1": "dice", "hausdorff": "hd", "assd": "assd"}


def _read(bench: Bench, workload: str, *layers: str) -> list[list[np.ndarray]]:
    folder = bench.workloads / workload
    names = sorted(path.name for path in (folder / "gt").iterdir())[:FIELDS]
    return [[tifffile.imread(folder / layer / name) for layer in layers] for name in names]


def _race(bench: Bench, title: str, calls: Mapping[str, Callable], inputs: Sequence[Sequence[object]]) -> None:
    """Print each call's median time, its ratio to the first call's, and the same ratio of processor time."""
    rounds: dict[str, list[tuple[float, float]]] = {name: [] for name in calls}
    for call in calls.values():  # loads the kernels
        call(*inputs[0])
    for _ in range(3 * bench.repeats or 1):
        for name, call in calls.items():
            start, used = time.perf_counter(), time.process_time()
            for arguments in inputs:
                call(*arguments)
            rounds[name].append((time.perf_counter() - start, time.process_time() - used))
    medians = np.array([list(map(statistics.median, zip(*times, strict=True))) for times in rounds.values()])
    print(f"\n{title}")
    for name, (seconds, _), (ratio, cpu_ratio) in zip(calls, medians, medians / medians[0], strict=True):
        print(f"  {name:<28}{seconds / len(inputs) * 1e3:10.3f} ms {ratio:7.2f} × {cpu_ratio:7.2f} × in CPU time")


def bench_pairs(bench: Bench) -> None:
    from bioimage_py.evaluation import matching as bioimage
    from stardist.matching import matching as stardist

    pairs = _read(bench, "plate1k", "gt", "unet")
    for truth, found in pairs:
        ours = segassess.region_metrics(truth, found, match="iou", min_area=0, mask_type="labels")
        assert np.isclose(np.nan_to_num(ours["f1"]), bioimage(found, truth)["f1"])
        assert ours["tp"] == stardist(truth, found).tp
    calls = {
        "region_metrics": segassess.region_metrics,
        "stardist": stardist,
        "bioimage-py": lambda truth, found: bioimage(found, truth),
        "pixel_metrics": segassess.pixel_metrics,
    }
    _race(bench, "a 256 × 256 pair of arrays", calls, pairs)


def bench_measure(bench: Bench) -> None:
    from fast_regionprops import regionprops_table_fast

    ours = functools.partial(segassess.measure, features=tuple(IN_SCIKIT_IMAGE)[1:])
    theirs = functools.partial(regionprops_table_fast, properties=("label", "area", "centroid", "intensity_mean"))
    for workload, size in SIZES.items():
        fields = _read(bench, workload, "gt", "images")
        for field in fields:
            table, other = ours(*field, min_area=0, mask_type="labels"), theirs(*field)
            for name, their_name in IN_SCIKIT_IMAGE.items():
                np.testing.assert_allclose(table[name], other[their_name], rtol=1e-9)
        _race(
            bench, f"area, centroid and mean intensity, {size}", {"measure": ours, "fast-regionprops": theirs}, fields
        )


def bench_organs(bench: Bench) -> None:
    """We also match each organ's objects and measure their boundaries."""
    import mikan
    import SimpleITK

    files = [SimpleITK.ReadImage(DATA / "organs" / model / "ct.nii.gz") for model in ("full", "fast")]
    # Padded, because mikan-rs does not count a face of the volume as an organ's surface, as we and MedPy do.
    pair = [np.pad(SimpleITK.GetArrayFromImage(file).astype(np.uint8), 1) for file in files]
    organs, spacing = np.intersect1d(*pair)[1:].tolist(), files[0].GetSpacing()

    def ours(truth: np.ndarray, found: np.ndarray) -> dict:
        overlaps = segassess.pixel_metrics(truth, found, classes=organs)
        distances = segassess.region_metrics(truth, found, classes=organs, boundary=True, spacing=spacing[::-1])
        return {organ: distances[organ] | overlaps[organ] for organ in organs}

    def theirs(truth: np.ndarray, found: np.ndarray) -> dict:
        return mikan.ArrayEvaluator(truth, found, spacing).labels(organs).metrics(list(IN_MIKAN.values()))

    scores, others = ours(*pair), theirs(*pair)
    for name, their_name in IN_MIKAN.items():
        expected = [others[str(organ)][their_name] for organ in organs]
        np.testing.assert_allclose([scores[organ][name] for organ in organs], expected, rtol=1e-5, err_msg=name)
    _race(bench, f"Dice and surface distances of {len(organs)} organs", {"segassess": ours, "mikan-rs": theirs}, [pair])
