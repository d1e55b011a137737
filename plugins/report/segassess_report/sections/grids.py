"""The primary metric as a heat map over the two numbers in the methods' names."""

from collections.abc import Iterator

from segassess_common.tables.scores import WINDOW
from segassess_report.blocks import Block, Figure, Paragraph
from segassess_report.methods import Method
from segassess_report.plots.heat import heat_sheet
from segassess_report.plots.sheet import Text
from segassess_report.reading.series import Grid
from segassess_report.reading.standings import Standing, Standings, pair_tests
from segassess_report.reading.study import Study
from segassess_report.reading.titles import board_title
from segassess_report.sentences.verdict import metric_name, top_word
from segassess_report.words import counted, listed, number, plural, prose, quoted, say

LUCK = "A setting chosen on these images will look a little better here than on new ones."


def blocks(study: Study, board: Standings | None, grid: Grid, index: int) -> Iterator[Block]:
    places = {method: place for place, method in grid.cells.items()}
    rows = [row for row in board.rows if row.method in places] if board else []
    if not board or not rows or rows[0].mean is None or rows[0].rank is None:
        return
    best = [row.method for row in rows if row.rank == rows[0].rank]
    close = _not_separated(study, board, rows)
    others = [method for method in close or () if method not in best]
    if len(best) < len(rows):
        yield Paragraph(
            prose(
                say(
                    "In the grid {}, the mean {} is {} at {} ({}).",
                    *(quoted(grid.pattern), metric_name(board), top_word(board), listed(best), number(rows[0].mean)),
                ),
                f"It is not separated from {counted(len(others), 'other setting')}." if others else "",
                LUCK,
            )
        )
    caption = prose(
        "Estimates for the collection." if study.unit == WINDOW else f"Means over the {plural(study.unit)}.",
        "Darker is better. A solid frame marks the best cell",
    )
    caption += (
        "; no test holds it against the others." if close is None else ", and dashes those not separated from it."
    )
    if len(rows) < len(grid.axis(0)) * len(grid.axis(1)):
        caption += " An empty place was not scored."
    means = {places[row.method]: row.mean for row in rows}
    sheet = heat_sheet(grid.names, means, *([places[method] for method in kind] for kind in (best, others)))
    sheet.write(Text(0, sheet.height + 8, board_title(study, board)))
    sheet.height += 18
    yield Figure(f"grid-{index}", say("Heat map of {}.", metric_name(board)), caption, sheet)


def _not_separated(study: Study, board: Standings, rows: list[Standing]) -> list[Method] | None:
    """From the first of `rows`, by the verdict's test; None if the tables do not tell."""
    if not board.tested:
        return None
    if rows[0] is board.leader or board.too_few:
        return [row.method for row in rows[1:] if not row.behind]
    alpha, best = study.setting("alpha"), rows[0].method.name
    if alpha is None or board.cls is None or "paired_p" not in (tests := pair_tests(study, board)).columns:
        return None
    pairs = tests.select("method_a", "method_b", "paired_p").rows()
    apart = {a if b == best else b for a, b, p in pairs if best in (a, b) and p is not None and p < alpha}
    return [row.method for row in rows[1:] if row.method.name not in apart]
