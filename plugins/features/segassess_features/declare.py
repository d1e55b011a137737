"""How a feature is declared: once, with its definition and unit, in a group that one function measures."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from segassess_common.metrics import in_words

Needs = Literal["runs", "pixels", "all_objects"]

FLAT, VOLUME, BOTH = (2,), (3,), (2, 3)
# How figures spell the words of a name.
SPELLINGS = {"std": "SD", "feret": "Feret", "martin": "Martin", "nassenstein": "Nassenstein", "hu": "Hu"} | {
    word: word.upper() for word in ("cv", "iqr", "rms", "piu", "glcm", "glrlm", "glszm", "gldzm", "ngldm", "ngtdm")
}
IN_A_VOLUME = {"area": ("Volume", "volume"), "convex_area": ("Convex volume", "volume")} | {
    "perimeter": ("Surface area", "area")
}


class Feature(NamedTuple):
    """A column of the feature table."""

    name: str
    definition: str
    unit: str = ""
    nyxus: str = ""  # Nyxus's name for the same idea
    dimensions: tuple[int, ...] = FLAT

    def on_axis(self, *, volume: bool) -> tuple[str, str]:
        """Its title and unit."""
        title = in_words("_".join(SPELLINGS.get(word, word) for word in self.name.split("_")))
        return IN_A_VOLUME[self.name] if volume and self.name in IN_A_VOLUME else (title, self.unit)


@dataclass(frozen=True, eq=False)
class Group:
    """Features that are measured together: ``measure(batch, rows)`` fills a record for each object.

    `needs` says what the function looks at: the objects' runs and sums, which any object has; their pixels,
    which only objects that fit in memory have; or the runs of all the objects of a mask at once. With
    `intensity` it is given a `Channel` instead of a `Batch`.
    """

    family: str
    features: tuple[Feature, ...]
    measure: Callable[[Any, np.ndarray], None]
    needs: Needs
    intensity: bool

    @functools.cached_property
    def record(self) -> np.dtype:
        return record_of(declared.name for declared in self.features)


def record_of(names: Iterable[str]) -> np.dtype:
    """A structured type, whose fields a kernel fills by name."""
    return np.dtype([(name, np.float64) for name in names])


def group(
    family: str, features: Iterable[Feature], *, needs: Needs = "pixels", intensity: bool = False
) -> Callable[[Callable[[Any, np.ndarray], None]], Group]:
    """Make a `Group` of the function that measures `features`."""
    return lambda measure: Group(family, tuple(features), measure, needs, intensity)


def columns(rows: np.ndarray) -> np.ndarray:
    """A view of records as plain numbers, with the fields along one more axis."""
    return np.ndarray((*rows.shape, rows.itemsize // 8), np.float64, rows)
