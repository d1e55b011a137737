"""The verdict in each stratum."""

from collections import defaultdict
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
from segassess_report.sentences import verdict
from segassess_report.words import (
    code,
    counted,
    listed,
    number,
    plural,
    prose,
    quoted,
    say,
    span,
)

FEW_STRATA, MOST_STRATA = 10, 60
MOST_MEANS = 5000  # over all classes; each adds 300 bytes to the page


def by_stratum(study: Study, overall: Standings) -> Iterator[Block]:
    """Every stratum has a say in the findings. Of very many, the table has those with another leader first."""
    boards = _boards(study, overall)
    if not boards:
        return
    yield Heading(say("By {}", listed(map(quoted, study.setting("stratifyBy") or ["stratum"]))))
    upsets = _upsets(boards, overall)
    if upsets:
        yield Paragraph(say("Another method has the best mean in {}.", listed(map(quoted, upsets))))
    elif len(overall.rows) > 1 and len(overall.leaders) == 1:
        yield Paragraph(say("{} has the best mean in each of these strata.", overall.leader.method))
    names = sorted(boards, key=lambda name: name not in upsets) if len(boards) > FEW_STRATA else [*boards]
    shown = {name: boards[name] for name in names[:MOST_STRATA]}
    rows = [
        [quoted(name), finding(board, study.unit), _units(board), number(board.leader.mean)]
        for name, board in shown.items()
    ]
    caption = prose(
        "Each stratum is tested apart, with no correction for their number, so these findings are exploratory."
    )
    if any(board.unit == BLOCK for board in boards.values()):
        caption += " A finding from spatial blocks is about that stratum’s images, and not about new ones."
    if len(shown) < len(boards):
        caption += f" These are {len(shown)} of {len(boards):,}, first those with another leader; the tables have all."
    if unscored := [quoted(name) for name in strata(study) if name not in boards]:
        caption += say(" There is no mean in {}.", listed(unscored))
    yield Table(["Stratum", "Finding", plural(study.unit).capitalize(), "Best mean"], rows, caption, 2)
    yield _every_mean(study, shown, overall)


def stratum_leaders(study: Study, overall: Standings) -> str:
    """Who leads in which strata, if any has another leader than the whole."""
    boards = _boards(study, overall)
    if not _upsets(boards, overall):
        return ""
    led = defaultdict(list)
    for name, board in boards.items():
        led[tuple(board.leaders)].append(quoted(name))
    return (
        Markup("; ").join(say("{} in {}", listed(who, 3), listed(where, 4)) for who, where in led.items() if who) + "."
    )


def _boards(study: Study, overall: Standings) -> dict[str, Standings]:
    found = {
        name: overall_standings(study, name)
        if overall.cls is None
        else standings(study, overall.level, overall.cls, overall.metric, name)
        for name in sorted(strata(study), key=natural_order)
    }
    return {name: board for name, board in found.items() if board and board.leader.mean is not None}


def _upsets(boards: dict[str, Standings], overall: Standings) -> list[str]:
    return [name for name, board in boards.items() if board.leaders and not set(board.leaders) & set(overall.leaders)]


def _every_mean(study: Study, boards: dict[str, Standings], overall: Standings) -> Block:
    means: list[list[Cell]] = [
        [quoted(name), row.method, number(row.mean), span(row.mean_low, row.mean_high)]
        for name, board in boards.items()
        for row in board.rows
    ]
    if overall.cls is not None and len(means) * len(study.classes) > MOST_MEANS:
        return Paragraph(say("The table {} has every method in every stratum.", code("ranking")), "note")
    return Folded("Every method in every stratum", [Table(["Stratum", "Method", "Mean", "95% interval"], means, "", 2)])


def _units(board: Standings) -> str:
    return counted(board.n_units, BLOCK) if board.unit == BLOCK else f"{board.n_units:,}"


def finding(board: Standings, unit: str) -> Markup:
    """The headline, less the word "best", which only the one overall test supports."""
    if board.leader.best:
        return say("{} leads, and is separated from every other method.", board.leader.method)
    return verdict.headline(board, unit)
