"""The threshold stage: from images to mask files, and a table of what was found."""

import dataclasses
import math
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from segassess_common.collection.dataset import Case, Dataset
from segassess_common.errors import first_few, log
from segassess_common.images.image import Window
from segassess_common.images.masks import Mask
from segassess_common.images.writing import binary_pixels, write_masks, written_mask
from segassess_common.mask_output import mask_file
from segassess_common.tables import Tables
from segassess_threshold.options import Options
from segassess_threshold.segment import Thresholds, find_thresholds


class Row(NamedTuple):
    image: str
    method: str
    foreground: str
    level: int | None
    threshold: float | None
    foreground_fraction: float
    note: str | None


TYPES = (pl.String, pl.String, pl.String, pl.Int64, pl.Float64, pl.Float64, pl.String)


def threshold_dataset(dataset: Dataset, options: Options, folder: Path) -> tuple[Dataset, Tables]:
    """Write every algorithm's masks into `folder`. They are the predictions of the dataset that is returned."""
    _log_mixed_channels(dataset)
    done = dataset.map(lambda case, threads: _threshold_case(case, options, folder, threads), "Thresholding")
    rows = [row for _, found in done.values() for row in found]
    _warn_of_failures(rows)
    cases = [
        case._replace(predictions=done[case.name][0], mask_names=dict.fromkeys(options.algorithms, case.name))
        for case in dataset.cases
    ]
    table = pl.DataFrame(rows, dict(zip(Row._fields, TYPES, strict=True)), orient="row")
    return dataclasses.replace(dataset, cases=cases, methods=options.algorithms), {"threshold": table}


def _threshold_case(case: Case, options: Options, folder: Path, threads: int) -> tuple[dict[str, Mask], list[Row]]:
    assert case.intensity
    found = find_thresholds(case.intensity, case.background, options, threads)
    counts = []

    def pixels(window: Window) -> list[np.ndarray]:
        masks = found.masks(window)
        counts.append([np.count_nonzero(mask) for mask in masks])
        return [binary_pixels(mask) for mask in masks]

    paths = {name: folder / subfolder / mask_file(case.name) for name, subfolder in options.subfolders.items()}
    write_masks(list(paths.values()), case.shape, np.uint8, pixels, case.intensity.image.geometry, threads=threads)
    fractions = (np.sum(counts, axis=0) / math.prod(case.shape)).tolist()
    rows = [_row(case.name, name, found, fraction) for name, fraction in zip(paths, fractions, strict=True)]
    return {name: written_mask(path) for name, path in paths.items()}, rows


def _row(image: str, algorithm: str, found: Thresholds, fraction: float) -> Row:
    level = found.levels.get(algorithm)
    value = None if level is None else found.image.scale.upper_edge(level)
    side = "bright" if found.bright else "dark"
    return Row(image, algorithm, side, level, value, fraction, found.failures.get(algorithm))


def _warn_of_failures(rows: list[Row]) -> None:
    failed: dict[tuple[str, str], list[str]] = defaultdict(list)
    for row in rows:
        if row.note:
            failed[row.image, row.note].append(row.method)
    images: dict[tuple[str, str], list[str]] = defaultdict(list)
    for (image, note), algorithms in failed.items():
        images[", ".join(algorithms), note].append(image)
    for (names, note), found in images.items():
        log.warning("%s found no threshold in %s: %s. Those masks are empty.", names, first_few(found), note)


def _log_mixed_channels(dataset: Dataset) -> None:
    intensities = [case.intensity for case in dataset.cases if case.intensity]
    mixed = [source for source in intensities if len(source.channels) > 1 and not source.image.colour]
    if mixed:
        log.warning(
            "The thresholds use the mean of the %d channels of images such as %s. To use one, give --channel.",
            len(mixed[0].channels),
            mixed[0].image.source,
        )
