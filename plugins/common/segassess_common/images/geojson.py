"""GeoJSON in pixel coordinates, as QuPath exports it."""

import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from segassess_common.images.image import Image
from segassess_common.images.outlines import Outline, open_outlines

DETECTIONS = ("detection", "cell", "PathDetectionObject", "PathCellObject")
WITHOUT_AREA = ("Point", "MultiPoint", "LineString", "MultiLineString")


def open_geojson(path: Path, axes: str | None) -> list[Image]:
    return open_outlines(path, _parse)


def _parse(path: Path) -> Iterator[Outline]:
    content = json.loads(path.read_bytes())
    features = content if isinstance(content, list) else content.get("features", [content])
    # QuPath exports its detections together with the annotated regions that hold them.
    detected = [_object_type(feature) in DETECTIONS for feature in features]
    any_detected = any(detected)
    for feature, is_detection in zip(features, detected, strict=True):
        if any_detected and not is_detection:
            yield Outline([], unused="annotations, because it also holds detections")
        elif geometry := feature.get("geometry", feature):
            plane = geometry.get("plane", {})
            yield Outline(list(_rings(geometry)), (plane.get("z", 0), plane.get("t", 0)))


def _object_type(feature: dict[str, Any]) -> object:
    """QuPath has put it in three places since version 0.2."""
    properties = feature.get("properties") or {}
    return properties.get("objectType") or properties.get("object_type") or feature.get("id")


def _rings(geometry: dict[str, Any]) -> Iterator[np.ndarray]:
    kind = geometry["type"]
    if kind == "GeometryCollection":
        for part in geometry["geometries"]:
            yield from _rings(part)
    elif kind in ("Polygon", "MultiPolygon"):
        for polygon in [geometry["coordinates"]] if kind == "Polygon" else geometry["coordinates"]:
            yield from (_points(ring) for ring in polygon if len(ring) > 2)
    elif kind not in WITHOUT_AREA:
        raise ValueError(f"{kind!r} is no GeoJSON geometry")


def _points(ring: list[list[float]]) -> np.ndarray:
    """Rows of x, y, without any height. This is twice as fast as np.array on nested lists."""
    return np.fromiter(itertools.chain.from_iterable(ring), np.float64).reshape(len(ring), len(ring[0]))[:, :2]
