"""Which metrics are compared, and which of them is primary. A full name is `<level>:<metric>`."""

import re
from collections.abc import Mapping
from difflib import get_close_matches

import polars as pl

import segassess_histogram.metrics  # noqa: F401  importing these declares their metrics
import segassess_pixel.metrics  # noqa: F401
import segassess_region.metrics  # noqa: F401
from segassess_common.errors import InputError, first_few, raise_all
from segassess_common.metrics import Metric, metrics_of
from segassess_common.tables.metric_names import matching, named_counts
from segassess_common.tables.primary import default_primaries
from segassess_common.tables.scores import LEVELS, metrics_in
from segassess_compare.options import Options
from segassess_region.boundary.metrics import BY_AREA, BoundaryCounts

HEADLINE_DISTANCES = ("intersection", "ks", "wasserstein")
# Repeated here because importing the features stage would load its compiler.
CORE_FEATURES = (
    *("area", "perimeter", "solidity", "eccentricity", "major_axis_length", "minor_axis_length"),
    *("mean_intensity", "integrated_intensity", "std_intensity"),
)
CHANNEL = r"_c\d+$"  # ends the name of an intensity feature where images have several


def choose_metrics(tables: Mapping[str, pl.DataFrame], options: Options) -> tuple[dict[str, set[str]], list[str]]:
    """The metrics to compare by level, and the full names of the primary ones, which are always among them."""
    offered = {
        f"{level}:{name}": metric
        for level in LEVELS
        if level in tables
        for name, metric in metrics_in(level, tables[level]).items()
    }
    usual = [name for name in map(":".join, default_primaries(tables)) if name in offered]
    primaries = sorted({_primary(asked, offered) for asked in options.primary}) or usual[:1]
    found = {
        asked: _defaults(offered, tables.get("selection")) if asked == "default" else matching(asked, offered)
        for asked in options.metrics or ("default",)
        if not named_counts(asked)  # those are for the report
    }
    raise_all([_unknown("--metrics", asked, offered) for asked in found if asked != "default" and not found[asked]])
    chosen: dict[str, set[str]] = {}
    for name in (*primaries, *(name for names in found.values() for name in names)):
        level, _, metric = name.partition(":")
        chosen.setdefault(level, set()).add(metric)
    return chosen, primaries


def unused_histogram_metrics(options: Options) -> set[str]:
    """Those of ours that the options cannot choose, whatever the features."""
    endings = {asked.rpartition(":")[2] for asked in (*options.metrics, *options.primary)}
    if endings.difference(["default"], *map(metrics_of, LEVELS)):  # a pattern, or a slip whose hint needs every name
        return set()
    ours = {name for name, metric in metrics_of("histogram").items() if metric.built_in}
    return ours - endings - set(HEADLINE_DISTANCES)


def check_metric_names(options: Options, boundary: bool, by_area: bool) -> None:
    """Refuse a metric that no table could hold, so that a run need not measure first to find a slip."""
    declared = {name: metric for name, metric in _declared().items() if boundary or metric.takes is not BoundaryCounts}
    declared = {name: metric for name, metric in declared.items() if by_area or metric.name not in BY_AREA}
    for asked in options.primary:
        _primary(asked, declared)
    for asked in options.metrics:
        of_a_feature = matching(asked.rpartition(":")[2], metrics_of("histogram"))
        if asked != "default" and not (matching(asked, declared) or of_a_feature or named_counts(asked)):
            raise InputError(_unknown("--metrics", asked, declared))


def _declared() -> dict[str, Metric]:
    return {f"{level}:{name}": metric for level in ("pixel", "region") for name, metric in metrics_of(level).items()}


def _defaults(offered: Mapping[str, Metric], selection: pl.DataFrame | None) -> list[str]:
    features = set(CORE_FEATURES)
    if selection is not None and len(selection):
        features |= set(map(_feature, selection.filter("selected", level="histogram")["metric"]))
    distances = {
        name: _feature(name.removeprefix("histogram:"))
        for name, metric in offered.items()
        if name.startswith("histogram:") and (metric.name in HEADLINE_DISTANCES or not metric.built_in)
    }
    favoured = [name for name, feature in distances.items() if features & {feature, re.sub(CHANNEL, "", feature)}]
    # Another tool's tables may hold none of our features.
    return [name for name in offered if not name.startswith("histogram:")] + (favoured or [*distances])


def _feature(name: str) -> str:
    return name.rpartition(":")[0]


def _primary(asked: str, offered: Mapping[str, Metric]) -> str:
    found = matching(asked, offered)
    if any(name.startswith("histogram:") for name in found or [asked]):
        raise InputError(
            f"--primary {asked} is a histogram metric. Those show bias, but hardly notice missed objects, so they "
            "cannot pick the best method. Choose a pixel or region metric."
        )
    if not found:
        raise InputError(_unknown("--primary", asked, offered))
    if len(found) > 1:
        raise InputError(f"--primary {asked} could be {first_few(found)}. Name one of them.")
    if offered[found[0]].better is None:
        raise InputError(f"--primary {asked} is neither better when higher nor when lower. Choose another metric.")
    if trick := offered[found[0]].gamed_by:
        raise InputError(
            f"--primary {asked} rewards {trick}, so it cannot pick the best method. Choose another metric."
        )
    return found[0]


def _unknown(flag: str, asked: str, offered: Mapping[str, Metric]) -> str:
    declared = _declared()
    meant = [declared[name] for name in matching(asked, declared)]
    if {metric.takes for metric in meant} == {BoundaryCounts}:
        needed = "--boundary and --tolerance" if all(metric.name in BY_AREA for metric in meant) else "--boundary"
        return f"{flag} {asked} is a boundary metric. Measure with {needed}, or choose another."
    close = get_close_matches(asked, offered, cutoff=0.4) or list(offered)
    return f"{flag} {asked} is not among the metrics of these results. Choose one such as {first_few(close, 3)}."
