"""Each method and annotator against each annotator, and whether a method does as well as a person."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import polars as pl

from segassess_common.metrics import metrics_of
from segassess_common.tables import Tables
from segassess_common.tables.references import AMONG_ANNOTATORS, REFERENCE, against
from segassess_common.tables.scores import BLOCK, image_scores
from segassess_compare import blocks
from segassess_compare.options import Options
from segassess_compare.overall import overall_rows
from segassess_compare.paired import units_needed
from segassess_compare.pooled import with_blocks, with_windows
from segassess_compare.rows import PAIRWISE, RANKING
from segassess_compare.units import Stratum

METHOD, PEOPLE = "method", "annotators"
MEAN = ("mean", "mean_low", "mean_high")
DIFFERENCE = ("difference", "difference_low", "difference_high")
UNITS = {"n_units": pl.Int64, "unit": pl.String}
ANNOTATORS = pl.Schema(
    dict.fromkeys(("subject", REFERENCE), pl.String)
    | dict.fromkeys(MEAN, pl.Float64)
    | UNITS
    | dict.fromkeys(("role", "metric"), pl.String)
)
VERSUS = pl.Schema(
    dict.fromkeys(("method", "metric", "verdict"), pl.String)
    | dict.fromkeys(("mean", *(f"annotators_{name}" for name in MEAN), *DIFFERENCE), pl.Float64)
    | UNITS
)

Row = dict[str, Any]


class Scoring(NamedTuple):
    """How the verdict is reached: on which metric, by which units and options."""

    primary: str
    images: Stratum
    options: Options
    probability: float | None  # of a drawn window

    @property
    def level(self) -> str:
        return self.primary.partition(":")[0]

    @property
    def metric(self) -> str:
        return self.primary.partition(":")[2]

    def overall(self, tables: Tables) -> dict[str, Row]:
        """By method, its row of `overall` in a run that had made only these tables."""
        if not (scored := image_scores(self.level, tables[self.level], [self.metric])):
            return {}
        stratum, primaries = self._within(tables[self.level]), [self.primary]
        made = {"ranking": RANKING.to_frame(), "pairwise": PAIRWISE.to_frame()}
        made["overall"] = overall_rows(scored, primaries, stratum, self.options)
        if self.probability is None:
            made = with_blocks(made, tables, scored, primaries, stratum, self.options)
        else:
            made = with_windows(made, tables, scored, primaries, stratum, self.options, self.probability)
        return {row["method"]: row for row in made["overall"].to_dicts()}

    def sources(self, people: pl.DataFrame) -> list[str]:
        """The tables that `overall` will read. The objects are many, and serve only where units are few."""
        if self.probability is not None:
            return [self.level, "region_counts"] if self.level == "region" else [self.level]
        fewest = min((self._within(pair).unit_count for pair in people.partition_by(REFERENCE, "method")), default=0)
        return [self.level, "objects"] if fewest < units_needed(self.options.alpha) else [self.level]

    def _within(self, table: pl.DataFrame) -> Stratum:
        units = {image: self.images.units[image] for image in sorted(table["image"].unique())}
        places = {unit: place for place, unit in enumerate(sorted(set(units.values())))}
        return self.images._replace(units={image: places[unit] for image, unit in units.items()})


def annotator_tables(
    tables: Mapping[str, pl.DataFrame],
    primaries: Sequence[str],
    images: Stratum,
    options: Options,
    probability: float | None,
) -> Tables:
    """None with one ground truth."""
    means: list[Row] = []
    verdicts: list[Row] = []
    for primary in primaries:
        scoring = Scoring(primary, images._replace(omitted={}), options, probability)
        if (among := tables.get(AMONG_ANNOTATORS[scoring.level])) is None:
            continue
        names = [name for name in scoring.sources(among) if name in tables and AMONG_ANNOTATORS[name] in tables]
        methods = {name: _narrowed(name, tables[name]) for name in names}
        people = {name: _narrowed(name, tables[AMONG_ANNOTATORS[name]]) for name in names}
        means += [*_means(methods, scoring, "method"), *_means(people, scoring, "annotator")]
        rivals = sorted(methods[scoring.level]["method"].unique())
        for method in rivals:
            own = scoring._replace(images=images._replace(omitted={METHOD: images.omitted.get(method, 0)}))
            found = _versus(_side_by_side(method, methods, people, scoring.level), own, len(rivals))
            verdicts.append(found | {"method": method, "metric": primary})
    if not means:
        return {}
    return {
        "annotators": pl.DataFrame(means, ANNOTATORS).sort("metric", "subject", REFERENCE),
        "versus_annotators": pl.DataFrame(verdicts, VERSUS).sort("metric", "method"),
    }


def _narrowed(name: str, table: pl.DataFrame) -> pl.DataFrame:
    return table.select(column for column in blocks.COLUMNS if column in table) if name == "objects" else table


def _means(tables: Tables, scoring: Scoring, role: str) -> Iterator[Row]:
    for subject, reference in tables[scoring.level].select("method", REFERENCE).unique().iter_rows():
        own = {name: against(table.filter(method=subject), reference) for name, table in tables.items()}
        keys = {"subject": subject, REFERENCE: reference, "role": role, "metric": scoring.primary}
        yield scoring.overall(own).get(subject, {"n_units": 0}) | keys


def _side_by_side(method: str, methods: Tables, people: Tables, level: str) -> Tables:
    """The tables of two rivals: the method, and another annotator, against the same references in the same images.

    Each two annotators count as a reference of their own, so an image's score is its mean over those pairs.
    """
    pairs = people[level].select(REFERENCE, "image", other="method").unique()
    pairs = pairs.join(methods[level].filter(method=method), on=[REFERENCE, "image"], how="semi")
    pairs = pairs.with_columns(pair=pl.struct(REFERENCE, "other").rank("dense").cast(pl.String)).sort("pair", "image")
    both = {}
    for name in methods:
        ours, theirs = methods[name].filter(method=method), people[name].with_columns(other="method")
        sides = {
            METHOD: ours.join(pairs, on=[REFERENCE, "image"], maintain_order="left_right"),
            PEOPLE: theirs.join(pairs, on=[REFERENCE, "image", "other"], maintain_order="left_right"),
        }
        named = (rows.with_columns(method=pl.lit(side), reference="pair") for side, rows in sides.items())
        both[name] = pl.concat(named, how="diagonal_relaxed").drop("pair", "other")
    return both


def _versus(tables: Tables, scoring: Scoring, rivals: int) -> Row:
    """The best of many methods is partly lucky, so the end that a claim in its favour rests on is Bonferroni's."""
    if not (rows := scoring.overall(tables)):
        return {"verdict": "not_shown", "n_units": 0}
    found, unit = _difference(rows), rows[METHOD]["unit"]
    higher = metrics_of(scoring.level)[scoring.metric].better == "higher"
    if rivals > 1:
        strict = scoring._replace(options=dataclasses.replace(scoring.options, alpha=scoring.options.alpha / rivals))
        same_units = {name: table for name, table in tables.items() if name != "objects" or unit == BLOCK}
        least = "difference_low" if higher else "difference_high"
        found[least] = _difference(strict.overall(same_units))[least]
    ends = [found[end] for end in DIFFERENCE[1:]]
    low, high = ends if higher else [end and -end for end in reversed(ends)]
    return (
        found
        | {f"annotators_{column}": rows[PEOPLE][column] for column in MEAN}
        | {"mean": rows[METHOD]["mean"], "n_units": max(row["n_units"] for row in rows.values()), "unit": unit}
        | {"verdict": _verdict(low, high, scoring.options.margin)}
    )


def _difference(rows: Mapping[str, Row]) -> Row:
    """The method's mean less the annotators'. The row of whichever leads has none."""
    if rows[METHOD]["difference"] is not None:
        return {column: rows[METHOD][column] for column in DIFFERENCE}
    mean, low, high = (rows[PEOPLE][column] and -rows[PEOPLE][column] for column in DIFFERENCE)
    return dict(zip(DIFFERENCE, (mean, high, low), strict=True))


def _verdict(low: float | None, high: float | None, margin: float | None) -> str:
    """From the interval of the method's lead."""
    if low is not None and low > 0:
        return "better"
    if low is not None and margin is not None and low > -margin:
        return "within_margin"
    return "worse" if high is not None and high < 0 else "not_shown"
