"""Scans a whole dataset, and warns about what only the whole collection shows."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from segassess_common.collection.dataset import Case, Dataset
from segassess_common.collection.methods import GROUND_TRUTH
from segassess_common.errors import log, some
from segassess_common.options import MaskOptions
from segassess_common.overlap.judging import PIECES_PER_CLASS
from segassess_common.overlap.objects import Objects
from segassess_common.overlap.scan import Pair, Scan, scan_case

Result = TypeVar("Result")

FEW_VALUES = 16


class Census(NamedTuple):
    """What one mask adds to the picture of its folder."""

    values: frozenset[int]  # for labels, just enough to tell that there are more than a few
    labels: int
    pieces: int
    inverted: bool = False


def scan_dataset(
    dataset: Dataset,
    options: MaskOptions,
    measure: Callable[[Case, Scan, int], Result],
    *,
    hulls: bool = False,
) -> dict[str, Result]:
    """``measure(case, scan, threads)`` for every case, by name. `measure` must not use polars."""

    def work(case: Case, threads: int) -> tuple[Result, dict[str, Census]]:
        scan = scan_case(case, options, classes=dataset.classes, threads=threads, hulls=hulls)
        masks = ({GROUND_TRUTH: scan.truth} if scan.truth else {}) | scan.predictions
        censuses = {name: _census(found, scan.pairs.get(name), options) for name, found in masks.items()}
        return measure(case, scan, threads), censuses

    done = dataset.map(work, "Measuring")
    censuses = [census for _, census in done.values()]
    for name in censuses[0] if censuses else ():
        _review(name, [census[name] for census in censuses], dataset.classes, options)
        _warn_if_inverted(name, [image for image, (_, census) in done.items() if census[name].inverted])
    return {image: result for image, (result, _) in done.items()}


def _census(objects: Objects, pair: Pair | None, options: MaskOptions) -> Census:
    if options.has_classes:
        return Census(frozenset(objects.cls.tolist()), 0, 0)
    if objects.connected:
        return Census(frozenset(), 0, 0, pair is not None and _looks_inverted(pair))
    values = frozenset(objects.label[: FEW_VALUES + 1].tolist())
    return Census(values, len(objects.label), objects.pieces)


def _looks_inverted(pair: Pair) -> bool:
    """Whether sensitivity and specificity add up to under a half. Even a blind guess reaches one."""
    true, predicted, shared = (int(part.sum()) for part in (pair.truth.area, pair.prediction.area, pair.overlap[:, 2]))
    ground = pair.pixels - true
    return true > 0 and ground > 0 and shared / true + (ground - predicted + shared) / ground < 0.5


def _warn_if_inverted(method: str, images: list[str]) -> None:
    if images:
        log.warning(
            "The masks of %s look inverted against the ground truth on %s: each has objects where the other has "
            "background. They were scored as they are. Save objects as non-zero and the background as 0.",
            method,
            some(images),
        )


def _review(name: str, censuses: list[Census], classes: tuple[int, ...], options: MaskOptions) -> None:
    values = frozenset().union(*(census.values for census in censuses))
    labels, pieces = sum(census.labels for census in censuses), sum(census.pieces for census in censuses)
    if classes and (strays := sorted(values - set(classes))):
        log.warning(
            "The masks of %s have values that are not among the classes (%s) and count as background: %s.",
            name,
            some(classes, 10),
            some(strays),
        )
    if options.mask_type == "auto" and len(values) <= FEW_VALUES and pieces > PIECES_PER_CLASS * labels:
        log.warning(
            "The masks of %s have only %d values, in %.1f pieces each, and were read as labels. "
            "If the values are classes, give --inputClasses.",
            name,
            len(values),
            pieces / labels,
        )
