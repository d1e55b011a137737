"""The options of the review stage."""

from pathlib import Path
from typing import Literal

from segassess_common.declare import option
from segassess_common.options import MaskOptions, Seed, SmallestObject
from segassess_compare.options import Significance

PAGE = "review.html"
QUESTIONS, WINDOWS = 200, 30  # in a round, by default
WINDOWS_TABLE = "review_regions"


class Options(MaskOptions, SmallestObject, Significance, Seed):
    """Questions."""

    answers: Path | None = option(
        None,
        title="Answers",
        help="The answers.csv that review.html saved. They rank the methods; if that stays open, a next round follows. "
        "With --ask regions, the windows so far, to draw further ones.",
        wipp="csvCollection",
    )
    questions: int | None = option(
        None,
        title="Questions",
        help=f"Number of questions or windows in a round. Default: {QUESTIONS} questions, or about {WINDOWS} windows "
        "with objects.",
        low=1,
        high=5000,
    )
    ask: Literal["auto", "outlines", "points", "regions"] = option(
        "auto",
        title="Ask about",
        help="outlines ranks by object F1, points by the Dice of the foreground. "
        "auto: outlines where the masks hold separate objects. "
        "regions (only in `review`): windows to correct, which then serve as ground truth.",
    )
