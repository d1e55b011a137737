"""Scores over the numbers in the methods' names: curves over one, and heat maps over two."""

from collections.abc import Iterator

import numpy as np

from segassess_common.tables.scores import LEVELS, WINDOW
from segassess_report.blocks import Block, Figure, Paragraph
from segassess_report.plots.curves import Chart, Curve, curve_sheet
from segassess_report.plots.panels import Axis, linear_axis, log_axis, tick_label
from segassess_report.plots.sheet import MUTED
from segassess_report.reading.headlines import headline_metrics
from segassess_report.reading.series import Series, find_grids, find_series
from segassess_report.reading.standings import Standing, Standings, current_overall, primary_standings, standings
from segassess_report.reading.study import Study
from segassess_report.sections import grids
from segassess_report.sections.classes import for_each_class
from segassess_report.sections.scores import TITLES, chart_titles
from segassess_report.sentences.verdict import metric_name, top_word
from segassess_report.words import listed, number, plural, quoted, say

MOST_SERIES = 4


def blocks(study: Study) -> Iterator[Block]:
    found = find_grids(study.methods.values())
    in_grids = {method for grid in found for method in grid.cells.values()}
    lines = find_series(study.methods.values())
    if len(lines) > MOST_SERIES:  # a large grid's rows need no curves of their own
        lines = find_series(method for method in study.methods.values() if method not in in_grids)

    def maps(board: Standings | None) -> Iterator[Block]:
        for index, grid in enumerate(found, 1):
            yield from grids.blocks(study, board, grid, index)

    def of_class(cls: int) -> Iterator[Block]:
        yield from maps(primary_standings(study, cls))
        for index, series in enumerate(lines, 1):
            yield from _peak(study, cls, series)
            yield from _curves(study, cls, series, index) if index <= MOST_SERIES else ()
        if len(lines) > MOST_SERIES:
            yield Paragraph(f"The curves are those of the {MOST_SERIES} longest of {len(lines)} series.", "note")

    if found and len(study.classes) > 1 and (overall := current_overall(study)):
        yield from maps(overall)
    yield from for_each_class(study, of_class)


def _curves(study: Study, cls: int, series: Series, index: int) -> Iterator[Block]:
    for level in LEVELS:
        boards = (standings(study, level, cls, name) for name in headline_metrics(study, level, cls))
        if charts := [_chart(study, board, series) for board in boards if board and board.n_units]:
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
                "In the series {}, the mean {} is {} at {} ({}). {}",
                *(quoted(series.pattern), metric_name(board), top_word(board), best, number(rows[0].mean)),
                grids.LUCK,
            )
        )


def _chart(study: Study, board: Standings, series: Series) -> Chart:
    rows = [board.of(method) or Standing(method) for method in series.methods]
    mean, low, high = np.array([(row.mean, row.mean_low, row.mean_high) for row in rows], float).T
    curve = Curve(np.array(series.numbers), mean, MUTED, band=(low, high), points=series.methods)
    return Chart(*chart_titles(study, board), f"N in {series.pattern}", _axis(series.numbers), [curve])


def _axis(numbers: list[float]) -> Axis:
    """Logarithmic if that spreads the points more evenly."""
    if numbers[0] > 0 and numbers[-1] >= 20 * numbers[0] and np.median(numbers) < 0.3 * numbers[-1]:
        return log_axis(numbers[0], numbers[-1])
    margin = (numbers[-1] - numbers[0]) / 25
    ticks = numbers if len(numbers) <= 5 else linear_axis(numbers[0], numbers[-1]).ticks
    inside = {tick: tick_label(tick) for tick in ticks if numbers[0] - margin <= tick <= numbers[-1] + margin}
    return Axis(numbers[0] - margin, numbers[-1] + margin, inside)
