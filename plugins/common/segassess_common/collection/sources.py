"""A source of images with its role in the run, and with the partners that its files have found."""

from collections.abc import Callable
from typing import Any, NamedTuple

from segassess_common.collection.listing import Listing, Source
from segassess_common.images.image import Image


class Role(NamedTuple):
    field: str  # of Case
    title: str
    source: Source
    pattern: str | None
    view: Callable[[Image], Any]
    name: str = ""  # of the method or the reference
    class_pattern: str | None = None  # of the class maps, if its folder has any

    @property
    def accessory(self) -> bool:
        """It has no pattern of its own, and one file or time point of it may serve all the others."""
        return self.field in ("background", "ignore", "regions")

    @property
    def masks(self) -> bool:
        return self.field not in ("intensity", "background", "canvas")


class Paired(NamedTuple):
    role: Role
    listing: Listing
    partners: dict[str, str]  # its own name, by the leading source's
    rule: str = ""  # with an example
    marks_regions: bool = False  # its own files say where they are complete
