"""The options of the threshold stage."""

from pathlib import Path
from typing import Literal

from segassess_common.declare import OptionSet, option
from segassess_common.errors import InputError
from segassess_common.options import ImageOptions

ALGORITHMS = (
    *("huang", "huang2", "intermodes", "mean", "minimum", "moments"),
    *("otsu", "percentile", "renyi_entropy", "sauvola", "shanbhag", "triangle"),
)


class Backgrounds(OptionSet):
    """Input."""

    background_dir: Path | None = option(
        None,
        title="Backgrounds",
        help="Folder of the same scenes on another backdrop. Their difference from the images is thresholded.",
        wipp="collection",
    )


class Options(ImageOptions):
    """Thresholds."""

    algorithm: tuple[str, ...] = option(
        ("all",), title="Algorithms", help=f"all, or some of {', '.join(ALGORITHMS)}, joined with commas."
    )
    foreground: Literal["auto", "bright", "dark"] = option(
        "auto",
        title="Objects are",
        help="The side of the threshold that objects are on. auto: away from the border, or else the more varied.",
    )
    sauvola_radius: int = option(
        50,
        title="Sauvola radius",
        help="Sauvola looks this many pixels to each side. It should exceed the objects' radius.",
        low=1,
        high=1000,
        needs={"algorithm"},
        set_to=["sauvola", "all"],
    )
    sauvola_k: float = option(
        0.2,
        title="Sauvola k",
        help="Sauvola's k. A higher one asks for more contrast.",
        low=0,
        high=1,
        needs={"algorithm"},
        set_to=["sauvola", "all"],
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        unknown = [name for name in self.algorithm if name.lower() not in (*ALGORITHMS, "all")]
        if unknown or not self.algorithm:
            raise InputError(f"--algorithm takes all or some of {', '.join(ALGORITHMS)}; not {','.join(unknown)!r}.")

    @property
    def algorithms(self) -> tuple[str, ...]:
        asked = {name.lower() for name in self.algorithm}
        return tuple(name for name in ALGORITHMS if asked & {name, "all"})

    @property
    def subfolders(self) -> dict[str, Path]:
        """Where each algorithm's masks go: a lone one needs no subfolder."""
        return {name: Path(name if len(self.algorithms) > 1 else "") for name in self.algorithms}


def refuse_fixed_threshold(options: Options) -> None:
    """Not a check of `Options` itself, since ``segassess run`` cuts its predictions with that option."""
    if options.threshold is not None:
        raise InputError(
            "This stage finds its own thresholds. To cut grey images at a fixed value, "
            "give them to `segassess cleanup` with --threshold."
        )
