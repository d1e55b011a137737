"""The objects of a mask: a table of them, and the way to ask which of them lie in a window."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from segassess_common.caching import cached
from segassess_common.images.attributes import NO_TYPE, Attributes, Typing
from segassess_common.images.image import Read, ReadRuns, Shape, Window
from segassess_common.images.kinds import KINDS
from segassess_common.images.masks import Mask, UnitedClass
from segassess_common.images.windows import corner, extent, windows_touching
from segassess_common.overlap import runs as run
from segassess_common.overlap.components import AREA, HIGH, IGNORED, LOW, VALUE, group_by_value, merge
from segassess_common.overlap.grouping import connected_groups
from segassess_common.overlap.hulls import OWNER
from segassess_common.overlap.overlapping import ordered_runs
from segassess_common.overlap.seams import Components


class Cuts(NamedTuple):
    """Flags for each object of a mask."""

    cut: np.ndarray  # by the edge of a region or of an ignored area
    left_out: np.ndarray  # too little is known of it: it is cut, or lies mostly on ignored pixels


@dataclass(eq=False)
class Objects:
    """Every object of one mask, however small, in raster order of their first pixels."""

    mask: Mask
    sums: np.ndarray  # a row for each object, with the columns of `components`
    label: np.ndarray  # the file's own, or for binary and class masks the position from 1
    cls: np.ndarray  # 1 unless the mask holds classes, or its types are the classes
    connected: bool  # an object is one connected component of its value, not all pixels of that value
    hull: np.ndarray  # points for `min_feret_diameters`, if the scan was asked for them
    step: Shape  # the size of the windows in which it was scanned
    owners: dict[Shape, np.ndarray]  # by a window's corner, the object of each of its components; if `connected`
    kept_runs: np.ndarray | None  # of a mask that is one window, which is then never read again
    types: np.ndarray | None = None  # in the dataset's numbering, if they count; see `Attributes`
    shared: np.ndarray | None = None  # if any overlap each other: rows of (object, other object, pixels)
    edge: Callable[[], Cuts] | None = None  # if its case may have edges; finding them can take a second pass

    @property
    def shape(self) -> Shape:
        return self.mask.image.shape

    @property
    def value(self) -> np.ndarray:
        """The pixel value. In a binary mask it stands for any but 0."""
        return self.sums[:, VALUE]

    @property
    def area(self) -> np.ndarray:
        """Pixels, less the ignored ones."""
        return self.sums[:, AREA]

    @property
    def box(self) -> np.ndarray:
        """Rows of z, y, x start and z, y, x stop."""
        return self.sums[:, LOW : HIGH + 3]

    @cached
    def score(self) -> np.ndarray | None:
        """The method's confidence in each, if the file gives it."""
        found = self.mask.image.attributes()
        return None if found is None or found.score is None else found.spread(found.score, self.value, np.nan)

    @cached
    def crowd(self) -> np.ndarray | None:
        """Which stand for many objects that nobody outlined, if any of a reference does."""
        found = self.mask.image.attributes() if self.mask.meaning.reference and self._read_runs else None
        return None if found is None or found.crowd is None else found.spread(found.crowd, self.value, False)

    @cached
    def mostly_ignored(self) -> np.ndarray:
        return self.area < self.sums[:, IGNORED]

    @cached
    def cuts(self) -> Cuts:
        return self.edge() if self.edge else Cuts(np.zeros(len(self.sums), bool), self.mostly_ignored)

    def counted(self, min_area: int, left_out: np.ndarray | None = None) -> np.ndarray:
        """Which are large enough, are no crowd, and are not `left_out`: by default, mostly on ignored pixels."""
        counted = (self.area >= min_area) & ~(self.mostly_ignored if left_out is None else left_out)
        return counted & ~self.crowd if self.mask.image.instances and self.crowd is not None else counted

    def on_border(self) -> np.ndarray:
        """Which touch the edge of the image, or a face of the volume."""
        axes = slice(int(self.shape[0] == 1), 3)
        return ((self.box[:, :3] == 0) | (self.box[:, 3:] == self.shape))[:, axes].any(axis=1)

    def runs(self, window: Window, ignored: np.ndarray | None = None) -> np.ndarray:
        """The runs in one of the scan's windows, each with its OBJECT. Safe to call from several threads."""
        if self.kept_runs is not None:
            return self.kept_runs
        if self._read_runs:
            runs, _ = ordered_runs(self._read_runs(window), window, ignored)
        else:
            runs = run.encode(self._read(window), window, self.mask.labels, ignored)
        if self.connected:
            components, _ = connected_groups(len(runs), run.touching(runs))
            runs[:, run.OBJECT] = self.owners[corner(window)][components]
        else:
            order, values = self._by_value
            runs[:, run.OBJECT] = order[values.searchsorted(runs[:, run.VALUE])]
        return runs

    def ids(self, window: Window, shown: np.ndarray | None = None) -> np.ndarray:
        """Any window as a (z, y, x) array of each pixel's object, counted from 1, with 0 for the background.

        Of the objects that are `shown` (by default all), the smaller lie on top.
        """
        pixels = np.zeros(extent(window), np.uint32)
        # Only the scan's windows know their components, since the path that joins two pixels may lie anywhere.
        for scanned in windows_touching(window, self.shape, self.step) if self.connected else [window]:
            runs = self.runs(scanned)
            if shown is not None:
                runs = runs[shown[runs[:, run.OBJECT]]]
            if self.shared is not None:
                runs = runs[np.lexsort((runs[:, run.VALUE], -self.area[runs[:, run.OBJECT]]))]
            run.paint(pixels, corner(window), runs)
        return pixels

    @cached
    def _read_runs(self) -> ReadRuns | None:
        return self.mask.run_reader()

    @cached
    def _read(self) -> Read:
        return self.mask.reader()

    @cached
    def _by_value(self) -> tuple[np.ndarray, np.ndarray]:
        order = self.value.argsort()
        return order, self.value[order]


def make_objects(mask: Mask, found: Components, step: Shape) -> tuple[Objects, np.ndarray]:
    """The objects that a mask's components make, and the object of each fragment."""
    sums, object_of_fragment = found.sums, found.of_fragment
    kind = KINDS[mask.meaning.kind]
    connected = kind.connected
    if not connected:
        group_of, values = group_by_value(sums)
        if values < len(sums):
            sums, object_of_fragment = merge(sums, group_of, values), group_of[object_of_fragment]
    if len(found.hull) and (found.runs is None or len(sums) < len(found.sums)):  # or else the numbers stay
        found.hull[:, OWNER] = object_of_fragment[found.hull[:, OWNER]]
    if found.runs is not None and len(sums) < len(found.sums):
        found.runs[:, run.OBJECT] = object_of_fragment[found.runs[:, run.COMPONENT]]
    owners = {at: object_of_fragment[first:] for at, first in found.first_fragment.items()} if connected else {}
    label = np.arange(1, len(sums) + 1) if connected else sums[:, VALUE].copy()
    cls = sums[:, VALUE].copy() if kind.holds_classes else np.sign(label)  # all 1
    objects = Objects(mask, sums, label, cls, connected, found.hull, step, owners, found.runs)
    if typing := mask.meaning.typing:
        objects.types = _types(mask.image.attributes(), typing, objects.value)
        objects.cls = objects.types if typing.by_class else cls
    if union := mask.meaning.union:
        objects.cls = united_types(objects.cls, union) if typing else np.full_like(cls, union.cls)
        objects.types = objects.cls if typing else None
    return objects, object_of_fragment


def united_types(types: np.ndarray, union: UnitedClass) -> np.ndarray:
    return np.where(np.isin(types, union.values), union.cls, NO_TYPE)


def _types(found: Attributes | None, typing: Typing, values: np.ndarray) -> np.ndarray:
    if found is None or found.types is None:
        return np.full(len(values), NO_TYPE)
    return found.spread(typing.numbered(found.types), values, NO_TYPE)
