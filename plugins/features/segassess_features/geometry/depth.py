"""How far each pixel of a flat object is from the nearest pixel outside it."""

import math

import numpy as np

from segassess_common.jit import kernel
from segassess_features.geometry.crops import Crops
from segassess_features.integers import signed, unsigned

CELLS_AT_ONCE = 512


@kernel
def steps_to_outside(crops: Crops) -> np.ndarray:
    """For each cell, in steps along rows and columns: 1 on the edge, 0 outside."""
    steps = np.zeros(len(crops.inside), np.int32)
    for i in range(len(crops.width)):
        count_steps(crops.cell[crops.first_pixel[i] : crops.first_pixel[i + 1]], crops.width[i], steps)
    return steps


@kernel
def count_steps(cells: np.ndarray, width: int, steps: np.ndarray) -> None:
    """Fill `steps`, which starts as 0, for the `cells` of one shape."""
    for cell in cells:
        steps[cell] = min(steps[unsigned(cell - 1)], steps[unsigned(cell - width)]) + 1
    for cell in cells[::-1]:
        steps[cell] = min(steps[cell], min(steps[unsigned(cell + 1)], steps[unsigned(cell + width)]) + 1)


@kernel
def depths(crops: Crops, steps: np.ndarray, spacing: tuple) -> np.ndarray:
    """For each pixel, the Euclidean distance: the least, over the columns around, of that to a column's outside.

    Trying every column in reach vectorises, and so beats a lower envelope for all but the largest objects.
    """
    row_height = spacing[1] / spacing[2]
    columns = _squared_along_columns(crops, row_height)
    squared = columns.copy()
    for i in range(len(crops.width)):
        # A step sideways that leaves its row has passed the margin, which is nearer.
        end, farthest = crops.first_cell[i + 1] - crops.width[i], crops.width[i] // 2
        for start in range(crops.first_cell[i] + crops.width[i], end, CELLS_AT_ONCE):
            stop = min(start + CELLS_AT_ONCE, end)
            reach = min(int(most_steps(steps[start:stop]) * max(row_height, 1)), farthest)
            least = squared[start:stop]
            for shift in range(1, reach + 1):
                left, right = columns[start - shift :], columns[start + shift :]
                for cell in range(len(least)):
                    least[cell] = min(min(least[cell], left[cell] + shift * shift), right[cell] + shift * shift)
    found = np.empty(len(crops.cell))
    for pixel in range(len(found)):
        found[pixel] = spacing[2] * math.sqrt(squared[crops.cell[pixel]])
    return found


@kernel
def most_steps(steps: np.ndarray) -> int:
    most = np.int32(0)
    for cell in range(len(steps)):
        most = max(most, steps[cell])
    return signed(most)


@kernel
def _squared_along_columns(crops: Crops, row_height: float) -> np.ndarray:
    rows, squared = np.zeros(len(crops.inside), np.int32), np.zeros(len(crops.inside))
    for i in range(len(crops.width)):
        cells, width = crops.cell[crops.first_pixel[i] : crops.first_pixel[i + 1]], crops.width[i]
        for cell in cells:
            rows[cell] = rows[unsigned(cell - width)] + 1
        for cell in cells[::-1]:
            rows[cell] = min(rows[cell], rows[unsigned(cell + width)] + 1)
            squared[cell] = (rows[cell] * row_height) ** 2
    return squared
