"""What the page's viewer knows of a picture: its scale, and every method's objects in the same window."""

import base64
import math
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec
import numpy as np

from segassess_common.collection.dataset import Case
from segassess_common.images.image import Window
from segassess_common.images.intensity import Intensity, as_intensity
from segassess_common.options import Spacing
from segassess_common.pixel_size import pixel_size
from segassess_common.units import UNITS, converted, unit_symbol
from segassess_report.gallery.objects import BACKGROUND, run_starts
from segassess_report.gallery.outcomes import Layer
from segassess_report.reading.study import Study

LONGEST_BAR = 0.3  # of a picture's width


class PackedLayer(NamedTuple):
    """One layer, packed for the page's script. The methods of a scene share the ground truth's `runs`."""

    style: str  # one of the script's STYLES
    runs: str
    notes: str


class Drawing(NamedTuple):
    """One method in a scene."""

    caption: str
    layers: list[PackedLayer]  # the lowest first


class Scale(NamedTuple):
    width: float  # of a whole picture
    unit: str

    def bar(self) -> tuple[float, str]:
        """Its share of the width, and its label. It is 1, 2 or 5 times a power of ten long."""
        power = 10 ** math.floor(math.log10(LONGEST_BAR * self.width))
        length = power * max(step for step in (1, 2, 5) if step == 1 or step * power <= LONGEST_BAR * self.width)
        return length / self.width, f"{length:,g} {self.unit}"


@dataclass(eq=False)
class Scene:
    """One window of one image."""

    name: str
    place: str
    scale: Scale
    image: bytes
    region: list[PackedLayer]  # its outline, if the case is a region
    drawings: dict[str, Drawing] = field(default_factory=dict)  # by method, best first

    def scale_bar(self) -> tuple[float, str]:
        return self.scale.bar()


def scale_of(study: Study, case: Case, window: Window) -> Scale:
    """In pixels, unless the files or ``--spacing`` give their size in a unit. A file's placeholder is no size."""
    columns = window[2].stop - window[2].start
    spacing = tuple(study.setting("spacing") or ())[-1:]
    options = Spacing(spacing=spacing, distance_unit=study.setting("distanceUnit") if spacing else None)
    images = [part.image for part in (case.truth, case.intensity, *case.predictions.values()) if part]
    size = pixel_size(images, case.unit._replace(all_sized=False), options)
    if not size or (stated := unit_symbol(size.unit)) not in UNITS:
        return Scale(columns, "px")
    scales = [Scale(converted(columns * size.spacing[2], stated, unit), unit) for unit in ("m", "mm", "µm", "nm")]
    return next((scale for scale in scales if scale.width >= 5), scales[-1])


def pack_layer(style: str, layer: Layer, note: Callable[[int, int], str]) -> PackedLayer:
    """``note(object, outcome)`` is what the viewer says of an object that is pointed at."""
    pixels = layer.objects.ravel()
    starts = run_starts(pixels)
    objects, first, index = np.unique(pixels[starts], return_index=True, return_inverse=True)
    # Numbered from 1 as they appear, so that equal masks give equal runs.
    order = np.argsort(first)
    order = order[objects[order] != BACKGROUND]
    numbers = np.zeros(len(objects), int)
    numbers[order] = np.arange(len(order)) + 1
    height, width = layer.objects.shape
    lengths = np.diff(starts, append=len(pixels))
    runs = {"width": width, "height": height, "objects": numbers[index].tolist(), "lengths": lengths.tolist()}
    outcomes = layer.outcomes.ravel()[starts[first[order]]].tolist()
    texts = list(map(note, objects[order].tolist(), outcomes))
    return PackedLayer(style, _packed(runs), _packed({"outcomes": [0, *outcomes], "texts": ["", *texts]}))


def in_colour(intensity: Intensity) -> Intensity:
    """A colour image keeps its colours, whichever channel was measured."""
    return as_intensity(intensity.image) if intensity.image.colour else intensity


def packed_region(inside: np.ndarray | None) -> list[PackedLayer]:
    if inside is None:
        return []
    return [
        pack_layer("region", Layer(np.where(inside, 0, BACKGROUND), np.zeros(inside.shape, np.uint8)), lambda *_: "")
    ]


def _packed(value: object) -> str:
    return base64.b64encode(zlib.compress(msgspec.json.encode(value), 4)).decode()
