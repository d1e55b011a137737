"""The features stage: from scans to tables."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from segassess_common.class_definitions import of_classes
from segassess_common.collection.dataset import Case, Dataset
from segassess_common.errors import InputError
from segassess_common.images.masks import Mask
from segassess_common.images.views import Enlarged
from segassess_common.overlap.objects import Objects
from segassess_common.overlap.scan import Scan
from segassess_common.pixel_size import ONE_PIXEL, PixelSize, pixel_size, unsized
from segassess_common.tables import Tables
from segassess_common.tables.frames import frame, key_columns
from segassess_common.tables.schema import NAME_COLUMNS
from segassess_features.catalogue import Plan, plan
from segassess_features.engine import Engine
from segassess_features.options import Options
from segassess_features.sweep import Request

MOST_OBLONG = 1e6  # a pixel's longest side over its shortest


class Rows(NamedTuple):
    """The objects of one class in one mask, sorted by label."""

    label: np.ndarray
    values: np.ndarray  # [column of the case's plan, object]


Measured = dict[tuple[str, int], Rows]  # by method and class


def check(dataset: Dataset, options: Options) -> None:
    """Refuse features that are unknown, or that these images cannot have, before the long work starts."""
    for kind in {_kind(case) for case in dataset.cases}:
        plan(options.features, *kind)


def measure(case: Case, scan: Scan, options: Options, threads: int = 1) -> Measured:
    """The features of every mask that `scan` holds; the ground truth's method is ``ground_truth``."""
    return {key: rows for part in scan.parts() for key, rows in _measure(case, part, options, threads).items()}


def _measure(case: Case, scan: Scan, options: Options, threads: int) -> Measured:
    masks = scan.references | scan.predictions
    requests = {method: _request(case, objects, scan.classes, options) for method, objects in masks.items()}
    tables = Engine(case, list(requests.values()), plan(options.features, *_kind(case)), options, threads).run()
    measured = {}
    for (method, request), table in zip(requests.items(), tables, strict=True):
        labels, classes = request.objects.label[request.shown], request.objects.cls[request.shown]
        for cls in scan.classes:
            rows = slice(*classes.searchsorted((cls, cls + 1)))
            measured[method, cls] = Rows(labels[rows], table[:, rows])
    return measured


def _request(case: Case, objects: Objects, classes: tuple[int, ...], options: Options) -> Request:
    cut, left_out = objects.cuts
    # Objects at an edge or on the border are measured all the same, because they are the neighbours of others.
    in_classes = objects.cls == classes[0] if len(classes) == 1 else np.isin(objects.cls, classes)  # slow to start
    wanted = objects.counted(options.min_area, left_out & ~cut) & in_classes
    kept = wanted & ~(cut | objects.on_border() if options.drop_border else cut)
    order = np.lexsort((objects.label, objects.cls))
    return Request(objects, wanted, order[kept[order]], _spacing(case, objects.mask, options))


def _pixel_size(case: Case, mask: Mask, options: Options) -> PixelSize:
    if not (options.spacing or options.physical_units):
        return ONE_PIXEL
    # The ground truth and the image come first, so that every method is measured in the same unit.
    images = [part.image for part in (case.truth, case.intensity, mask) if part]
    if not (size := pixel_size(images, case.unit._replace(all_sized=True), options)):
        raise unsized(images[0])
    return size


def _unit(case: Case, method: str, options: Options) -> str:
    """Named so that `histogram` notices tables that were measured apart, on different grids."""
    unit = _pixel_size(case, case.references.get(method) or case.predictions[method], options).unit
    truth = (case.whole or case).truth
    return "finer pixel" if unit == ONE_PIXEL.unit and truth and isinstance(truth.image, Enlarged) else unit


def _spacing(case: Case, mask: Mask, options: Options) -> tuple[float, float, float]:
    """The size of a pixel along z, y and x. A flat image's z is 1, so that their product is a pixel's area."""
    size = _pixel_size(case, mask, options).spacing
    used = size if case.shape[0] > 1 else size[1:]
    if max(used) > MOST_OBLONG * min(used):
        raise InputError(
            f"The pixels of {case.name} would be {' × '.join(map(str, used))}. Give --spacing in one unit."
        )
    return float(size[0]) if case.shape[0] > 1 else 1.0, float(size[1]), float(size[2])


def _kind(case: Case) -> tuple[int, int]:
    """The case's dimensions and intensity channels. Colours make one grey channel."""
    channels = 0 if not case.intensity else 1 if case.intensity.colour else len(case.intensity.channels)
    return 3 if case.shape[0] > 1 else 2, channels


def tabulate(measured: Mapping[str, Measured], dataset: Dataset, options: Options) -> Tables:
    """The stage's tables, from the measurements of each image."""
    cases = {case.name: case for case in dataset.cases}
    entries = sorted(
        ((method, image, cls), _kind(cases[image]), rows)
        for image, found in measured.items()
        for (method, cls), rows in found.items()
    )
    keys, counts = [key for key, _, _ in entries], [len(rows.label) for _, _, rows in entries]
    units = [_unit(cases[image], method, options) for method, image, _ in keys]
    kinds = sorted({kind for _, kind, _ in entries}, reverse=True)
    plans = {kind: plan(options.features, *kind) for kind in kinds}
    labels = np.concatenate([np.empty(0, np.int64), *(rows.label for _, _, rows in entries)])
    values = _stack([(plans[kind], rows.values) for _, kind, rows in entries], list(plans.values()), options)
    return {
        "features": key_columns(keys, counts).hstack(frame({"label": labels, **values})),
        "features_images": key_columns(keys).with_columns(
            n=pl.Series(counts, dtype=pl.Int64), distance_unit=pl.Series(units, dtype=pl.String)
        ),
    }


def of_one_mask(case: Case, measured: Measured, dataset: Dataset, options: Options) -> pl.DataFrame:
    """Its rows of `features`. Put together in numpy, so that a forked process can do without polars' threads."""
    own, parts = plan(options.features, *_kind(case)), sorted(measured.items())
    columns: dict[str, Any] = {}
    if dataset.classes:
        columns["class"] = classes = np.repeat([cls for (_, cls), _ in parts], [len(rows.label) for _, rows in parts])
        if names := of_classes(dataset.class_names):
            columns[NAME_COLUMNS["class"]] = pl.Series([*map(names.get, classes.tolist())], dtype=pl.String)
    columns["label"] = np.concatenate([np.empty(0, np.int64), *(rows.label for _, rows in parts)])
    return frame(columns | _stack([(own, rows.values) for _, rows in parts], [own], options))


def _stack(blocks: list[tuple[Plan, np.ndarray]], plans: list[Plan], options: Options) -> dict[str, np.ndarray]:
    """Columns by name. Where images differ in kind, each leaves empty the columns that it lacks."""
    place = {column: row for row, column in enumerate(dict.fromkeys(c for p in plans for c in p.columns))}

    def widened(own: Plan, values: np.ndarray) -> np.ndarray:
        wide = np.full((len(place), values.shape[1]), np.nan)
        wide[[place[column] for column in own.columns]] = values
        return wide

    alike = [values if len(plans) == 1 else widened(own, values) for own, values in blocks]
    table = alike[0] if len(alike) == 1 else np.concatenate([np.empty((len(place), 0)), *alike], axis=1)
    several = any(p.channels > 1 for p in plans)
    number = sorted(set(options.channel)) or range(max((p.channels for p in plans), default=0))  # in the image
    return {
        f"{name}_c{number[c]}" if several and c is not None else name: table[row] for (name, c), row in place.items()
    }
