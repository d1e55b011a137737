"""Which of the many metrics and features the page shows."""

import polars as pl

from segassess_report.reading.named import asked_metrics, histogram_features, named_metrics
from segassess_report.reading.standings import primary_metric
from segassess_report.reading.study import Study, declared

HEADLINE_METRICS = {
    "pixel": ("f1", "precision", "sensitivity"),
    "region": ("f1_iou50", "f1", "precision", "sensitivity", "mean_matched_iou", "pq"),
}
HEADLINE_FEATURES = ("area", "perimeter", "solidity", "mean_intensity")  # the paper's
BOUNDARY_METRICS = ("hausdorff95", "surface_dice", "matched_assd")
MOST_SELECTED = 3
FEWEST_SCORES = 10  # of each metric, for principal components to mean anything


def headline_metrics(study: Study, level: str, cls: int) -> list[str]:
    """The primary metric and those that the user names; or else the customary ones, and the first selected."""
    primary = primary_metric(study)
    names = [primary[1]] if primary and primary[0] == level else []
    named = named_metrics(study, level)
    if named and "default" not in asked_metrics(study):
        return named if set(names) <= set(named) else names + named
    if level == "histogram":
        names += [f"{feature}:intersection" for feature in headline_features(study)]
    else:
        names += [*HEADLINE_METRICS[level], *BOUNDARY_METRICS]
        if study.scores(level, cls, "nsd"):  # the field's own measure takes the place of its likeness
            names[-2] = "nsd"
    ranking = (
        name for name in selected_metrics(study, level, cls) if (known := declared(level, name)) and known.better
    )
    names += [name for name in ranking if name not in names][:MOST_SELECTED]
    return list(dict.fromkeys(names + named))


def selected_metrics(study: Study, level: str, cls: int) -> list[str]:
    chosen = study.rows("selection", cls, level=level, selected=True)
    return chosen.sort("rank", "metric")["metric"].to_list() if len(chosen) and not too_few_to_select(study) else []


def too_few_to_select(study: Study) -> bool:
    return 0 < len(study.methods) * len(study.images) < FEWEST_SCORES


def headline_features(study: Study) -> list[str]:
    """The paper's four, or where the tables have other names, their first."""
    if compared := histogram_features(study):
        offered = compared
    elif study.has("features"):
        offered = study.rows("features").drop("class", "label").select(pl.selectors.numeric()).columns
    else:
        ranked = study.rows("ranking", level="histogram").get_column("metric", default=pl.Series([]))
        offered = list(dict.fromkeys(metric.rpartition(":")[0] for metric in ranked))
    return [feature for feature in HEADLINE_FEATURES if feature in offered] or offered[: len(HEADLINE_FEATURES)]
