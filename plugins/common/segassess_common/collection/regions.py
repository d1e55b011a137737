"""A part of an image in which the ground truth is complete. Each is scored as an image of its own."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from segassess_common.images.image import Shape, Window
from segassess_common.images.windows import corner


class Region(NamedTuple):
    image: str  # the name of the case that it was cut from
    shape: Shape  # of that image
    box: Window  # of the region itself, in that image
    window: Window  # what its case shows: the box with a margin, in which all is ignored
    pixels: int
    design: Mapping[str, float] = {}  # the measurements of its annotation, which say how it was drawn

    @property
    def origin(self) -> Shape:
        """The place of its case's first pixel in the image."""
        return corner(self.window)

    @property
    def probability(self) -> float | None:
        """Of having been drawn; None if a person chose it."""
        return self.design.get("probability")

    def record(self) -> dict[str, Any]:
        return {
            "image": self.image,
            "shape": list(self.shape),
            "box": [*corner(self.box), *(part.stop for part in self.box)],
            "pixels": self.pixels,
            "probability": self.probability,
            "design": dict(self.design),
        }
