"""The opening section: the verdict with its leaderboard."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
from markupsafe import Markup

from segassess_common.tables.scores import FEWEST_OBJECTS, REGION, WINDOW
from segassess_region.boundary.metrics import WHOLE_DISTANCES
from segassess_report.blocks import Block, Bullets, Cell, Folded, Paragraph, Table, interval_cell
from segassess_report.reading.headlines import headline_features
from segassess_report.reading.standings import (
    Standing,
    Standings,
    current_overall,
    pair_tests,
    primary_boards,
    primary_metrics,
    standings,
)
from segassess_report.reading.study import Study, declared
from segassess_report.sections import annotators, by_class
from segassess_report.sections.classes import for_each_class
from segassess_report.sections.strata import by_stratum
from segassess_report.sentences import verdict
from segassess_report.words import (
    UNDEFINED,
    code,
    counted,
    listed,
    number,
    p_number,
    percent,
    plural,
    prose,
    quoted,
    say,
    span,
)

MOST_METHODS_PAIRED = 16
LATER_COLUMNS = {  # with their labels on a phone
    "95% interval": "95% interval ",
    "Pooled": "pooled ",
    "Likely rank": "likely rank ",
    "First in": "first in ",
    "Against the leader": "",
}


def blocks(study: Study) -> Iterator[Block]:
    if not primary_metrics(study):
        yield from _histograms_only(study)
        return
    if not (boards := primary_boards(study)):
        return
    overall = current_overall(study)
    if len(boards) == 1:
        board = _with_resamples(boards[0], overall)
        yield Paragraph(verdict.headline(board, study.unit), "headline")
        yield from _verdict(study, board)
    else:
        yield Paragraph(
            verdict.headline(overall, study.unit) if overall else by_class.headline(study, boards), "headline"
        )
        yield from _verdict(study, overall, by_class.findings(study, boards, overall)) if overall else ()
        yield from by_class.blocks(study, boards, _verdict)
    yield from annotators.blocks(study, [overall, *boards] if overall else boards)
    if any(board.metric.endswith(WHOLE_DISTANCES) for board in boards) and (unit := study.distance_unit("region")):
        yield Paragraph(f"Distances are in {unit}.", "note")
    yield Paragraph(prose(_small_print(study, overall or boards[0]), annotators.small_print(study)), "note")


def _with_resamples(board: Standings, overall: Standings | None) -> Standings:
    """The overall ranking of one class and metric is the same, with two more columns."""
    if not overall:
        return board
    return board._replace(
        rows=[
            row._replace(win_share=same.win_share, held_out=same.held_out)
            for row in board.rows
            if (same := overall.of(row.method))
        ]
    )


def _verdict(study: Study, board: Standings, more: Sequence[str] = ()) -> Iterator[Block]:
    """The score and its scope, then the leaderboard at once; all else, with `more`, comes below it."""
    if board.leader.mean is None and not board.leaders and board.leader.pooled is None:
        return
    alpha = study.setting("alpha")
    biases = {row["method"]: row for row in study.look_up("bias", **{"class": board.cls}).to_dicts()}
    people = annotators.agreement(study, board)
    opening = [
        verdict.lead(board, study.unit) if len(board.rows) > 1 or board.n_units > 1 else "",
        verdict.scope(board, study.unit),
    ]
    yield from map(Paragraph, filter(None, opening))
    yield _leaderboard(board, study.unit, annotators.as_standing(people) if people else None)
    findings = [
        prose(*verdict.certainty(board, study.unit, alpha), verdict.held_out(board)),
        *more,
        prose(
            verdict.margin(board, study.setting("margin")),
            verdict.forecast(board, study.unit, study.setting("margin")),
        ),
        annotators.finding(study, board, people) if people else "",
        verdict.pooled(board, study.unit),
        prose(*verdict.other_levels(board, _other_boards(study, board))),
        verdict.bias(board.leader, biases.get(board.leader.method.name)),
    ]
    yield Bullets([*filter(None, findings)])
    if gaps := _gaps(board, study.noun):
        yield Paragraph(gaps, "note")
    if differences := [*_differences(board, biases, alpha)]:
        yield Folded("What choosing each method would cost", differences)
    if board.cls is not None and board.tested and not (board.too_few or board.by_parts):
        yield from _other_tests(study, board)
    yield from by_stratum(study, board)


def _other_tests(study: Study, board: Standings) -> Iterator[Block]:
    if len(board.rows) <= MOST_METHODS_PAIRED and board.cls in study.drawn_classes:
        yield Folded("Other tests of every pair", [_pair_table(study, board), _normality_table(board)])
    else:
        yield Paragraph(say("The table {} has other tests of every pair.", code("pairwise")), "note")


def _other_boards(study: Study, primary: Standings) -> list[Standings]:
    if primary.cls is None:
        return []
    wanted = [("pixel", "f1"), ("region", "f1_iou50"), ("region", "f1")]
    wanted += [("histogram", f"{feature}:intersection") for feature in headline_features(study)[:1]]
    boards = (standings(study, level, primary.cls, name) for level, name in wanted)
    means = [row.mean for row in primary.rows]  # under the IoU rule, f1 only repeats f1_iou50
    return [
        board
        for board in boards
        if board and (board.level != primary.level or [row.mean for row in board.rows] != means)
    ]


def _leaderboard(board: Standings, unit: str, people: Standing | None = None) -> Table:
    """`people` is the annotators' agreement, which becomes a band and a last row."""
    rows = board.rows
    shown = [*rows, people] if people else rows
    columns: dict[str, list[Cell]] = {
        "Rank": [str(row.rank or UNDEFINED) for row in rows],
        "Method": [row.method.in_full() for row in shown],
    }
    if len(shown) > 1 and board.leader.mean_low is not None:  # bare dots would make any gap look large
        columns[""] = _intervals(shown, banded=bool(people))
    if board.n_units:
        title = "Estimate" if board.unit == WINDOW else "Mean" if board.n_averaged > 1 else "Score"
        columns[title] = [say("<b>{}</b>", number(row.mean)) for row in shown]
    if board.leader.mean_low is not None:
        columns["95% interval"] = [span(row.mean_low, row.mean_high) for row in shown]
    if any(row.pooled is not None for row in rows) and verdict.pooling_differs(board, unit):
        columns["Pooled"] = [number(row.pooled) for row in rows]
    if board.tested and board.n_units > 1:
        columns["Likely rank"] = [likely_rank(row) for row in rows]
    if board.tested and not board.too_few:
        if board.leader.win_share is not None:
            columns["First in"] = [percent(row.win_share) for row in rows]
        columns["Against the leader"] = [
            "",
            *(say("<b>worse</b>") if row.behind else "not separated" for row in rows[1:]),
        ]
    known = declared(board.level, board.metric) if board.level else None
    caption = prose(
        say("Leaderboard on {}{}.", verdict.metric_name(board), f"; {board.better} is better" if board.better else ""),
        known.meaning if known else "",
        "Every class weighs alike." if board.n_classes > 1 else "",
        annotators.BAND if people and people.mean_low is not None and "" in columns else "",
        "“First in” is the share of resamples that a method wins." if "First in" in columns else "",
    )
    if people:
        columns["Method"][-1] = say('<span class="people">{}</span>', people.method)
    return _table(dict(map(_labelled, columns, columns.values())), caption, 2)


def _labelled(title: str, cells: list[Cell]) -> tuple[str, list[Cell]]:
    """A phone has no room for the later columns' heads, so each of their cells can say what it is."""
    if title not in LATER_COLUMNS:
        return title, cells
    label = LATER_COLUMNS[title]
    facts: list[Cell] = [say('<span class="fact" data-label="{}">{}</span>', label, cell) for cell in cells]
    return say('<span class="fact">{}</span>', title), facts


def _table(columns: dict[str, list[Cell]], caption: str, text_columns: int) -> Table:
    return Table(list(columns), list(itertools.zip_longest(*columns.values(), fillvalue="")), caption, text_columns)


def _differences(board: Standings, biases: dict[str, dict], alpha: float | None) -> Iterator[Table]:
    """What choosing each method would cost, on the primary metric and in a result."""
    rows, captions = board.rows, []
    columns: dict[str, list[Cell]] = {"Method": [row.method for row in rows]}
    if any(row.difference_low is not None for row in rows):
        columns["Difference from the leader"] = ["", *map(_difference, rows[1:])]
        captions.append(f"A difference has its {verdict.interval_name(alpha)}.")
        if board.leader.within_margin is not None:
            columns["Within the margin"] = ["", *("yes" if row.within_margin else "not shown" for row in rows[1:])]
    if len(rows) > 1 and all(row.method.name in biases for row in rows):
        for name, title in (("count", "Bias in object count"), ("area", "Bias in mean area")):
            columns[title] = [verdict.with_interval(biases[row.method.name], name) for row in rows]
        captions.append("Bias is against the ground truth, over all objects, with its 95% interval.")
    if captions:
        yield _table(columns, " ".join(captions), 1)


def _difference(row: Standing) -> str:
    if row.difference is None:
        return UNDEFINED
    ends = (number(end, signed=True) for end in (row.difference_low, row.difference_high))
    return say('{} <span class="muted">({} to {})</span>', number(row.difference, signed=True), *ends)


def _intervals(rows: list[Standing], *, banded: bool) -> list[Cell]:
    """With `banded`, the last row's interval runs behind all."""
    ends = np.array([(row.mean, row.mean_low, row.mean_high) for row in rows], float)
    least, spread = np.nanmin(ends), np.nanmax(ends) - np.nanmin(ends)
    shares = (ends - least) / spread if spread else ends * 0 + 0.5
    band = shares[-1, 1:].tolist() if banded and not np.isnan(shares[-1]).any() else ()
    return [
        "" if np.isnan(own).any() else interval_cell(row.method.colour, own[0], own[1], own[2], band)
        for row, own in zip(rows, shares, strict=True)
    ]


def likely_rank(row: Standing) -> str:
    return str(row.rank_low) if row.rank_low == row.rank_high else f"{row.rank_low} to {row.rank_high}"


def _gaps(board: Standings, noun: str) -> Markup:
    one = "an image" if noun == "image" else f"a {noun}"
    notes = {
        "n_false_alarms": f"Predicting something in {one} without true objects counts as the worst score: {{}}.",
        "n_failed": "Where a method found no true object, or its errors left the score undefined, it counts as the "
        "worst: {}.",
        "n_omitted": "A method’s lead must hold even if it lost outright wherever it has no result: {}.",
    }
    if board.unit == WINDOW:  # counts are pooled, so no window has a score to fill in
        notes = {"n_omitted": notes["n_omitted"]}
    sentences = []
    for column, note in notes.items():
        counts = [(row.method, getattr(row, column)) for row in board.rows]
        if named := [say("{} on {}", method, counted(count, noun)) for method, count in counts if count]:
            sentences.append(say(note, listed(named)))
    if board.n_units and any(row.mean is None for row in board.rows):
        sentences.append(
            say("This metric has no worst value, so a method that failed has no mean, and ranks by how often.")
        )
    if board.n_left_out and board.unit != WINDOW:
        sentences.append(
            say(
                "{} that were rightly left empty, or could not be scored for every method, count in no mean.",
                plural(noun).capitalize(),
            )
        )
    return prose(*sentences)


def _pair_table(study: Study, board: Standings) -> Table:
    """Each pair once, as the method with the better mean sees it."""
    head = ["Method", "Against", "Difference", "Wins", "Losses", "Wilcoxon p", "Holm p", "Tukey p"]
    tests = {(test["method_a"], test["method_b"]): test for test in pair_tests(study, board).to_dicts()}
    rows: list[list[Cell]] = []
    for first, second in itertools.combinations((row.method for row in board.rows), 2):
        if test := tests.get((first.name, second.name)):
            difference, wins, losses = test["difference"], test["wins"], test["losses"]
        elif test := tests.get((second.name, first.name)):
            difference, wins, losses = test["difference"] and -test["difference"], test["losses"], test["wins"]
        else:
            continue
        p = (p_number(test[name]) for name in ("wilcoxon_p", "holm_p", "tukey_p"))
        rows.append([first, second, number(difference, signed=True), f"{wins:,}", f"{losses:,}", *p])
    caption = (
        f"Matched {study.unit} by {study.unit}. Wilcoxon’s test asks who usually wins, and Holm’s p corrects it for "
        "all pairs. Tukey’s test is that of Goyal et al., who read it at 0.0001; it assumes normal errors."
    )
    return Table(head, rows, caption, 2)


def _normality_table(board: Standings) -> Table:
    rows: list[list[Cell]] = [[row.method, p_number(row.jarque_bera_p)] for row in board.rows]
    return Table(
        ["Method", "Jarque–Bera p"], rows, "A small p says that a method’s scores are not normally distributed."
    )


def _histograms_only(study: Study) -> Iterator[Block]:
    yield Paragraph("These results show bias, but cannot say which method is best.", "headline")
    yield Paragraph(
        say(
            "They compare distributions only, and a method that discards nine objects in ten hardly changes those. "
            "For a verdict, add the results of {} or {}.",
            *(code("segassess region"), code("segassess pixel")),
        )
    )
    name = f"{next(iter(headline_features(study)), '')}:intersection"
    yield from for_each_class(
        study,
        lambda cls: [_leaderboard(board, study.unit)] if (board := standings(study, "histogram", cls, name)) else [],
    )
    yield Paragraph(
        f"{plural(study.noun).capitalize()} with fewer than {FEWEST_OBJECTS} true objects count only in pooled scores.",
        "note",
    )


def _small_print(study: Study, board: Standings) -> Markup:
    if not board.tested:
        return say("The verdict holds for these images and this ground truth.")
    level = verdict.significance_level(study.setting("alpha"))
    rule = say("“Best” means ahead of each other method in a paired test of the means, at {}.", level)
    if board.by_holm:
        rule = say(
            "These tables are of version 0.1.0, whose verdict took Wilcoxon’s test with Holm’s correction, at {}. "
            "For today’s, run {} on them.",
            *(level, code("segassess compare")),
        )
    if board.by_parts or study.unit == WINDOW:
        units = Markup()
    elif study.unit == REGION:
        units = say(
            "The tests take the regions as independent; to count images instead, give {}.", code("--groupBy image")
        )
    elif study.unit == "image":
        units = say(
            "The tests take the images as independent; if several share a patient or a well, give {}.",
            code("--groupBy"),
        )
    elif study.unit == "group":
        units = say(
            "Images were first averaged within each {}.", listed(map(quoted, study.setting("groupBy") or ["group"]))
        )
    else:
        units = say(
            "The frames of a time series count as one; if they are independent, give {}.", code("--groupBy image")
        )
    return prose(
        rule,
        say("Only {} can make a method “best”; all else is exploratory.", verdict.metric_name(board)),
        "Intervals may overlap for methods that are separated, since the test compares them on the same data.",
        units,
    )
