"""Two arrays as a case, for the functions that a training loop calls."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import ArrayLike

from segassess_common.array_masks import array_mask, check_masks, ignored_areas, refuse_idle_axes
from segassess_common.collection.classes import lone_dataset
from segassess_common.collection.dataset import Case, Dataset
from segassess_common.collection.geometry import check_same_shape
from segassess_common.collection.methods import GROUND_TRUTH
from segassess_common.images.arrays import as_array
from segassess_common.options import ScanOptions
from segassess_common.overlap.class_scans import scan_classes
from segassess_common.overlap.scan import Scan
from segassess_common.parallel import worker_count

METHOD = "prediction"


def scan_arrays(
    truth: ArrayLike, prediction: ArrayLike, ignore: ArrayLike | None, options: ScanOptions, *, hulls: bool = False
) -> tuple[Dataset, Scan]:
    return scan_pair(pair_of_arrays(truth, prediction, ignore, options), options, hulls=hulls)


def pair_of_arrays(truth: ArrayLike, prediction: ArrayLike, ignore: ArrayLike | None, options: ScanOptions) -> Case:
    truth = as_array(truth, "The ground truth", options.axes)
    prediction = as_array(prediction, "The prediction", options.axes)
    refuse_idle_axes(options.axes, (truth, prediction))
    true = array_mask(truth, "The ground truth", options, reference=True)
    predicted = array_mask(prediction, "The prediction", options)
    ignored = ignored_areas(ignore, options)
    check_same_shape(true.image, predicted.image)
    if ignored:
        check_same_shape(true.image, ignored.image)
    check_masks([true, predicted], options, deciding=1)
    return Case("image", true.image.shape, {METHOD: predicted}, {GROUND_TRUTH: true}, ignore=ignored)


def scan_pair(case: Case, options: ScanOptions, *, hulls: bool = False) -> tuple[Dataset, Scan]:
    dataset = lone_dataset(case, options)
    return dataset, scan_classes(case, dataset, worker_count(options.workers), hulls=hulls)


def class_keys(dataset: Dataset, options: ScanOptions) -> dict[int, int | str]:
    """For each class, the name that the caller gave it, or else its number."""
    given = {each.name or each.text for each in options.definitions}
    names = {cls: name for cls, name in dataset.class_names.items() if name in given}
    return {cls: names.get(cls, cls) for cls in dataset.classes}


def by_class(results: Mapping[int, dict], dataset: Dataset, options: ScanOptions) -> dict[Any, Any]:
    """Each class's results under its key; or just those of the masks."""
    if not dataset.classes:
        return results[1]
    return {key: results[cls] for cls, key in class_keys(dataset, options).items()}
