"""The cut that a folder's sample calls for, as for grey rims, may not suit a file that the sample missed."""

import numpy as np

from segassess_common.errors import InputError
from segassess_common.images.masks import Mask
from segassess_common.images.windows import windows_of
from segassess_common.overlap.scan import find_objects


def with_own_cut(mask: Mask) -> Mask:
    """A file with another white than its folder's, such as 0 and 1 or labels, is judged by its stored values."""
    cut = mask.meaning.threshold
    if cut is None or mask.image.lossy:
        return mask
    stored, highest = _cut_at(mask, None), 0.0
    try:
        highest = _highest(stored)
        return mask if highest // 2 == cut else _cut_at(mask, find_objects(stored).mask.meaning.threshold)
    except InputError:  # its objects are too thin to reach white; or else it is refused when its own turn comes
        return mask if highest > cut else stored


def _cut_at(mask: Mask, threshold: float | None) -> Mask:
    return mask._replace(meaning=mask.meaning._replace(threshold=threshold))


def _highest(mask: Mask) -> float:
    read, image, highest = mask.reader(), mask.image, 0.0
    for window in windows_of(image):
        values = read(window)
        highest = max(highest, float(values.max()))
        if values.dtype.kind == "u" and highest == np.iinfo(values.dtype).max:
            break
    return highest
