"""Pictures of where the methods disagree, for want of ground truth."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from segassess_common.collection.dataset import Case
from segassess_common.images.arrays import open_array
from segassess_common.images.image import Read, Window
from segassess_common.images.intensity import Intensity
from segassess_common.images.masks import Mask, Meaning
from segassess_common.images.windows import extent, whole, window_shape, windows
from segassess_common.overlap.agreement import common_objects, counted, family_weights
from segassess_common.overlap.objects import Objects
from segassess_common.overlap.scan import Scan, scan_case
from segassess_common.parallel import map_threads
from segassess_report.gallery.choosing import centred, describe, probed_windows
from segassess_report.gallery.objects import BACKGROUND, run_starts
from segassess_report.gallery.outcomes import Layer
from segassess_report.gallery.painting import SIDE, agreement_outcomes, agreement_overlay, backdrop, resampled
from segassess_report.gallery.scenes import PackedLayer, in_colour, pack_layer, packed_region
from segassess_report.reading.fates import MATCHED, MISSED, SPURIOUS

LARGEST_SIDE = 4096  # foreground is shown up to about this size, and of a larger image only the middle
THINNED_SIDE = 1280  # at most, of the pixels that are kept of it
KEY = {"agreed": MATCHED, "disputed": SPURIOUS, "left out, though others have it": MISSED}
UNDER_HALF, OVER_HALF = 0.499, 0.501  # of a vote, whatever the rounding; a tie goes to the mask

Families = Mapping[str, object]  # of the methods that the others are held against, best first


class Overview(NamedTuple):
    place: str
    image: bytes
    overlays: list[bytes]  # for each method, or `only_first`
    layers: list[list[PackedLayer]]  # for each method
    window: Window
    region: list[PackedLayer]


class Verdicts(NamedTuple):
    """What the others say of each pixel of one mask."""

    objects: np.ndarray  # from 1, or the boolean foreground
    disputed: np.ndarray
    lacking: np.ndarray
    notes: Sequence[str] = ()  # for each object


def overview(
    case: Case, methods: Sequence[str], families: Families, threads: int, *, objects: bool, only_first: bool = False
) -> Overview:
    masks = {method: case.predictions[method] for method in (*methods, *families)}
    if objects:
        window = _disputed_window(case, families)
        stride = 1
        scan = _scan(masks, {m: mask.reader() for m, mask in masks.items()}, window)
        verdicts = _object_verdicts(scan, methods, families)
    else:
        window, stride = widest_view(case)
        planes = map_threads(lambda m: thinned(m, window, stride) != 0, list(masks.values()), threads)
        verdicts = _foreground_verdicts(dict(zip(masks, planes, strict=True)), methods, families)
    if case.intensity:
        pixels = thinned(in_colour(case.intensity), window, stride)
    else:
        pixels = np.zeros((*(math.ceil(size / stride) for size in extent(window)[1:]), 1), np.uint8)
    region = thinned(case.ignore, window, stride) == 0 if case.region and case.ignore else None
    overlays: list[bytes] = []
    layers = []
    for each in verdicts:
        if not (only_first and overlays):
            overlays.append(
                agreement_overlay(_reduced(each.objects), _reduced(each.disputed), _reduced(each.lacking), region)
            )
        layers.append(_layers(each))
    return Overview(describe(window, case), backdrop(pixels), overlays, layers, window, packed_region(region))


def widest_view(case: Case) -> tuple[Window, int]:
    """The middle of the image, and the stride that thins it to the size of a picture."""
    window = centred(case.shape, LARGEST_SIDE, *(size // 2 for size in case.shape))
    return window, math.ceil(max(extent(window)) / THINNED_SIDE)


def _layers(verdicts: Verdicts) -> list[PackedLayer]:
    objects, disputed, lacking, notes = verdicts
    names = {outcome: name.capitalize() for name, outcome in KEY.items()}
    outcomes = agreement_outcomes(disputed, lacking)
    left_out = Layer(np.where(lacking, np.int8(0), np.int8(BACKGROUND)), outcomes)
    own = Layer(objects.astype(np.int32) + (0 if notes else disputed) - 1, outcomes)
    return [
        pack_layer("dotted", left_out, lambda _, outcome: names[outcome]),
        pack_layer("filled", own, lambda place, outcome: names[outcome] + (notes[place] if notes else "")),
    ]


def _says(method: str, families: Families) -> dict[str, float]:
    """The weights of the other methods in a vote on this one. With no other to ask, it agrees with itself."""
    others = {other: family for other, family in families.items() if other != method}
    return dict(zip(others, family_weights(list(others.values())), strict=True)) or {method: 1}


def _foreground_verdicts(
    planes: Mapping[str, np.ndarray], methods: Sequence[str], families: Families
) -> Iterator[Verdicts]:
    stack = np.array(list(planes.values()))
    for method in methods:
        says = _says(method, families)
        votes = np.einsum("m,myx->yx", np.array([says.get(m, 0) for m in planes], np.float32), stack)
        own = planes[method]
        yield Verdicts(own, own & (votes < UNDER_HALF), ~own & (votes > OVER_HALF))


def _object_verdicts(scan: Scan, methods: Sequence[str], families: Families) -> Iterator[Verdicts]:
    found = scan.predictions
    ids = {m: each.ids(whole(each.shape))[0].ravel() for m, each in found.items()}
    # Between these pixels no mask changes, so one vote serves for each run.
    starts = np.unique(np.concatenate([run_starts(pixels) for pixels in ids.values()]))
    for method in methods:
        says, shape = _says(method, families), found[method].shape[1:]
        votes = np.zeros(len(starts), np.float32)
        for other in sorted(says.keys() - {method}):
            votes += np.append(0, says[other] * _left_out(scan, found[other], found[method]))[ids[other][starts]]
        lacking = np.repeat(votes > OVER_HALF, np.diff(starts, append=math.prod(shape))).reshape(shape)
        own, backing = ids[method].reshape(shape), _backing(scan, method, says)
        notes = [f": {share:.0%} of the vote has this object too" for share in backing.tolist()]
        yield Verdicts(own, np.append(False, backing <= UNDER_HALF)[own], lacking & (own == 0), notes)


def _backing(scan: Scan, method: str, says: Mapping[str, float]) -> np.ndarray:
    """For each of a method's objects, the share of the vote that has it too."""
    own = scan.predictions[method]
    votes = np.full(len(own.area), says.get(method, 0.0), float)
    for other in sorted(says.keys() - {method}):
        votes[common_objects(scan.pair(own, scan.predictions[other]))[:, 0]] += says[other]
    return votes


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


def thinned(source: Mask | Intensity, window: Window, stride: int) -> np.ndarray:
    """Every few pixels of a window, which is read a band of rows at a time."""
    planes, rows, columns = window
    read, shape = source.reader(), (1, rows.stop - rows.start, columns.stop - columns.start)
    height = window_shape(shape, [(1, source.image.chunk[1], shape[2])])[1]
    bands = []
    for _, band, _ in windows(shape, (1, height, shape[2])):
        pixels = read((planes, slice(rows.start + band.start, rows.start + band.stop), columns))[0]
        bands.append(pixels[-band.start % stride :: stride, ::stride].copy())
    return np.concatenate(bands)
