"""Gives every mask of a dataset the meaning of its folder."""

import math
from collections.abc import Sequence

import numpy as np

from segassess_common.collection.dataset import Case, Dataset
from segassess_common.collection.readings import new_reading
from segassess_common.errors import InputError
from segassess_common.images.image import Window
from segassess_common.images.masks import Mask, Meaning
from segassess_common.images.windows import window_shape, windows
from segassess_common.meaning.channels import keep_colours
from segassess_common.options import MaskOptions
from segassess_common.parallel import map_threads, worker_count


def settle(dataset: Dataset, sample: Sequence[Case], options: MaskOptions) -> None:
    """`sample` comes from the whole collection, so that every shard reads a folder alike."""
    folders = [(field, name) for field in ("references", "predictions") for name in getattr(sample[0], field)]
    if not folders:
        return
    looks = [(case, window) for case in sample for window in _sampled_windows(case)]
    keep_colours(dataset.cases, looks, options)
    places = {(field, name): [(getattr(case, field)[name], at) for case, at in looks] for field, name in folders}
    if not sample[0].truth and len(folders) > 1 and all(map(_need_no_rules, places.values())):
        meanings, ceiling = {folder: own[0][0].meaning._replace(kind="binary") for folder, own in places.items()}, 1.0
    else:
        from segassess_common.meaning.folders import settle_folders  # imports Numba

        meanings, ceiling = settle_folders(places, options)
    for (field, name), meaning in meanings.items():
        dataset.readings[name] = new_reading(meaning, [mask.image for mask, _ in places[field, name]])
        if meaning.kind == "binary" and ceiling < 0.995:
            dataset.readings[name]["f1_ceiling"] = round(ceiling, 2)
        holders = [getattr(case, field) for case in dataset.cases]
        masks = [Mask(holder[name].image, holder[name].channels, meaning) for holder in holders]
        if meaning.threshold is not None and places[field, name][0][0].meaning.threshold is None:  # not the user's
            from segassess_common.meaning.cuts import with_own_cut

            masks = list(map_threads(with_own_cut, masks, worker_count(options.workers)))
        for holder, mask in zip(holders, masks, strict=True):
            holder[name] = mask


def _need_no_rules(places: Sequence[tuple[Mask, Window]]) -> bool:
    """Masks of 0 and one of the usual whites, as thresholds give. STAPLE then starts in half the time."""
    for mask, window in places:
        if mask.meaning != Meaning(folder=mask.meaning.folder) or mask.image.lossy or mask.image.drawn:
            return False
        try:
            pixels = mask.reader()(window)
        except InputError:
            return False
        white = pixels.max()
        if white not in (0, 1, 255) or (white and np.count_nonzero(pixels == white) != np.count_nonzero(pixels)):
            return False
    return True


def _sampled_windows(case: Case) -> list[Window]:
    """The window in the middle, and of a large image the first one too.

    Unlike the scan's windows they ignore the intensity image, so that stages with and without it read masks alike.
    """
    shape, masks = case.shape, [*case.references.values(), *case.predictions.values()]
    step = window_shape(shape, [mask.image.chunk for mask in masks])
    grid = windows(shape, step)
    counts = [-(-size // length) for size, length in zip(shape, step, strict=True)]
    middle = int(np.ravel_multi_index([count // 2 for count in counts], counts))
    in_tiles = all(math.prod(mask.image.chunk) <= math.prod(step) for mask in masks)  # or each look decodes it all
    return [grid[middle], grid[0]] if len(grid) >= 64 and in_tiles else [grid[middle]]
