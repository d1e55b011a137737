"""Axes, and the grids of panels that the figures share."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from segassess_report.methods import Method
from segassess_report.plots.sheet import (
    BEHIND,
    MUTED,
    RULE,
    WIDTH,
    Sheet,
    Style,
    Text,
    shortened,
    text_width,
    wrapped,
)

GRID = Style(BEHIND, stroke=RULE, width=0.7)
TICK_SIZE = 8.5
TITLE_SIZE = 10
ROW = 21  # the height of one method's row
GAP = 26


class Axis(NamedTuple):
    low: float
    high: float
    ticks: dict[float, str]
    log: bool = False

    def position(self, values: ArrayLike) -> np.ndarray:
        """Where the values lie, from 0 to 1."""
        scaled = np.log if self.log else np.asarray
        return (scaled(values) - scaled(self.low)) / (scaled(self.high) - scaled(self.low))


def linear_axis(low: float, high: float, steps: int = 4) -> Axis:
    """Between round numbers; but values that barely pass a tick do not add a whole step."""
    if not high - low > 1e-9 * max(abs(low), abs(high)):
        low, high = sorted((0, low)) if low else (0, 1)
    rough = (high - low) / steps
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 2.5, 5, 10) if power * factor >= rough * (1 - 1e-9))
    ticks = [step * index for index in range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)]
    start = min(low, ticks[1]) if ticks[1] - low < step / 4 else ticks[0]
    end = max(high, ticks[-2]) if high - ticks[-2] < step / 4 else ticks[-1]
    return Axis(start, end, {tick: tick_label(tick) for tick in ticks if start <= tick <= end})


def log_axis(low: float, high: float) -> Axis:
    low, high = low / 1.15, high * 1.15
    factors = (1,) if high > 300 * low else (1, 3) if high > 30 * low else (1, 2, 5)
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    ticks = [factor * 10.0**power for power in powers for factor in factors if low <= factor * 10.0**power <= high]
    if len(ticks) < 2:
        return linear_axis(low, high)
    return Axis(low, high, {tick: tick_label(tick) for tick in ticks}, log=True)


def tick_label(value: float) -> str:
    for size, suffix in ((1e12, None), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= size:
            return (f"{value / size:.10g}{suffix}" if suffix else f"{value:.4g}").replace("-", "−")
    return f"{value:.10g}".replace("-", "−")


class Panel(NamedTuple):
    sheet: Sheet
    left: float
    top: float
    right: float
    bottom: float

    def x(self, axis: Axis, values: ArrayLike) -> np.ndarray:
        return self.left + axis.position(values) * (self.right - self.left)

    def y(self, axis: Axis, values: ArrayLike) -> np.ndarray:
        return self.bottom - axis.position(values) * (self.bottom - self.top)

    def row(self, index: int) -> float:
        """The middle of a method's row."""
        return self.top + (index + 0.5) * ROW

    def title(self, text: str, remark: str | None = None) -> None:
        width = self.right - self.left + GAP / 2
        room = width / 1.12  # bold type is wider
        size = TITLE_SIZE if text_width(text, TITLE_SIZE) <= room else TICK_SIZE
        for above, line in enumerate(reversed(wrapped(text, room, size))):
            y = self.top - (10 if remark is None else 21) - 10 * above
            self.sheet.write(Text(self.left, y, line, size=size, bold=True))
        if remark:
            remark = shortened(remark, width, TICK_SIZE)
            self.sheet.write(Text(self.left, self.top - 9, remark, size=TICK_SIZE, colour=MUTED))

    def x_ticks(self, axis: Axis, title: str = "", *, labelled: bool = True) -> None:
        free_from = -math.inf
        for tick, label in axis.ticks.items():
            x, half = float(self.x(axis, tick)), text_width(label, TICK_SIZE) / 2
            self.sheet.path(x, [self.top, self.bottom], GRID)
            if labelled and x - half > free_from and x + half < self.right + GAP * 0.6:
                self.sheet.write(Text(x, self.bottom + 9, label, "center", TICK_SIZE, MUTED))
                free_from = x + half + 3
        if title:
            title = shortened(title, self.right - self.left + GAP, TICK_SIZE)
            self.sheet.write(Text((self.left + self.right) / 2, self.bottom + 22, title, "center", TICK_SIZE, MUTED))

    def y_ticks(self, axis: Axis) -> None:
        for tick, label in axis.ticks.items():
            y = float(self.y(axis, tick))
            self.sheet.path([self.left, self.right], y, GRID)
            self.sheet.write(Text(self.left - 4, y, label, "right", TICK_SIZE, MUTED))


def grid(
    sheet: Sheet, count: int, columns: int, height: float, *, left: float = 0, indent: float = 0, above: float = 38
) -> list[Panel]:
    """Add rows of panels to the bottom of the sheet. `indent` is the room for each panel's y ticks."""
    pitch = (WIDTH - left + GAP / 3) / columns
    panels = []
    for index in range(count):
        if index % columns == 0:
            sheet.height += above + height + 24
        start, bottom = left + index % columns * pitch, sheet.height - 24
        panels.append(Panel(sheet, start + indent, bottom - height, start + pitch - GAP, bottom))
    return panels


def label_room(methods: Sequence[Method]) -> float:
    return max(text_width(method.label) for method in methods) + 18


def method_rows(sheet: Sheet, methods: Sequence[Method], count: int, columns: int) -> list[Panel]:
    """Panels with a row for each method, named on the left."""
    left = label_room(methods)
    panels = grid(sheet, count, columns, len(methods) * ROW, left=left)
    for panel in panels[::columns]:
        for index, method in enumerate(methods):
            sheet.write(Text(left - 14, panel.row(index), method.label, "right"))
    return panels


def legend(sheet: Sheet, methods: Sequence[Method]) -> None:
    """Add lines of names with their colours and markers to the bottom of the sheet."""
    x = math.inf
    for method in methods:
        width = text_width(method.label) + 36
        if x + width > WIDTH:
            x, sheet.height = 2, sheet.height + 16
        y = sheet.height - 8
        sheet.path([x, x + 18], y, Style(stroke=method.colour, width=1.5))
        sheet.marker(x + 9, y, method.marker, method.colour)
        sheet.write(Text(x + 23, y, method.label))
        x += width
