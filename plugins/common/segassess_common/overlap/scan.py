"""Scans the masks of one case, reading each pixel once."""

import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from segassess_common.collection.dataset import Case
from segassess_common.errors import InputError
from segassess_common.images.image import Shape
from segassess_common.images.masks import Mask
from segassess_common.images.windows import whole, window_shape, windows
from segassess_common.meaning.evidence import evidence_of
from segassess_common.meaning.rules import ENOUGH_TO_REFUSE_EARLY, read_as, refuse_if_rough
from segassess_common.overlap.edges import with_edges
from segassess_common.overlap.grouping import sum_pairs
from segassess_common.overlap.objects import Objects, make_objects
from segassess_common.overlap.seams import Components, Stitcher, drain, single_window
from segassess_common.overlap.window_scan import ScannedWindow, WindowScanner
from segassess_common.parallel import map_threads
from segassess_common.progress import tracked

MOST_FRAGMENTS = 20_000_000  # about 2 GB of sums; a slide of 65536² pixels has a tenth of that


class Pair(NamedTuple):
    """Two masks of one image. Scores take the first as the truth."""

    truth: Objects
    prediction: Objects
    overlap: np.ndarray  # sorted rows of (object of the first, object of the second, shared pixels)
    pixels: int  # in the image, less the ignored ones
    classes: tuple[int, ...]


class Scan(NamedTuple):
    references: dict[str, Objects]
    predictions: dict[str, Objects]
    overlaps: dict[tuple[Objects, Objects], np.ndarray]
    pixels: int
    classes: tuple[int, ...]  # less the unions and 0, which have scans of their own
    union_scans: Callable[[], list["Scan"]] = list

    def parts(self) -> list["Scan"]:
        """Scans that between them have the objects of every class."""
        return [scan for scan in (self, *self.union_scans()) if scan.classes]

    @property
    def truth(self) -> Objects | None:
        return next(iter(self.references.values()), None)

    @property
    def pairs(self) -> dict[str, Pair]:
        """Each method against the ground truth, if there is one."""
        truth = self.truth
        return {method: self.pair(truth, found) for method, found in self.predictions.items()} if truth else {}

    def pair(self, first: Objects, second: Objects) -> Pair:
        """A reference and another mask, in either order; or, if the scan was of `all_pairs`, any two masks."""
        if (overlap := self.overlaps.get((first, second))) is None:
            swapped = self.overlaps[second, first][:, [1, 0, 2]]
            overlap = np.ascontiguousarray(swapped[swapped[:, 0].argsort(kind="stable")])
        return Pair(first, second, overlap, self.pixels, self.classes)


def scan_case(
    case: Case, *, classes: tuple[int, ...] = (), threads: int = 1, hulls: bool = False, all_pairs: bool = False
) -> Scan:
    """The objects of each mask, and their overlaps. `hulls` keeps what the centroid rule needs of the references."""
    masks, references = [*case.references.values(), *case.predictions.values()], len(case.references)
    pairs = [(a, b) for a, b in itertools.combinations(range(len(masks)), 2) if all_pairs or a < references]
    pairs += [(n, n) for n, mask in enumerate(masks) if mask.run_reader()]
    scanner = WindowScanner(masks, pairs, case.ignore, references if hulls and case.shape[0] == 1 else 0)
    step = window_step(case)
    if step == case.shape:
        fragments, overlaps, ignored = scanner(windows(case.shape, step)[0])
        components = [single_window(found) for found in fragments]
    else:
        components, overlaps, ignored = _scan_windows(case, masks, pairs, scanner, step, threads)
    judged = [_judged(mask, found) for mask, found in zip(masks, components, strict=True)]
    if not all(new.meaning.reads_like(old.meaning) for new, old in zip(judged, masks, strict=True)):
        # One mask needs a cut, or another background, that its folder does not.
        case = case._replace(
            references=dict(zip(case.references, judged, strict=False)),
            predictions=dict(zip(case.predictions, judged[references:], strict=True)),
        )
        return scan_case(case, classes=classes, threads=threads, hulls=hulls, all_pairs=all_pairs)
    # Popping frees each mask's components as soon as they are objects.
    made, owners = zip(*(make_objects(mask, components.pop(0), step) for mask in judged), strict=True)
    objects = with_edges(case, made, threads)
    shared = {
        (objects[a], objects[b]): _by_object(overlap, owners[a], owners[b], objects[a], objects[b])
        for (a, b), overlap in zip(pairs, overlaps, strict=True)
    }
    for own in objects:
        if len(among := shared.pop((own, own), ())):
            own.shared = _each_pair_once(np.asarray(among), len(own.sums))
    return Scan(
        dict(zip(case.references, objects, strict=False)),
        dict(zip(case.predictions, objects[references:], strict=True)),
        shared,
        math.prod(case.shape) - ignored,
        classes or (1,),
    )


def _by_object(overlap: np.ndarray, owner_a: np.ndarray, owner_b: np.ndarray, a: Objects, b: Objects) -> np.ndarray:
    if a.kept_runs is not None and (len(owner_a), len(owner_b)) == (len(a.sums), len(b.sums)):
        return overlap  # in one window, each fragment was an object already
    return sum_pairs(overlap, owner_a, owner_b, len(b.sums))


def _each_pair_once(rows: np.ndarray, count: int) -> np.ndarray:
    """Two windows may have had two objects in either order."""
    if (rows[:, 0] < rows[:, 1]).all():
        return rows
    rows[:, :2].sort(axis=1)
    return sum_pairs(rows, np.arange(count), np.arange(count), count)


def _judged(mask: Mask, found: Components) -> Mask:
    if mask.meaning.given or mask.run_reader():
        return mask
    meaning = read_as(mask, evidence_of(found.sums, found.neighbours, whole(mask.image.shape)))
    return Mask(mask.image, mask.channels, meaning)


def find_objects(mask: Mask, threads: int = 1) -> Objects:
    """The objects of one mask alone."""
    return scan_case(Case(mask.image.source, mask.image.shape, {"": mask}), threads=threads).predictions[""]


def window_step(case: Case) -> Shape:
    """Every pass over a case takes the same windows, so they suit the intensity image too."""
    return window_shape(case.shape, (image.chunk for image in case.images))


def _scan_windows(
    case: Case, masks: list[Mask], pairs: Sequence[tuple[int, int]], scanner: WindowScanner, step: Shape, threads: int
) -> tuple[list[Components], list[np.ndarray], int]:
    stitchers = [Stitcher(case.shape, step) for _ in masks]
    overlaps: list[list[np.ndarray]] = [[] for _ in pairs]
    ignored, grid, counted = 0, windows(case.shape, step), False
    results = tracked(map_threads(scanner, grid, threads), len(grid), f"Scanning {case.name}")
    for done, (window, scanned) in enumerate(zip(grid, results, strict=True), 1):
        ignored += scanned.ignored
        for (a, b), overlap, collected in zip(pairs, scanned.overlaps, overlaps, strict=True):
            overlap[:, :2] += (stitchers[a].fragments, stitchers[b].fragments)
            collected.append(overlap)
        for mask, stitcher, fragments in zip(masks, stitchers, scanned.fragments, strict=True):
            stitcher.add(fragments, window)
            refuse_if_rough(mask, *stitcher.neighbours, ENOUGH_TO_REFUSE_EARLY)
        so_far = np.array([stitcher.fragments for stitcher in stitchers])
        if not counted and (so_far + _fragment_counts(scanned) * (len(grid) - done)).max() > MOST_FRAGMENTS:
            # At this pace a mask will pass the limit. Counting the rest settles that before memory is full.
            _refuse_too_many(masks, so_far, map_threads(scanner, grid[done:], threads))
            counted = True
    return [stitcher.finish() for stitcher in stitchers], [drain(collected) for collected in overlaps], ignored


def _fragment_counts(scanned: ScannedWindow) -> np.ndarray:
    return np.array([len(found.sums) for found in scanned.fragments])


def _refuse_too_many(masks: list[Mask], so_far: np.ndarray, rest: Iterable[ScannedWindow]) -> None:
    for counts in itertools.accumulate(map(_fragment_counts, rest), initial=so_far):
        if counts.max() > MOST_FRAGMENTS:
            raise InputError(
                f"{masks[counts.argmax()].image.source} has over {MOST_FRAGMENTS:,} separate pieces, the limit for one "
                "image. If they are objects and not noise, cut the image into parts."
            )
