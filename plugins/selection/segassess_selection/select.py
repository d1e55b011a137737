"""The selection stage: from per-image tables to a short list of metrics."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

import segassess_pixel.metrics  # noqa: F401  importing these declares their metrics
import segassess_region.metrics  # noqa: F401
from segassess_common.class_definitions import of_classes
from segassess_common.errors import first_few, log
from segassess_common.metrics import metrics_of
from segassess_common.tables import Tables
from segassess_common.tables.scores import ImageScores, image_scores, levels_in, metrics_in
from segassess_histogram.metrics import DISTANCES
from segassess_selection.boosting import catboost_importance
from segassess_selection.options import Options
from segassess_selection.pca import EXPLAINED_PERCENT, Components, principal_components, strongest_first
from segassess_selection.standardise import Standardised, standardise

REPEATS_ABOVE = 0.95  # the correlation beyond which a metric adds nothing to one already chosen
MOST_LOADINGS = 20  # components in `selection_loadings`, which has a row for each with every metric
KEYS = ("level", "class", "component", "metric")
COLUMNS: dict[str, dict[str, type]] = {
    "selection": {"metric": str, "importance": float, "rank": int, "selected": bool, "ranked_by": str},
    "selection_components": {"component": int, "variance_percent": float, "cumulative_percent": float, "leading": bool},
    "selection_loadings": {"component": int, "metric": str, "loading": float},
    "selection_dropped": {"metric": str, "reason": str},
}


def selection_tables(tables: Mapping[str, pl.DataFrame], options: Options, names: Mapping[int, str] = {}) -> Tables:
    """The stage's tables, from those of `pixel`, `region` and `histogram` that are there."""
    parts = {name: [pl.DataFrame(schema={"level": str, "class": int, **COLUMNS[name]})] for name in COLUMNS}
    for level in levels_in(tables):
        for scores in image_scores(level, tables[level], _candidates(level, tables[level])):
            for name, columns in _analyse(scores, options, of_classes(names).get(scores.cls, scores.cls)).items():
                keys = pl.lit(level).alias("level"), pl.lit(scores.cls, pl.Int64).alias("class")
                parts[name].append(pl.DataFrame(columns, COLUMNS[name]).with_columns(keys).select(*keys, *columns))
    return {name: pl.concat(rows).sort(key for key in KEYS if key in rows[0]) for name, rows in parts.items()}


def short_list(values: np.ndarray, preferences: Sequence[np.ndarray]) -> list[int]:
    """From each order of preference, the first metric that does not nearly repeat one already chosen."""
    chosen: list[int] = []
    chosen_values = np.empty((len(preferences), values.shape[1]))
    tried = np.zeros(len(values), bool)
    for order in preferences:
        for metric in order[~tried[order]]:
            tried[metric] = True
            if (abs(chosen_values[: len(chosen)] @ values[metric]) <= REPEATS_ABOVE).all():
                chosen_values[len(chosen)] = values[metric]
                chosen.append(metric)
                break
    return chosen


def unused_histogram_metrics() -> set[str]:
    """Of our own metrics, only the distances of Goyal et al. are analysed."""
    return {name for name, metric in metrics_of("histogram").items() if metric.built_in and name not in DISTANCES}


def _candidates(level: str, table: pl.DataFrame) -> list[str]:
    unused = unused_histogram_metrics() if level == "histogram" else set()
    return [name for name, metric in metrics_in(level, table).items() if metric.name not in unused]


def _analyse(scores: ImageScores, options: Options, title: str | int) -> dict[str, dict]:
    """The columns of each table for one level and class."""
    data = standardise(scores)
    if constant := [name for name, reason in data.dropped.items() if reason == "constant"]:
        log.info("Selection leaves out constant %s metrics of class %s: %s.", scores.level, title, first_few(constant))
    dropped = {"selection_dropped": {"metric": list(data.dropped), "reason": list(data.dropped.values())}}
    if not data.names:
        return dropped
    components = principal_components(data.values)
    if components.explained < EXPLAINED_PERCENT:
        log.warning(
            "Selection stops at %d components, which explain only %d%% of the %s metrics of class %s. "
            "Fewer --features give a shorter list.",
            *(components.leading, components.explained, scores.level, title),
        )
    numbers = 1 + np.arange(len(components.percents))
    loadings = components.loadings[:MOST_LOADINGS]
    return dropped | {
        "selection": _ranked(data, components, len(scores.methods), options),
        "selection_components": {
            "component": numbers,
            "variance_percent": components.percents,
            "cumulative_percent": components.percents.cumsum().clip(max=100),
            "leading": numbers <= components.leading,
        },
        "selection_loadings": {
            "component": numbers[: len(loadings)].repeat(len(data.names)),
            "metric": data.names * len(loadings),
            "loading": loadings.ravel(),
        },
    }


def _ranked(data: Standardised, components: Components, methods: int, options: Options) -> dict:
    ranked_by = options.importance
    if ranked_by == "catboost" and methods == 1:
        log.warning("CatBoost needs two methods to tell apart, so the importance of metrics comes from PCA.")
        ranked_by = "pca"
    if ranked_by == "catboost":
        importance = catboost_importance(data.values, methods, options)
        preferences = [strongest_first(importance)] * components.leading
    else:
        importance = components.importance
        preferences = list(map(strongest_first, components.loadings[: components.leading]))
    return {
        "metric": data.names,
        "importance": importance,
        "rank": 1 + np.argsort(strongest_first(importance)),
        "selected": np.isin(np.arange(len(importance)), short_list(data.values, preferences)),
        "ranked_by": [ranked_by] * len(importance),
    }
