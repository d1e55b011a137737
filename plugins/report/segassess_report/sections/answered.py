"""The verdict from a person's answers: who is best, how sure that is, and what to do if it is still open."""

from collections.abc import Iterator
from typing import Any

from markupsafe import Markup

from segassess_report.blocks import Block, Cell, Paragraph, Table, interval_cell
from segassess_report.reading.study import WITH_TRUTH, Study
from segassess_report.words import UNDEFINED, counted, listed, prose, say

Row = dict[str, Any]

QUESTIONS = Markup('<a href="review.html">review.html</a>')
SCORES = {"f1_iou50": "object F1", "dice": "Dice"}


def blocks(study: Study) -> Iterator[Block]:
    if not study.has("review_ranking"):
        return
    rows = study.rows("review_ranking").sort("rank", "method").to_dicts()
    alpha = study.setting("alpha", beside="questions")
    level = f"{100 * (1 - alpha):g}% interval" if alpha else "interval"
    yield Paragraph(_headline(study, rows), "" if study.has(*WITH_TRUTH) else "headline")
    yield Paragraph(_lead(study, rows, level))
    yield Paragraph(_basis(rows[0]))
    yield from map(Paragraph, filter(None, [_next_round(study, rows)]))
    yield _leaderboard(study, rows, level)
    yield Paragraph(_small_print(rows[0]), "note")


def methods_paragraph(study: Study) -> Iterator[str]:
    if not study.has("review_ranking"):
        return
    row = study.rows("review_ranking").row(0, named=True)
    if row["metric"] == "dice":
        asked = "pixels, asking whether each lay inside an object"
    else:
        asked = "the methods’ pooled outlines, asking whether each matched one object, and of boxes to count objects in"
    yield (
        f"{SCORES[row['metric']][0].upper()}{SCORES[row['metric']][1:]}, precision and sensitivity were estimated from "
        f"{counted(row['answers'], 'answer')}, given blind to the methods. The questions were a probability sample of "
        f"{asked}. Totals came from regression estimators. Leads were tested against a normal-mixture boundary, "
        "which holds under optional stopping (Howard et al., 2021)."
    )


def _rivals(rows: list[Row]) -> list[Row]:
    """Those that the leader is not known to beat."""
    return [row for row in rows[1:] if row["difference_low"] <= 0 or row["rank_low"] == 1]


def _headline(study: Study, rows: list[Row]) -> Markup:
    first, leader = rows[0], study.methods[rows[0]["method"]]
    if len(rows) == 1:
        return say("The {} of {} is about {}.", SCORES[first["metric"]], leader, rounded(first["score"]))
    if first["best"]:
        return say("{} is the best method.", leader)
    rivals = _rivals(rows)
    names = [study.methods[row["method"]] for row in rivals]
    if all(row["difference_high"] == 0 for row in rivals):
        return say("{} are tied for the lead.", listed([leader, *names], 4))
    return say("{} leads, but the answers cannot tell it from {}.", leader, listed(names, 4, "or"))


def _lead(study: Study, rows: list[Row], level: str) -> Markup:
    first = rows[0]
    score = say(
        "The {} of {} is about {} ({} {}).",
        SCORES[first["metric"]],
        study.methods[first["method"]],
        rounded(first["score"]),
        level,
        ends(first, "score"),
    )
    if len(rows) == 1:
        return say("Its {} is {}. There is no other method to compare it with.", level, ends(first, "score"))
    second = rows[1]
    lead = say("It leads {} by {} ({}).", study.methods[second["method"]], *_with_span(second, "difference"))
    risk = -min(row["difference_low"] for row in rows[1:])
    bound = (
        say("If you take the leader now, you lose at most about {} against the best.", rounded(risk))
        if risk >= 0.005
        else ""
    )
    return prose(score, lead if second["difference_high"] else "", bound)


def _basis(row: Row) -> Markup:
    about = "point" if row["metric"] == "dice" else "outline"
    judged = row["answers"] - row["counts"] - row["unsure"]
    parts = [
        f"{judged:,} on {about}s",
        counted(row["counts"], "count") if row["counts"] else "",
        f"{row['unsure']:,} unsure" if row["unsure"] else "",
    ]
    basis = say(
        "This rests on {} in {}: {}.",
        counted(row["answers"], "answer"),
        counted(row["rounds"], "round"),
        listed(filter(None, parts)),
    )
    if about == "point":
        return basis
    if not row["counts"]:
        return prose(basis, "Without a count, the number of true objects is a guess, and so are F1 and sensitivity.")
    true = round(row["n_true"], 2 - len(str(row["n_true"])))
    return prose(basis, f"By the counts, the images hold about {true:,} true objects.")


def followed(study: Study) -> bool:
    """Whether the recommended masks are those of the answers' leader."""
    if not (study.has("review_ranking") and study.has("recommend")):
        return False
    leader = study.rows("review_ranking").sort("rank", "method")["method"][0]
    return set(study.rows("recommend", recommended=True)["method"]) == {leader}


def _next_round(study: Study, rows: list[Row]) -> str:
    if not study.has("review"):
        return ""
    questions = say("The next round, of {}, is in {}.", counted(len(study.rows("review")), "question"), QUESTIONS)
    if len(rows) == 1:
        return prose("More answers would narrow the intervals.", questions)
    if more := rows[0]["more_answers"]:
        forecast = say("<strong>About {} more answers</strong> should settle it, if the lead holds.", f"{more:,}")
    else:
        forecast = say("If the lead is as small as it seems, it takes <strong>over 5,000 more answers</strong>.")
    return prose(forecast, questions, "It is aimed at the leaders.")


def _leaderboard(study: Study, rows: list[Row], level: str) -> Table:
    known = [row for row in rows if row["score"] is not None]
    low = min((row["score_low"] for row in known), default=0)
    width = max((row["score_high"] for row in known), default=1) - low or 1
    cells: list[list[Cell]] = []
    for row in rows:
        method, first, last = study.methods[row["method"]], row["rank_low"], row["rank_high"]
        places = ((row[name] - low) / width for name in ("score", "score_low", "score_high"))
        cells.append(
            [
                str(row["rank"]),
                method.in_full(),
                _estimate(row, "score"),
                interval_cell(method.colour, *places) if row in known else "",
                str(first) if first == last else f"{first} to {last}",
                _estimate(row, "precision"),
                _estimate(row, "sensitivity"),
            ]
        )
    score = SCORES[rows[0]["metric"]]
    head = ["Rank", "Method", score[0].upper() + score[1:], "", "Likely rank", "Precision", "Sensitivity"]
    return Table(head, cells, f"Estimates for all images together, each with its {level}.", 2)


def _small_print(row: Row) -> str:
    what = "Points" if row["metric"] == "dice" else "Outlines"
    rule = "An outline is right if it matches an object at an IoU of 0.5. " if what == "Outlines" else ""
    return (
        f"{what} were drawn with known probabilities, most where the methods disagree, and judged without the methods’ "
        f"names. {rule}The intervals take the answers as true, and are about these images, not about new ones. Leads "
        "and ranks allow for looking again after every answer, so more rounds do not raise the chance of a false best."
    )


def rounded(value: float | None) -> str:
    """Two decimals: a few hundred answers bear no third."""
    return UNDEFINED if value is None else f"{round(value, 2) + 0.0:.2f}".replace("-", "−")


def ends(row: Row, name: str) -> str:
    return f"{rounded(row[name + '_low'])} to {rounded(row[name + '_high'])}"


def _with_span(row: Row, name: str) -> tuple[str, str]:
    return rounded(row[name]), ends(row, name)


def _estimate(row: Row, name: str) -> str:
    return UNDEFINED if row[name] is None else say('{} <span class="muted">({})</span>', *_with_span(row, name))
