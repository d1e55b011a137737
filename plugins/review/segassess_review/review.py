"""The review stage: from masks and the answers so far to a ranking and the next questions."""

from typing import NamedTuple

import numpy as np
import polars as pl

from segassess_common.collection.dataset import Case, Dataset
from segassess_common.errors import InputError, log
from segassess_common.images.windows import corner
from segassess_common.tables import Tables
from segassess_common.tables.frames import frame
from segassess_review.answers import AnswerSheet
from segassess_review.choosing import holds_objects
from segassess_review.collection import Collection
from segassess_review.object_collection import ObjectCollection
from segassess_review.options import PAGE, QUESTIONS, Options
from segassess_review.page import question_page
from segassess_review.pictures import Shown, show
from segassess_review.point_collection import PointCollection
from segassess_review.questions import UNSURE, Question, Round, judged_count
from segassess_review.sampled_images import sampled_images
from segassess_review.verdict import Interval, answers_needed, judge

PLACES = ("z", "y", "x", "z_start", "y_start", "x_start", "z_stop", "y_stop", "x_stop")


class Review(NamedTuple):
    """What `review` returns.

    Attributes
    ----------
    questions
        The next round, as in ``review.csv``. It has no rows once the verdict is settled.
    ranking
        As in ``review_ranking.csv``; None without answers.
    page
        The text of ``review.html``; None if there are no questions.
    """

    questions: pl.DataFrame
    ranking: pl.DataFrame | None
    page: str | None

    @property
    def tables(self) -> Tables:
        return {"review": self.questions} | ({} if self.ranking is None else {"review_ranking": self.ranking})

    @property
    def pages(self) -> dict[str, bytes]:
        return {PAGE: self.page.encode()} if self.page else {}


def review_dataset(dataset: Dataset, options: Options, sheet: AnswerSheet) -> Review:
    if options.ask == "regions":
        raise InputError("--ask regions writes files to annotate, and no report. Use it with `segassess review`.")
    collection = (ObjectCollection if _asks_outlines(dataset, options, sheet) else PointCollection)(dataset, options)
    sheet.check(collection.fingerprint, collection.survey)
    number = 1 + max((question.round.number for question in sheet.answers), default=0)
    upcoming, ranking = Round(number, options.seed, 2 ** len(collection.methods) - 1), None
    if sheet.answers:
        upcoming, ranking = _rank(collection, sheet, upcoming, options.alpha)
    if not collection.survey:
        log.warning("All masks are empty, so there is nothing to ask about.")
    size = options.questions or QUESTIONS
    asked = collection.survey.ask(upcoming, size, sheet.answers) if collection.survey and upcoming.aim else {}
    if ranking is not None and not asked:  # everything has been asked
        ranking = ranking.with_columns(more_answers=pl.lit(0, pl.Int64))
    shown = _show(dataset, collection, asked)
    ids = {question: question.id(collection.fingerprint, unit) for question, unit in asked.items()}
    rows = [(ids[question], *shown[question]) for question in asked]
    page = question_page({text: found for text, _, found in rows}, number, sheet.rows()) if rows else None
    return Review(_question_table(rows, volumes=any(case.shape[0] > 1 for case in dataset.cases)), ranking, page)


def _asks_outlines(dataset: Dataset, options: Options, sheet: AnswerSheet) -> bool:
    answered = {"points" if question.kind == "point" else "outlines" for question in sheet.answers}
    if len(answered) > 1:
        raise InputError(f"{sheet.source} mixes answers about outlines and about points. Keep one kind.")
    if len(wanted := answered | {options.ask} - {"auto"}) > 1:
        raise InputError(f"{sheet.source} answers questions about {answered.pop()}. Leave out --ask {options.ask}.")
    return wanted == {"outlines"} if wanted else holds_objects(dataset)


def _rank(collection: Collection, sheet: AnswerSheet, upcoming: Round, alpha: float) -> tuple[Round, pl.DataFrame]:
    """The next round with its aim, and the ranking."""
    assert collection.survey
    answers = sheet.answers
    judged = judged_count(answers)
    if not judged:
        raise InputError(f"{sheet.source} holds no yes or no. Answer more questions in review.html, and save again.")
    totals = collection.survey.estimate(answers)
    verdict = judge(totals, judged, alpha)
    upcoming = upcoming._replace(aim=verdict.aim)
    unsure = sum(answer == UNSURE for answer in answers.values())
    columns = {
        "method": collection.methods,
        **_named("score", verdict.score),
        **_named("rank", verdict.rank),
        "best": verdict.best,
        **_named("precision", verdict.precision),
        **_named("sensitivity", verdict.sensitivity),
        **_named("difference", verdict.behind),
        "n_pred": totals.predicted,
    }
    table = frame(columns).with_columns(
        n_true=pl.lit(round(totals.true), pl.Int64),
        metric=pl.lit(collection.metric),
        answers=pl.lit(len(answers), pl.Int64),
        counts=pl.lit(len(answers) - judged - unsure, pl.Int64),
        unsure=pl.lit(unsure, pl.Int64),
        rounds=pl.lit(len({question.round for question in answers}), pl.Int64),
        more_answers=pl.lit(answers_needed(totals, upcoming, judged, alpha) if upcoming.aim else 0, pl.Int64),
    )
    return upcoming, table.sort("rank", "method")


def _named(name: str, interval: Interval) -> dict[str, np.ndarray]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), interval, strict=True))


def _show(dataset: Dataset, collection: Collection, asked: dict[Question, int]) -> dict[Question, tuple[str, Shown]]:
    """Each question's image and pictures. Only images that have a question are read."""
    by_image: dict[str, tuple[int, list[Question]]] = {}
    for question in sorted(asked, key=asked.__getitem__):  # neighbours share the tiles that are read
        image = collection.image_of(question.kind, asked[question])
        by_image.setdefault(dataset.cases[image].name, (image, []))[1].append(question)

    def work(case: Case, threads: int) -> list[Shown]:
        image, questions = by_image[case.name]
        return show(case, collection.subjects(image, [(question.kind, asked[question]) for question in questions]))

    return {
        question: (name, found)
        for name, shown in sampled_images(dataset, by_image).map(work, "Drawing questions").items()
        for question, found in zip(by_image[name][1], shown, strict=True)
    }


def _question_table(rows: list[tuple[str, str, Shown]], *, volumes: bool) -> pl.DataFrame:
    cells = []
    for text, image, (subject, point, _) in rows:
        box = (*corner(subject.box), *(part.stop for part in subject.box)) if subject.kind != "point" else (None,) * 6
        cells.append((text, subject.kind, image, subject.method, *point, *box))
    columns = dict.fromkeys(("question", "kind", "image", "method"), pl.String) | dict.fromkeys(PLACES, pl.Int64)
    table = pl.DataFrame(cells, columns, orient="row")
    return table if volumes else table.drop("z", "z_start", "z_stop")
