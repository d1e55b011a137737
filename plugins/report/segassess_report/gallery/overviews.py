"""Pictures of where the methods disagree, for want of ground truth."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from segassess_common.collection.dataset import Case
from segassess_common.images.arrays import open_array
from segassess_common.images.image import Read, Shape, Window
from segassess_common.images.masks import Mask, Meaning
from segassess_common.images.windows import extent, whole, window_shape, windows
from segassess_common.overlap.agreement import common_objects, counted, family_weights
from segassess_common.overlap.objects import Objects
from segassess_common.overlap.scan import Scan, scan_case
from segassess_common.parallel import map_threads
from segassess_report.gallery.choosing import centred, describe, probed_windows
from segassess_report.gallery.painting import SIDE, agreement_overlay, backdrop, resampled

LARGEST_SIDE = 4096  # foreground is shown up to about this size, and of a larger image only the middle
UNDER_HALF, OVER_HALF = 0.499, 0.501  # of a vote, whatever the rounding; a tie goes to the mask

Families = Mapping[str, object]  # of the methods that the others are held against, best first


class Overview(NamedTuple):
    place: str
    image: bytes
    overlays: list[bytes]  # for each method


def overview(case: Case, methods: Sequence[str], families: Families, threads: int, *, objects: bool) -> Overview:
    masks = {method: case.predictions[method] for method in (*methods, *families)}
    if objects:
        window = _disputed_window(case, families)
        overlays = _object_overlays(
            _scan(masks, {m: mask.reader() for m, mask in masks.items()}, window), methods, families
        )
    else:
        window = centred(case.shape, LARGEST_SIDE, *(size // 2 for size in case.shape))
        planes = map_threads(lambda m: _thinned(m.reader(), window, m.image.chunk) != 0, list(masks.values()), threads)
        overlays = _foreground_overlays(dict(zip(masks, map(_reduced, planes), strict=True)), methods, families)
    if case.intensity:
        pixels = _thinned(case.intensity.reader(), window, case.intensity.image.chunk)
    else:
        pixels = np.zeros((*_thinned_shape(window), 1), np.uint8)
    return Overview(describe(window, case), backdrop(pixels), overlays)


def _says(method: str, families: Families) -> dict[str, float]:
    """The weights of the other methods in a vote on this one. With no other to ask, it agrees with itself."""
    others = {other: family for other, family in families.items() if other != method}
    return dict(zip(others, family_weights(list(others.values())), strict=True)) or {method: 1}


def _foreground_overlays(planes: Mapping[str, np.ndarray], methods: Sequence[str], families: Families) -> list[bytes]:
    stack, overlays = np.array(list(planes.values()), np.float32), []
    for method in methods:
        says = _says(method, families)
        votes = np.einsum("m,myx->yx", np.array([says.get(m, 0) for m in planes], np.float32), stack)
        own = planes[method]
        overlays.append(agreement_overlay(own, own & (votes < UNDER_HALF), ~own & (votes > OVER_HALF)))
    return overlays


def _object_overlays(scan: Scan, methods: Sequence[str], families: Families) -> list[bytes]:
    found = scan.predictions
    ids = {m: _reduced(each.ids(whole(each.shape))[0]) for m, each in found.items()}
    overlays = []
    for method in methods:
        says = _says(method, families)
        lacking = np.zeros(ids[method].shape, np.float32)
        for other in sorted(says.keys() - {method}):
            lacking += np.append(0, says[other] * _left_out(scan, found[other], found[method]))[ids[other]]
        disputed = np.append(False, ~_backed(scan, method, says))
        overlays.append(
            agreement_overlay(ids[method], disputed[ids[method]], (lacking > OVER_HALF) & (ids[method] == 0))
        )
    return overlays


def _backed(scan: Scan, method: str, says: Mapping[str, float]) -> np.ndarray:
    """Which of a method's objects at least half of the vote has too."""
    own = scan.predictions[method]
    votes = np.full(len(own.area), says.get(method, 0.0), float)
    for other in sorted(says.keys() - {method}):
        votes[common_objects(scan.pair(own, scan.predictions[other]))[:, 0]] += says[other]
    return votes > UNDER_HALF


def _left_out(scan: Scan, objects: Objects, by: Objects) -> np.ndarray:
    """Which of `objects` lie mostly on the other's background."""
    first, _, shared = scan.pair(objects, by).overlap.T
    return counted(objects) & (2 * np.bincount(first, shared, len(objects.area)) < objects.area)


def _reduced(plane: np.ndarray) -> np.ndarray:
    return resampled(plane) if max(plane.shape) > SIDE else plane


def _disputed_window(case: Case, families: Families) -> Window:
    """Where the best method and the best of another family differ in the most objects."""
    leaders: dict[object, str] = {}
    for method, family in families.items():
        leaders.setdefault(family, method)
    masks = {method: case.predictions[method] for method in list(leaders.values())[:2]}
    readers = {method: mask.reader() for method, mask in masks.items()}

    def differences(window: Window) -> int:
        scan = _scan(masks, readers, window)
        objects = list(scan.predictions.values())
        shared = len(common_objects(scan.pair(*objects))) if len(objects) == 2 else 0
        return int(sum(np.count_nonzero(counted(each)) for each in objects) - 2 * shared)

    return probed_windows(case.shape, 1, differences if masks else lambda window: 0)[0]


def _scan(masks: Mapping[str, Mask], readers: Mapping[str, Read], window: Window) -> Scan:
    """Of the objects as the window cuts them, so that no more of a slide is read than is shown."""
    cut = {}
    for method, mask in masks.items():
        values = readers[method](window)
        meaning = mask.meaning
        several = ((values != 0) & (values != values.max())).any()
        kind = meaning.kind if meaning.given else "labels" if several else "binary"
        cut[method] = Mask(open_array(values[0], mask.image.source, "YX")[0], (0,), Meaning(kind, given=True))
    return scan_case(Case("", extent(window), cut), all_pairs=True)


def _stride(window: Window) -> int:
    return max(max(extent(window)) // SIDE, 1)


def _thinned_shape(window: Window) -> list[int]:
    return [math.ceil((part.stop - part.start) / _stride(window)) for part in window[1:]]


def _thinned(read: Read, window: Window, chunk: Shape) -> np.ndarray:
    """Every few pixels of a window, which is read a band of rows at a time."""
    planes, rows, columns = window
    stride, shape = _stride(window), (1, rows.stop - rows.start, columns.stop - columns.start)
    height = window_shape(shape, [(1, chunk[1], shape[2])])[1]
    bands = []
    for _, band, _ in windows(shape, (1, height, shape[2])):
        pixels = read((planes, slice(rows.start + band.start, rows.start + band.stop), columns))[0]
        bands.append(pixels[-band.start % stride :: stride, ::stride].copy())
    return np.concatenate(bands)
