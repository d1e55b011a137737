"""Traces labels along their pixels' edges, as GeoJSON for QuPath that reads back to the same pixels."""

import itertools
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from segassess_common.images import run_outlines
from segassess_common.images.run_outlines import FINE_X, FINE_Y, SHAPE, START, STOP, Y
from segassess_common.overlap import runs as run

Json = dict[str, Any]


def trace_labels(labels: np.ndarray, top: int = 0, left: int = 0) -> Iterator[tuple[int, Json]]:
    """Each label of a flat image with its geometry. The image's first pixel lies at `top`, `left`."""
    window = slice(0, 1), slice(top, top + labels.shape[0]), slice(left, left + labels.shape[1])
    runs = run.encode(labels[None], window, lambda values: values.astype(np.int64))
    runs[:, run.OBJECT] = runs[:, run.VALUE]
    for label, _, texts in trace_runs(runs):
        polygons = list(map(json.loads, texts))
        kind, coordinates = ("Polygon", polygons[0]) if len(polygons) == 1 else ("MultiPolygon", polygons)
        yield label, {"type": kind, "coordinates": coordinates}


def trace_runs(runs: np.ndarray, *, joined: bool = False, heights: bool = False) -> list[tuple[int, int, list[bytes]]]:
    """In order, each OBJECT and plane of `runs`, with the coordinates of its valid polygons as JSON.

    `joined` gives one polygon for each, with at most one hole, by bridges and slits that are a hundredth of a pixel
    wide and so hold no pixel's centre. With `heights` the plane is a third coordinate.
    """
    if not len(runs):
        return []
    runs = runs[np.lexsort((runs[:, run.START], runs[:, run.LINE], runs[:, run.OBJECT]))]
    objects, (z, y) = runs[:, run.OBJECT], np.divmod(runs[:, run.LINE], run.PLANE)
    begins = np.append(True, (objects[1:] != objects[:-1]) | (z[1:] != z[:-1]))
    flat = run_outlines.united(np.column_stack([begins.cumsum() - 1, y, runs[:, run.START], runs[:, run.STOP]]))
    parts, planes = run_outlines.parts_of(flat), z[begins]
    third = planes if heights else np.full_like(planes, -1)
    polygons = _polygons(flat, parts, third, fine=False)
    if joined and (odd := [n for n, own in polygons.items() if len(own) > 1 or own[0].count(b"]],") > 1]):
        fine = _without_holes(_bridged(flat[np.isin(flat[:, SHAPE], odd)]))
        polygons |= _polygons(fine, run_outlines.parts_of(fine), third, fine=True)
    return list(zip(objects[begins].tolist(), planes.tolist(), polygons.values(), strict=True))


def _polygons(runs: np.ndarray, parts: np.ndarray, heights: np.ndarray, *, fine: bool) -> dict[int, list[bytes]]:
    points, ends, first_runs = run_outlines.rings(runs, parts)
    shapes = runs[first_runs, SHAPE]
    characters, ends = run_outlines.as_json(points, ends, heights[shapes], fine)
    text, limits = characters.tobytes(), itertools.pairwise([0, *ends.tolist()])
    rings = defaultdict(list)
    for shape, part, (start, stop) in zip(shapes.tolist(), parts[first_runs].tolist(), limits, strict=True):
        rings[shape, part].append(text[start:stop])
    polygons = defaultdict(list)
    for (shape, _), own in rings.items():
        polygons[shape].append(b"[%b]" % b",".join(own))
    return polygons


def _bridged(runs: np.ndarray) -> np.ndarray:
    """In fine coordinates. Bridges run along the pixels' tops and left sides.

    Each pixel also reaches over its other two sides, so that no two meet only at a corner.
    """
    scaled = runs * (1, FINE_Y, FINE_X, FINE_X)
    lines = [np.add(scaled, (0, line, 0, 1)) for line in range(FINE_Y + 1)]
    bridges = run_outlines.bridges(runs, run_outlines.parts_of(runs))
    shape, from_y, from_x, to_y, to_x = (bridges * (1, FINE_Y, FINE_X, FINE_Y, FINE_X)).T
    across = np.column_stack([shape, from_y, np.minimum(from_x, to_x), np.maximum(from_x, to_x) + 1])
    lengths = np.abs(to_y - from_y) + 1
    down = np.column_stack([shape, np.minimum(from_y, to_y), to_x, to_x + 1]).repeat(lengths, axis=0)
    down[:, Y] += np.arange(len(down)) - (lengths.cumsum() - lengths).repeat(lengths)
    return run_outlines.united(_sorted(np.concatenate([*lines, across, down]), START))


def _without_holes(runs: np.ndarray) -> np.ndarray:
    """Of `_bridged` shapes, whose sides keep clear of the fine columns that slits take."""
    first_runs = run_outlines.rings(runs, run_outlines.parts_of(runs))[2]
    of_holes = first_runs[1:][np.diff(runs[first_runs, SHAPE]) == 0]
    cut, columns = run_outlines.slits(runs, of_holes).T
    gaps = np.column_stack([runs[cut, :START], columns + 1, columns])
    both = np.concatenate([runs, gaps])
    return np.column_stack([_sorted(both, START)[:, :STOP], _sorted(both, STOP)[:, STOP]])


def _sorted(runs: np.ndarray, column: int) -> np.ndarray:
    return runs[np.lexsort((runs[:, column], runs[:, Y], runs[:, SHAPE]))]


def rectangle(top: int, left: int, bottom: int, right: int) -> Json:
    corners = [[left, top], [right, top], [right, bottom], [left, bottom], [left, top]]
    return {"type": "Polygon", "coordinates": [corners]}


def annotation(geometry: Json, classification: str = "", **properties: Any) -> Json:
    """A feature that can be edited in QuPath. `properties` are QuPath's, such as `name`, `color` and `isLocked`."""
    classified = {"classification": {"name": classification}} if classification else {}
    return {
        "type": "Feature",
        "geometry": geometry,
        "properties": {"objectType": "annotation"} | classified | properties,
    }


def feature_collection(features: Iterable[Json]) -> bytes:
    """The content of a GeoJSON file."""
    return json.dumps({"type": "FeatureCollection", "features": list(features)}, separators=(",", ":")).encode()
