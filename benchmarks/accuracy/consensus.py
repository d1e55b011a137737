"""How near the fused objects come to the truth, beside the masks that went in and STAPLE's binary consensus.

    uv run python -m benchmarks.accuracy.consensus

It prints the table of docs/reference/making-masks.md: object F1 at an IoU above 0.5, pooled over images, and
counts of objects.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from imagecodecs import imread
from scipy import ndimage, spatial

import segassess
from tests.support import DATA, METHODS

Scene = tuple[np.ndarray, list[np.ndarray]]  # the truth, and the masks


def real(folder: str, truth: str, methods: tuple[str, ...] = ()) -> Iterator[Scene]:
    root = DATA / folder
    others = methods or sorted({path.name for path in root.iterdir()} - {truth, "images"})
    files = [sorted((root / name).iterdir()) for name in (truth, *others)]
    for paths in zip(*files, strict=True):
        true, *masks = map(_read, paths)
        yield true, masks


def volume() -> Iterator[Scene]:
    yield _read(DATA / "em-volume/gt.tif"), [_read(path) for path in sorted(DATA.glob("em-volume/pred*"))]


def _read(path: Path) -> np.ndarray:
    pixels = imread(path, index=None) if path.suffix == ".tif" else imread(path)
    return pixels[..., 0] if pixels.ndim == 3 and pixels.shape[2] <= 4 else pixels


def simulated(annotators: int, size: int = 512, cells: int = 800) -> Iterator[Scene]:
    """A sheet of touching cells. Each annotator bends all outlines, and merges, splits and misses 5% of the cells."""
    rng = np.random.default_rng(annotators)
    grid = np.indices((size, size)).transpose(1, 2, 0)
    for _ in range(3):
        centres = rng.random((cells, 2)) * size
        tree = spatial.KDTree(centres)
        masks = []
        for _ in range(annotators):
            bend = ndimage.gaussian_filter(rng.normal(size=grid.shape), (5, 5, 0))
            drawn = _cells(tree, grid + 1.5 * bend / bend.std())
            fate, label = rng.integers(20, size=cells + 1), np.arange(cells + 1)
            label[1:] = np.where(fate[1:] == 0, tree.query(centres, 2)[1][:, 1] + 1, label[1:] * (fate[1:] != 1))
            cut = (fate[drawn] == 2) & (drawn > 0) & (grid[..., 1] > centres[drawn - 1, 1])
            masks.append(np.where(cut, drawn + cells, label[drawn]))
        yield _cells(tree, grid), masks


def _cells(tree: spatial.KDTree, points: np.ndarray) -> np.ndarray:
    distance, nearest = tree.query(points)
    return np.where(distance < 14, nearest + 1, 0)


def row(name: str, scenes: Iterator[Scene], **options: int) -> str:
    counts = []
    for truth, masks in scenes:
        candidates = [*masks, segassess.staple(masks).mask, segassess.fuse(masks).labels]
        scores = [segassess.region_metrics(truth, mask, **options) for mask in candidates]
        counts.append([[found[f"{key}_iou50"] for key in ("tp", "fp", "fn")] for found in scores])
    tp, fp, fn = np.sum(counts, axis=0).T
    *inputs, binary, fused = 2 * tp / (2 * tp + fp + fn)
    objects = [f"{count:,}" for count in (tp[-1] + fn[-1], *(tp + fp)[-2:])]
    cells = [name, *(f"{f1:.3f}" for f1 in (np.mean(inputs), max(inputs), binary, fused)), *objects]
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    print("| Masks | Mean mask | Best mask | STAPLE | Fused | True objects | STAPLE's | Fused |\n" + "| --- " * 8 + "|")
    print(row("Seven models", real("seven-methods", "gt")))
    print(row("Four methods on nuclei", real("nuclei", "gt", METHODS)))
    print(row("Five experts", real("experts", "est_GT")))
    print(row("Three methods on an EM volume", volume(), ignore_label=0))
    for count in (2, 3, 4, 5):
        print(row(f"{count} simulated annotators of touching cells", simulated(count)))
