"""Scores as curves over the number in the methods' names."""

from collections.abc import Iterator

import numpy as np

from segassess_common.tables.scores import LEVELS, WINDOW
from segassess_report.blocks import Block, Figure, Paragraph
from segassess_report.plots.curves import Chart, Curve, curve_sheet
from segassess_report.plots.panels import Axis, linear_axis, log_axis, tick_label
from segassess_report.plots.sheet import MUTED
from segassess_report.reading.headlines import headline_metrics
from segassess_report.reading.series import Series, find_series
from segassess_report.reading.standings import Standing, Standings, primary_standings, standings
from segassess_report.reading.study import Study
from segassess_report.sections.classes import for_each_class
from segassess_report.sections.scores import TITLES, chart_titles
from segassess_report.sections.verdict import metric_name, top_word
from segassess_report.words import listed, number, plural, quoted, say

MOST_SERIES = 4


def blocks(study: Study) -> Iterator[Block]:
    found = find_series(study.methods.values())[:MOST_SERIES]
    return for_each_class(
        study,
        lambda cls: (block for index, series in enumerate(found, 1) for block in _curves(study, cls, series, index)),
    )


def _curves(study: Study, cls: int, series: Series, index: int) -> Iterator[Block]:
    yield from _peak(study, cls, series)
    for level in LEVELS:
        boards = (standings(study, level, cls, name) for name in headline_metrics(study, level, cls))
        if charts := [_chart(board, series) for board in boards if board and board.n_units]:
            bands = any(np.isfinite(curve.band[0]).any() for chart in charts for curve in chart.curves if curve.band)
            shown = "Estimates for the collection" if study.unit == WINDOW else f"Means over the {plural(study.unit)}"
            caption = f"{shown}{'; a band is a 95% interval' if bands else ''}."
            title = say("{} along {}.", TITLES[level], quoted(series.pattern))
            sheet = curve_sheet(charts, series.methods, columns=2 if len(charts) in (2, 4) else 3)
            yield Figure(f"series-{index}-{level}", title, caption, sheet)


def _peak(study: Study, cls: int, series: Series) -> Iterator[Paragraph]:
    board = primary_standings(study, cls)
    rows = [row for row in board.rows if row.method in series.methods and row.mean is not None] if board else []
    if board and rows and rows[0].rank != rows[-1].rank:
        best = listed(row.method for row in rows if row.rank == rows[0].rank)
        yield Paragraph(
            say(
                "In the series {}, the mean {} is {} at {} ({}). A setting chosen on these images will look a little "
                "better here than on new ones.",
                *(quoted(series.pattern), metric_name(board), top_word(board), best, number(rows[0].mean)),
            )
        )


def _chart(board: Standings, series: Series) -> Chart:
    rows = [board.of(method) or Standing(method) for method in series.methods]
    mean, low, high = np.array([(row.mean, row.mean_low, row.mean_high) for row in rows], float).T
    curve = Curve(np.array(series.numbers), mean, MUTED, band=(low, high), points=series.methods)
    return Chart(*chart_titles(board), "N", _axis(series.numbers), [curve])


def _axis(numbers: list[float]) -> Axis:
    """Logarithmic if that spreads the points more evenly."""
    if numbers[0] > 0 and numbers[-1] >= 20 * numbers[0] and np.median(numbers) < 0.3 * numbers[-1]:
        return log_axis(numbers[0], numbers[-1])
    margin = (numbers[-1] - numbers[0]) / 25
    ticks = numbers if len(numbers) <= 5 else linear_axis(numbers[0], numbers[-1]).ticks
    inside = {tick: tick_label(tick) for tick in ticks if numbers[0] - margin <= tick <= numbers[-1] + margin}
    return Axis(numbers[0] - margin, numbers[-1] + margin, inside)
