"""The parseg stage: from a dataset to tables."""

import math
import time
from collections.abc import Mapping
from typing import NamedTuple

import polars as pl

from segassess_common.collection.dataset import Case, Dataset
from segassess_common.errors import log
from segassess_common.rank_agreement import tau_x
from segassess_common.tables import Tables
from segassess_parseg.options import Options
from segassess_parseg.validation import Result, validate_all, validate_sampled

KEYS = {"image": pl.String, "method": pl.String}
COLUMNS = {
    "score": pl.Float64,
    "rank": pl.Int64,
    "sample_size": pl.Int64,
    "pixels_used": pl.Int64,
    "note": pl.String,
    "shared_size": pl.Int64,
    "subsets": pl.Int64,
    "pixels": pl.Int64,
    "foreground": pl.Float64,
    "balanced_accuracy": pl.Float64,
}
COMPARISON = {
    "sampled_score": pl.Float64,
    "sampled_rank": pl.Int64,
    "sampled_pixels_used": pl.Int64,
    "tau_x": pl.Float64,
}
CURVE = {"size": pl.Int64, "mean": pl.Float64, "std": pl.Float64, "psi": pl.Float64}


class Measured(NamedTuple):
    """One image's results by method; `all_pixels` only under ``--allPixels``."""

    sampled: dict[str, Result]
    all_pixels: dict[str, Result] | None
    seconds: tuple[float, float] | None = None  # that each took, if both were run


def parseg_tables(dataset: Dataset, options: Options) -> Tables:
    """The `parseg` and `parseg_curve` tables of a dataset that has intensities and predictions."""
    if options.all_pixels:
        import scipy.interpolate  # noqa: F401  or its import would count in the time of the sampling
    measured = dataset.map(lambda case, threads: _measure(case, options, threads), "PARSEG")
    _tell_times([found.seconds for found in measured.values() if found.seconds])
    rows = [row for case in dataset.cases for row in _rows(case, measured[case.name])]
    points = [
        (image, method, *point)
        for image, found in measured.items()
        for method, result in found.sampled.items()
        for point in result.curve
    ]
    table = pl.DataFrame(rows, KEYS | COLUMNS | (COMPARISON if options.all_pixels else {}))
    return {"parseg": table.fill_nan(None), "parseg_curve": pl.DataFrame(points, KEYS | CURVE, orient="row")}


def _measure(case: Case, options: Options, threads: int) -> Measured:
    start = time.perf_counter()
    sampled = validate_sampled(case, options, threads)
    if not options.all_pixels:
        return Measured(sampled, None)
    if all(result.subsets == 1 for result in sampled.values()):
        return Measured(sampled, sampled)
    middle = time.perf_counter()
    all_pixels = validate_all(case, options, threads)
    return Measured(sampled, all_pixels, (middle - start, time.perf_counter() - middle))


def _tell_times(seconds: list[tuple[float, float]]) -> None:
    """Only in the log: tables and pages must be the same in every run."""
    if seconds:
        sampled, whole = map(sum, zip(*seconds, strict=True))
        log.info(
            "PARSEG took %.1f s with sampling and %.1f s on all pixels, for the %d image(s) large enough to sample. "
            "Time saved: %.0f%%.",
            *(sampled, whole, len(seconds), 100 * (1 - sampled / whole)),
        )


def _rows(case: Case, measured: Measured) -> list[dict[str, object]]:
    results = measured.all_pixels or measured.sampled
    ranks, sampled_ranks = _ranks(results), _ranks(measured.sampled)
    agreement = tau_x(ranks.values(), sampled_ranks.values())
    return [
        results[method]._asdict()
        | {"image": case.name, "method": method, "rank": ranks[method], "pixels": math.prod(case.shape)}
        | {"sample_size": sampled.sample_size, "sampled_score": sampled.score, "tau_x": agreement}
        | {"sampled_rank": sampled_ranks[method], "sampled_pixels_used": sampled.pixels_used}
        for method, sampled in measured.sampled.items()
    ]


def _ranks(results: Mapping[str, Result]) -> dict[str, int | None]:
    """1 for the best; tied masks share the better rank, and a mask with a note has none."""
    scores = {method: result.score or 0 for method, result in results.items() if not result.note}
    return {
        method: 1 + sum(other > scores[method] for other in scores.values()) if method in scores else None
        for method in results
    }
