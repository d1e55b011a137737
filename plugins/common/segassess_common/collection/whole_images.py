"""From regions to their images and back, for the stages that know nothing of the ground truth."""

import dataclasses

from segassess_common.collection.dataset import Case, Dataset, Fault
from segassess_common.images.masks import Mask
from segassess_common.images.views import cropped


def whole_images(dataset: Dataset) -> Dataset:
    """A case for each image that has regions, with its masks read as theirs are."""
    wholes = {case.whole.name: _read_like(case.whole, case) for case in dataset.cases if case.whole}
    if not wholes:
        return dataset
    return dataclasses.replace(dataset, cases=[wholes[name] for name in sorted(wholes)], skipped={}, faults={})


def _read_like(whole: Case, region: Case) -> Case:
    masks = {name: region.predictions[name]._replace(image=mask.image) for name, mask in whole.predictions.items()}
    return whole._replace(predictions=masks, unit=region.unit, scored=region.scored)


def in_regions(dataset: Dataset, wholes: Dataset) -> Dataset:
    """`dataset`, with what has since happened to its `whole_images`: methods that were added, and faults."""
    if not any(case.whole for case in dataset.cases):
        return wholes
    faults = {image: [Fault(next(iter(wholes.faults[image]), ""), reason)] for image, reason in wholes.skipped.items()}
    dataset.handle({case.name: faults[case.image] for case in dataset.cases if case.image in faults})
    by_name = {case.name: case for case in wholes.cases}
    cases = [_with_masks_of(by_name[case.image], case) for case in dataset.cases]
    return dataclasses.replace(dataset, cases=cases, methods=wholes.methods)


def _with_masks_of(whole: Case, case: Case) -> Case:
    def cut(method: str, mask: Mask) -> Mask:
        assert case.region and case.whole  # noqa: PT018
        if method in case.predictions and mask.image is case.whole.predictions[method].image:
            return case.predictions[method]
        return mask._replace(image=cropped(mask.image, case.region.window))

    masks = {method: cut(method, mask) for method, mask in whole.predictions.items()}
    return case._replace(predictions=masks, scored=whole.scored, whole=whole)
