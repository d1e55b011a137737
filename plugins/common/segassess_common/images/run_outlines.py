"""The kernels of `tracing`. They work on runs, so the cost follows the length of an outline and not its area."""

import numpy as np

from segassess_common.jit import kernel
from segassess_common.overlap.grouping import connected_groups

# The columns of a table of runs, sorted by them. Edge 2 × run is a run's left side, and the next its right side.
SHAPE, Y, START, STOP = range(4)
OPEN, CLOSE, COMMA, POINT, ZERO = b"[],.0"
FINE_X, FINE_Y = 4, 2  # fine columns and lines to a pixel; all but the last are a hundredth of it wide
LONGEST_POINT = 44  # bytes of text


@kernel
def united(runs: np.ndarray) -> np.ndarray:
    """With those of one line that touch or overlap made one."""
    found, n = np.empty_like(runs), 0
    for run in range(len(runs)):
        same_line = n > 0 and found[n - 1, SHAPE] == runs[run, SHAPE] and found[n - 1, Y] == runs[run, Y]
        if same_line and runs[run, START] <= found[n - 1, STOP]:
            found[n - 1, STOP] = max(found[n - 1, STOP], runs[run, STOP])
        else:
            for column in range(4):
                found[n, column] = runs[run, column]
            n += 1
    return found[:n]


@kernel
def parts_of(runs: np.ndarray) -> np.ndarray:
    """Each run's part, numbered in order. Pixels that meet only at a corner are apart, as valid polygons need."""
    links, n, above = np.empty((2 * len(runs), 2), np.int64), 0, 0
    for run in range(len(runs)):
        shape, y = runs[run, SHAPE], runs[run, Y] - 1
        while (runs[above, SHAPE], runs[above, Y], runs[above, STOP]) <= (shape, y, runs[run, START]):
            above += 1
        other = above
        while runs[other, Y] == y and runs[other, START] < runs[run, STOP]:
            links[n, 0], links[n, 1] = other, run
            n, other = n + 1, other + 1
    return connected_groups(len(runs), links[:n])[0]


@kernel
def bridges(runs: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """Rows of shape, y, x, y, x: the nearest pixels of each part and of any earlier one of its shape."""
    found = np.zeros((parts.max() + 1, 5), np.int64)
    shortest, first = np.full(len(found), 1 << 62), 0
    for run in range(len(runs)):
        part = parts[run]
        first = first if runs[run, SHAPE] == runs[first, SHAPE] else run
        for step in range(-1, 2 if part != parts[first] else -1, 2):
            other = run + step
            while 0 <= other < len(runs) and runs[other, SHAPE] == runs[run, SHAPE]:
                rows = abs(runs[other, Y] - runs[run, Y])
                if rows >= shortest[part] or shortest[part] == 2:  # no two parts are nearer than that
                    break
                x = min(max(runs[other, START], runs[run, START]), runs[run, STOP] - 1)
                to = min(max(x, runs[other, START]), runs[other, STOP] - 1)
                if parts[other] < part and rows + abs(to - x) < shortest[part]:
                    shortest[part] = rows + abs(to - x)
                    for column, value in enumerate((runs[run, SHAPE], runs[run, Y], x, runs[other, Y], to)):
                        found[part, column] = value
                other += step
    return found[shortest < 1 << 62]


@kernel
def slits(runs: np.ndarray, beside_holes: np.ndarray) -> np.ndarray:
    """Rows of (run, column) to cut, from the top of each hole up to the first gap. `beside_holes` lie to their left."""
    keys, line = np.empty(len(runs), np.int64), 0
    for run in range(len(runs)):
        if run and (runs[run, SHAPE] != runs[run - 1, SHAPE] or runs[run, Y] != runs[run - 1, Y]):
            line += 1 if runs[run, SHAPE] == runs[run - 1, SHAPE] else 2
        keys[run] = (line << 32) + runs[run, START]
    cuts, n = np.empty((len(runs), 2), np.int64), 0
    for beside in beside_holes:
        column = runs[beside, STOP] + 1
        for above in range((keys[beside] >> 32) - 1, -1, -1):
            crossed = np.searchsorted(keys, (above << 32) + column) - 1
            if crossed < 0 or keys[crossed] >> 32 != above or runs[crossed, STOP] <= column:
                break
            if n == len(cuts):
                cuts = np.concatenate((cuts, cuts))
            cuts[n, 0], cuts[n, 1] = crossed, column
            n += 1
    return cuts[:n]


@kernel
def rings(runs: np.ndarray, parts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The x, y of closed rings with their part on the right; where each ends; and the first run of each.

    A part's outer ring comes before its holes.
    """
    following = _following_edges(runs, parts)
    points, n = np.empty((5 * len(runs), 2), np.int64), 0
    ends, first_runs, count = np.empty(len(runs), np.int64), np.empty(len(runs), np.int64), 0
    for first in range(len(following)):
        edge, start = first, n
        while following[edge] >= 0:
            after = following[edge]
            if _x(runs, edge) != _x(runs, after):
                points[n, 0], points[n + 1, 0] = _x(runs, edge), _x(runs, after)
                points[n, 1] = points[n + 1, 1] = runs[edge // 2, Y] + edge % 2
                n += 2
            following[edge] = -1
            edge = after
        if n > start:
            points[n, 0], points[n, 1] = points[start, 0], points[start, 1]
            n += 1
            ends[count], first_runs[count] = n, first // 2
            count += 1
    return points[:n], ends[:count], first_runs[:count]


@kernel
def _x(runs: np.ndarray, edge: int) -> int:
    return runs[edge // 2, START + edge % 2]


@kernel
def _following_edges(runs: np.ndarray, parts: np.ndarray) -> np.ndarray:
    following = np.empty(2 * len(runs), np.int64)
    above = line = 0
    for end in range(1, len(runs) + 1):
        same_shape = end < len(runs) and runs[end, SHAPE] == runs[line, SHAPE]
        if same_shape and runs[end, Y] == runs[line, Y]:
            continue
        _link_lines(runs, parts, following, above, line, end)
        above, line = line, end
        if not (same_shape and runs[end, Y] == runs[above, Y] + 1):
            _link_lines(runs, parts, following, above, end, end)
            above = end
    return following


@kernel
def _link_lines(runs: np.ndarray, parts: np.ndarray, following: np.ndarray, above: int, line: int, end: int) -> None:
    """From left to right, the edges of two neighbouring lines pair up. Left sides run up, and right sides down."""
    upper, lower, waiting = 2 * above, 2 * line, -1
    while upper < 2 * line or lower < 2 * end:
        if upper == 2 * line or lower == 2 * end:
            is_upper = upper < 2 * line
        elif _x(runs, upper) != _x(runs, lower):
            is_upper = _x(runs, upper) < _x(runs, lower)
        else:  # where a part touches itself at a corner, passing on to the other pixel keeps a ring from doing so
            is_upper = (upper % 2 == 0) == (parts[upper // 2] == parts[lower // 2])
        edge = upper if is_upper else lower
        upper, lower = upper + is_upper, lower + (not is_upper)
        if waiting < 0:
            waiting = edge
        elif is_upper == (edge % 2 == 1):
            following[edge], waiting = waiting, -1
        else:
            following[waiting], waiting = edge, -1


@kernel
def as_json(points: np.ndarray, ends: np.ndarray, heights: np.ndarray, fine: bool) -> tuple[np.ndarray, np.ndarray]:
    """The text of the rings, and where each ends. A ring's height, unless negative, is its third coordinate."""
    cells = (FINE_X, FINE_Y) if fine else (1, 1)
    text, text_ends = np.empty(LONGEST_POINT * len(points), np.uint8), np.empty_like(ends)
    n = start = 0
    for ring in range(len(ends)):
        for point in range(start, ends[ring]):
            text[n], text[n + 1] = OPEN if point == start else COMMA, OPEN
            n += 2
            for axis in range(2):
                n = _write_number(text, n, points[point, axis] // cells[axis])
                if points[point, axis] % cells[axis]:
                    text[n], text[n + 1], text[n + 2] = POINT, ZERO, ZERO + points[point, axis] % cells[axis]
                    n += 3
                text[n] = COMMA
                n += 1
            if heights[ring] >= 0:
                n = _write_number(text, n, heights[ring]) + 1
            text[n - 1] = CLOSE
        text[n] = CLOSE
        n += 1
        text_ends[ring], start = n, ends[ring]
    return text[:n], text_ends


@kernel
def _write_number(text: np.ndarray, at: int, number: int) -> int:
    end, rest = at + 1, number
    while rest >= 10:
        end, rest = end + 1, rest // 10
    for place in range(end - 1, at - 1, -1):
        text[place], number = ZERO + number % 10, number // 10
    return end
