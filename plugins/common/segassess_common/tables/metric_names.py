"""What a name given to ``--metrics`` or ``--primary`` stands for. A full name is `<level>:<metric>`."""

import functools
from collections.abc import Iterable
from fnmatch import fnmatchcase

from segassess_common.metrics import Metric

_OUTCOMES = {"tp": "True positives", "fp": "False positives", "fn": "False negatives"}
_COUNT_TITLES = {
    "pixel": _OUTCOMES | {"tn": "True negatives"},
    "region": _OUTCOMES
    | {f"{name}_iou50": f"{title} at IoU 0.5" for name, title in _OUTCOMES.items()}
    | {"n_gt": "True objects", "n_pred": "Predicted objects", "splits": "Splits", "merges": "Merges"}
    | {"over_segmented": "Over-segmented objects", "under_segmented": "Under-segmented objects"},
}


@functools.cache
def counts_of(level: str) -> dict[str, Metric]:
    """A level's raw counts. They grow with the image, so they are drawn on request, and never ranked or selected."""
    unit = "pixels" if level == "pixel" else ""
    return {
        name: Metric(name, None, (0, float("inf")), lambda counts: counts, object, title=title, unit=unit)
        for name, title in _COUNT_TITLES.get(level, {}).items()
    }


def named_counts(asked: str) -> list[str]:
    """The full names of the counts that `asked` spells out; a pattern stands for metrics alone."""
    names = (f"{level}:{name}" for level, titles in _COUNT_TITLES.items() for name in titles)
    return [] if "*" in asked or asked == "all" else matching(asked, names)


def matching(asked: str, offered: Iterable[str]) -> list[str]:
    """The full names that `asked` stands for. It may leave out the level or the feature too, and `*` is any text."""
    pattern = "*" if asked == "all" else asked.replace("[", "[[]").replace("?", "[?]")
    return [
        name
        for name in offered
        if any(fnmatchcase(form, pattern) for form in (name, name.partition(":")[2], name.rpartition(":")[2]))
    ]
