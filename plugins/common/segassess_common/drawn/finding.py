"""Finds the drawn windows among a person's files, and sees which are finished."""

import itertools
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from segassess_common.collection.folders import files_by_folder, readable
from segassess_common.collection.listing import is_store
from segassess_common.drawn.names import CROPS, UNCHECKED, DrawnWindow, parse_name
from segassess_common.errors import InputError
from segassess_common.images.damage import unreadable
from segassess_common.images.formats import split_extension

if TYPE_CHECKING:
    import numpy as np

    from segassess_common.images.geojson import Feature

CHECKED = "checked"  # a folder for the drafts that need no change
GEOJSON = (".geojson", ".geojson.gz", ".geojson.zip", ".json", ".zip")
SEARCHED = 200  # files at most, to tell whether a folder holds windows
EMPTY_BYTES = 100  # QuPath exports a file for an image without objects, too


class Returned(NamedTuple):
    window: DrawnWindow
    path: Path
    finished: bool
    is_crop: bool  # or else the file has outlines on the whole image


def find_windows(source: Path) -> list[Returned]:
    """Those in a file, or anywhere in a folder; none if it holds ordinary masks."""
    if not os.path.exists(source) or (source.is_dir() and is_store(source)):  # noqa: PTH110  Path.exists may raise
        return []
    levels = files_by_folder(source) if source.is_dir() else iter([[source]])
    files = next(levels)
    if not files:
        files = list(itertools.chain.from_iterable(levels))
    if not (any(map(_named_window, files)) or _any_has_boxes(files)):
        return []
    return [found for path in sorted(itertools.chain(files, *levels)) for found in _windows_in(path)]


def _named_window(path: Path) -> DrawnWindow | None:
    return parse_name(readable(path.name)) if "_window" in path.name else None


def _any_has_boxes(files: list[Path]) -> bool:
    outlines = sorted(path for path in files if _may_be_geojson(path) and path.stat().st_size > EMPTY_BYTES)
    return any(map(_has_boxes, outlines[:: len(outlines) // SEARCHED + 1]))


def _may_be_geojson(path: Path) -> bool:
    return split_extension(path.name)[1] in GEOJSON and path.is_file()


def _has_boxes(path: Path) -> bool:
    from segassess_common.images.geojson import mentions
    from segassess_common.images.qupath_regions import mentions_regions

    try:
        with unreadable(path):
            return mentions(path, rb"_window\d+of\d+_y") and mentions_regions(path)
    except InputError:  # it is reported when its own turn comes, or its windows are missed
        return False


def _windows_in(path: Path) -> Iterator[Returned]:
    if window := _named_window(path):
        from segassess_common.drawn.crops import IMAGE, as_written

        # An image that was saved again, say with another contrast, has lost its mark.
        state = IMAGE if path.match(f"{CROPS}/*") and readable(path.name) == f"{window.name}.tif" else as_written(path)
        if state != IMAGE:
            yield Returned(window, path, not state or path.parent.name.lower() == CHECKED, is_crop=True)
    elif _may_be_geojson(path) and _has_boxes(path):
        yield from _boxes_in(path)


def _boxes_in(path: Path) -> Iterator[Returned]:
    from segassess_common.images.geojson import REGION, read_features

    with unreadable(path):
        features = [feature for feature in read_features(path) if feature.rings]
    tabs = [_points(feature).mean(axis=0) for feature in features if feature.classification == UNCHECKED]
    numbers = set()
    for box in (feature for feature in features if feature.classification == REGION):
        if not (window := parse_name(box.name)):
            raise InputError(
                f"{path} has a {REGION} that is not named as a drawn window, beside some that are. A sample cannot "
                "take in regions that a person chose. Delete it, or give it back its name."
            )
        if (window.draw, window.number) in numbers:
            raise InputError(f"{path} has window {window.number} twice. Delete one box, and outlines that are doubled.")
        numbers.add((window.draw, window.number))
        _refuse_if_moved(box, window, path)
        _, rows, columns = window.box
        has_tab = any(columns.start < x < columns.stop and rows.start < y < rows.stop for x, y in tabs)
        yield Returned(window, path, not has_tab, is_crop=False)


def _points(feature: "Feature") -> "np.ndarray":
    return next(iter(feature.rings.outer()))


def _refuse_if_moved(box: "Feature", window: DrawnWindow, path: Path) -> None:
    _, rows, columns = window.box
    corners = set(itertools.product((columns.start, columns.stop), (rows.start, rows.stop)))
    if len(box.rings) > 1 or set(map(tuple, _points(box).round().tolist())) != corners:
        raise InputError(
            f"{path}: the box of window {window.number} was moved or resized, so it is no longer a random one. Put it "
            f"back at x {columns.start} to {columns.stop} and y {rows.start} to {rows.stop}, or import it again."
        )
