"""From label masks to the fused label files and the table of their objects."""

from pathlib import Path

import numpy as np
import polars as pl

from segassess_common.collection.dataset import Case, Dataset
from segassess_common.images.attributes import Attributes
from segassess_common.images.writing import first_geometry, write_mask
from segassess_common.mask_output import mask_file
from segassess_common.meaning.rules import FEW_VALUES
from segassess_consensus.estimate import estimate
from segassess_consensus.fusion import fuse_masks
from segassess_consensus.support import Support, support_table


def fuse_dataset(dataset: Dataset, methods: list[str], folder: Path) -> tuple[dict[str, np.ndarray], pl.DataFrame]:
    """Write each image's labels into `folder`. Returns STAPLE's scores of the foregrounds, and the objects' table."""
    folder.mkdir(parents=True, exist_ok=True)

    def fuse(case: Case, threads: int) -> tuple[np.ndarray, Support]:
        masks = [case.predictions[method] for method in methods]
        with fuse_masks(case.name, masks, threads, str(folder)) as fusion:
            path, geometry = folder / mask_file(case.name), first_geometry(case.intensity, *masks)
            attributes = _attributes(fusion.support, dataset.class_names)
            write_mask(path, case.shape, fusion.dtype, fusion.read, geometry, threads=threads, attributes=attributes)
        return estimate(fusion.tally, len(methods)).scores, fusion.support

    done = dataset.map(fuse, "Fusing objects")
    supports = [support for _, support in done.values()]
    place = np.repeat(np.arange(len(done)), [len(support.area) for support in supports])
    table = support_table(supports, methods).insert_column(0, pl.Series("image", list(done), pl.String).gather(place))
    return {image: scores for image, (scores, _) in done.items()}, table


def _attributes(support: Support, names: dict[int, str]) -> Attributes | None:
    """The types. A few objects are listed even without, or their file might pass for a binary mask or a class map."""
    labels = np.arange(1, len(support.area) + 1)
    if support.types is not None:
        return Attributes(labels, support.types, names=names)
    return Attributes(labels) if 0 < len(labels) <= 2 * FEW_VALUES else None
