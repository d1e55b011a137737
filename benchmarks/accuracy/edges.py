"""``python -m benchmarks.accuracy.edges FOLDER...`` compares scores in random rectangles with those of whole images.

A folder holds `gt` and a folder for each method, with the same file names. Grids of squares are laid on each image at
random offsets, so every pixel is as likely to be in a square, and the squares' counts are pooled.
"""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

from segassess_common.array_pairs import METHOD, scan_arrays
from segassess_common.metrics import score
from segassess_region.matching import match
from segassess_region.metrics import RegionCounts
from segassess_region.options import Options
from segassess_region.tally import tally

SIDES, GRIDS = (64, 128, 256), 4
SHOWN = ("f1_iou50", "pq", "aji", "seg")
MARGIN = 8
OPTIONS = Options(match="iou", mask_type="labels")
Masks = Sequence[np.ndarray]


def read_labels(folder: Path) -> list[np.ndarray]:
    masks = (np.array(Image.open(file)) for file in sorted(folder.iterdir()))
    return [mask if len(np.unique(mask)) > 2 else ndimage.label(mask, np.ones((3, 3)))[0] for mask in masks]


def counts(truth: np.ndarray, prediction: np.ndarray, outside: np.ndarray | None = None) -> np.ndarray:
    pair = scan_arrays(truth, prediction, outside, OPTIONS)[1].pairs[METHOD]
    return tally(pair, match(pair, 1, OPTIONS), 1)


def squares(shape: tuple[int, ...], side: int, rng: np.random.Generator) -> Iterator[tuple[tuple, np.ndarray]]:
    """Those of one grid: the window of each with a margin, and what lies outside it there."""
    for top in range(-rng.integers(side), shape[0], side):
        for left in range(-rng.integers(side), shape[1], side):
            starts = top, left
            window = tuple(slice(max(at - MARGIN, 0), at + side + MARGIN) for at in starts)
            y, x = (np.arange(size)[part] - at for size, part, at in zip(shape, window, starts, strict=True))
            yield window, ((y < 0) | (y >= side))[:, None] | (x < 0) | (x >= side)


def errors(truths: Masks, predictions: Masks, side: int, grids: int) -> dict[str, float]:
    """Each score in the squares less that of the whole images; and `kept`, the share of true objects that count."""
    rng, pairs = np.random.default_rng(side), list(zip(truths, predictions, strict=True))
    whole = RegionCounts.from_rows(np.sum([counts(*pair) for pair in pairs], axis=0))
    found = [
        counts(truth[window] * ~outside, prediction[window], outside)
        for truth, prediction in pairs * grids
        for window, outside in squares(truth.shape, side, rng)
    ]
    pooled = RegionCounts.from_rows(np.sum(found, axis=0))
    true, estimated = score("region", whole), score("region", pooled)
    return {name: float(estimated[name] - true[name]) for name in SHOWN} | {
        "count_ratio": float(pooled.n_pred / pooled.n_gt - whole.n_pred / whole.n_gt),
        "kept": float(pooled.n_gt / whole.n_gt / grids),
    }


def main(folders: Sequence[Path]) -> None:
    print("set", "method", "side", *SHOWN, "count_ratio", "kept", sep=" | ")
    for folder in folders:
        truths = read_labels(folder / "gt")
        for method in sorted(path for path in folder.iterdir() if path.is_dir() and path.name not in ("gt", "images")):
            predictions = read_labels(method)
            for side in SIDES:
                figures = (f"{error:+.3f}" for error in errors(truths, predictions, side, GRIDS).values())
                print(folder.name, method.name, side, *figures, sep=" | ", flush=True)


if __name__ == "__main__":
    main([Path(word) for word in sys.argv[1:]])
