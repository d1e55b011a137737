"""The compare stage: from per-image tables to rankings, pairwise tests and bias."""

from collections.abc import Mapping, Sequence

import polars as pl

from segassess_common.collection.patterns import Variables
from segassess_common.errors import first_few, log
from segassess_common.tables import Tables
from segassess_common.tables.comparable import check_comparable
from segassess_common.tables.drawn import drawn_probability
from segassess_common.tables.results import Record, images_of_regions
from segassess_common.tables.scores import OVERALL, REGION, WINDOW, image_scores, levels_in
from segassess_compare.annotators import annotator_tables
from segassess_compare.bias import bias_table
from segassess_compare.choosing import check_metric_names, choose_metrics
from segassess_compare.grouping import image_groups
from segassess_compare.options import Options
from segassess_compare.overall import overall_rows
from segassess_compare.pooled import with_blocks, with_windows
from segassess_compare.rows import PAIRWISE, RANKING, comparison_rows
from segassess_compare.units import omissions, strata


def comparison_tables(
    tables: Mapping[str, pl.DataFrame],
    options: Options,
    variables: Mapping[str, Variables],
    records: Sequence[Record] = (),
) -> Tables:
    """The stage's tables, from those of `pixel`, `region`, `histogram` and `selection` that are there.

    The `records` of those stages say which images are frames of a time series, and whose faults removed any.
    """
    series = {image: name for record in records for image, name in record.get("series", {}).items()}
    wholes = images_of_regions(records)
    groups = image_groups(images_in(tables), options, variables, series, wholes)
    if (probability := drawn_probability(records, groups["image"])) is not None:
        groups = groups.with_columns(group=pl.lit(None, pl.String))  # windows are drawn one by one
    chosen, primaries = choose_metrics(tables, options)
    check_comparable(tables)
    omitted = omissions(tables, records)
    parts, scored = [(RANKING.to_frame(), PAIRWISE.to_frame())], []
    for level, names in chosen.items():
        own = strata(groups.filter(pl.col("image").is_in(tables[level]["image"].unique().implode())), omitted)
        for scores in image_scores(level, tables[level], names):
            parts += [comparison_rows(scores, primaries, stratum, options) for stratum in own]
            if level != "histogram":
                scored.append(scores)
    ranking, pairwise = (
        pl.concat(rows).sort("stratum", "level", "class", "metric", maintain_order=True)
        for rows in zip(*parts, strict=True)
    )
    overall = pl.concat(overall_rows(scored, primaries, each, options) for each in strata(groups, omitted))
    made = {"ranking": ranking, "pairwise": pairwise, "overall": overall.sort("stratum", maintain_order=True)}
    for stratum in strata(groups, omitted):
        if probability is None:
            made = with_blocks(made, tables, scored, primaries, stratum, options)
        else:
            made = with_windows(made, tables, scored, primaries, stratum, options, probability)
    made |= annotator_tables(tables, primaries, strata(groups, omitted)[0], options, probability)
    if wholes:
        made = {name: table.with_columns(pl.col("unit").replace("image", REGION)) for name, table in made.items()}
    _warn_of_unused_metrics(ranking)
    _warn_of_too_few_units(made["overall"], groups, options)
    if not options.stratify_by:
        made = {name: table.drop("stratum", strict=False) for name, table in made.items()}
    return made | {"bias": bias_table(tables, groups), "image_groups": groups}


def check_comparison(
    images: Sequence[str],
    options: Options,
    variables: Mapping[str, Variables],
    wholes: Mapping[str, str] | None = None,
    *,
    boundary: bool = True,
    by_area: bool = True,
) -> None:
    """Raise now what `comparison_tables` would raise about the options once these images were measured."""
    check_metric_names(options, boundary, by_area)
    image_groups(images, options, variables, wholes=wholes)


def images_in(tables: Mapping[str, pl.DataFrame]) -> list[str]:
    return sorted({image for level in levels_in(tables) for image in tables[level]["image"].unique()})


def _warn_of_unused_metrics(ranking: pl.DataFrame) -> None:
    unused = ranking.filter(pl.col("level") != "histogram", pl.col("n").max().over("level", "metric") == 0)
    if names := sorted({f"{level}:{metric}" for level, metric in unused.select("level", "metric").iter_rows()}):
        log.warning(
            "Nothing is ranked on %s: the masks leave them undefined, or not every method was scored on them.",
            first_few(names),
        )


def _warn_of_too_few_units(overall: pl.DataFrame, groups: pl.DataFrame, options: Options) -> None:
    untested = pl.col("rank_low").fill_null(1).max() == 1
    short = overall.filter(stratum=OVERALL).filter(untested, pl.first("n_units") < pl.col("units_needed"))
    if not len(short):
        return
    noun, advice = "groups" if options.group_by else "images", ""
    if short["unit"][0] == WINDOW:
        noun = "windows with objects"
    elif short["unit"][0] == REGION:
        noun = "regions"
    elif not options.group_by and groups["group"].count():
        noun, advice = "images or time series", " If the frames are independent, give --groupBy image."
    log.warning(
        "At least %d %s are needed to separate any of these methods at alpha %g, and the primary metric has %d.%s",
        *(short["units_needed"][0], noun, options.alpha, short["n_units"][0], advice),
    )
