"""The recommend stage: from masks and the other stages' tables to one mask for each image."""

import functools
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import polars as pl

from segassess_common.collection.dataset import Case, Dataset
from segassess_common.errors import first_few, log
from segassess_common.images.image import Read, Window
from segassess_common.images.masks import Mask
from segassess_common.images.windows import whole
from segassess_common.images.writing import (
    binary_pixels,
    cache_for_writing,
    first_geometry,
    mask_windows,
    stored_type,
    write_mask,
)
from segassess_common.mask_output import mask_file
from segassess_common.options import MaskOptions
from segassess_common.tables import Tables
from segassess_recommend.edges import weigh_masks
from segassess_recommend.opinions import Key, read_opinions
from segassess_recommend.rule import Opinion, judge

COLUMNS = {
    "image": pl.String,
    "method": pl.String,
    "recommended": pl.Boolean,
    "rank": pl.Int64,
    "score": pl.Float64,
    "note": pl.String,
    **dict.fromkeys(("foreground", "edge_fit", "smoothness", "consensus_dice", "parseg_score"), pl.Float64),
    "parseg_rank": pl.Int64,
    "judged_as": pl.String,
    "agreement": pl.Float64,
    "family": pl.Int64,
    **dict.fromkeys(("contrast", "edge_strength"), pl.Float64),
}


class _Decoded(Mask):
    """A small mask, decoded once to be weighed, scanned and copied."""

    def reader(self, cache_bytes: int = 0) -> Read:
        return self._pixels.__getitem__

    @functools.cached_property
    def _pixels(self) -> np.ndarray:
        return super().reader()(whole(self.image.shape))


def recommend_tables(
    dataset: Dataset, tables: Mapping[str, pl.DataFrame], options: MaskOptions, mask_folder: Path | None
) -> Tables:
    """Choose a mask for each image, and write it into `mask_folder` if there is one."""
    opinions = read_opinions(dataset, tables)
    rows = dataset.map(lambda case, threads: _recommend(case, opinions, options, mask_folder, threads), "Recommending")
    table = pl.DataFrame([row for found in rows.values() for row in found], COLUMNS, orient="row").fill_nan(None)
    if undecided := sorted(rows.keys() - set(table.filter("recommended")["image"])):
        log.warning(
            "No mask of %s is eligible, so the recommended one is empty. The notes say why.", first_few(undecided)
        )
    return {"recommend": table}


def _recommend(
    case: Case, opinions: Mapping[Key, Opinion], options: MaskOptions, folder: Path | None, threads: int
) -> list[tuple]:
    if len(mask_windows(case.shape)) == 1:
        case = case._replace(predictions={method: _Decoded(*mask) for method, mask in case.predictions.items()})
    weighing = weigh_masks(case, options, threads)
    ours = {method: opinions[case.name, method] for method in case.predictions}
    judged = judge(case, weighing, ours, threads)
    if folder:
        chosen = next((case.predictions[method] for method in judged if judged[method].recommended), None)
        _write(folder / mask_file(case.name), case, chosen, threads)
    rows = (
        {"image": case.name, "method": m, **judged[m]._asdict(), **weighing.evidence[m]._asdict(), **ours[m]._asdict()}
        for m in sorted(judged)
    )
    return [tuple(row[column] for column in COLUMNS) for row in rows]


def _write(path: Path, case: Case, mask: Mask | None, threads: int) -> None:
    """Copy `mask` with its own values. Without one the file is empty, so that the folder still has every image."""
    geometry = first_geometry(case.intensity, mask)
    if mask is None:
        write_mask(path, case.shape, np.uint8, np.broadcast_to(np.uint8(0), case.shape).__getitem__, geometry)
        return
    read = mask.reader(cache_for_writing(mask.image))
    fits = len(mask.channels) == 1 and mask.image.dtype.kind in "bui" and mask.image.dtype.itemsize <= 4
    dtype = stored_type(mask, 0 if fits else max(int(read(window).max()) for window in mask_windows(case.shape)))

    def values(window: Window) -> np.ndarray:
        block = read(window)
        return binary_pixels(block) if block.dtype == bool else block

    write_mask(path, case.shape, dtype, values, geometry, threads=threads)
