"""The consensus stage: from masks to the consensus files and their tables."""

from pathlib import Path

import numpy as np
import polars as pl

from segassess_common.collection.dataset import Case, Dataset
from segassess_common.errors import log
from segassess_common.images.writing import binary_pixels, first_geometry, write_mask
from segassess_common.mask_output import mask_file
from segassess_common.options import MaskOptions
from segassess_common.tables import Tables
from segassess_common.tables.frames import with_scores
from segassess_consensus.estimate import SCORES, estimate
from segassess_consensus.options import OBJECTS, fuses_objects
from segassess_consensus.votes import Votes, check_mask_count


def consensus_tables(dataset: Dataset, options: MaskOptions, mask_folder: Path | None) -> Tables:
    """Write each image's consensus into `mask_folder`, if there is one, and rate the methods."""
    methods = sorted(dataset.methods)
    check_mask_count(len(methods))
    if len(methods) < 3:
        log.warning("With fewer than three methods, no majority can tell who is wrong: the consensus says little.")
    if mask_folder and fuses_objects(dataset):
        from segassess_consensus.labels import fuse_dataset  # imports Numba

        estimates, objects = fuse_dataset(dataset, methods, mask_folder)
        return {"consensus": _tabulate(estimates, methods), OBJECTS: objects}
    if mask_folder and len(dataset.classes) > 1:
        log.warning(
            "The consensus of class maps is one foreground of all their classes. For one class, give --classes."
        )
    scores = dataset.map(lambda case, threads: _merge(case, methods, options, mask_folder, threads), "Merging masks")
    return {"consensus": _tabulate(scores, methods)}


def _merge(case: Case, methods: list[str], options: MaskOptions, folder: Path | None, threads: int) -> np.ndarray:
    votes = Votes([case.predictions[method] for method in methods], options)
    tally = votes.tally(threads)
    found = estimate(tally, len(methods))
    if folder:
        values, path = binary_pixels(found.foreground), folder / mask_file(case.name)
        geometry = first_geometry(case.intensity, *case.predictions.values())
        write_mask(
            path, case.shape, np.uint8, lambda window: votes.paint(window, tally, values), geometry, threads=threads
        )
    return found.scores


def _tabulate(scores: dict[str, np.ndarray], methods: list[str]) -> pl.DataFrame:
    keys = [(image, method) for image in scores for method in methods]
    columns = np.reshape(list(scores.values()), (-1, len(SCORES))).T
    table = pl.DataFrame(keys, {"image": pl.String, "method": pl.String}, orient="row")
    return with_scores(table, dict(zip(SCORES, columns, strict=True)))
