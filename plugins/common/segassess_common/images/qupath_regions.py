"""The regions in a GeoJSON file: QuPath's Region* annotations."""

import dataclasses
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from segassess_common.errors import InputError
from segassess_common.images.damage import unreadable
from segassess_common.images.geojson import REGION, read_features, text_blocks
from segassess_common.images.image import Image
from segassess_common.images.outlines import Outline, Outlines


@dataclass(frozen=True, kw_only=True, eq=False)
class Marks(Outlines):
    """A few of a file's outlines."""

    held: tuple[Outline, ...] = ()
    measured: tuple[Mapping[str, float], ...] = ()

    def outlines(self) -> Iterable[Outline]:
        return self.held

    def measurements(self, label: int) -> Mapping[str, float]:
        return self.measured[label - 1]


def mentions_regions(path: Path) -> bool:
    """Searches the text, which is many times faster than parsing it."""
    try:
        with unreadable(path):
            tail = b""
            for block in text_blocks(path):
                if f'"{REGION}"'.encode() in tail + block:
                    return True
                tail = block[-20:]
    except InputError:  # it is reported when its own turn comes
        pass
    return False


def marked_regions(image: Image) -> Image | None:
    """Those of a GeoJSON file that has its size."""
    path = Path(image.source)
    if not mentions_regions(path):
        return None
    with unreadable(path):
        features = [feature for feature in read_features(path) if feature.classification == REGION]
    parts = [(feature, polygon) for feature in features for polygon in feature.rings.polygons()]
    if not parts:
        return None
    return dataclasses.replace(
        Marks.at(path),
        shape=image.shape,
        held=tuple(Outline(polygon.copies(), feature.plane) for feature, polygon in parts),
        measured=tuple(dict(feature.measurements) for feature, _ in parts),
    )
