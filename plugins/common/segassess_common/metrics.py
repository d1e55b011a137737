"""How a metric is declared: once, as a small vectorised function with its direction and range."""

import functools
import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import entry_points
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from segassess_common.errors import InputError
from segassess_common.forks import remember

Scores = NDArray[np.float64]
Level = Literal["pixel", "region", "histogram"]
Need = Literal["objects", "background", "separate"]
Column = Callable[[str], Scores]  # a table's column by name; nan if the table lacks it
Function = TypeVar("Function", bound=Callable[[Any], Scores])

EXTENSIONS = "segassess.extensions"  # the entry-point group of modules that declare metrics and features


@dataclass(frozen=True)
class Metric:
    """A column of a result table, and how to read it. With `better` None it ranks nothing."""

    name: str
    better: Literal["higher", "lower"] | None
    bounds: tuple[float, float]
    function: Callable[[Any], Scores]
    takes: type  # the kind of evidence
    needs: tuple[Need, ...] = ()
    penalty: Callable[[Column], Scores | float] | None = None
    near_misses: bool = False
    gamed_by: str = ""
    reference: str = ""
    title: str = ""
    unit: str = ""

    @property
    def meaning(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    @property
    def built_in(self) -> bool:
        return self.function.__module__.startswith("segassess_")


class Situation(NamedTuple):
    """What the counts say about each row of a table. A table from elsewhere may have none, so nan must be harmless."""

    no_objects: np.ndarray  # in the ground truth
    no_background: np.ndarray
    no_prediction: np.ndarray
    no_overlap: np.ndarray  # nothing that was predicted lies on a true object
    flawless: np.ndarray  # the prediction is right, so that an undefined value is not its fault
    gaps_expected: np.ndarray  # elsewhere, every metric that was measured has a value


SITUATIONS: dict[str, Callable[[Column], Situation]] = {}  # by level; each stage's `metrics` module adds its own
_declared: dict[str, dict[str, Metric]] = {"pixel": {}, "region": {}, "histogram": {}}


def metric(
    *,
    title: str = "",
    unit: str = "",
    better: Literal["higher", "lower"] | None,
    bounds: tuple[float, float] = (-math.inf, math.inf),
    level: Level | None = None,
    needs: tuple[Need, ...] = (),
    penalty: Callable[[Column], Scores | float] | None = None,
    near_misses: bool = False,
    gamed_by: str = "",
    reference: str = "",
) -> Callable[[Function], Function]:
    """Declare a metric. Its name is the function's, and its meaning the docstring.

    Parameters
    ----------
    title
        What figures call it; by default its name, in words.
    unit
        For figures. "length" stands for the table's unit of distance, and "feature" for the unit of the feature.
    better
        The direction in which it ranks methods, or None if it only describes.
    bounds
        The least and greatest values that it can take.
    level
        The table that it joins. By default the annotation of the function's argument decides: `Counts`
        (pixel and region), `PixelCounts`, `RegionCounts` or `Histograms`.
    needs
        What the ground truth must have for it to say anything: "objects", "background" or both. With "separate",
        it is undefined where a mask's objects overlap each other, and that is no failure.
    penalty
        What a failure scores in rankings if the worse bound is infinite: a function of the row's columns, such as
        ``lambda column: column("n_gt")``. No prediction should be able to score worse.
    near_misses
        Whether it gives credit to a prediction that lies beside the truth. If not, overlapping nothing is a failure.
    gamed_by
        A wrong prediction that it rewards. Such a metric cannot be the primary one.
    reference
        Where it is defined.
    """
    options = dict(locals())
    if not set(needs) <= {"objects", "background", "separate"}:
        raise InputError(f"needs must be a tuple of 'objects', 'background' or both, not {needs!r}.")
    if better not in ("higher", "lower", None):
        raise InputError(f"better must be 'higher', 'lower' or None, not {better!r}.")

    def declare(function: Function) -> Function:
        takes = _evidence_of(function)
        new = Metric(
            *(function.__name__, better, bounds, function, takes, needs, penalty, near_misses, gamed_by, reference),
            title=title or in_words(function.__name__),
            unit=unit,
        )
        for name in (level,) if level else getattr(new.takes, "levels", ("pixel", "region")):
            old = _declared[name].get(new.name, new)
            if old.function.__module__ != function.__module__:
                raise InputError(f"There is already a {name} metric named {new.name}: rename the new one.")
            _declared[name][new.name] = new
        remember(metric, options, function)
        _in_order.cache_clear()
        _applicable.cache_clear()
        return function

    return declare


def in_words(name: str) -> str:
    """A column's name as a title."""
    return name[:1].upper() + name[1:].replace("_", " ")


def _evidence_of(function: Callable[[Any], Scores]) -> type:
    argument = next(iter(inspect.signature(function, eval_str=True).parameters.values()))
    return argument.annotation if hasattr(argument.annotation, "levels") else object


def metrics_of(level: str) -> dict[str, Metric]:
    """The metrics of a level by name, ours first. Import the stage's `metrics` module before asking."""
    load_extensions()
    return _in_order(level)


@functools.cache
def _in_order(level: str) -> dict[str, Metric]:
    """Whichever module was imported first: the shared metrics, the stage's own, its subpackages', the user's."""

    def depth(declared: Metric) -> float:
        return declared.function.__module__.count(".") if declared.built_in else math.inf

    return {declared.name: declared for declared in sorted(_declared[level].values(), key=depth)}


@functools.cache
def load_extensions() -> None:
    """Import the installed modules that declare metrics and features of their own."""
    for extension in entry_points(group=EXTENSIONS):
        extension.load()


def score(level: str, *evidence: Any) -> dict[str, Scores]:
    """Every metric of a level that takes one of these counts or histograms."""
    applicable = _applicable(level, *map(type, evidence))
    with np.errstate(divide="ignore", invalid="ignore"):
        return {name: function(evidence[index]) for name, function, index in applicable}


@functools.cache
def _applicable(level: str, *kinds: type) -> list[tuple[str, Callable[[Any], Scores], int]]:
    return [
        (name, declared.function, fitting[0])
        for name, declared in metrics_of(level).items()
        if (fitting := [index for index, kind in enumerate(kinds) if issubclass(kind, declared.takes)])
    ]


def ratio(numerator: Scores, denominator: Scores) -> Scores:
    """A quotient with no epsilon: 0/0 is nan, which tables hold as an empty cell."""
    return numerator / denominator
