"""GeoJSON in pixel coordinates, as QuPath and CellViT export it: plain, in gzip or in a zip archive."""

import contextlib
import gzip
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

from segassess_common.errors import InputError
from segassess_common.images.archives import members, outlines_in
from segassess_common.images.json_stream import parse
from segassess_common.images.outlines import check_file_size
from segassess_common.images.rings import INNER, OUTER, Rings, RingStore

WITHOUT_AREA = ("Point", "MultiPoint", "LineString", "MultiLineString")
REGION, IGNORE = "Region*", "Ignore*"  # two of the classes that QuPath offers
BLOCK_BYTES = 1 << 18
FEATURE_LISTS = (None, "features", "childObjects")
FAULTS = (AttributeError, KeyError, OverflowError, TypeError, ValueError)


class Feature(NamedTuple):
    rings: Rings  # points and lines have none
    geometry: str
    object_type: str  # QuPath's; empty if the file does not say
    classification: str
    plane: tuple[int, int]
    name: str = ""  # kept only for regions


def read_features(path: Path) -> list[Feature]:
    reader = _Reader()
    content = parse(text_blocks(path), reader.shrink)
    if isinstance(content, dict):
        content = content.get("features", [content])
    if not isinstance(content, list):
        raise ValueError("it holds no list of features")
    return [feature for member in content for feature in reader.features(member)]


def text_blocks(path: Path) -> Iterator[bytes]:
    """The file's text, unpacked. gzip does not state its size, so the limit is held while reading."""
    with _opened(path) as file:
        size = 0
        while block := file.read(BLOCK_BYTES):
            check_file_size(path, size := size + len(block))
            yield block


def has_class(feature: "Feature", name: str) -> bool:
    """QuPath's objects may have several, as in `Tumor: Region*`."""
    return name in feature.classification.split(": ")


def mentions(path: Path, pattern: bytes) -> bool:
    """Searches the text for something short, which is many times faster than parsing it."""
    tail = b""
    for block in text_blocks(path):
        if re.search(pattern, tail + block):
            return True
        tail = block[-200:]
    return False


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[IO[bytes] | gzip.GzipFile]:
    if path.suffix.lower() != ".zip":
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield file
        return
    if outlines_in(path) == ".roi":
        raise InputError(f"{path} holds ImageJ ROIs, and no GeoJSON.")
    with zipfile.ZipFile(path) as archive:
        if len(found := members(archive, ".geojson")) != 1:
            raise InputError(f"{path} holds {len(found)} GeoJSON files, and one image has one. Unpack it.")
        with archive.open(found[0]) as member:
            yield member


class _Reader:
    """Moves the coordinates into one store as they are parsed."""

    def __init__(self) -> None:
        self._store, self._count = RingStore(), 0
        self._shared: dict[Any, Any] = {}  # a million cells have a few names and planes

    def shrink(self, key: str | None, element: Any) -> Any:
        if key in FEATURE_LISTS:
            return self.features(element)
        if key == "coordinates" and _depth(element) == 3:  # one of the many cells of CellViT's MultiPolygon
            try:
                return self._stored([element])
            except FAULTS as error:
                raise _in_feature(self._count + 1, error) from None
        return element

    def features(self, member: Any) -> tuple[Feature, ...]:
        """It, and those below it."""
        if isinstance(member, tuple):  # it was shrunk
            return member
        number = self._count = self._count + 1
        try:
            properties = member.get("properties") or {}
            geometry = member.get("geometry", member)
            own = (self._feature(member, geometry, properties),) if geometry else ()
            children = list(properties.get("childObjects") or ())
        except FAULTS as error:
            raise _in_feature(number, error) from None
        return (*own, *(feature for child in children for feature in self.features(child))) if children else own

    def _feature(self, member: dict[str, Any], geometry: dict[str, Any], properties: dict[str, Any]) -> Feature:
        plane = geometry.get("plane", {})
        traits = (
            geometry["type"],
            # QuPath has put it in three places since version 0.2.
            str(properties.get("objectType") or properties.get("object_type") or _id_as_type(member.get("id"))),
            _class_name(properties.get("classification")) or (REGION if properties.get("name") == REGION else ""),
            (plane.get("z", 0), plane.get("t", 0)),
        )
        feature = Feature(self._stored(list(_polygons(geometry))), *self._shared.setdefault(traits, traits))
        return feature._replace(name=str(properties.get("name") or "")) if feature.classification == REGION else feature

    def _stored(self, polygons: list[Any]) -> Rings:
        """Of one feature. Those that were shrunk lie in the store already, and mostly in one piece."""
        shrunk = all(isinstance(polygon, Rings) for polygon in polygons)
        if polygons and shrunk and sum(map(len, polygons)) == polygons[-1].stop - polygons[0].first:
            return Rings(self._store, polygons[0].first, polygons[-1].stop)
        first = len(self._store.roles)
        for polygon in polygons:
            role = OUTER
            for ring in polygon.copies() if isinstance(polygon, Rings) else polygon:
                if len(ring) > 2:
                    self._store.add(ring, role)
                    role = INNER
        return Rings(self._store, first, len(self._store.roles))


def _in_feature(number: int, error: Exception) -> ValueError:
    return ValueError(f"feature {number}: " + (f"it has no {error}" if isinstance(error, KeyError) else str(error)))


def _depth(value: Any) -> int:
    return 1 + _depth(value[0]) if isinstance(value, list) and value else 0


def _id_as_type(name: Any) -> str:
    """Later versions have a different id for each object."""
    return name if isinstance(name, str) and name.isidentifier() and not any(map(str.isdigit, name)) else ""


def _class_name(classification: Any) -> str:
    if isinstance(classification, dict):
        classification = classification.get("name") or classification.get("names")
    return ": ".join(map(str, classification)) if isinstance(classification, list) else str(classification or "")


def _polygons(geometry: dict[str, Any]) -> Iterator[Any]:
    kind = geometry["type"]
    if kind == "GeometryCollection":
        for part in geometry["geometries"]:
            yield from _polygons(part)
    elif kind in ("Polygon", "MultiPolygon"):
        yield from [geometry["coordinates"]] if kind == "Polygon" else geometry["coordinates"]
    elif kind not in WITHOUT_AREA:
        raise ValueError(f"{kind!r} is no GeoJSON geometry")
