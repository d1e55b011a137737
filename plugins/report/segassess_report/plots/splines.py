"""PARSEG's choice of s*, as Frigau et al. draw it: ψ, its spline and the tangent, all in z-scores."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from segassess_parseg.spline import SLOPE, Fit
from segassess_report.plots.panels import TICK_SIZE, Panel, grid, linear_axis
from segassess_report.plots.sheet import IN_FRONT, INK, MUTED, ON_TOP, WIDTH, Sheet, Style, Text, shortened

POINT, PICK = Style(IN_FRONT, stroke=MUTED, width=4), Style(ON_TOP, stroke="#D62728", width=7)
SPLINE, TANGENT = Style(stroke=INK, dashed=True), Style(stroke="#0072B2", width=1.3)
MARGIN = 0.25


class Search(NamedTuple):
    title: str
    remark: str
    fit: Fit


def touching_point(fit: Fit) -> tuple[float, float] | None:
    """Where the slope is −1, just before the pick."""
    if not fit.pick:
        return None
    places = fit.spline.derivative().solve(SLOPE)
    x = float(places[places <= fit.x[fit.pick] + 1e-9].max())
    return x, float(fit.spline(x))


def spline_sheet(title: str, searches: Sequence[Search]) -> Sheet:
    sheet = Sheet(34)
    sheet.write(Text(4, 9, shortened(title, WIDTH / 1.2), bold=True))
    _key(sheet)
    for panel, search in zip(grid(sheet, len(searches), 4, 95, indent=22, above=46), searches, strict=True):
        panel.title(search.title, search.remark)
        _draw(panel, search.fit)
    sheet.height += 6
    return sheet


def _draw(panel: Panel, fit: Fit) -> None:
    sheet, along = panel.sheet, np.union1d(fit.x, np.linspace(fit.x[0], fit.x[-1], 120))
    curve = fit.spline(along)
    x_axis = linear_axis(fit.x[0] - MARGIN, fit.x[-1] + MARGIN)
    y_axis = linear_axis(min(*fit.y, *curve) - MARGIN, max(*fit.y, *curve) + MARGIN)
    panel.x_ticks(x_axis, "Sample size (z-score)")
    panel.y_ticks(y_axis)
    sheet.path(panel.x(x_axis, along), panel.y(y_axis, curve), SPLINE)
    x, y = panel.x(x_axis, fit.x), panel.y(y_axis, fit.y)
    sheet.dots(x, y, POINT)
    sheet.dots(x[fit.pick], y[fit.pick], PICK)
    if touching := touching_point(fit):
        at, height = touching
        ends = np.clip(at + (np.array([y_axis.high, y_axis.low]) - height) / SLOPE, x_axis.low, x_axis.high)
        sheet.path(panel.x(x_axis, ends), panel.y(y_axis, height + SLOPE * (ends - at)), TANGENT)


def _key(sheet: Sheet) -> None:
    entries = {"ψ (z-score, upward)": POINT, "cubic spline, after smoothing": SPLINE, "tangent of slope −1": TANGENT}
    for left, (meaning, style) in zip((4, 150, 350, 500), (entries | {"s*": PICK}).items(), strict=True):
        if style in (POINT, PICK):
            sheet.dots(left + 12, 26, style)
        else:
            sheet.path([left, left + 18], 26, style)
        sheet.write(Text(left + 24, 26, meaning, size=TICK_SIZE))
