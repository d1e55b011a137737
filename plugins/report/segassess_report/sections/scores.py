"""The scores of each level: violins, tables of mean ± standard deviation, and scores by IoU threshold."""

import math
from collections.abc import Iterator, Sequence

import polars as pl

from segassess_common.metrics import metrics_of
from segassess_common.tables.scores import FEWEST_OBJECTS, LEVELS, WINDOW
from segassess_report.blocks import Block, Cell, Figure, Folded, Heading, Paragraph, Table
from segassess_report.methods import Method
from segassess_report.plots.curves import Chart, Curve, curve_sheet
from segassess_report.plots.panels import Axis, linear_axis
from segassess_report.plots.violins import FEWEST_FOR_A_SHAPE, Violins, violin_sheet
from segassess_report.reading.headlines import headline_metrics, selected_metrics
from segassess_report.reading.matches import option_rule
from segassess_report.reading.standings import Standing, Standings, in_order, primary_metric, standings
from segassess_report.reading.study import Study
from segassess_report.reading.titles import metric_title
from segassess_report.sections.classes import for_each_class
from segassess_report.words import code, counted, number, plural, say, span

TITLES = {"pixel": "Pixels", "region": "Objects", "histogram": "Feature distributions"}
MOST_COLUMNS = 6


def blocks(study: Study) -> Iterator[Block]:
    return for_each_class(
        study, lambda cls: (block for level in levels_in_order(study) for block in _level(study, level, cls))
    )


def levels_in_order(study: Study) -> list[str]:
    """That of the primary metric first, since the later ones may be folded."""
    primary = primary_metric(study)
    return sorted(LEVELS, key=lambda level: not primary or level != primary[0])


def chart_titles(study: Study, board: Standings) -> tuple[str, str]:
    """The title, and the line below it. That says the level too, since a saved figure has no heading."""
    level = "" if board.level == "histogram" else f"{TITLES[board.level].lower()}; "
    direction = f"{board.better} is better" if board.better else f"per {study.noun}"
    return metric_title(study, board.level, board.metric), level + direction


def headline_boards(study: Study, level: str, cls: int) -> list[Standings]:
    return _boards(study, level, cls, headline_metrics(study, level, cls))


def _level(study: Study, level: str, cls: int) -> Iterator[Block]:
    boards = headline_boards(study, level, cls)
    sweep = list(_sweep(study, cls)) if level == "region" else []
    if boards or sweep:
        yield Heading(TITLES[level])
    if boards:
        methods = in_order(study, cls, [row.method.name for row in boards[0].rows])
        yield Paragraph(_introduction(study, level))
        yield from _violins(study, boards, methods)
        yield from _mean_tables(study, boards, methods)
        shown = {board.metric for board in boards}
        others = [name for name in metrics_of(level) if name not in shown and level != "histogram"]
        if rest := _boards(study, level, cls, others):
            yield Folded(f"The other {counted(len(rest), 'metric')}", list(_mean_tables(study, rest, methods)))
    yield from sweep


def _boards(study: Study, level: str, cls: int, names: Sequence[str]) -> list[Standings]:
    boards = (standings(study, level, cls, name) for name in names)
    return [board for board in boards if board and (board.n_units or board.leader.pooled is not None)]


def _introduction(study: Study, level: str) -> str:
    if level == "pixel":
        return "How much of the foreground is right. These scores do not notice when touching objects are joined."
    if level == "histogram":
        return (
            "Whether measuring the predicted objects gives the distribution that the true ones give. "
            f"{plural(study.noun).capitalize()} with fewer than {FEWEST_OBJECTS} true objects count in no mean."
        )
    unit = study.distance_unit("region")
    return say(
        "How many objects are right. For {}, {} and {}, a match needs {}.{}",
        *map(code, ("f1", "precision", "sensitivity")),
        option_rule(study),
        f" Distances are in {unit}." if unit else "",
    )


def _violins(study: Study, boards: list[Standings], methods: list[Method]) -> Iterator[Figure]:
    level, cls = boards[0].level, boards[0].cls
    assert cls is not None
    chosen = selected_metrics(study, level, cls)
    charts = []
    for board in boards:
        if board.n_units and (scores := study.scores(level, cls, board.metric)):
            units = study.unit_values(scores, scores.values[scores.place(board.metric)])
            values = dict(zip(scores.methods, units, strict=True))
            title, remark = chart_titles(study, board)
            own, bounds = [values[method.name] for method in methods], scores.metrics[board.metric].bounds
            charts.append(Violins(title, f"{remark}; selected" if board.metric in chosen else remark, own, bounds))
    if not charts:
        return
    count = max(len(own) for chart in charts for own in chart.values)
    mark = "A shape is wide where many lie" if count >= FEWEST_FOR_A_SHAPE else "Each coloured dot is one"
    caption = f"Scores of {counted(count, study.unit)}."
    if count > 1:
        caption += f" {mark}; the bar spans the middle half, and the ring is the median."
    if study.unit == WINDOW:
        caption += " Small windows scatter widely; the estimates for the collection are in the table."
    if any(row.mean is None for board in boards if board.n_units for row in board.rows):
        caption += " Failures are not drawn for a metric that has no worst value."
    if any(board.metric in chosen for board in boards):
        caption += " “Selected” marks a choice of the metric selection."
    yield Figure(f"scores-{level}", f"{TITLES[level]}.", caption, violin_sheet(methods, charts))


def _mean_tables(study: Study, boards: list[Standings], methods: list[Method]) -> Iterator[Table]:
    size = math.ceil(len(boards) / math.ceil(len(boards) / MOST_COLUMNS))  # as even as the fewest tables allow
    bold = "; the best is in bold" if len(methods) > 1 else ""
    caption = f"Mean ± standard deviation over the {plural(study.unit)}" if boards[0].n_averaged > 1 else "Scores"
    if study.unit == WINDOW:
        caption = "Estimates for the whole collection, with 95% intervals" if boards[0].n_units else "Windows pooled"
    for start in range(0, len(boards), size):
        part = boards[start : start + size]
        head = [say("{}&nbsp;{}", code(b.metric), {"higher": "↑", "lower": "↓"}.get(b.better or "", "")) for b in part]
        rows: list[list[Cell]] = [[method, *(_mean(board, board.of(method)) for board in part)] for method in methods]
        yield Table(["Method", *head], rows, "" if start else f"{caption}. Arrows point the better way{bold}.")


def _mean(board: Standings, row: Standing | None) -> str:
    if row and row.mean is None and (failures := row.n_failed + row.n_false_alarms):
        return say('<span class="muted">failed on {}</span>', counted(failures, "image"))
    if row is None or row.mean is None:
        return (
            say('{} <span class="muted">pooled</span>', number(row.pooled)) if row and row.pooled is not None else "–"
        )
    leads = row.rank == 1 and len(board.leaders) < len(board.rows)
    mean = say("<b>{}</b>", number(row.mean)) if leads else number(row.mean)
    if board.unit == WINDOW and row.mean_low is not None:
        return say('{} <span class="muted">({})</span>', mean, span(row.mean_low, row.mean_high))
    return mean if row.std is None else say('{} <span class="muted">± {}</span>', mean, number(row.std))


def _sweep(study: Study, cls: int) -> Iterator[Figure]:
    sweep = study.rows("region_sweep", cls)
    if not len(sweep) or sweep["f1"].null_count() == len(sweep):
        return
    methods = in_order(study, cls, sweep["method"])
    x_axis = Axis(0.48, 0.97, {tenths / 10: f"0.{tenths}" for tenths in range(5, 10)})

    highest = sweep.select(pl.max_horizontal("precision", "sensitivity").max()).item()

    def chart(column: str, title: str) -> Chart:
        own = (sweep.filter(method=method.name).select("iou_threshold", column).to_numpy().T for method in methods)
        curves = [Curve(x, y, method.colour, method.marker) for method, (x, y) in zip(methods, own, strict=True)]
        return Chart(
            title, "all objects pooled", "Least IoU of a match", x_axis, curves, linear_axis(0, min(1.1 * highest, 1))
        )

    charts = [chart("f1", "F1"), chart("precision", "Precision"), chart("sensitivity", "Sensitivity")]
    caption = "A curve that falls early belongs to a method that finds objects but outlines them loosely."
    yield Figure("iou-thresholds", "Scores by IoU threshold.", caption, curve_sheet(charts, methods, columns=3))
