"""A part of an image in which the ground truth is complete. Each is scored as an image of its own."""

from typing import Any, NamedTuple

from segassess_common.images.image import Shape, Window
from segassess_common.images.windows import corner, extent, grown

SUFFIX = "_region"  # and its number, after the name of the image or of the time series


class Region(NamedTuple):
    image: str  # the name of the case that it was cut from
    shape: Shape  # of that image
    number: int
    box: Window  # in that image
    pixels: int
    probability: float | None = None  # of having been drawn; None if a person chose it

    @property
    def window(self) -> Window:
        """What its case shows: the box and one ignored pixel around it, so that its edge is that of an ignored area.

        One annotated plane of a volume stays a flat image.
        """
        return grown(self.box, (int(extent(self.box)[0] > 1), 1, 1), self.shape)[0]

    @property
    def origin(self) -> Shape:
        """The place of its case's first pixel in the image."""
        return corner(self.window)

    def record(self) -> dict[str, Any]:
        box = [*corner(self.box), *(part.stop for part in self.box)]
        return self._asdict() | {"shape": list(self.shape), "box": box}


def whole_series(series: str) -> str:
    """The time series that one region's frames were cut from."""
    return series.rpartition(SUFFIX)[0]
