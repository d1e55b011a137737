"""The verdict in each class, and the averages over classes."""

from collections.abc import Callable, Iterator

from markupsafe import Markup

from segassess_report.blocks import Block, Cell, Folded, Heading, Paragraph, Table
from segassess_report.reading.standings import (
    Standings,
)
from segassess_report.reading.study import Study
from segassess_report.sections import verdict
from segassess_report.sections.strata import finding
from segassess_report.words import (
    code,
    counted,
    number,
    quoted,
    say,
)

AVERAGED = {"pixel": ("f1", "iou"), "region": ("f1_iou50", "pq")}


def headline(study: Study, boards: list[Standings]) -> Markup:
    """The headline where there is no overall ranking."""
    leaders = {method for board in boards for method in board.leaders}
    if len(study.methods) == 1:
        return say("{} was scored on {}.", *study.methods.values(), counted(len(study.classes), "class"))
    if len(leaders) != 1:
        return say("No one method leads in every class.")
    return say("{} leads in every class.", *leaders)


def blocks(
    study: Study, boards: list[Standings], several_metrics: bool, in_full: Callable[[Study, Standings], Iterator[Block]]
) -> Iterator[Block]:
    """Each class and primary metric on its own."""
    titles = [say("{}", study.class_title(board.cls)) for board in boards]
    if several_metrics:
        titles = [
            say("{}, {}", study.class_title(board.cls), verdict.metric_name(board))
            if len(study.classes) > 1
            else verdict.metric_name(board)
            for board in boards
        ]
    rows = [
        [title, finding(board, study.unit), number(board.leader.mean)]
        for title, board in zip(titles, boards, strict=True)
    ]
    caption = "Each row is tested apart, with no correction for their number."
    yield Heading("By class" if len(study.classes) > 1 else "By metric")
    yield Table(["", "Finding", "Best mean"], rows, caption if boards[0].tested else "", 2)
    yield from _averages(study)
    for title, board in zip(titles, boards, strict=True):
        details = [Paragraph(finding(board, study.unit)), *in_full(study, board)]
        if board.cls in study.drawn_classes and not several_metrics:
            yield from (Heading(title), *details)
        else:
            yield Folded(title, [block for block in details if not isinstance(block, Folded)])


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
