"""How a folder was read: as fields for the record and the methods paragraph, and as one line for people."""

from collections.abc import Iterator, Sequence
from typing import Any

from segassess_common.images.image import Image
from segassess_common.images.kinds import KINDS
from segassess_common.images.masks import Meaning
from segassess_common.pixel_size import describe_grid

Reading = dict[str, Any]  # as the record holds it
OUTLINES = "outlines"  # the `kind` of a folder whose files have no pixels
FLAGS = {
    "by_colour": "by their colours",
    "volumes": "volumes",
    "typed": "with types",
    "partial": "of some objects only (predictions elsewhere do not count)",
}


def new_reading(meaning: Meaning, images: Sequence[Image]) -> Reading:
    """`images` are a sample of the folder. Later steps may add `typed`, `partial` and the counts of `objects`."""
    grids = list(map(describe_grid, images))
    pixel_size, steps = grid = next(filter(any, grids), grids[0])
    return {
        "kind": OUTLINES if images[0].drawn else meaning.kind,
        "threshold": meaning.threshold,
        "background": meaning.background,
        "ignore_label": meaning.ignore_label,
        "by_colour": meaning.by_colour,
        "volumes": images[0].shape[0] > 1,
        "pixel_size": pixel_size or None,
        "regridding": steps,
        "grids_differ": any(other != grid for other in grids),
    }


def with_line(reading: Reading) -> Reading:
    """`reading`, with its fields also as one `line`. Its `objects` may be the counts of any number of images."""
    kind = reading["kind"]
    parts = [kind if kind == OUTLINES else KINDS[kind].words or kind, *details(reading)]
    if counts := reading.get("objects"):
        reading = reading | {"objects": [min(counts), max(counts)]}
        span = " to ".join(f"{count:,}" for count in sorted(set(reading["objects"])))
        parts.append(f"{span} {'object' if span == '1' else 'objects'} an image")
    parts += filter(None, [reading["pixel_size"], *reading["regridding"]])
    return reading | {"line": ", ".join(parts) + in_which_files(reading)}


def details(reading: Reading) -> Iterator[str]:
    """What it says of the values besides their kind, in words."""
    if reading.get("threshold") is not None:
        yield f"cut above {reading['threshold']:g}"
    if reading.get("background"):
        yield f"background {reading['background']}"
    if reading.get("ignore_label") is not None:
        yield f"{reading['ignore_label']} ignored"
    yield from (words for flag, words in FLAGS.items() if reading.get(flag))


def in_which_files(reading: Reading) -> str:
    """Follows its `pixel_size` or `regridding`."""
    return " in some files" if reading["grids_differ"] else ""
