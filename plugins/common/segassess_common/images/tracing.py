"""Traces labels along their pixels' edges, as GeoJSON for QuPath that reads back to the same pixels."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from scipy import ndimage

Json = dict[str, Any]
Ring = list[list[int]]  # of x, y, and closed

STEPS = ((1, 0), (0, 1), (-1, 0), (0, -1))  # in x, y; each is a right turn from the one before, as y runs down


def trace_labels(labels: np.ndarray, top: int = 0, left: int = 0) -> Iterator[tuple[int, Json]]:
    """Each label of a flat image with its geometry. The image's first pixel lies at `top`, `left`."""
    values = np.union1d(labels, np.zeros(1, labels.dtype))
    numbered = values.searchsorted(labels)  # so that nothing is sized by the largest label
    for number, (rows, columns) in enumerate(ndimage.find_objects(numbered), 1):
        yield int(values[number]), trace(numbered[rows, columns] == number, top + rows.start, left + columns.start)


def trace(mask: np.ndarray, top: int = 0, left: int = 0) -> Json:
    """A Polygon, or a MultiPolygon. Pixels that meet only at a corner are separate parts, as valid polygons must be."""
    parts, _ = ndimage.label(mask)
    polygons = [
        _rings(parts[rows, columns] == number, top + rows.start, left + columns.start)
        for number, (rows, columns) in enumerate(ndimage.find_objects(parts), 1)
    ]
    if len(polygons) == 1:
        return {"type": "Polygon", "coordinates": polygons[0]}
    return {"type": "MultiPolygon", "coordinates": polygons}


def _rings(part: np.ndarray, top: int, left: int) -> list[Ring]:
    """The outer ring of a connected part, and then its holes. Each has the part on its right."""
    padded = np.pad(part, 1)
    # The four pixels round each corner, clockwise from the upper right.
    around = padded[:-1, 1:], padded[1:, 1:], padded[1:, :-1], padded[:-1, :-1]
    edges = dict.fromkeys(
        (x, y, heading)
        for heading in range(4)
        for y, x in np.argwhere(around[(heading + 1) % 4] & ~around[heading]).tolist()
    )
    rings, walked = [], set()
    for x, y, heading in edges:  # the first lies on top of the first row, and so on the outer ring
        ring = []
        while (x, y, heading) not in walked:
            walked.add((x, y, heading))
            x, y = x + STEPS[heading][0], y + STEPS[heading][1]
            # Where the part touches itself at a corner, the left turn keeps the ring from doing so.
            turn = next(turn for turn in (-1, 0, 1) if (x, y, (heading + turn) % 4) in edges)
            if turn:
                ring.append([left + x, top + y])
            heading = (heading + turn) % 4
        if ring:
            rings.append([ring[-1], *ring])
    return rings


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
