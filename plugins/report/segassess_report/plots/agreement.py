"""Bland-Altman plots: a row for each method, a column for each feature."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from segassess_report.methods import Method
from segassess_report.plots.panels import TICK_SIZE, Axis, Panel, grid, label_room, linear_axis
from segassess_report.plots.sheet import IN_FRONT, INK, MUTED, Sheet, Style, Text, text_width

MOST_DOTS = 350
HEIGHT = 72


class Agreement(NamedTuple):
    """One feature of the matched objects, as the ground truth and one method measure it."""

    true: np.ndarray
    predicted: np.ndarray

    @property
    def middle(self) -> np.ndarray:
        return (self.true + self.predicted) / 2

    @property
    def difference(self) -> np.ndarray:
        return self.predicted - self.true

    @property
    def limits(self) -> np.ndarray:
        """The mean difference ± 1.96 standard deviations; empty for fewer than two objects."""
        if len(self.true) < 2:
            return np.empty(0)
        return self.difference.mean() + np.array([-1.96, 1.96]) * self.difference.std(ddof=1)


def agreement_sheet(methods: Sequence[Method], features: Mapping[str, Sequence[Agreement]], rows: slice) -> Sheet:
    """Some `rows` of the grid. `features` has an agreement for each method, and all of those share their axes."""
    sheet, left = Sheet(40), label_room(methods) - 8
    axes = [_axes(column) for column in features.values()]
    indent = max(text_width(label, TICK_SIZE) for _, y_axis in axes for label in y_axis.ticks.values()) + 4
    for row in range(rows.start, rows.stop):
        method, last = methods[row], row == rows.stop - 1
        panels = grid(sheet, len(features), max(len(features), 2), HEIGHT, left=left, indent=indent, above=0)
        sheet.height += 6 if last else -8
        sheet.write(Text(left - 6, panels[0].top + HEIGHT / 2, method.label, "right"))
        for panel, (name, column), (x_axis, y_axis) in zip(panels, features.items(), axes, strict=True):
            if row == rows.start:
                panel._replace(left=panel.left - indent / 2, top=panel.top - 2).title(name, "upward: method − truth")
            panel.x_ticks(x_axis, "Mean of the two" if last else "", labelled=last)
            panel.y_ticks(y_axis)
            _draw(panel, x_axis, y_axis, column[row], method.colour)
    return sheet


def _axes(column: Sequence[Agreement]) -> tuple[Axis, Axis]:
    found = [agreement for agreement in column if len(agreement.true)]
    if not found:
        return linear_axis(0, 1, 2), linear_axis(-1, 1, 2)
    middles = np.array([np.quantile(each.middle, [0.01, 0.99], method="nearest") for each in found])
    largest = max(np.abs([*each.limits, np.quantile(np.abs(each.difference), 0.98)]).max() for each in found) or 1
    return linear_axis(middles.min(), middles.max(), 3), linear_axis(-largest, largest, 4)


def _draw(panel: Panel, x_axis: Axis, y_axis: Axis, agreement: Agreement, colour: str) -> None:
    sheet, across = panel.sheet, [panel.left, panel.right]
    if not len(agreement.true):
        sheet.write(Text(sum(across) / 2, panel.top + HEIGHT / 2 - 7, "no matches", "center", TICK_SIZE, MUTED))
        return
    drawn = np.linspace(0, len(agreement.true) - 1, min(len(agreement.true), MOST_DOTS)).astype(int)
    x, y = panel.x(x_axis, agreement.middle[drawn]), panel.y(y_axis, agreement.difference[drawn])
    inside = (x >= panel.left) & (x <= panel.right) & (y >= panel.top) & (y <= panel.bottom)
    sheet.dots(x[inside], y[inside], Style(stroke=colour, width=2 if len(drawn) > 50 else 3.5, opacity=0.7))
    sheet.path(across, panel.y(y_axis, agreement.difference.mean()), Style(IN_FRONT, stroke=INK))
    for limit in agreement.limits:
        sheet.path(across, panel.y(y_axis, limit), Style(IN_FRONT, stroke=INK, width=0.6, dashed=True))
