"""Grey level run lengths (Galloway, 1975): a run is j pixels of level i in a line. Means are over the runs."""

import numpy as np

from segassess_common.jit import kernel
from segassess_features.batch import Channel
from segassess_features.declare import columns, group
from segassess_features.families.texture.directions import ANGLES, fill_directions, in_directions
from segassess_features.families.texture.matrices import RECORD, declare, describe
from segassess_features.geometry.crops import Crops
from segassess_features.grey_levels import direction_steps
from segassess_features.integers import unsigned

FEATURES, KEPT = declare(
    "glrlm",
    "SRE LRE LGLRE HGLRE SRLGLE SRHGLE LRLGLE LRHGLE GLN GLNN RLN RLNN RP GLV RV RE - -",
    item="run",
    size="length",
    small="short_run",
    large="long_run",
)


@group("glrlm", in_directions(FEATURES), intensity=True)
def measure(channel: Channel, rows: np.ndarray) -> None:
    by_direction = np.empty((len(rows), len(ANGLES)), RECORD)
    _glrlm(channel.batch.crops, channel.level_crops, channel.batch.options.grey_levels, by_direction)
    fill_directions(rows, columns(by_direction).take(KEPT, axis=2))


@kernel
def _glrlm(crops: Crops, grid: np.ndarray, levels: int, by_direction: np.ndarray) -> None:
    level, length = np.empty(len(crops.flat_index), np.uint16), np.empty(len(crops.flat_index), np.uint32)
    so_far = np.zeros(len(grid), np.uint32)
    for i in range(len(by_direction)):
        indices = crops.flat_index[crops.first_pixel[i] : crops.first_pixel[i + 1]]
        for angle, step in enumerate(direction_steps(crops.width[i])):
            n = unsigned(0)
            for index in indices:
                before, after, own = unsigned(index - step), unsigned(index + step), grid[index]
                length[n] = so_far[index] = so_far[before] * (grid[before] == own) + 1
                level[n] = own
                n += unsigned(grid[after] != own)  # only the last pixel of a run keeps its entry
            describe(level[:n], length[:n], len(indices), levels, by_direction[i, angle])
