"""The verdict in each class, and the averages over classes."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from markupsafe import Markup

from segassess_report.blocks import Block, Bullets, Cell, Folded, Heading, Paragraph, Table
from segassess_report.reading.standings import (
    Standings,
)
from segassess_report.reading.study import Study
from segassess_report.sections.strata import finding, stratum_leaders
from segassess_report.sentences import verdict
from segassess_report.words import (
    code,
    counted,
    listed,
    number,
    quoted,
    say,
    span,
)

AVERAGED = {"pixel": ("f1", "iou"), "region": ("f1_iou50", "pq")}
MOST_LISTED = 5  # beyond so many, the classes fold away


def headline(study: Study, boards: list[Standings]) -> Markup:
    """The headline where there is no overall ranking."""
    leaders = {method for board in boards for method in board.leaders}
    if len(study.methods) == 1:
        return say("{} was scored on {}.", *study.methods.values(), counted(len(study.classes), "class"))
    if len(leaders) != 1:
        return say("No one method leads in every class.")
    return say("{} leads in every class.", *leaders)


def findings(study: Study, boards: list[Standings], overall: Standings) -> list[Markup]:
    """What the overall ranking hides: the classes or metrics that another method leads."""
    titles = _titles(study, boards)
    upsets = [
        say("{} ({})", title, listed(board.leaders, 3))
        for title, board in zip(titles, boards, strict=True)
        if board.leaders and not set(board.leaders) & set(overall.leaders)
    ]
    return [say("<strong>Another method has the best mean in {}.</strong>", listed(upsets))] if upsets else []


def blocks(
    study: Study, boards: list[Standings], in_full: Callable[[Study, Standings], Iterator[Block]]
) -> Iterator[Block]:
    """Each class and primary metric on its own. Those with the same finding share a row."""
    titles, kind = _titles(study, boards), "class" if len(study.classes) > 1 else "metric"
    alike = defaultdict(list)
    for title, board in zip(titles, boards, strict=True):
        alike[finding(board, study.unit)].append((title, board))
    rows = [
        [Markup(", ").join(title for title, _ in members), text, _means([board for _, board in members])]
        for text, members in sorted(alike.items(), key=lambda item: -len(item[1]))
    ]
    caption = f"Each {kind} is tested apart, with no correction for their number."
    yield Heading(f"By {kind}")
    yield Table([kind.capitalize(), "Finding", "Best mean"], rows, caption if boards[0].tested else "", 2)
    yield from _strata(study, titles, boards)
    each = [
        Folded(title, [Paragraph(finding(board, study.unit)), *in_full(study, board)])
        for title, board in zip(titles, boards, strict=True)
    ]
    yield from each if len(each) <= MOST_LISTED else [Folded(f"Each {kind} in full", each)]
    if averages := [*_averages(study)]:
        yield Folded("Averages over the classes", averages)


def _titles(study: Study, boards: list[Standings]) -> list[Markup]:
    if len({(board.level, board.metric) for board in boards}) == 1:
        return [say("{}", study.class_title(board.cls)) for board in boards]
    if len(study.classes) == 1:
        return [verdict.metric_name(board) for board in boards]
    return [say("{} on {}", study.class_title(board.cls), verdict.metric_name(board)) for board in boards]


def _means(boards: list[Standings]) -> str:
    means = sorted(board.leader.mean for board in boards if board.leader.mean is not None)
    if len({board.metric for board in boards}) > 1:  # a range over unlike metrics would mean nothing
        return ", ".join(number(board.leader.mean) for board in boards)
    return span(means[0], means[-1]) if len(means) > 1 else number(next(iter(means), None))


def _strata(study: Study, titles: list[Markup], boards: list[Standings]) -> Iterator[Block]:
    """Stays in view, since each class's own strata are folded."""
    items = [
        say("{}: {}", title, text)
        for title, board in zip(titles, boards, strict=True)
        if (text := stratum_leaders(study, board))
    ]
    if items:
        yield Paragraph(f"In {len(items)} of these {len(boards)}, the best mean changes hands between strata:")
        yield Bullets(items[:MOST_LISTED])
        if rest := items[MOST_LISTED:]:
            yield Folded(f"The other {len(rest)}", [Bullets(rest)])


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
        alone = say(" Against {} alone.", quoted(study.shown_reference)) if study.references else ""
        yield Table(["Method", *columns], cells, caption + alone)
