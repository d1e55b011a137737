"""The verdict in each stratum."""

from collections.abc import Iterator

from markupsafe import Markup

from segassess_common.tables.scores import BLOCK
from segassess_report.blocks import Block, Cell, Folded, Heading, Paragraph, Table
from segassess_report.methods import natural_order
from segassess_report.reading.standings import (
    Standings,
    overall_standings,
    standings,
    strata,
)
from segassess_report.reading.study import Study
from segassess_report.sections import verdict
from segassess_report.words import (
    counted,
    listed,
    number,
    plural,
    quoted,
    say,
    span,
)

MOST_STRATA = 60


def by_stratum(study: Study, overall: Standings) -> Iterator[Block]:
    names = sorted(strata(study), key=natural_order)
    found = {
        name: overall_standings(study, name)
        if overall.cls is None
        else standings(study, overall.level, overall.cls, overall.metric, name)
        for name in names[:MOST_STRATA]
    }
    boards = {name: board for name, board in found.items() if board and board.leader.mean is not None}
    if not boards:
        return
    yield Heading(say("By {}", listed(map(quoted, study.setting("stratifyBy") or ["stratum"]))))
    upsets = [name for name, board in boards.items() if not set(board.leaders) & set(overall.leaders)]
    if upsets:
        yield Paragraph(say("Another method has the best mean in {}.", listed(map(quoted, upsets))))
    elif len(overall.rows) > 1 and len(overall.leaders) == 1:
        yield Paragraph(say("{} has the best mean in each of these strata.", overall.leader.method))
    rows = [
        [quoted(name), finding(board, study.unit), _units(board), number(board.leader.mean)]
        for name, board in boards.items()
    ]
    caption = "Each stratum is tested apart, with no correction for their number, so these findings are exploratory."
    if any(board.unit == BLOCK for board in boards.values()):
        caption += " A finding from spatial blocks is about that stratum’s images, and not about new ones."
    if len(names) > MOST_STRATA:
        caption += f" The ranking table has all {len(names):,}."
    yield Table(["Stratum", "Finding", plural(study.unit).capitalize(), "Best mean"], rows, caption, 2)
    means: list[list[Cell]] = [
        [quoted(name), row.method, number(row.mean), span(row.mean_low, row.mean_high)]
        for name, board in boards.items()
        for row in board.rows
    ]
    yield Folded("Every method in every stratum", [Table(["Stratum", "Method", "Mean", "95% interval"], means, "", 2)])


def _units(board: Standings) -> str:
    return counted(board.n_units, BLOCK) if board.unit == BLOCK else f"{board.n_units:,}"


def finding(board: Standings, unit: str) -> Markup:
    """The headline, less the word "best", which only the one overall test supports."""
    if board.leader.best:
        return say("{} leads, and is separated from every other method.", board.leader.method)
    return verdict.headline(board, unit)
