"""Scans the masks of one case, reading each pixel once."""

import math
from typing import NamedTuple

import numpy as np

from segassess_common.collection.dataset import Case
from segassess_common.errors import InputError
from segassess_common.images.image import Shape, Window
from segassess_common.images.windows import window_shape, windows
from segassess_common.options import MaskOptions
from segassess_common.overlap.grouping import sum_pairs
from segassess_common.overlap.judging import ENOUGH_TO_REFUSE_EARLY, check_neighbours
from segassess_common.overlap.objects import Objects, make_objects
from segassess_common.overlap.seams import Stitcher, Whole, single_window
from segassess_common.overlap.tiles import TileScanner
from segassess_common.parallel import map_threads
from segassess_common.progress import tracked

MOST_PIECES = 20_000_000  # about 2 GB of sums; a slide of 65536² pixels has a tenth of that


class Pair(NamedTuple):
    """One method against the ground truth, on one image."""

    truth: Objects
    prediction: Objects
    overlap: np.ndarray  # sorted rows of (ground-truth object, predicted object, shared pixels)
    pixels: int  # in the image, less the ignored ones
    classes: tuple[int, ...]


class Scan(NamedTuple):
    truth: Objects | None
    predictions: dict[str, Objects]
    pairs: dict[str, Pair]  # empty without ground truth
    classes: tuple[int, ...]
    runs: list[np.ndarray]  # if the image was one window, those of each mask, the ground truth first; or else none


def scan_case(
    case: Case, options: MaskOptions, *, classes: tuple[int, ...] = (), threads: int = 1, hulls: bool = False
) -> Scan:
    """The objects of each mask and their overlaps. `hulls` keeps what the centroid rule needs."""
    scanner = TileScanner(case, options, hulls=hulls)
    step = window_shape(case.shape, (mask.image.chunk for mask in (*scanner.masks, case.ignore) if mask))
    tiles = windows(case.shape, step)
    if len(tiles) == 1:
        patches, hidden = scanner(tiles[0])
        wholes, runs = [single_window(patch) for patch in patches], [patch.runs for patch in patches]
    else:
        runs = []
        wholes, hidden = _scan_windows(case, scanner, tiles, step, options, threads)
    found = []
    for mask in scanner.masks:
        whole = wholes.pop(0)  # so that its pieces are freed as soon as they are objects
        found.append((*make_objects(whole, mask, options), whole.overlap))
    classes = classes or (1,)
    predicted = dict(zip(case.predictions, found[bool(case.truth) :], strict=True))
    predictions = {method: objects for method, (objects, _, _) in predicted.items()}
    if not case.truth:
        return Scan(None, predictions, {}, classes, runs)
    truth, truth_of_part, _ = found[0]
    pixels = math.prod(case.shape) - hidden
    pairs = {
        method: Pair(truth, objects, sum_pairs(overlap, truth_of_part, of_part, len(objects.sums)), pixels, classes)
        for method, (objects, of_part, overlap) in predicted.items()
    }
    return Scan(truth, predictions, pairs, classes, runs)


def _scan_windows(
    case: Case, scanner: TileScanner, tiles: list[Window], step: Shape, options: MaskOptions, threads: int
) -> tuple[list[Whole], int]:
    stitchers = [Stitcher(case.shape, step) for _ in scanner.masks]
    judged = options.meaning == "auto"
    hidden = 0
    scanned = tracked(map_threads(scanner, tiles, threads), len(tiles), f"Scanning {case.name}")
    for window, (patches, hidden_here) in zip(tiles, scanned, strict=True):
        hidden += hidden_here
        truth_parts = stitchers[0].parts
        for mask, stitcher, patch in zip(scanner.masks, stitchers, patches, strict=True):
            stitcher.add(patch, window, truth_parts)
            if judged and stitcher.neighbours[1] > ENOUGH_TO_REFUSE_EARLY:
                check_neighbours(stitcher.neighbours, mask.image.source)
            if stitcher.parts > MOST_PIECES:
                raise InputError(
                    f"{mask.image.source} has over {MOST_PIECES:,} separate pieces, the limit for one image. "
                    "If they are objects and not noise, cut the image into parts."
                )
    return [stitcher.finish() for stitcher in stitchers], hidden
