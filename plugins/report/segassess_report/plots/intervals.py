"""The leaderboard as a figure: a dot and its interval for each method."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from segassess_report.methods import Method
from segassess_report.plots.panels import ROW, TICK_SIZE, Panel, label_room, linear_axis
from segassess_report.plots.sheet import BEHIND, IN_FRONT, MUTED, WIDTH, Sheet, Style, Text, text_width, wrapped

TOP, GAP = 22, 16


class Intervals(NamedTuple):
    methods: Sequence[Method]
    values: np.ndarray  # for each, the value and the interval's ends; nan where there is none
    axis_title: str
    columns: Mapping[str, Sequence[str]]  # written on the right
    note: str
    banded: bool  # the last row's interval runs behind all


def interval_sheet(chart: Intervals) -> Sheet:
    bottom = TOP + ROW * len(chart.methods)
    sheet, left = Sheet(bottom + 40), label_room(chart.methods)
    panel = Panel(sheet, left, TOP, _write_columns(sheet, chart.columns), bottom)
    known = chart.values[np.isfinite(chart.values)]
    bare = not np.isfinite(chart.values[:, 1:]).any()  # close up, bare dots would make any gap look large
    ends = np.append(known, 0) if bare else known
    axis = linear_axis(ends.min(), ends.max(), 6)
    panel.x_ticks(axis)
    half = text_width(chart.axis_title) / 2
    sheet.write(Text(max((left + panel.right) / 2, half), bottom + 24, chart.axis_title, "center"))
    for index, (method, (x, low, high)) in enumerate(zip(chart.methods, panel.x(axis, chart.values), strict=True)):
        y = panel.row(index)
        sheet.write(Text(left - 14, y, method.label, "right"))
        if np.isfinite(low + high):
            sheet.path([low, high], y, Style(stroke=method.colour, width=2.2))
            if chart.banded and index == len(chart.methods) - 1:
                sheet.box(low, TOP, high, bottom, Style(BEHIND, method.colour, opacity=0.18))
        if np.isfinite(x):
            sheet.dots(x, y, Style(IN_FRONT, stroke=method.colour, width=8))
    for line in wrapped(chart.note, WIDTH, TICK_SIZE):
        sheet.write(Text(2, sheet.height + 4, line, size=TICK_SIZE, colour=MUTED))
        sheet.height += 12
    return sheet


def _write_columns(sheet: Sheet, columns: Mapping[str, Sequence[str]]) -> float:
    """From the right; returns where the room that is left ends."""
    right: float = WIDTH - 2
    for title, cells in reversed(list(columns.items())):
        sheet.write(Text(right, TOP - 10, title, "right", TICK_SIZE, MUTED))
        for index, cell in enumerate(cells):
            sheet.write(Text(right, TOP + (index + 0.5) * ROW, cell, "right"))
        right -= max(text_width(title, TICK_SIZE), *map(text_width, cells)) + GAP
    return right
