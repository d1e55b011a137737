"""The regions in a GeoJSON file: QuPath's Region* annotations, less its Ignore* ones."""

import dataclasses
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from segassess_common.images.geojson import IGNORE, REGION, Feature, has_class, mentions
from segassess_common.images.image import Image
from segassess_common.images.outlines import Outline, Outlines


@dataclass(frozen=True, kw_only=True, eq=False)
class Marks(Outlines):
    """A few of a file's outlines, which are held so that it need not be parsed again."""

    held: tuple[Outline, ...] = ()
    ignored: tuple[Outline, ...] = ()

    def outlines(self) -> Iterable[Outline]:
        return self.held

    def ignored_areas(self) -> Image | None:
        return dataclasses.replace(self, held=self.ignored, ignored=()) if self.ignored else None


def mentions_regions(path: Path) -> bool:
    return mentions(path, re.escape(REGION.encode()))


def marks_of(image: Image, regions: Sequence[Feature], features: Sequence[Feature]) -> Marks:
    """`regions` are some of the `features` of `image`. Each part of a merged annotation is a region of its own."""
    ignored = _parts([feature for feature in features if has_class(feature, IGNORE)])
    return dataclasses.replace(Marks.at(Path(image.source)), shape=image.shape, held=_parts(regions), ignored=ignored)


def _parts(features: Sequence[Feature]) -> tuple[Outline, ...]:
    """From the top down, since the order in the file may differ between two exports of the same regions."""
    parts = [(part.copies(), feature.plane) for feature in features for part in feature.rings.polygons()]
    return tuple(Outline(*part) for part in sorted(parts, key=lambda part: _place(part[0][0])))


def _place(ring: np.ndarray) -> tuple[float, ...]:
    return (*ring.min(axis=0)[::-1], *ring.max(axis=0)[::-1])
