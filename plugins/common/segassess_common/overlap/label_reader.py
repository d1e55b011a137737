"""Shows a mask with the labels that the tables give its objects."""

import math
import threading

import numpy as np

from segassess_common.images.image import Window
from segassess_common.images.kinds import KINDS
from segassess_common.images.masks import Mask
from segassess_common.overlap.objects import Objects
from segassess_common.overlap.scan import find_objects

WORTH_SPARING_A_SCAN = 1 << 22  # pixels


class LabelReader:
    """Reads any window. Safe for several threads."""

    def __init__(self, mask: Mask) -> None:
        self._mask, self._lock = mask, threading.Lock()
        self._objects: Objects | None = None

    @property
    def pixels_scanned(self) -> int:
        """Before the first window is shown: all of them, unless a large mask holds the labels itself."""
        meaning, pixels = self._mask.meaning, math.prod(self._mask.image.shape)
        plain_labels = not (KINDS[meaning.kind].connected or meaning.typing or self._mask.run_reader())
        return 0 if plain_labels and pixels > WORTH_SPARING_A_SCAN else pixels

    def __call__(self, window: Window, cls: int = 1) -> np.ndarray:
        if not self.pixels_scanned:
            labels = self._mask.labels(self._mask.reader()(window))
            if len(np.unique(labels[labels > 0])) > 1:
                return labels
        with self._lock:
            objects = self._objects = self._objects or find_objects(self._mask)
        return np.append(0, objects.label)[objects.ids(window, objects.cls == cls)]
