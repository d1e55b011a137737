"""Several annotators: how well they agree, whether the leader does as well, and whom each figure is against."""

from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl
from markupsafe import Markup

from segassess_common.tables.scores import BLOCK
from segassess_report.blocks import Block, Cell, Heading, Paragraph, Table
from segassess_report.methods import TRUTH, Method, natural_order
from segassess_report.reading.standings import Standing, Standings
from segassess_report.reading.study import Study
from segassess_report.sentences.annotating import CLAIMS, SCOPES
from segassess_report.sentences.verdict import interval_name, metric_name
from segassess_report.words import UNDEFINED, code, counted, listed, number, plural, prose, quoted, say

Row = dict[str, Any]  # of the table `versus_annotators`
FINDINGS = {"better": "better", "within_margin": "within the margin", "worse": "worse", "not_shown": "not shown"}
BAND = "The grey band is the 95% interval of the annotators’ agreement with each other, where they annotated the same."
SHOWN_AGAINST = {  # by section
    "scores": "Single scores, and their means, are over all annotators. Pooled figures and curves are",
    "average-precision": "This section is",
    "failures": "This section is",
    "gallery": "Pictures are chosen by their mean score over all annotators, and show it. The outlines are",
}


def agreement(study: Study, board: Standings) -> Row | None:
    """The leader beside the annotators, if `board` is the ranking over all classes."""
    if board.cls is not None and len(study.classes) > 1:
        return None
    rows = study.rows("versus_annotators", metric=f"{board.level}:{board.metric}", method=board.leader.method.name)
    return next((row for row in rows.to_dicts() if row["annotators_mean"] is not None), None)


def finding(study: Study, board: Standings, row: Row) -> Markup:
    """The verdict on the leader, with its evidence."""
    margin, method = study.setting("margin"), board.leader.method
    size = "the margin" if margin is None else f"{margin:g}"
    claim = say(CLAIMS[row["verdict"]], method, size)
    evidence = say(
        "Against the same references it scores {} and the other annotators {}: a difference of {}{}.",
        *(number(row["mean"]), number(row["annotators_mean"]), number(row["difference"], signed=True)),
        f" ({interval_name(study.setting('alpha'))} {_ends(row)})" if _ends(row) else "",
    )
    advice: str = ""
    if not _ends(row):
        advice = f"With {counted(row['n_units'], study.unit)} that several annotators did, there is no test."
    elif row["verdict"] == "not_shown" and margin is None:
        advice = say("That does not make them equal; to test for “as good”, give {}.", code("--margin"))
    elif row["verdict"] == "not_shown":
        advice = say("Nor is it shown to be within {}.", size)
    by_blocks = row["unit"] == BLOCK and board.unit != BLOCK
    return prose(
        say("<strong>{}</strong>", claim), evidence, _spread(study, row), advice, SCOPES[BLOCK] if by_blocks else ""
    )


def _spread(study: Study, row: Row) -> str:
    """One unusual annotator lowers the bar for every method."""
    if len(study.references) < 3:
        return ""
    pairs = study.rows("annotators", metric=row["metric"], role="annotator").drop_nulls("mean")
    means = pairs.group_by("subject").agg(pl.mean("mean")).sort("mean", "subject").rows()
    ends = (say("{} ({})", number(mean), quoted(name)) for name, mean in (means[0], means[-1]))
    return say("“A person” is their average; singly they range from {} to {}.", *ends)


def as_standing(row: Row) -> Standing:
    """The annotators' agreement, as a row of the leaderboard."""
    ends = {name: row[f"annotators_{name}"] for name in ("mean", "mean_low", "mean_high")}
    return Standing(Method("annotators", "annotators", TRUTH.colour), **ends)


def _ends(row: Row) -> str:
    low, high = (number(row[end], signed=True) for end in ("difference_low", "difference_high"))
    if UNDEFINED not in (low, high):
        return f"{low} to {high}"
    return "" if low == high else f"up to {high}" if low == UNDEFINED else f"from {low}"


def blocks(study: Study, boards: list[Standings]) -> Iterator[Block]:
    """Everyone against each annotator. Each primary metric's first board orders the methods."""
    by_metric = {
        f"{board.level}:{board.metric}": board._replace(n_classes=len(study.classes)) for board in boards[::-1]
    }
    if not study.has("annotators", "versus_annotators"):
        return
    yield Heading("Against each annotator")
    for metric, board in sorted(by_metric.items()):
        if len(means := study.rows("annotators", metric=metric)):
            yield _matrix(study, board, means, study.rows("versus_annotators", metric=metric))


def _matrix(study: Study, board: Standings, means: pl.DataFrame, versus: pl.DataFrame) -> Table:
    references = sorted(study.references, key=natural_order)
    found = {(subject, reference): mean for subject, reference, mean in means["subject", "reference", "mean"].rows()}
    verdicts = {row["method"]: row for row in versus.to_dicts()}

    def cells(subject: str) -> list[str]:
        return [number(found.get((subject, reference))) for reference in references]

    def verdict(row: Row) -> str:
        ends = say(' <span class="muted">({})</span>', _ends(row)) if _ends(row) else ""
        return say("{}{}", FINDINGS[row["verdict"]], ends)

    methods = [row.method for row in board.rows if row.method.name in verdicts]
    rows: list[list[Cell]] = [[method, *cells(method.name), verdict(verdicts[method.name])] for method in methods]
    rows += [[say("<i>{}</i>", quoted(name)), *cells(name), ""] for name in references]
    caption = say(
        "Mean {} of each method and <i>annotator</i>, with each annotator in turn as the ground truth, over the "
        "{} that both have. The last column has the interval of a method’s difference from the annotators.",
        metric_name(board),
        plural(study.noun),
    )
    return Table(["", *map(quoted, references), "Against a person"], rows, caption)


def small_print(study: Study) -> str:
    if not study.references:
        return ""
    return say(
        "Each {}’s score is its mean over those who annotated it, of {}. Other annotators might judge otherwise.",
        study.noun,
        listed(map(quoted, sorted(study.references, key=natural_order)), 8),
    )


def with_scope(study: Study, anchor: str, section: Iterable[Block]) -> list[Block]:
    """A section that shows one annotator's objects opens by saying whose."""
    found = list(section)
    if not (found and study.references and anchor in SHOWN_AGAINST):
        return found
    note = say("{} against {} alone.", SHOWN_AGAINST[anchor], say("<b>{}</b>", quoted(study.shown_reference)))
    return [Paragraph(prose(note, "The tables have every annotator."), "note"), *found]


def for_a_paper(study: Study) -> Iterator[str]:
    if study.references:
        yield (
            f"Each of {len(study.references)} annotators served in turn as the ground truth, and an image’s score was "
            "the mean over those who had annotated it."
        )
    if study.has("versus_annotators"):
        yield (
            "To compare a method with a person, its score against each annotator was paired with the other annotators’ "
            "against the same one, in the same test; claims in its favour were Bonferroni-corrected for the number of "
            "methods."
        )
