"""Finds the classes of class masks."""

import numpy as np

from segassess_common.class_definitions import numbered_classes
from segassess_common.collection.dataset import Case, Dataset
from segassess_common.collection.typed import settle_types
from segassess_common.errors import InputError, first_few, log
from segassess_common.images.windows import windows_of
from segassess_common.options import MaskOptions, ScanOptions
from segassess_common.parallel import map_threads


def settle_classes(dataset: Dataset, options: MaskOptions) -> None:
    """``--classes``, or else the non-zero values of the whole ground truth (of the masks, if there is none)."""
    if options.classes:
        defined = numbered_classes(options.definitions)
        dataset.classes, dataset.unions, dataset.class_names = tuple(defined.members), defined.unions, defined.names
        return
    found = dataset.map(lambda case, threads: _values(case, options, threads), "Finding classes")
    values = set().union(*found.values())
    classes = sorted(values - {0})
    _check_count(classes, "The masks hold", options)
    if not classes:
        raise InputError("The masks are all empty, so they show no classes. Name them with --classes.")
    dataset.classes = tuple(classes)
    if 0 in values and len(values) == options.input_classes:
        _warn_of_zero(dataset, options)


def _warn_of_zero(dataset: Dataset, options: MaskOptions) -> None:
    """The number counts 0, but people count a background too, so only they can say that it is a class."""
    log.warning(
        "The masks hold %d values, but 0 is taken as background, so only %d of --inputClasses %d are scored. "
        "If 0 is a class too, give --classes %s instead.",
        *(
            options.input_classes,
            len(dataset.classes),
            options.input_classes,
            ",".join(map(str, (0, *dataset.classes))),
        ),
    )


def lone_dataset(case: Case, options: ScanOptions) -> Dataset:
    """One case of arrays, with its classes settled."""
    dataset = Dataset([case], tuple(case.predictions), options)
    if any(mask.image.instances for mask in (*case.references.values(), *case.predictions.values())):
        settle_types(dataset, [case], lambda work: [work(case)], options)
    if options.has_classes and not dataset.types:
        settle_classes(dataset, options)
    return dataset


def _values(case: Case, options: MaskOptions, threads: int) -> set[int]:
    mask = case.truth or next(iter(case.predictions.values()))
    read = mask.reader()
    values: set[int] = set()
    grid = windows_of(mask.image)
    for found in map_threads(lambda window: _distinct(read(window).ravel()), grid, threads):
        values |= set(mask.labels(found[found != mask.meaning.ignored_value]).tolist())
        _check_count(sorted(values - {0}), f"{mask.image.source} holds", options)
    return values


def _distinct(pixels: np.ndarray) -> np.ndarray:
    return np.unique(np.append(pixels[1:][pixels[1:] != pixels[:-1]], pixels[0]))


def _check_count(values: list[int], subject: str, options: MaskOptions) -> None:
    if len(values) > options.input_classes:
        raise InputError(
            f"{subject} the values {first_few(values, 10)}: more than --inputClasses {options.input_classes}. "
            "Raise it, name the classes with --classes, or leave it out if each value is an object."
        )
