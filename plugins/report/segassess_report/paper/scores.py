"""The leaderboard as a figure and a table, and the tables of mean ± standard deviation."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from segassess_common.tables.scores import BLOCK, LEVELS, WINDOW
from segassess_report.blocks import Figure
from segassess_report.paper.tables import PaperTable
from segassess_report.plots.intervals import Intervals, interval_sheet
from segassess_report.reading.standings import Standing, Standings, current_overall, in_order, primary_boards
from segassess_report.reading.study import Study
from segassess_report.reading.titles import board_title, metric_title
from segassess_report.sections import annotators
from segassess_report.sections.leaderboard import likely_rank
from segassess_report.sections.scores import TITLES, headline_boards
from segassess_report.words import UNDEFINED, counted, number, plural, span

COLUMNS = ("rank", "mean", "mean_low", "mean_high", "pooled", "rank_low", "rank_high", "paired_p")


def leaderboards(study: Study) -> Iterator[Figure | PaperTable]:
    """That of the verdict is plain `leaderboard`; any others say their metric and class."""
    boards = primary_boards(study)
    overall = current_overall(study) if boards else None
    if len(boards) == 1:
        overall, boards = boards[0], []
    named = {"leaderboard": overall} if overall else {}
    for board in boards:
        metric = f"-{board.level}-{board.metric}" if len({(b.level, b.metric) for b in boards}) > 1 else ""
        named[f"leaderboard{metric}{_of_class(study, board.cls)}"] = board
    for name, board in named.items():
        if any(row.mean is not None or row.pooled is not None for row in board.rows):
            yield from _leaderboard(study, name, board)


def _of_class(study: Study, cls: int | None) -> str:
    return f"-class{cls}" if len(study.classes) > 1 else ""


def _leaderboard(study: Study, name: str, board: Standings) -> Iterator[Figure | PaperTable]:
    people = annotators.agreement(study, board)
    rows = [*board.rows, annotators.as_standing(people)] if people else board.rows
    title, columns = board_title(study, board), _columns(board, rows)
    note = _note(study, board)
    values = np.array([(row.mean if board.n_units else row.pooled, row.mean_low, row.mean_high) for row in rows], float)
    banded = bool(people) and bool(np.isfinite(values[-1]).all())
    if np.isfinite(values).any():
        direction = f"; {board.better} is better" if board.better else ""
        written = {key: cells for key, cells in columns.items() if key != "Pooled" or not board.n_units}
        band = " The grey band is the annotators’ agreement with each other." if banded else ""
        chart = Intervals([row.method for row in rows], values, title + direction, written, note + band, banded)
        yield Figure(name, "", "", interval_sheet(chart))
    records = [
        {"method": row.method.name, **{column: getattr(row, column) for column in COLUMNS}}
        | {"against_leader": _against_leader(board, row) or None}
        for row in rows
    ]
    ranks = [str(row.rank or UNDEFINED) for row in board.rows]
    typeset = {"Rank": ranks, "Method": [row.method.name for row in rows], **columns}
    last = " The last row is the annotators’ agreement with each other." if people else ""
    yield PaperTable(name, f"{title}. {note}{last}", pl.DataFrame(records, infer_schema_length=None), typeset, 2)


def _columns(board: Standings, rows: list[Standing]) -> dict[str, list[str]]:
    columns = {}
    if board.n_units:
        columns["Estimate" if board.unit == WINDOW else "Mean"] = [number(row.mean) for row in rows]
    if any(row.mean_low is not None for row in rows):
        columns["95% interval"] = [span(row.mean_low, row.mean_high) for row in rows]
    if any(row.pooled is not None for row in rows) and not (board.by_parts and board.n_units):
        columns["Pooled"] = [number(row.pooled) for row in board.rows]
    if board.tested and board.n_units > 1 and len(board.rows) > 1:
        columns["Likely rank"] = [likely_rank(row) for row in board.rows]
    if any(verdicts := [_against_leader(board, row) for row in board.rows]):
        columns["Against the leader"] = verdicts
    return columns


def _against_leader(board: Standings, row: Standing) -> str:
    if not board.tested or board.too_few or row not in board.rows[1:]:
        return ""
    return "worse" if row.behind else "not separated"


def _note(study: Study, board: Standings) -> str:
    if not board.n_units:
        return "All objects or pixels pooled; no tests were run."
    if board.unit == WINDOW:
        scope = f"Estimates for the collection, from {counted(board.n_units, WINDOW)}."
    elif board.n_averaged == 1:
        scope = f"Scores of one {study.unit}."
    else:
        scope = f"Means over {counted(board.n_averaged, study.unit)}."
    if board.unit == BLOCK:
        scope += f" Intervals and tests are from {counted(board.n_units, BLOCK)}, and hold for these images alone."
    if len(board.rows) == 1:
        return scope
    if not board.tested or board.too_few:
        return f"{scope} {'That is too few for a test' if board.tested else 'No tests were run'}."
    alpha = study.setting("alpha")
    return f"{scope} Each method is held against the leader in a paired test{f', at {alpha:g}' if alpha else ''}."


def mean_tables(study: Study) -> Iterator[PaperTable]:
    """Of the metrics that have violins."""
    for cls in study.drawn_classes:
        for level in LEVELS:
            if boards := [board for board in headline_boards(study, level, cls) if board.n_units]:
                yield _mean_table(study, boards, level, cls)


def _mean_table(study: Study, boards: list[Standings], level: str, cls: int) -> PaperTable:
    methods = in_order(study, cls, [row.method.name for row in boards[0].rows])
    typeset, records = {"Method": [method.name for method in methods]}, []
    for board in boards:
        rows = [board.of(method) or Standing(method) for method in methods]
        if board.unit == WINDOW:  # the scatter of small windows describes no image
            rows = [row._replace(std=None) for row in rows]
        records += [(row.method.name, board.metric, row.mean, row.std) for row in rows]
        typeset[metric_title(study, level, board.metric)] = [
            number(row.mean) + ("" if row.std is None or row.mean is None else f" ± {number(row.std)}") for row in rows
        ]
    shown = f"mean ± standard deviation over the {plural(study.unit)}" if boards[0].n_averaged > 1 else "scores"
    whose = f"{study.class_title(cls)}. " if len(study.classes) > 1 else ""
    caption = f"{whose}{TITLES[level]}: {'estimates for the collection' if study.unit == WINDOW else shown}."
    schema = {"method": pl.String, "metric": pl.String, "mean": pl.Float64, "std": pl.Float64}
    values = pl.DataFrame(records, schema, orient="row")
    return PaperTable(f"scores-{level}{_of_class(study, cls)}", caption, values, typeset)
