"""Scans a whole dataset, and notes what each folder held."""

from collections.abc import Callable
from typing import TypeVar

from segassess_common.collection.dataset import Case, Dataset
from segassess_common.errors import InputError, first_few, log
from segassess_common.meaning.coverage import refuse_if_boxed_in
from segassess_common.meaning.partners import looks_void, refuse_if_reversed
from segassess_common.meaning.rules import VOID, VOID_OR_CLASS
from segassess_common.options import MaskOptions
from segassess_common.overlap.class_scans import scan_classes
from segassess_common.overlap.scan import Scan

Result = TypeVar("Result")
Held = dict[str, tuple[int, set[int]]]  # by a mask's name, how many objects it has, and of which classes


def scan_dataset(
    dataset: Dataset,
    options: MaskOptions,
    measure: Callable[[Case, Scan, int], Result],
    *,
    hulls: bool = False,
    all_pairs: bool = False,
) -> dict[str, Result]:
    """``measure(case, scan, threads)`` for every case, by name. `measure` must not use polars."""

    def work(case: Case, threads: int) -> tuple[Result, Held]:
        scan = scan_classes(case, dataset, threads, hulls=hulls, all_pairs=all_pairs)
        check_scan(case, scan, options)
        held = held_in(scan, dataset)
        return measure(case, scan, threads), held

    return map_scans(dataset, options, work)


def check_scan(case: Case, scan: Scan, options: MaskOptions) -> None:
    """Refuse what only the overlaps show to be ambiguous."""
    refuse_if_reversed(case, scan)
    refuse_if_boxed_in(case, scan, options)


def held_in(scan: Scan, dataset: Dataset) -> Held:
    return {
        name: (len(objects.cls), set(objects.cls.tolist() if dataset.classes else ()))
        for name, objects in (scan.references | scan.predictions).items()
    }


def map_scans(
    dataset: Dataset, options: MaskOptions, work: Callable[[Case, int], tuple[Result, Held]]
) -> dict[str, Result]:
    """The results of `work` by image. What it says that the masks held is checked, and goes into the readings."""
    done = dataset.map(work, "Measuring")
    for name, reading in dataset.readings.items():
        if found := [held[name] for _, held in done.values() if name in held]:
            reading["objects"] = [count for count, _ in found]
            _check_classes(name, set().union(*(classes for _, classes in found)), dataset, options)
    dataset.log_readings()
    return {image: result for image, (result, _) in done.items()}


def _check_classes(name: str, values: set[int], dataset: Dataset, options: MaskOptions) -> None:
    if dataset.types:
        _check_types(name, values, dataset)
        return
    truth = next((case.references[name] for case in dataset.cases if name in case.references), None)
    if truth and truth.meaning.ignore_label is None and VOID not in options.class_values and looks_void(values):
        raise InputError(f"The ground truth {VOID_OR_CLASS}")  # in so few images that the sample had none
    if strays := sorted(values - set(dataset.defined.values)):
        log.warning(
            "The masks of %s have values that are not among the classes (%s) and count as background: %s.",
            *(name, first_few(dataset.defined.values, 10), first_few(strays)),
        )


def _check_types(name: str, values: set[int], dataset: Dataset) -> None:
    if values - set(dataset.defined.values):
        dataset.readings[name]["outside_classes"] = True
        log.warning("Some objects of %s have none of the classes. They count only where types are ignored.", name)
    # As where a method that was trained on merged types meets the original ones. A shard sees too little to tell.
    lacking = [
        dataset.class_names.get(cls, cls) for cls, own in dataset.defined.members.items() if values.isdisjoint(own)
    ]
    if values and lacking and name in dataset.methods and dataset.cases[0].truth and not dataset.options.shard:
        log.warning(
            "%s gives no object these types: %s. Check that both sides number them alike.", name, first_few(lacking)
        )
