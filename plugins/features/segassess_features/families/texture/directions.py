"""Features that are measured along four directions, and averaged over them."""

from collections.abc import Iterable

import numpy as np

from segassess_common.jit import kernel
from segassess_features.declare import Feature, columns

ANGLES = (0, 45, 90, 135)


def in_directions(features: Iterable[Feature]) -> list[Feature]:
    """Each feature as its mean over the directions, followed by its value in each."""
    versions = []
    for name, definition, unit, nyxus, _ in features:
        versions.append(Feature(name, definition, unit, " ".join(f"{word}_AVE" for word in nyxus.split())))
        for angle in ANGLES:
            clockwise = " ".join(f"{word}_{-angle % 180}" for word in nyxus.split())
            versions.append(Feature(f"{name}_{angle}", f"The same at {angle}°.", unit, clockwise))
    return versions


def fill_directions(rows: np.ndarray, values: np.ndarray) -> None:
    """Fill the columns of `in_directions` from [object, direction, feature]. The mean leaves out what is undefined."""
    _fill(columns(rows).reshape(len(rows), -1, 1 + len(ANGLES)), values)


@kernel
def _fill(filled: np.ndarray, values: np.ndarray) -> None:
    for i in range(len(values)):
        for feature in range(values.shape[2]):
            total, defined = 0.0, 0
            for angle in range(len(ANGLES)):
                value = filled[i, feature, 1 + angle] = values[i, angle, feature]
                if not np.isnan(value):
                    total, defined = total + value, defined + 1
            filled[i, feature, 0] = total / defined
