"""The metrics and counts that ``--metrics`` names."""

from collections.abc import Sequence
from difflib import get_close_matches

from segassess_common.errors import InputError, first_few
from segassess_common.metrics import metrics_of
from segassess_common.tables.metric_names import matching, named_counts
from segassess_common.tables.scores import LEVELS
from segassess_report.reading.study import Study

MOST_OF_A_PATTERN = 12  # one that stands for more, such as all, is meant for the tables


def asked_metrics(study: Study) -> Sequence[str]:
    """The report's own option, or else that of `compare`."""
    return study.metrics or study.setting("metrics") or ()


def named_metrics(study: Study, level: str) -> list[str]:
    """In the user's order, without the level."""
    words = [word for word in asked_metrics(study) if word != "default"]
    offered = _offered(study, level) if words else []
    names: list[str] = []
    for word in words:
        found = [name for name in named_counts(word) if name.startswith(level)] or matching(word, offered)
        if len(found) <= MOST_OF_A_PATTERN:
            names += [name.partition(":")[2] for name in found]
    return list(dict.fromkeys(names))


def check_named_metrics(study: Study) -> None:
    """Of the report's own option; `compare` has checked its."""
    offered = [name for level in LEVELS for name in _offered(study, level)] if study.metrics else []
    for word in study.metrics:
        found = named_counts(word) or matching(word, offered)
        if word != "default" and not any(_measured(study, name) for name in found):
            close = get_close_matches(word, [name for name in offered if _measured(study, name)], cutoff=0.4)
            hint = f"Choose one such as {first_few(close, 3)}." if close else "Leave it out."
            raise InputError(f"--metrics {word} is not among the scores of these results. {hint}")


def _measured(study: Study, name: str) -> bool:
    level = name.partition(":")[0]
    return study.has(level) and (level == "histogram" or name.rpartition(":")[2] in study.all_tables[level].columns)


def _offered(study: Study, level: str) -> list[str]:
    """From the declarations, since the histogram table is not yet read when its columns are chosen."""
    if level != "histogram":
        return [f"{level}:{name}" for name in metrics_of(level)]
    return [f"{level}:{feature}:{name}" for feature in histogram_features(study) for name in metrics_of(level)]


def histogram_features(study: Study) -> list[str]:
    table = next((name for name in ("histogram_total", "histogram") if study.has(name)), None)
    return study.rows(table)["feature"].unique(maintain_order=True).to_list() if table else []
