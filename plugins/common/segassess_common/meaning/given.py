"""What the options say about a folder's meaning."""

import functools

from segassess_common.collection.methods import CLEANED_SUFFIX
from segassess_common.images.masks import Meaning
from segassess_common.options import ImageOptions, MaskOptions, ScanOptions

AREAS = Meaning("binary", given=True)  # of ignored pixels
REGIONS = Meaning("classes", given=True)  # the components of each value


@functools.lru_cache(64)  # a training loop asks again for every pair of arrays
def given_meaning(options: ImageOptions, folder: str = "", *, reference: bool = False) -> Meaning:
    """`folder` is the name of a method or a reference; a lone array has none."""
    meaning = Meaning(threshold=None if reference else options.threshold, reference=reference, folder=folder)
    if reference and isinstance(options, ScanOptions):
        meaning = meaning._replace(ignore_label=options.ignore_label)
    if isinstance(options, MaskOptions):
        kind = options.kind_for(folder.removesuffix(CLEANED_SUFFIX))  # a cleaned mask keeps its original's values
        meaning = meaning._replace(kind=kind, given=kind != "auto", background=options.background_for(folder))
    return meaning
