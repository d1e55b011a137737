"""The rows of the objects table, and the row of each pixel in a window."""

from typing import NamedTuple

import numpy as np

from segassess_common.images.image import Window
from segassess_common.images.windows import corner, extent

BACKGROUND, UNCOUNTED = -1, -2  # where a pixel has no row


class Rows(NamedTuple):
    """The objects table of one method, image and class. A lacking object has the label and area 0."""

    box: np.ndarray  # z, y, x start and z, y, x stop; of the true object, if there is one
    gt_label: np.ndarray
    pred_label: np.ndarray
    gt_area: np.ndarray
    pred_area: np.ndarray
    iou: np.ndarray
    whole_pred_area: np.ndarray  # `pred_area` is 0 also where the box is no guide to the prediction
    fate: np.ndarray
    merged_into: np.ndarray
    fragment_of: np.ndarray

    def inside(self, window: Window) -> np.ndarray:
        start, stop = corner(window), np.add(corner(window), extent(window))
        return np.asarray(((self.box[:, :3] >= start) & (self.box[:, 3:] <= stop)).all(axis=1))


def rows_by_label(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The row of each pixel of a label image."""
    pixels = values.ravel()
    starts = run_starts(pixels)
    distinct, index = np.unique(pixels[starts], return_inverse=True)
    owner = np.full(len(distinct), UNCOUNTED, np.int32)
    shown = np.flatnonzero(np.isin(labels, distinct))
    owner[distinct.searchsorted(labels[shown])] = shown
    owner[distinct == 0] = BACKGROUND
    return np.repeat(owner[index], np.diff(starts, append=len(pixels))).reshape(values.shape)


def run_starts(pixels: np.ndarray) -> np.ndarray:
    return np.append(0, np.flatnonzero(pixels[1:] != pixels[:-1]) + 1)
