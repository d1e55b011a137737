"""Outlines as objects, which may overlap. They are numbered in the file's order, and drawn one window at a time."""

import dataclasses
import functools
import threading
from abc import abstractmethod
from array import array
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from segassess_common.errors import InputError, log
from segassess_common.images import limits
from segassess_common.images.attributes import NO_TYPE, Attributes
from segassess_common.images.damage import damaged, unreadable
from segassess_common.images.drawing import Drawing
from segassess_common.images.filling import boxes_of
from segassess_common.images.image import Image, ObjectRuns, Read, ReadRuns, View, Window, describe_shape
from segassess_common.images.rims import find_rims, without_rims
from segassess_common.images.rings import INNER, Rings, RingStore, TooManyPointsError, meeting
from segassess_common.images.separate_objects import topmost

FILE_BYTES = 1 << 30
KEPT_FILES, KEPT_PARTNERS, KEPT_BYTES = (
    32,
    6,
    640 << 20,
)  # features, boundaries and the gallery read a case's masks again
NAME_LENGTH = 100


class Outline(NamedTuple):
    rings: list[np.ndarray] | Rings  # rows of x, y; or already in the file's store. Points and lines have none.
    plane: Hashable = None
    through_centres: bool = False  # its points name the outermost pixels; otherwise it runs around them
    type: int | str | None = None  # all of a file's are numbers, or all are names
    score: float | None = None
    roles: Sequence[int] = ()  # of the rings. Without them, a ring inside another is a hole.


@dataclass(frozen=True, kw_only=True, eq=False)
class Outlines(Image):
    """It has no size until `fitted_to` gives it its partner's. The file has no header, so only a reader opens it."""

    @classmethod
    def at(cls, path: Path) -> Self:
        check_file_size(path, path.stat().st_size)
        return cls(source=str(path), shape=(1, 0, 0), dtype=np.dtype(np.uint32), drawn=True)

    @abstractmethod
    def outlines(self) -> Iterable[Outline]:
        """The file's objects."""

    def class_names(self) -> dict[int, str]:
        """By the numbers of the types, if something lists them."""
        return {}

    def fitted_to(self, partner: Image) -> Image:
        if partner.shape[0] > 1:
            raise InputError(f"{self.source} holds flat outlines, but {partner.source} is a volume. Export labels.")
        return dataclasses.replace(self, shape=partner.shape)

    def attributes(self) -> Attributes | None:
        return _loaded(self).attributes

    def reader(self, channels: tuple[int, ...], cache_bytes: int = 0) -> Read:
        drawing = _loaded(self).drawing
        return topmost(drawing.runs, drawing.sizes, self.dtype)

    def run_reader(self) -> ReadRuns:
        return _run_reader(self, lambda: _loaded(self).rims)

    def for_window(self, window: Window) -> Image:
        return _Nearby.of(self, window=window)


@dataclass(frozen=True, kw_only=True, eq=False)
class _Nearby(View):
    """The few of a slide's outlines that reach into one window. All such views share the parsed file."""

    stored: Outlines
    window: Window

    def attributes(self) -> Attributes:
        found = _loaded(self.stored).attributes
        label, types, score = (column if column is None else column[self._places] for column in found[:3])
        return Attributes(np.asarray(label), types, score, found.names)

    def reader(self, channels: tuple[int, ...], cache_bytes: int = 0) -> Read:
        return self.stored.reader(channels, cache_bytes)

    def run_reader(self) -> ReadRuns:
        return _run_reader(self.stored, lambda: self._rims)

    @functools.cached_property
    def _places(self) -> np.ndarray:
        _, rows, columns = self.window
        box = np.array([columns.start, rows.start, columns.stop, rows.stop])
        return np.flatnonzero(meeting(_loaded(self.stored).drawing.boxes, box))

    @functools.cached_property
    def _rims(self) -> np.ndarray:
        return find_rims(_loaded(self.stored).drawing, self.shape, self._places)


def _run_reader(image: Outlines, rims: Callable[[], np.ndarray]) -> ReadRuns:
    held: list[tuple[Drawing, np.ndarray]] = []
    lock = threading.Lock()

    def read(window: Window) -> ObjectRuns:
        with lock:
            if not held:
                held.append((_loaded(image).drawing, rims()))
        return without_rims(held[0][0], window, held[0][1])

    return read


class _Loaded:
    def __init__(self, image: Outlines) -> None:
        self._shape = image.shape
        with unreadable(image.source):
            try:
                self.drawing, attributes = _packed(_areas(image.outlines(), image.source))
            except TooManyPointsError as error:
                raise InputError(f"{image.source} has {error}. Export them as a tiled label image.") from None
            self.attributes = attributes._replace(names=image.class_names())
        _check_places(self.drawing.boxes, image)

    @functools.cached_property
    def rims(self) -> np.ndarray:
        return find_rims(self.drawing, self._shape)


_kept: dict[Outlines, _Loaded] = {}  # the newest last
_parsing = threading.RLock()  # it is all Python, so threads would only slow each other, or parse one file twice


def _loaded(image: Outlines) -> _Loaded:
    with _parsing:
        if not (found := _kept.get(image)):
            _make_room(image)
            found = _kept[image] = _Loaded(image)
        return found


def _make_room(new: Outlines) -> None:
    """The other masks of its case stay, however large: those are of its size, and in other folders."""
    size, folders = 0, {Path(new.source).parent}
    for count, (image, found) in enumerate(reversed(list(_kept.items())), 1):
        size += found.drawing.nbytes
        folder = Path(image.source).parent
        is_partner = image.shape == new.shape and folder not in folders and count < KEPT_PARTNERS
        folders.add(folder)
        if count >= KEPT_FILES or (size > KEPT_BYTES and not is_partner):
            _kept.pop(image, None)


def _check_places(boxes: np.ndarray, image: Outlines) -> None:
    if not (sound := (np.abs(boxes) <= limits.SIDE).all(axis=1)).all():
        raise damaged(image.source, f"a coordinate is not a number of pixels, in outline {sound.argmin() + 1}")
    _, height, width = image.shape
    if (boxes[:, :2] >= (width, height)).any() or (boxes[:, 2:] < 0).any():
        raise InputError(
            f"{image.source} has outlines wholly outside its image ({describe_shape(image.shape)} pixels). "
            "They must be in that image's pixels: export them at its scale, and from its corner."
        )


def _packed(outlines: Iterable[Outline]) -> tuple[Drawing, Attributes]:
    store, spans, centres, scores = RingStore(), array("q"), bytearray(), array("d")
    types: list[int | str | None] = []
    for rings, _, through_centres, kind, score, roles in outlines:
        if isinstance(rings, Rings):
            store = rings.store
            spans.extend((rings.first, rings.stop))
        else:
            for ring, role in zip(rings, roles or [INNER] * len(rings), strict=True):
                store.add(ring, role)
            spans.extend((len(store.roles) - len(rings), len(store.roles)))
        centres.append(through_centres)
        types.append(kind)
        scores.append(np.nan if score is None else score)
    by_outline, traced = np.frombuffer(spans, np.int64).reshape(-1, 2), np.frombuffer(centres, bool)
    boxes = boxes_of(*store.arrays, by_outline)
    store.release()
    boxes[traced, 2:] += 1
    return Drawing(store, by_outline, boxes, traced), _attributes(types, np.frombuffer(scores))


def _attributes(types: list[int | str | None], scores: np.ndarray) -> Attributes:
    column = None
    if isinstance(given := next(filter(None, types), None), str):
        column = np.array([str(kind or "")[:NAME_LENGTH] for kind in types])  # each takes the room of the longest
    elif given:
        column = np.array([kind or NO_TYPE for kind in types])
    return Attributes(np.arange(1, len(types) + 1), column, None if np.isnan(scores).all() else scores)


def _areas(outlines: Iterable[Outline], source: str) -> Iterator[Outline]:
    planes, others = set(), 0
    for outline in outlines:
        if outline.rings:
            planes.add(outline.plane)
            yield outline
        else:
            others += 1
    if others and not planes:
        raise InputError(f"{source} holds only points and lines, which have no area. Export the objects' outlines.")
    if others:
        log.warning("Left out of %s: %d points or lines, which have no area.", source, others)
    if len(planes - {None}) > 1:
        raise InputError(f"{source} has outlines on several planes or time points. Export them as a label image.")


def check_file_size(path: Path, size: int) -> None:
    if size > FILE_BYTES:
        raise InputError(f"{path} holds over {FILE_BYTES >> 30} GiB of outlines. Export them as a tiled label image.")
