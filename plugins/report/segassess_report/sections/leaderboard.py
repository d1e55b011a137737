"""The opening section: the verdict with its leaderboard, for each class and stratum."""

from collections.abc import Iterator

import numpy as np
from markupsafe import Markup

from segassess_common.tables.scores import FEWEST_OBJECTS
from segassess_report.blocks import Block, Cell, Folded, Heading, Paragraph, Table, interval_cell
from segassess_report.methods import natural_order
from segassess_report.reading.headlines import headline_features
from segassess_report.reading.standings import (
    Standing,
    Standings,
    primary_metric,
    primary_standings,
    standings,
    strata,
)
from segassess_report.reading.study import Study, declared
from segassess_report.sections import verdict
from segassess_report.words import UNDEFINED, code, counted, listed, number, p_number, prose, quoted, say, span

MOST_METHODS_PAIRED = 16
MOST_STRATA = 60
AVERAGED = {"pixel": ("f1", "iou"), "region": ("f1_iou50", "pq")}


def blocks(study: Study) -> Iterator[Block]:
    if not primary_metric(study):
        yield from _histograms_only(study)
        return
    boards = [board.with_duels() for cls in study.classes if (board := primary_standings(study, cls))]
    if len(boards) == 1:
        yield Paragraph(verdict.headline(boards[0], study.unit), "headline")
        yield from _verdict(study, boards[0])
    elif boards:
        yield from _over_classes(study, boards)
    if boards:
        yield Paragraph(_small_print(study, boards[0]), "note")


def _verdict(study: Study, board: Standings) -> Iterator[Block]:
    if board.leader.mean is None and board.leader.pooled is None:
        return
    if len(board.rows) > 1 or board.n_units > 1:  # or else the headline has said it all
        yield Paragraph(verdict.lead(board, study.unit))
    yield from map(Paragraph, verdict.certainty(board, study.unit, study.setting("alpha")))
    if sentences := verdict.other_levels(board, _other_boards(study, board)):
        yield Paragraph(prose(*sentences))
    yield _leaderboard(board, study.unit)
    if gaps := _gaps(board):
        yield Paragraph(gaps, "note")
    if board.duels and not board.too_few and len(board.rows) <= MOST_METHODS_PAIRED:
        yield Folded("The tests behind the verdict", [_pair_table(board, study.unit), _normality_table(board)])
    if board.cls in study.drawn_classes:
        yield from _by_stratum(study, board)


def _other_boards(study: Study, primary: Standings) -> list[Standings]:
    wanted = [("pixel", "f1"), ("region", "f1_iou50"), ("region", "f1")]
    wanted += [("histogram", f"{feature}:intersection") for feature in headline_features(study)[:1]]
    boards = (standings(study, level, primary.cls, name) for level, name in wanted)
    means = [row.mean for row in primary.rows]  # under the IoU rule, f1 only repeats f1_iou50
    return [
        board.with_duels()
        for board in boards
        if board and (board.level != primary.level or [row.mean for row in board.rows] != means)
    ]


def _leaderboard(board: Standings, unit: str) -> Table:
    rows = board.rows
    columns: dict[str, list[Cell]] = {
        "Rank": [str(row.rank or UNDEFINED) for row in rows],
        "Method": [row.method.in_full() for row in rows],
    }
    if len(rows) > 1 and board.leader.mean_low is not None:  # bare dots would make any gap look large
        columns[""] = _intervals(rows)
    if board.leader.mean is not None:
        columns["Mean" if board.n_units > 1 else "Score"] = [say("<b>{}</b>", number(row.mean)) for row in rows]
    if board.leader.mean_low is not None:
        columns["95% interval"] = [span(row.mean_low, row.mean_high) for row in rows]
    if any(row.pooled is not None for row in rows) and (board.n_units != 1 or unit != "image"):
        columns["Pooled"] = [number(row.pooled) for row in rows]
    if board.duels and board.leader.rank_low is not None:
        columns["Likely rank"] = [_ranks(row) for row in rows]
    if board.duels and not board.too_few:
        columns["Against the leader"] = [_against_leader(board, row) for row in rows]
    known = declared(board.level, board.metric)
    caption = say(
        "Leaderboard on {}{}. ", verdict.metric_name(board), f"; {board.better} is better" * bool(board.better)
    )
    return Table(
        list(columns), list(zip(*columns.values(), strict=True)), caption + (known.meaning if known else ""), 2
    )


def _intervals(rows: list[Standing]) -> list[Cell]:
    ends = np.array([(row.mean, row.mean_low, row.mean_high) for row in rows], float)
    shares = (ends - ends.min()) / np.ptp(ends) if np.ptp(ends) else np.full(ends.shape, 0.5)
    return [interval_cell(row.method.colour, *own) for row, own in zip(rows, shares, strict=True)]


def _ranks(row: Standing) -> str:
    return str(row.rank_low) if row.rank_low == row.rank_high else f"{row.rank_low} to {row.rank_high}"


def _against_leader(board: Standings, row: Standing) -> str:
    duel = board.duels.get((row.method.name, board.leader.method.name))
    if not duel:
        return ""
    finding = "better by the test" if duel.won else "worse" if duel.lost else "not separated"
    return say("<b>{}</b>", finding) if duel.better else finding


def _gaps(board: Standings) -> Markup:
    failed = [say("{} on {}", row.method, counted(row.n_failed, "image")) for row in board.rows if row.n_failed]
    return prose(
        say("Where a method’s failure left the score undefined, it counts as the worst: {}.", listed(failed))
        if failed
        else "",
        f"{counted(board.n_left_out, 'image')} could not be scored for every method, and so counted for none."
        if board.n_left_out
        else "",
    )


def _pair_table(board: Standings, unit: str) -> Table:
    head = ["Method", "Against", "Difference", "Wins", "Losses", "Wilcoxon p", "Holm p", "Tukey p", "Separated"]
    rows: list[list[Cell]] = [
        [
            *(duel.first, duel.second, number(duel.difference, signed=True), f"{duel.wins:,}", f"{duel.losses:,}"),
            *map(p_number, (duel.wilcoxon_p, duel.holm_p, duel.tukey_p)),
            "yes" if duel.won else "yes, reversed" if duel.lost else "no",
        ]
        for duel in board.pairs()
    ]
    caption = (
        f"Every pair, matched {unit} by {unit}. Holm’s p decides. Tukey’s test is that of Goyal et al., who read it "
        "at 0.0001; it assumes normal errors."
    )
    return Table(head, rows, caption, 2)


def _normality_table(board: Standings) -> Table:
    rows: list[list[Cell]] = [[row.method, p_number(row.jarque_bera_p)] for row in board.rows]
    return Table(
        ["Method", "Jarque–Bera p"], rows, "A small p says that a method’s scores are not normally distributed."
    )


def _by_stratum(study: Study, overall: Standings) -> Iterator[Block]:
    names = sorted(strata(study), key=natural_order)
    found = {name: standings(study, overall.level, overall.cls, overall.metric, name) for name in names[:MOST_STRATA]}
    boards = {name: board.with_duels() for name, board in found.items() if board and board.leader.mean is not None}
    if not boards:
        return
    yield Heading(say("By {}", listed(map(quoted, study.setting("stratifyBy") or ["stratum"]))))
    upsets = [name for name, board in boards.items() if not set(board.leaders) & set(overall.leaders)]
    if upsets:
        yield Paragraph(say("Another method has the best mean in {}.", listed(map(quoted, upsets))))
    elif len(overall.rows) > 1 and len(overall.leaders) == 1:
        yield Paragraph(say("{} has the best mean in each of these strata.", overall.leader.method))
    rows = [
        [quoted(name), _finding(board, study.unit), f"{board.n_units:,}", number(board.leader.mean)]
        for name, board in boards.items()
    ]
    caption = "Each stratum is tested apart, with no correction for their number, so these findings are exploratory."
    caption += f" The ranking table has all {len(names):,}." * (len(names) > MOST_STRATA)
    yield Table(["Stratum", "Finding", f"{study.unit.capitalize()}s", "Best mean"], rows, caption, 2)
    means: list[list[Cell]] = [
        [quoted(name), row.method, number(row.mean), span(row.mean_low, row.mean_high)]
        for name, board in boards.items()
        for row in board.rows
    ]
    yield Folded("Every method in every stratum", [Table(["Stratum", "Method", "Mean", "95% interval"], means, "", 2)])


def _finding(board: Standings, unit: str) -> Markup:
    """The headline, less the word "best", which only the one overall test supports."""
    if verdict.is_best(board):
        return say("{} leads, and is separated from every other method.", board.leader.method)
    return verdict.headline(board, unit)


def _over_classes(study: Study, boards: list[Standings]) -> Iterator[Block]:
    scored = [board for board in boards if board.leaders]
    leaders = {method for board in scored for method in board.leaders}
    classes = counted(len(scored), "class")
    if len(study.methods) == 1:
        headline = say("{} was scored on {}.", *study.methods.values(), counted(len(boards), "class"))
    elif len(leaders) != 1:
        headline = say("No one method leads in every class.")
    elif all(map(verdict.is_best, scored)):
        headline = say("{} is the best method on {} in all {}.", *leaders, verdict.metric_name(boards[0]), classes)
    else:
        headline = say("{} leads in all {}, but is not shown to be best in each.", *leaders, classes)
    yield Paragraph(headline, "headline")
    rows = [[str(board.cls), _finding(board, study.unit), number(board.leader.mean)] for board in boards]
    caption = say("On {}. Each class is tested apart.", verdict.metric_name(boards[0]))
    yield Table(["Class", "Finding", "Best mean"], rows, caption, 2)
    yield from _averages(study)
    for board in sorted(boards, key=lambda board: board.cls not in study.drawn_classes):
        details = [Paragraph(_finding(board, study.unit)), *_verdict(study, board)]
        if board.cls in study.drawn_classes:
            yield from (Heading(f"Class {board.cls}"), *details)
        else:
            yield Folded(f"Class {board.cls}", [block for block in details if not isinstance(block, Folded)])


def _averages(study: Study) -> Iterator[Block]:
    columns: dict[str, dict[str, float | None]] = {}
    for level, metrics in AVERAGED.items():
        for metric in metrics if study.has(f"{level}_average") else ():
            for average in ("macro", "micro"):
                rows = study.rows(f"{level}_average", average=average).select("method", metric)
                columns[say("{} {}<br>{}", verdict.LEVEL_WORDS[level], code(metric), average)] = dict(rows.iter_rows())
    if columns:
        cells: list[list[Cell]] = [
            [method, *(number(column.get(name)) for column in columns.values())]
            for name, method in study.methods.items()
        ]
        caption = "Over all classes, from pooled counts. Macro weighs the classes equally; micro, each pixel or object."
        yield Table(["Method", *columns], cells, caption)


def _histograms_only(study: Study) -> Iterator[Block]:
    yield Paragraph("These results show bias, but cannot say which method is best.", "headline")
    yield Paragraph(
        say(
            "They compare distributions only, and a method that discards nine objects in ten hardly changes those. "
            "For a verdict, add the results of {} or {}.",
            *(code("segassess region"), code("segassess pixel")),
        )
    )
    for cls in study.drawn_classes:
        for feature in headline_features(study)[:1]:
            if board := standings(study, "histogram", cls, f"{feature}:intersection"):
                yield from [Heading(f"Class {cls}")] * (len(study.classes) > 1)
                yield _leaderboard(board, study.unit)
    yield Paragraph(f"Images with fewer than {FEWEST_OBJECTS} true objects count only in pooled scores.", "note")


def _small_print(study: Study, board: Standings) -> Markup:
    if not board.duels:
        return say("The verdict holds for these images and this ground truth.")
    if study.unit == "group":
        units = say(
            "Images were first averaged within each {}.", listed(map(quoted, study.setting("groupBy") or ["group"]))
        )
    else:
        units = say(
            "The tests take the images as independent; if several share a patient or a well, give {}.",
            code("--groupBy"),
        )
    return prose(
        say(
            "“Separated” means that Wilcoxon’s paired test, after Holm’s correction, gives p below {}. Only the "
            "primary metric, {}, can make a method “best”; all others are exploratory.",
            *(verdict.significance_level(study.setting("alpha")), verdict.metric_name(board)),
        ),
        "Intervals may overlap for methods that are separated, since the test compares them on the same images.",
        units,
    )
