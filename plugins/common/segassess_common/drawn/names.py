"""A drawn window, and the name that says all about it. Every editor keeps a name, and few keep anything else."""

import re
import zlib
from typing import NamedTuple

from segassess_common.images.image import Shape, Window

FOLDER = "regions"
CROPS, LABELS, QUPATH = (f"{FOLDER}/{name}" for name in ("images", "labels", "qupath"))
UNCHECKED = "Unchecked*"  # the class of the tab that a box has in QuPath until it is corrected
NAME = re.compile(
    r"(?P<image>.+)_window(?P<number>\d+)of(?P<total>\d+)(?:_t(?P<time>\d+))?(?:_z(?P<z>\d+-\d+))?"
    r"_y(?P<y>\d+-\d+)_x(?P<x>\d+-\d+)_(?P<draw>[0-9a-f]{4})(?P<size>[0-9a-f]{4})"
)


class DrawnWindow(NamedTuple):
    image: str  # or the time series
    number: int  # in the order of the draw, from 1
    total: int  # of the windows that cover the collection
    time: int | None
    box: Window
    draw: str  # a checksum of the seed and of all those windows
    size: str  # a checksum of the image's shape

    @property
    def name(self) -> str:
        spans = [f"{axis}{part.start}-{part.stop}" for axis, part in zip("zyx", self.box, strict=True)]
        time = [] if self.time is None else [f"t{self.time}"]
        place = [*time, *(span for span in spans if span != "z0-1")]
        return "_".join([self.image, f"window{self.number:03}of{self.total}", *place, self.draw + self.size])


def parse_name(text: str) -> DrawnWindow | None:
    """Whatever follows the name, such as ``_cp_masks``, is passed over."""
    if not (found := NAME.match(text)):
        return None
    z, y, x = (slice(*map(int, (found[axis] or "0-1").split("-"))) for axis in "zyx")
    number, total, time = int(found["number"]), int(found["total"]), found["time"] and int(found["time"])
    return DrawnWindow(found["image"], number, total, time, (z, y, x), found["draw"], found["size"])  # type: ignore[arg-type]


def short_checksum(*values: object) -> str:
    return f"{zlib.crc32(ascii(values).encode()) & 0xFFFF:04x}"


def size_checksum(shape: Shape) -> str:
    return short_checksum(*map(int, shape))
