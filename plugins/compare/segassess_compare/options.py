"""The options of the compare stage."""

import math
from pathlib import Path

from segassess_common.declare import OptionSet, option
from segassess_common.errors import InputError
from segassess_common.options import Seed


class Significance(OptionSet):
    """Statistics."""

    alpha: float = option(
        0.05, title="Significance level", help="Two methods are separated below this p-value.", tag="comparison"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < self.alpha < 1:
            raise InputError(f"--alpha must be above 0 and below 1, such as 0.05, not {self.alpha}.")


class Options(Significance, Seed):
    """Statistics."""

    primary: tuple[str, ...] = option(
        (),
        title="Primary metric",
        help="The metric that decides which method is best; of several, the mean rank decides. Default: "
        "region:f1_iou50, or pixel:f1 (Dice) where classes are regions such as organs.",
        tag="comparison",
    )
    margin: float | None = option(
        None,
        title="Margin",
        help="Also say which methods are no worse than the leader by more than this, on the primary metric.",
        tag="comparison",
    )
    metrics: tuple[str, ...] = option(
        ("default",),
        title="Metrics to compare",
        help="Names such as region:f1, area:kl or histogram:*:ks. default: every pixel and region metric, and "
        "intersection, ks and wasserstein of the core and selected features. The report draws those that you name, and "
        "counts such as region:fp too.",
        tag="comparison",
    )
    group_by: tuple[str, ...] = option(
        (),
        title="Group by",
        help="File-pattern variables or metadata columns that name the independent unit, such as a patient or a well. "
        "Default: each image or time series. With image, each frame is a unit.",
        tag="comparison",
    )
    stratify_by: tuple[str, ...] = option(
        (),
        title="Stratify by",
        help="File-pattern variables or metadata columns, such as a tissue, whose values each get their own results.",
        tag="comparison",
    )
    metadata: Path | None = option(
        None,
        title="Metadata",
        help="Table with a row for each image, or for each value of a file-pattern variable.",
        wipp="csvCollection",
        needs={"group_by", "stratify_by"},
    )

    def __post_init__(self) -> None:
        object.__setattr__(self, "primary", self.primary or ())  # None asks for the default, too
        super().__post_init__()
        if self.margin is not None and not 0 < self.margin < math.inf:
            raise InputError(f"--margin must be above 0, such as 0.02, not {self.margin}.")
        if self.margin is not None and len(self.primary) > 1:
            raise InputError("--margin is in the unit of the primary metric. Give one --primary with it.")
