"""Finds methods whose names differ only by numbers: one, as a training's epochs do, or two, as a grid of settings."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from segassess_report.methods import Method

# Such as 50, 0.25 and 1e-4, with any dashes before them.
NUMBER = re.compile(r"(?:\+|(-{0,2}))([0-9]{1,15}(?:\.[0-9]{1,15})?(?:e[-+][0-9]{1,2})?)")
SPARSEST = 0.25  # the share of a grid's cells that must be filled


class Series(NamedTuple):
    pattern: str  # the name, with N for the number
    numbers: list[float]  # rising
    methods: list[Method]


class Grid(NamedTuple):
    pattern: str  # the name, with M and N for the numbers
    names: list[str]  # of the two parameters
    cells: dict[tuple[float, ...], Method]

    def axis(self, index: int) -> list[float]:
        return sorted({cell[index] for cell in self.cells})


class Family(NamedTuple):
    """Methods that differ only in certain numbers."""

    words: tuple[str, ...]  # before, between and after those numbers
    points: list[tuple[tuple[float, ...], Method]]

    def without(self, taken: set[Method]) -> dict[tuple[float, ...], Method]:
        """The other methods, by their numbers; none, if two have the same."""
        free = [point for point in self.points if point[1] not in taken]
        return dict(free) if len(dict(free)) == len(free) else {}


def find_series(methods: Iterable[Method]) -> list[Series]:
    """The longest first. A method joins only one."""
    series, taken = [], set[Method]()
    for family in _families(methods, 1):
        if len(free := family.without(taken)) > 1:
            cells = sorted(free)
            series.append(Series("N".join(family.words), [cell[0] for cell in cells], [free[cell] for cell in cells]))
            taken.update(free.values())
    return series


def find_grids(methods: Iterable[Method]) -> list[Grid]:
    """The largest first. A grid may have gaps, but numbers that only change together make none."""
    grids, taken = [], set[Method]()
    for family in _families(methods, 2):
        before, between, after = family.words
        names = [_last_word(before) or "M", _last_word(between) or "N"]
        grid = Grid(f"{before}M{between}N{after}", names, family.without(taken))
        rows, columns = len(grid.axis(0)), len(grid.axis(1))
        if len(grid.cells) > max(rows, columns) and len(grid.cells) >= SPARSEST * rows * columns:
            grids.append(grid)
            taken.update(grid.cells.values())
    return grids


def _last_word(text: str) -> str:
    return ["", *re.findall(r"[^\W_]+", text)][-1]


def _families(methods: Iterable[Method], varying: int) -> list[Family]:
    """Every way to let so many of a name's numbers vary, the largest family first."""
    found: dict[tuple[str, ...], list] = defaultdict(list)
    for method, numbers in _numbers(methods):
        for chosen in itertools.combinations(numbers, varying):
            starts, ends = [0, *(end for _, end, _ in chosen)], [*(start for start, _, _ in chosen), None]
            words = tuple(method.name[start:end] for start, end in zip(starts, ends, strict=True))
            found[words].append((tuple(value for _, _, value in chosen), method))
    return sorted(itertools.starmap(Family, found.items()), key=lambda family: -len(family.points))


def _numbers(methods: Iterable[Method]) -> Iterator[tuple[Method, list[tuple[int, int, float]]]]:
    """The start, end and value of each number in a name.

    A dash is a minus, unless it joins a word to its number in all names of the kind, as in epoch-50.
    """
    kinds = defaultdict(list)
    for method in methods:
        kinds[tuple(NUMBER.split(method.name)[::3])].append((method, [*NUMBER.finditer(method.name)]))
    for members in kinds.values():
        joined = [all(map(_joined, place)) for place in zip(*(found for _, found in members), strict=True)]
        for method, found in members:
            spans = [(each.start() + skip, each.end()) for each, skip in zip(found, joined, strict=True)]
            yield method, [(start, end, float(method.name[start:end].replace("--", "-"))) for start, end in spans]


def _joined(number: re.Match) -> bool:
    return bool(number[1]) and number.string[: number.start()][-1:].isalnum()
