"""Chords: the segments of parallel lines that lie inside the object, in 18 directions.

The outline is the polygon through the midpoints of the pixels' outer sides (marching squares). The object is cut
into equal strips about a pixel wide, and a line runs down the middle of each.
"""

import math

import numpy as np

from segassess_common.jit import kernel
from segassess_features.batch import Batch
from segassess_features.declare import Feature, group
from segassess_features.geometry.crops import Crops
from segassess_features.geometry.hull import COSINES, SINES
from segassess_features.integers import signed, unsigned
from segassess_features.statistics import insertion_sort, summary

STATISTICS = {
    "min": ("Least", "MIN"),
    "max": ("Greatest", "MAX"),
    "mean": ("Mean", "MEAN"),
    "median": ("Median", "MEDIAN"),
    "std": ("Standard deviation of the", "STDDEV"),
}
DIAMETERS = {
    "martin": ("Martin diameter: the object's length along the line that halves its area", "STAT_MARTIN_DIAM"),
    "nassenstein": ("Nassenstein diameter: the chord that reaches farthest, either way", "STAT_NASSENSTEIN_DIAM"),
    "longest_chord": ("longest chord of a direction", "MAXCHORDS"),
}
FEATURES = (
    *(
        Feature(f"{name}_{statistic}", f"{word} {meaning}.", "length", f"{nyxus}_{ending}")
        for name, (meaning, nyxus) in DIAMETERS.items()
        for statistic, (word, ending) in STATISTICS.items()
    ),
    Feature("longest_chord_min_angle", "Direction whose longest chord is shortest.", "degrees", "MAXCHORDS_MIN_ANG"),
    Feature("longest_chord_max_angle", "Direction of the longest chord of all.", "degrees", "MAXCHORDS_MAX_ANG"),
    Feature("chord_mean", "Mean length of all chords.", "length", "ALLCHORDS_MEAN"),
    Feature("chord_std", "Their standard deviation.", "length", "ALLCHORDS_STDDEV"),
)
ANGLES = len(SINES)
EQUAL = 1e-9
NONE = 2**32 - 1  # ends a line's list of crossings

# The outline's segments in a square of four pixels, by which are inside (1, 2 above; 4, 8 below), as doubled y, x of
# both ends. Diagonal pixels are joined, so 6 and 9 have two segments each; the second is in the row of 0 or 15.
N, W, E, S = (0, 1), (1, 0), (1, 2), (2, 1)
SEGMENTS = np.array(
    [E + S, N + W, N + E, W + E, W + S, N + S, N + W, E + S, E + S, N + E, N + S, W + S, W + E, N + E, N + W, W + S]
)


@group("shape", FEATURES)
def measure(batch: Batch, rows: np.ndarray) -> None:
    _chords(batch.crops, batch.spacing, rows)


@kernel
def _chords(crops: Crops, spacing: tuple, rows: np.ndarray) -> None:
    martin, nassenstein, longest = np.empty(ANGLES), np.empty(2 * ANGLES), np.empty(ANGLES)
    for i in range(len(rows)):
        inside, width = crops.inside[crops.box_start[i] : crops.box_start[i + 1]], crops.width[i]
        y, x = _outline(inside, width, crops.first_pixel[i + 1] - crops.first_pixel[i])
        # A strip is at least two thirds of a pixel wide, so a segment has no more crossings than ends.
        across, along, places, met = np.empty(len(y)), np.empty(len(y)), np.empty(len(y)), np.empty(len(y))
        following, crossed = np.empty(len(y), np.uint32), np.empty(len(y), np.uint32)
        first, lengths = np.empty(width + len(inside) // width, np.uint32), np.empty(width + len(inside) // width)
        count = total = squares = 0.0
        for angle in range(ANGLES):
            lines = _project(y, x, SINES[angle], COSINES[angle], spacing, across, along)
            _list_crossings(_crossed(across, crossed), across, along, first[:lines], following, places)
            longest[angle], nassenstein[angle], nassenstein[ANGLES + angle], sums = _measure_chords(
                first, following, places, met, lengths[:lines], EQUAL * min(spacing[1], spacing[2])
            )
            martin[angle] = _martin_diameter(lengths[:lines])
            count, total, squares = count + sums[0], total + sums[1], squares + sums[2]
        row = rows[i]
        row.longest_chord_min_angle, row.longest_chord_max_angle = _angle_of(longest, -1.0), _angle_of(longest, 1.0)
        row.chord_mean, row.chord_std = total / count, math.sqrt(max(squares / count - (total / count) ** 2, 0.0))
        row.martin_min, row.martin_max, row.martin_mean, row.martin_median, row.martin_std = summary(martin)
        row.nassenstein_min, row.nassenstein_max, mean, median, std = summary(nassenstein)
        row.nassenstein_mean, row.nassenstein_median, row.nassenstein_std = mean, median, std
        row.longest_chord_min, row.longest_chord_max, mean, median, std = summary(longest)
        row.longest_chord_mean, row.longest_chord_median, row.longest_chord_std = mean, median, std


@kernel
def _outline(inside: np.ndarray, width: int, pixels: int) -> tuple[np.ndarray, np.ndarray]:
    """The doubled y and x of the segments' ends, two by two, in raster order."""
    ys, xs = np.empty(8 * pixels, np.int32), np.empty(8 * pixels, np.int32)
    n = 0
    for y in range(len(inside) // width - 1):
        for x in range(width - 1):
            index = unsigned(y * width + x)
            below, one = index + unsigned(width), unsigned(1)
            kind = signed(inside[index] + 2 * inside[index + one] + 4 * inside[below] + 8 * inside[below + one])
            if kind == 0 or kind == 15:
                continue
            for second in range(2 if kind == 6 or kind == 9 else 1):
                row = (0 if kind == 6 else 15) if second else kind
                for end in (0, 2):
                    ys[n], xs[n] = SEGMENTS[row, end] + 2 * y, SEGMENTS[row, end + 1] + 2 * x
                    n += 1
    return ys[:n], xs[:n]


@kernel
def _project(
    y: np.ndarray, x: np.ndarray, sine: float, cosine: float, spacing: tuple, across: np.ndarray, along: np.ndarray
) -> int:
    """Give each end's place across the lines, where line k is at k + 1, and along them; and the number of lines."""
    across_y, across_x = cosine * spacing[1] / 2, -sine * spacing[2] / 2
    along_y, along_x = sine * spacing[1] / 2, cosine * spacing[2] / 2
    for end in range(len(y)):
        across[end], along[end] = y[end] * across_y + x[end] * across_x, y[end] * along_y + x[end] * along_x
    low, high = np.inf, -np.inf
    for segment in range(len(y) // 2):  # spelled out, which is quicker than min and max, since they mind nan
        a, b = across[2 * segment], across[2 * segment + 1]
        a, b = a if a < b else b, a if a > b else b
        low, high = low if low < a else a, high if high > b else b
    lines = max(int((high - low) / (2 * math.sqrt(across_y**2 + across_x**2)) + 0.5 + EQUAL), 1)
    scale = lines / (high - low)
    for end in range(len(y)):
        across[end] = (across[end] - low) * scale + 0.5
    return lines


@kernel
def _crossed(across: np.ndarray, room: np.ndarray) -> np.ndarray:
    """The segments that a line crosses, from the last. Which they are cannot be foreseen, so this has no branch."""
    n = unsigned(0)
    for segment in range(len(across) // 2 - 1, -1, -1):
        room[n] = segment
        n += unsigned(int(across[unsigned(2 * segment)]) != int(across[unsigned(2 * segment + 1)]))
    return room[:n]


@kernel
def _list_crossings(
    segments: np.ndarray,
    across: np.ndarray,
    along: np.ndarray,
    first: np.ndarray,
    following: np.ndarray,
    places: np.ndarray,
) -> None:
    """Find where the lines cross the outline: a linked list for each line, in raster order, which is nearly its own."""
    for line in range(len(first)):
        first[line] = NONE
    n = unsigned(0)
    for segment in segments:
        a, b = unsigned(2 * segment), unsigned(2 * segment + 1)
        for line in range(min(int(across[a]), int(across[b])), max(int(across[a]), int(across[b]))):
            places[n] = along[a] + (line + 1 - across[a]) / (across[b] - across[a]) * (along[b] - along[a])
            following[n], first[unsigned(line)] = first[unsigned(line)], n
            n += unsigned(1)


@kernel
def _measure_chords(
    first: np.ndarray, following: np.ndarray, places: np.ndarray, met: np.ndarray, lengths: np.ndarray, near: float
) -> tuple:
    """The longest chord, those that reach farthest back and forward, and the chords' number, sum and sum of squares.

    `lengths` gets each line's sum. Of chords that reach equally far, the longest counts.
    """
    longest = backward = forward = chords = total = squares = 0.0
    back, front = np.inf, -np.inf
    for line in range(len(lengths)):
        crossing, count, summed = first[line], 0, 0.0
        while crossing != NONE:
            a, b = places[crossing], places[following[crossing]]
            met[unsigned(count)], met[unsigned(count + 1)] = min(a, b), max(a, b)
            crossing, count = following[following[crossing]], count + 2
        if count > 2 or met[1] - met[0] < near:
            insertion_sort(met, count)
            count = _without_touches(met, count, near)
        for chord in range(count // 2):
            start, stop = met[2 * chord], met[2 * chord + 1]
            length = stop - start
            longest, summed, squares = max(longest, length), summed + length, squares + length * length
            if start < back + EQUAL * length:
                back, backward = start, length if start < back - EQUAL * length else max(backward, length)
            if stop > front - EQUAL * length:
                front, forward = stop, length if stop > front + EQUAL * length else max(forward, length)
        lengths[line], chords, total = summed, chords + count // 2, total + summed
    return longest, backward, forward, (chords, total, squares)


@kernel
def _without_touches(met: np.ndarray, count: int, near: float) -> int:
    """A line that only touches a corner of the outline crosses it twice or not at all, as rounding has it."""
    kept = 0
    for n in range(count):
        if kept and met[n] - met[kept - 1] < near:
            kept -= 1
        else:
            met[kept], kept = met[n], kept + 1
    return kept


@kernel
def _martin_diameter(lengths: np.ndarray) -> float:
    """The length where the strips on either side have equal areas, interpolated between the two nearest lines."""
    rest = 0.0
    for length in lengths:
        rest += length / 2
    for line in range(len(lengths)):
        if rest <= lengths[line] * (1 + EQUAL) and lengths[line] > 0:
            offset = rest / lengths[line] - 0.5
            other = min(max(line + (1 if offset > 0 else -1), 0), len(lengths) - 1)
            if offset > 0.5 - EQUAL and lengths[other] == 0:  # the halves are separate components
                return 0.0
            return lengths[line] + abs(offset) * (lengths[other] - lengths[line])
        rest -= lengths[line]
    return 0.0


@kernel
def _angle_of(lengths: np.ndarray, sign: float) -> float:
    """The first direction, anticlockwise, in which sign × length is greatest. Ours turn the other way."""
    best = 0
    for angle in range(1, ANGLES):
        if sign * (lengths[-angle] - lengths[-best]) > EQUAL * lengths[-best]:
            best = angle
    return best * 180 / ANGLES
