"""The leaderboard from a person's answers, as a figure and a table."""

from collections.abc import Iterator

import numpy as np

from segassess_report.blocks import Figure
from segassess_report.paper.tables import PaperTable
from segassess_report.plots.intervals import Intervals, interval_sheet
from segassess_report.reading.standings import Standing
from segassess_report.reading.study import WITH_TRUTH, Study
from segassess_report.sections.answered import ends, rounded
from segassess_report.sections.leaderboard import likely_rank
from segassess_report.words import counted

TITLES = {"f1_iou50": "F1 at IoU 0.5, of objects", "dice": "Dice"}


def leaderboard(study: Study) -> Iterator[Figure | PaperTable]:
    if not study.has("review_ranking"):
        return
    name = "leaderboard-answers" if study.has(*WITH_TRUTH) else "leaderboard"
    table = study.rows("review_ranking").sort("rank", "method")
    rows, methods = table.to_dicts(), [study.methods[name] for name in table["method"]]
    alpha = study.setting("alpha", beside="questions")
    places = zip(methods, table["rank_low"], table["rank_high"], strict=True)
    columns = {
        "Estimate": [rounded(row["score"]) for row in rows],
        f"{100 * (1 - alpha):g}% interval" if alpha else "Interval": [ends(row, "score") for row in rows],
        "Likely rank": [likely_rank(Standing(method, rank_low=low, rank_high=high)) for method, low, high in places],
    }
    title = TITLES[rows[0]["metric"]]
    note = f"Estimates for these images together, from {counted(rows[0]['answers'], 'answer')}, without ground truth."
    values = np.array(table.select("score", "score_low", "score_high").rows(), float)
    if np.isfinite(values).any():
        chart = Intervals(methods, values, f"{title}; higher is better", columns, note, banded=False)
        yield Figure(name, "", "", interval_sheet(chart))
    typeset = {"Rank": [str(rank) for rank in table["rank"]], "Method": table["method"].to_list(), **columns}
    yield PaperTable(name, f"{title}. {note}", table, typeset, 2)
