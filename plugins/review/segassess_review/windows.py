"""``--ask regions``: draws the windows that a person is to annotate."""

import math
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from segassess_common.collection.dataset import Dataset
from segassess_common.declare import input_paths
from segassess_common.drawn.finding import find_windows
from segassess_common.drawn.names import DrawnWindow, parse_name, short_checksum, size_checksum
from segassess_common.errors import InputError, first_few
from segassess_common.forks import fork_safe
from segassess_common.images.windows import corner
from segassess_common.output import output_folder
from segassess_common.output.plans import TABLE_SUFFIXES
from segassess_common.overlap.pooling import method_weights
from segassess_common.tables.user_files import read_user_table
from segassess_review.drafts import Draft, draft_files, write_drafts
from segassess_review.object_collection import pool_dataset
from segassess_review.options import WINDOWS, WINDOWS_TABLE, Options
from segassess_review.sampling import golden_sequence
from segassess_review.tiling import fit_tiling

MOST_WINDOWS = 10 * WINDOWS  # by default, however few hold objects
BOX = ("z_start", "y_start", "x_start", "z_stop", "y_stop", "x_stop")


@dataclass(frozen=True)
class Windows:
    """What `review` returns for ``ask="regions"``.

    Attributes
    ----------
    table
        The windows, as in ``review_regions.csv``.
    """

    table: pl.DataFrame
    drafts: list[Draft]
    dataset: Dataset
    options: Options

    @property
    def files(self) -> list[str]:
        return draft_files(self.drafts)

    def write(self, folder: Path) -> None:
        write_drafts(self.drafts, self.dataset, self.options.min_area, folder)

    @fork_safe
    def save(self, folder: str | os.PathLike) -> None:
        """Write what the command writes: the table, and under ``regions/`` the crops, drafts and files for QuPath."""
        with output_folder(folder, "review", inputs=input_paths(self.options), writes=self.files) as output:
            output.write_tables({WINDOWS_TABLE: self.table})
            self.write(output.path("."))


def draw_windows(dataset: Dataset, options: Options) -> Windows:
    _check(dataset, options)
    pooled = pool_dataset(dataset, options)
    cases, weights = dataset.cases, method_weights(np.concatenate([pool.iou for pool in pooled.pools]))
    tiling, objects = fit_tiling([case.shape for case in cases], pooled.pools, weights)
    rng = np.random.default_rng(options.seed)
    order = tiling.random_order(rng)
    # Methods take turns among the windows that have objects, and near-duplicates share one turn.
    turns = golden_sequence(rng, len(order) + 1)[np.cumsum(objects[order] > 0)]
    drafters = weights.cumsum()[:-1].searchsorted(turns, "right")
    draw = short_checksum(options.seed, tiling.shapes.tolist(), tiling.counts.tolist(), [case.name for case in cases])
    earlier = _earlier(options.answers, draw)
    wanted = options.questions or _enough(objects)
    places = [at for at in range(min(wanted + len(earlier), len(order))) if at + 1 not in earlier][:wanted]
    drafts = []
    for at in places:
        image, box = tiling.place(order[at])
        case, method = cases[image], pooled.methods[drafters[at]]
        time = case.time if case.series else None
        window = DrawnWindow(case.series or case.name, at + 1, len(order), time, box, draw, size_checksum(case.shape))
        drafts.append(Draft(window, case, method, pooled.objects[image].get(method)))
    table = _table(drafts, objects[order[places]], (len(earlier) + len(places)) / len(order))
    volumes = any(case.shape[0] > 1 for case in cases)
    return Windows(table if volumes else table.drop("z_start", "z_stop"), drafts, dataset, options)


def _check(dataset: Dataset, options: Options) -> None:
    if options.shard:
        raise InputError("Windows are drawn over the whole collection. Leave out --shard; it serves for scoring them.")
    if odd := [case.name for case in dataset.cases if {"/", "\\"} & set(case.name)]:
        raise InputError(f"Files are named after the images, so these cannot have a slash: {first_few(odd)}.")


def _enough(objects: np.ndarray) -> int:
    """So many that `WINDOWS` of them should hold objects."""
    filled = np.count_nonzero(objects)
    return min(math.ceil(WINDOWS * len(objects) / filled), MOST_WINDOWS) if filled else WINDOWS


def _earlier(given: Path | None, draw: str) -> set[int]:
    """The numbers of the windows that the person has already."""
    if given is None:
        return set()
    windows = [found.window for found in find_windows(given)]
    numbers = {window.number for window in windows}
    if not windows:  # WIPP gives the table in a folder
        tables = [path for path in (given, *given.glob(f"{WINDOWS_TABLE}.*")) if path.suffix in TABLE_SUFFIXES]
        names = read_user_table(tables[0], ("name",)).get_column("name", default=()) if tables else ()
        windows = [window for name in names if (window := parse_name(str(name)))]
        numbers = set(range(1, 1 + max((window.number for window in windows), default=0)))
    if not windows:
        raise InputError(f"{given} holds no drawn windows. Give the corrected files, or {WINDOWS_TABLE}.csv.")
    if any(window.draw != draw for window in windows):
        raise InputError(f"{given} holds windows of another draw. Give the same images, masks and --seed as then.")
    return numbers


def _table(drafts: list[Draft], objects: np.ndarray, probability: float) -> pl.DataFrame:
    rows = []
    for (window, case, method, _), count in zip(drafts, objects.tolist(), strict=True):
        box = (*corner(window.box), *(part.stop for part in window.box))
        rows.append((window.number, case.name, *box, probability, math.ceil(round(count, 6)), method, window.name))
    place = {"window": pl.Int64, "image": pl.String} | dict.fromkeys(BOX, pl.Int64)
    rest = {"probability": pl.Float64, "objects": pl.Int64, "method": pl.String, "name": pl.String}
    return pl.DataFrame(rows, place | rest, orient="row")
