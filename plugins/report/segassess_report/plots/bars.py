"""Bars, a row for each method."""

from collections.abc import Sequence
from typing import NamedTuple

from segassess_report.methods import Method
from segassess_report.plots.panels import GRID, TICK_SIZE, method_rows
from segassess_report.plots.sheet import Sheet, Style, Text, text_width


class Bars(NamedTuple):
    title: str
    remark: str
    lengths: Sequence[float]  # for each method
    labels: Sequence[str]
    colour: str = ""  # or else each method's


def bar_sheet(methods: Sequence[Method], charts: Sequence[Bars]) -> Sheet:
    """All panels share one scale, and each bar carries its own figure."""
    sheet = Sheet()
    longest = max(max(chart.lengths) for chart in charts) or 1
    label_width = max(text_width(label, TICK_SIZE) for chart in charts for label in chart.labels)
    for panel, chart in zip(method_rows(sheet, methods, len(charts), len(charts)), charts, strict=True):
        panel.title(chart.title, chart.remark)
        sheet.path(panel.left, [panel.top, panel.bottom], GRID)
        for index, (method, length, label) in enumerate(zip(methods, chart.lengths, chart.labels, strict=True)):
            y, end = panel.row(index), panel.left + length / longest * (panel.right + 8 - panel.left - label_width)
            sheet.box(panel.left, y - 6, end, y + 6, Style(fill=chart.colour or method.colour))
            sheet.write(Text(end + 4, y, label, size=TICK_SIZE))
    sheet.height -= 18  # no ticks below
    return sheet
