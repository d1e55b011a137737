"""What figures call a metric or a feature. Titles and units are declared beside each."""

import re

import polars as pl

from segassess_common.counts import Counts
from segassess_common.units import unit_on_axis
from segassess_report.reading.standings import Standings
from segassess_report.reading.study import Study, declared

POWERS = {"length": "", "area": "²", "volume": "³"}
UNITS = {"position": "px", "pixels": "px", "intensity": "grey value", "intensity²": "grey value²", "moment": ""}
OF_CHANNEL = re.compile(r"(.+)_c(\d+)")


def parseg_metric(study: Study) -> str:
    return str(study.setting("metric") or "score").replace("_", " ").replace("f1", "F1")


def metric_title(study: Study, level: str, name: str) -> str:
    """Such as "HD95 (µm)" or "Area: KS distance"."""
    feature, _, column = name.rpartition(":")
    known = declared(level, column)
    title, unit = (known.title, known.unit) if known else (column, "")
    if feature:
        of_feature, feature_unit = _feature(study, feature)
        title, unit = f"{of_feature}: {title}", feature_unit if unit == "feature" else unit
    elif level == "region" and known and (known.takes is Counts or column in ("tp", "fp", "fn")):
        rule = study.setting("match")
        title += f", {rule.replace('iou', 'IoU')} rule" if rule else ""
    elif unit == "length":
        unit = _length(study, level)
    elif unit == "pixels" and _is_volume(study):
        unit = "voxels"
    return _with_unit(title, unit)


def board_title(study: Study, board: Standings) -> str:
    names = [[board.level, board.metric]] if board.level else [name.split(":") for name in board.metric.split(",")]
    title = " and ".join(
        f"{metric_title(study, level, name)}, of {level.replace('region', 'object')}s" for level, name in names
    )
    if not board.level:
        title = f"Mean rank by {title}" if len(names) < 3 else f"Mean rank by {len(names)} metrics"
    if board.n_classes > 1:
        return f"{title}, over {board.n_classes} classes"
    return f"{study.class_title(board.cls)}: {title}" if len(study.classes) > 1 and board.cls is not None else title


def feature_title(study: Study, column: str) -> str:
    """Such as "Area (µm²)". Another tool's column keeps its name."""
    return _with_unit(*_feature(study, column))


def _with_unit(title: str, unit: str) -> str:
    return f"{title} ({unit})" if unit else title


def _feature(study: Study, column: str) -> tuple[str, str]:
    from segassess_features.catalogue import feature_named  # loads every family

    of_channel = OF_CHANNEL.fullmatch(column)
    if not (known := feature_named(of_channel[1] if of_channel else column)):
        return column, ""
    volume = _is_volume(study)
    title, unit = known.on_axis(volume=bool(volume))
    if volume is None and known.on_axis(volume=True)[1] != unit:
        unit = ""
    elif unit in POWERS:
        length = _length(study, "features_images")
        unit = length and length + POWERS[unit]
    return title + (f", channel {of_channel[2]}" if of_channel else ""), UNITS.get(unit, unit)


def _length(study: Study, table: str) -> str:
    """Empty unless the table has just one unit."""
    names = study.rows(table).get_column("distance_unit", default=pl.Series([])).drop_nulls().unique()
    return unit_on_axis(names[0]) if len(names) == 1 else ""


def _is_volume(study: Study) -> bool | None:
    """None if nothing says."""
    if "objects" in study.tables:
        return "z_start" in study.all_tables["objects"].columns
    return study.dataset.cases[0].shape[0] > 1 if study.dataset and study.dataset.cases else None
