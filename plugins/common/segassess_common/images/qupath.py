"""Which features of a GeoJSON file are its objects. QuPath exports them with the regions that hold them."""

import dataclasses
import functools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from segassess_common.errors import InputError
from segassess_common.images.contours import are_contours, steps_of
from segassess_common.images.damage import unreadable
from segassess_common.images.formats import open_file
from segassess_common.images.geojson import IGNORE, REGION, Feature, has_class, mentions, read_features, text_blocks
from segassess_common.images.image import Image, Shape
from segassess_common.images.nesting import count_enclosed
from segassess_common.images.outlines import Outline, Outlines
from segassess_common.images.qupath_regions import marks_of

DETECTIONS = ("detection", "cell", "PathDetectionObject", "PathCellObject")
ANNOTATIONS = ("annotation", "PathAnnotationObject")
TILES = ("tile", "PathTileObject")
NEVER_OBJECTS = ("tmaCore", "tma_core", "TMACoreObject", "root", "PathRootObject")
DETECTION = re.compile(rf'"(?:objectType|object_type|id)"\s*:\s*"(?:{"|".join(DETECTIONS)})"'.encode())
MANY = 5  # parts of one annotation, or annotations within a classified one


class Folder(NamedTuple):
    """What one file cannot show."""

    detections: Path | None = None  # a file that holds some
    polygons: bool = False  # some file has a plain Polygon, which CellViT never writes
    reference: bool = False
    labels: bool = False  # the user has said that each annotation is one object


def survey(paths: Iterable[Path]) -> Folder:
    """Searches the text, which is many times faster than parsing it."""
    polygons = False
    for path in paths:
        try:
            with unreadable(path):
                tail = b""
                for block in text_blocks(path):
                    if DETECTION.search(text := tail + block):
                        return Folder(path, polygons=True)
                    polygons, tail = polygons or b'"Polygon"' in text, block[-200:]
        except InputError:  # it is reported when its own turn comes
            continue
    return Folder(None, polygons)


@dataclass(frozen=True, kw_only=True, eq=False)
class GeoJson(Outlines):
    folder: Folder | None = None  # None for areas, such as the ignored ones, where a region is what is meant

    def outlines(self) -> Iterator[Outline]:
        features, per_class = read_features(Path(self.source)), False
        if self.folder:
            features = [feature for feature in features if not (_is_starred(feature) or _is_region(feature))]
        if any(feature.object_type in DETECTIONS for feature in features):
            features = _detections(features, self.source, bool(self.folder and self.folder.reference))
        elif folder := self.folder:
            features = _annotations(features, folder, self.shape)
            per_class = not folder.polygons and _are_classes(features)
            features = (
                _parts(features) if per_class or _are_collections(features, folder) else _without_parents(features)
            )
        outer = (ring for feature in features for ring in feature.rings.outer())
        centres = are_contours(outer, expected=per_class)
        for feature in features:
            yield Outline(feature.rings, feature.plane, centres, feature.classification)

    def regions(self, *, only_marked: bool = True) -> Image:
        with unreadable(self.source):
            features = read_features(Path(self.source))
        found = [feature for feature in features if _is_region(feature)]
        if not (found or only_marked):
            drawn = [f for f in features if f.object_type not in DETECTIONS and not _is_starred(f)]
            found = [f for f in drawn if f.object_type not in TILES] or drawn
        return marks_of(self, found, features)

    def unmarked_boxes(self) -> list[np.ndarray]:
        with unreadable(self.source):
            features = [feature for feature in read_features(Path(self.source)) if feature.rings]
        if not (boxes := [f for f in features if _is_box(f) and not f.classification]):
            return []
        held = dict(zip(map(id, features), _enclosed(features, 1 / 2), strict=True))
        return [next(iter(box.rings.outer())) for box in boxes if held[id(box)] >= 2]

    def ignored_areas(self) -> Image | None:
        with unreadable(self.source):
            marked = mentions(Path(self.source), re.escape(IGNORE.encode()))
        return self.regions().ignored_areas() if marked else None


def open_geojson(path: Path, axes: str | None) -> list[Image]:
    return [GeoJson.at(path)]


def open_in_folder(folder: Folder, path: Path, axes: str | None) -> list[Image]:
    images = open_file(path, axes)
    return [dataclasses.replace(image, folder=folder) if isinstance(image, GeoJson) else image for image in images]


def _detections(features: list[Feature], source: str, reference: bool) -> list[Feature]:
    found = [f for f in features if f.object_type in DETECTIONS]
    found = [f for f in found if not f.classification.startswith("Subcellular")] or found
    drawn = [f for f in features if f.object_type in ANNOTATIONS and f.rings and not _is_starred(f)]
    if reference and drawn and (areas := [f for f in found if f.rings]):
        limit = _size_limit(areas)
        small = [f for f in drawn if _box_area(f) <= limit]
        if small and (added := np.count_nonzero(_enclosed([*small, *areas], np.inf)[: len(small)] == 0)):
            raise InputError(
                f"{source} holds detections, and {added} annotation(s) of their size with none inside. If those are "
                "objects added by hand, convert them to detections in QuPath; if not, export only the detections."
            )
    return found


def _annotations(features: list[Feature], folder: Folder, shape: Shape) -> list[Feature]:
    """Of a file without detections."""
    features = [f for f in features if f.object_type not in NEVER_OBJECTS]
    if len(features) > 1 or not any(f.classification for f in features):  # a tile may well be all tumour
        features = [f for f in features if not _is_whole_image(f, shape)]
    features = [f for f in features if f.object_type not in TILES] or features
    if folder.detections:  # nothing was detected here, unless this image's objects were drawn by hand
        limit = _size_limit_in(folder.detections, folder.detections.stat().st_mtime_ns)
        drawn = [f for f in features if f.object_type in ANNOTATIONS + TILES]
        if sum(_box_area(f) <= limit for f in drawn if f.rings) < (1 if folder.reference else MANY):
            return [f for f in features if f.object_type not in ANNOTATIONS + TILES]
    return features


def _is_region(feature: Feature) -> bool:
    """Whatever its type, since converting all annotations to detections converts it too."""
    return has_class(feature, REGION)


def _is_starred(feature: Feature) -> bool:
    """Region* and Ignore*: QuPath does not measure such classes either."""
    return feature.classification.endswith("*") or has_class(feature, IGNORE)


def _is_box(feature: Feature) -> bool:
    if feature.object_type not in ANNOTATIONS or len(feature.rings) != 1:
        return False
    (ring,) = feature.rings.outer()
    return len(ring) <= 5 and steps_of(ring).is_box


def _is_whole_image(feature: Feature, shape: Shape) -> bool:
    return _is_box(feature) and bool((np.ptp(next(iter(feature.rings.outer())), axis=0) >= shape[:0:-1]).all())


def _are_classes(features: Sequence[Feature]) -> bool:
    """One MultiPolygon for each class, as CellViT writes its cells."""
    areas = [feature for feature in features if feature.rings]
    names = {f.classification for f in areas if f.geometry == "MultiPolygon"}
    return 0 < len(names - {""}) == len(areas)


def _are_collections(features: Sequence[Feature], folder: Folder) -> bool:
    """Annotations that were merged, or that a pixel classifier made."""
    parts = [len(feature.rings.polygons()) for feature in features if feature.rings]
    return not folder.labels and sum(parts) >= MANY * max(len(parts), 1)


def _parts(features: list[Feature]) -> list[Feature]:
    return [f._replace(rings=part) for f in features for part in f.rings.polygons() or [f.rings]]


def _without_parents(features: list[Feature]) -> list[Feature]:
    """A region with objects drawn in it. A cell may hold its nucleus, and a classified tumour a few necroses."""
    if not any(feature.object_type in ANNOTATIONS and feature.rings for feature in features):
        return features
    counts = iter(_enclosed([feature for feature in features if feature.rings], 1 / 2))
    return [f for f in features if not f.rings or next(counts) < (MANY if f.classification else 2)]


def _enclosed(features: Sequence[Feature], share: float) -> np.ndarray:
    return count_enclosed([feature.rings for feature in features], share, MANY)


def _box_area(feature: Feature) -> float:
    return float(np.ptp(np.concatenate(list(feature.rings.outer())), axis=0).prod())


def _size_limit(detections: Sequence[Feature]) -> float:
    """The largest box of an annotation that could be one more of these objects."""
    return 4 * float(np.median([_box_area(f) for f in detections[:: len(detections) // 1000 + 1]] or 0))


@functools.lru_cache(16)
def _size_limit_in(path: Path, modified: int) -> float:
    try:
        with unreadable(path):
            return _size_limit([f for f in read_features(path) if f.object_type in DETECTIONS and f.rings])
    except InputError:  # that file's fault, and not this one's
        return 0
