"""The review as one Python call."""

import dataclasses
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, overload

import polars as pl

from segassess_common.array_sources import refuse_batches_in, refuse_file_options
from segassess_common.collection.dataset import Dataset
from segassess_common.collection.listing import Source
from segassess_common.collection.opening import open_dataset
from segassess_common.errors import InputError
from segassess_common.folder_names import check_folder_names
from segassess_common.forks import fork_safe
from segassess_common.images.foreign_arrays import unstreamed
from segassess_review.answers import read_answers
from segassess_review.options import Options
from segassess_review.review import Review, review_dataset
from segassess_review.windows import Windows, draw_windows


@overload
def review(
    images: Source, predictions: Mapping[str, Source], *, ask: Literal["regions"], **options: Any
) -> Windows: ...
@overload
def review(
    images: Source,
    predictions: Mapping[str, Source],
    *,
    ask: Literal["auto", "outlines", "points"] = ...,
    **options: Any,
) -> Review: ...
@fork_safe
def review(
    images: Source,
    predictions: Mapping[str, Source],
    *,
    answers: str | os.PathLike | Mapping[str, object] | pl.DataFrame | None = None,
    questions: int | None = None,
    ask: str = "auto",
    alpha: float = 0.05,
    seed: int = 0,
    **options: Any,
) -> Review | Windows:
    """Draw questions about masks that have no ground truth, and rank the methods by the answers.

    Parameters
    ----------
    images
        A folder, a file, an array, a list of arrays, or a dict of arrays by image name.
    predictions
        The same for each method, by its name.
    answers
        Those of all rounds so far: the path of ``answers.csv``, such a table, or a dict by question. For
        regions, the path of the corrected files or of the last ``review_regions.csv``.
    questions
        The number of questions in the next round, by default 200; or of windows, by default about 30 with objects.
    ask : {"auto", "outlines", "points", "regions"}
        Outlines rank by object F1 at an IoU of 0.5, and points by the Dice of the foreground. Regions are windows to
        correct, which then serve as the ground truth of `evaluate`.
    alpha
        The chance of a false best, and of an interval missing its value.
    seed
        Of the next round's sample.
    **options
        How to read the inputs, as for ``segassess review`` but in snake case, such as ``channel=1``.

    Returns
    -------
    Review
        The `questions` of the next round with their `page`, and with answers the `ranking`.
    Windows
        For regions: their `table`, and ``save(folder)`` to write the files to correct.

    Examples
    --------
    >>> image = [[9, 9, 9, 0, 8, 8, 8, 0]]
    >>> masks = {"apart": [[1, 1, 1, 0, 2, 2, 2, 0]], "merged": [[1, 1, 1, 1, 1, 1, 1, 0]]}
    >>> asked = review(image, masks).questions
    >>> replies = {"apart": "yes", "merged": "no", None: 2}  # a count names no method
    >>> answers = {question: replies[method] for question, method in asked.select("question", "method").rows()}
    >>> review(image, masks, answers=answers).ranking.select("method", "score", "best").rows()
    [('apart', 1.0, True), ('merged', 0.0, False)]
    """
    if not isinstance(predictions, Mapping) or not predictions:
        raise InputError("predictions must be a dict of each method's masks, by its name.")
    chosen = Options.from_values(questions=questions, ask=ask, alpha=alpha, seed=seed, **options)
    methods = {str(name): unstreamed(source) for name, source in predictions.items()}
    images = unstreamed(images)
    if ask == "regions":
        if not isinstance(answers, str | os.PathLike | None):
            raise InputError('With ask="regions", answers is the path of the corrected files.')
        chosen = dataclasses.replace(chosen, answers=Path(answers) if answers else None)
        return draw_windows(_opened(images, methods, chosen), chosen)
    sheet = read_answers(Path(answers) if isinstance(answers, str | os.PathLike) else answers)
    return review_dataset(_opened(images, methods, chosen), chosen, sheet)


def _opened(images: Source, methods: Mapping[str, Source], options: Options) -> Dataset:
    check_folder_names(options, methods.keys())
    refuse_file_options(options, {}, methods, images)
    dataset = open_dataset(options, intensity=images, predictions=methods, all_channels=True)
    refuse_batches_in(dataset, {}, methods, images)
    return dataset
