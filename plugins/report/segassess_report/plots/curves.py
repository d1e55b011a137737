"""Line charts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from segassess_report.methods import Method
from segassess_report.plots.panels import TICK_SIZE, Axis, Panel, grid, legend, linear_axis
from segassess_report.plots.sheet import BEHIND, IN_FRONT, INK, Sheet, Style, text_width

MOST_NAMED, LEADERS = 12, 4
FAINT = "#98A2AE"


class Curve(NamedTuple):
    x: np.ndarray
    y: np.ndarray
    colour: str
    marker: int = 0
    band: tuple[np.ndarray, np.ndarray] | None = None  # low and high
    points: Sequence[Method] = ()  # where each point is a method of its own
    every: int = 1  # of so many points, one has a marker


class Chart(NamedTuple):
    title: str
    remark: str | None
    x_title: str
    x_axis: Axis
    curves: Sequence[Curve]
    y_axis: Axis | None = None  # by default, one that spans the curves
    mark: float | None = None  # an x at which to draw a dashed line


def curve_sheet(charts: Sequence[Chart], named: Sequence[Method] = (), *, columns: int = 2) -> Sheet:
    """The charts, under a legend of the `named` methods, which come best first."""
    sheet = Sheet()
    if len(named) > MOST_NAMED and not any(curve.points for chart in charts for curve in chart.curves):
        charts, named = _leaders_only(charts, named)
    legend(sheet, named)
    y_axes = [chart.y_axis or _axis_for(chart.curves) for chart in charts]
    indent = max(text_width(label, TICK_SIZE) for axis in y_axes for label in axis.ticks.values()) + 6
    panels = grid(sheet, len(charts), columns, {1: 190, 2: 170, 3: 105}.get(columns, 80), indent=indent, above=44)
    for panel, chart, y_axis in zip(panels, charts, y_axes, strict=True):
        panel.title(chart.title, chart.remark)
        panel.x_ticks(chart.x_axis, chart.x_title)
        panel.y_ticks(y_axis)
        for curve in chart.curves:
            _draw(panel, chart.x_axis, y_axis, curve)
        if chart.mark is not None:
            dashed = Style(IN_FRONT, stroke=INK, dashed=True)
            sheet.path(panel.x(chart.x_axis, chart.mark), [panel.top, panel.bottom], dashed)
    sheet.height += 6
    return sheet


def _leaders_only(charts: Sequence[Chart], named: Sequence[Method]) -> tuple[list[Chart], list[Method]]:
    """No reader can follow dozens of colours, so all curves but the leaders' become a grey backdrop."""
    leaders, rest = named[:LEADERS], f"the other {len(named) - LEADERS}"
    markers = {method.marker for method in leaders}
    greyed = [
        chart._replace(curves=[c if c.marker in markers else c._replace(colour=FAINT) for c in chart.curves])
        for chart in charts
    ]
    return greyed, [*leaders, Method(rest, rest, FAINT)]


def _axis_for(curves: Sequence[Curve]) -> Axis:
    values = np.concatenate([part for curve in curves for part in (curve.y, *(curve.band or ()))])
    values = values[np.isfinite(values)]
    return linear_axis(values.min(), values.max()) if len(values) else linear_axis(0, 1)


def _draw(panel: Panel, x_axis: Axis, y_axis: Axis, curve: Curve) -> None:
    sheet, known = panel.sheet, np.isfinite(curve.y)
    x, y = panel.x(x_axis, curve.x), panel.y(y_axis, curve.y)
    if curve.band is not None:
        low, high = (panel.y(y_axis, edge) for edge in curve.band)
        bounded = np.isfinite(low + high)
        if bounded.any():
            outline = np.r_[x[bounded], x[bounded][::-1]], np.r_[low[bounded], high[bounded][::-1]]
            sheet.path(*outline, Style(BEHIND, curve.colour, opacity=0.15))
    if known.sum() > 1 and curve.colour == FAINT:
        sheet.path(x[known], y[known], Style(BEHIND, stroke=FAINT, width=0.6, opacity=0.6))
        return
    if known.sum() > 1:
        sheet.path(x[known], y[known], Style(stroke=curve.colour, width=1.5))
    for index in np.flatnonzero(known)[:: curve.every].tolist():
        look = curve.points[index] if curve.points else curve
        sheet.marker(x[index], y[index], look.marker, look.colour)
