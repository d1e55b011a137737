"""Checks that the methods in some tables were scored alike, which they need not be if they ran apart."""

from collections.abc import Iterator, Mapping, Sequence

import polars as pl

from segassess_common.errors import InputError, first_few, log, raise_all
from segassess_common.metrics import metrics_of
from segassess_common.tables.references import REFERENCE
from segassess_common.tables.results import Record, tagged_options
from segassess_common.tables.scores import levels_in

# What only the ground truth and the options decide, and so is equal for all methods.
OF_THE_TRUTH = {"pixel": [pl.col("tp") + pl.col("fn")], "region": [pl.col("n_gt"), pl.col("distance_unit")]}


def check_comparable(tables: Mapping[str, pl.DataFrame]) -> None:
    levels = levels_in(tables)
    raise_all([problem for level in levels for problem in _unlike_annotators(tables[level])][:1])
    raise_all([problem for level in levels for problem in _unlike_truths(level, tables[level])])
    checks = (_missing_images, _undeclared_columns)
    found = [message for level in levels for check in checks for message in check(level, tables[level])]
    for message in dict.fromkeys(found):
        log.warning("%s", message)


def refuse_unlike_options(records: Sequence[Record]) -> None:
    matchings = [record for record in records if "match" in record.get("options", {})]
    for key in sorted({key for record in matchings for key in tagged_options(record, "matching")}):
        if len(values := sorted({_setting(record["options"].get(key)) for record in matchings})) > 1:
            raise InputError(
                f"The methods were scored with different --{key} ({first_few(values)}), so they cannot be ranked. "
                "Score them with the same options."
            )


def _setting(value: object) -> str:
    return "not given" if value in (None, []) else str(value)


def _missing_images(level: str, table: pl.DataFrame) -> Iterator[str]:
    images = set(table["image"].unique())
    for method, own in table.group_by("method").agg(pl.col("image").unique()).sort("method").iter_rows():
        if missing := sorted(images - set(own)):
            yield (
                f"{method} has no result for {len(missing)} of {len(images)} images ({first_few(missing)}). "
                "They are left out for every method."
            )


def _unlike_annotators(table: pl.DataFrame) -> Iterator[str]:
    if REFERENCE not in table.columns:
        return
    lacking = table.filter(pl.n_unique(REFERENCE).over("method", "image") < pl.n_unique(REFERENCE).over("image"))
    for method, image in lacking.select("method", "image").head(1).iter_rows():
        yield (
            f"{method} was scored against fewer annotators of {image} than another method, so they cannot be ranked. "
            "Score them with the same --gtDir."
        )


def _unlike_truths(level: str, table: pl.DataFrame) -> Iterator[str]:
    facts = [fact for fact in OF_THE_TRUTH.get(level, []) if set(fact.meta.root_names()) <= set(table.columns)]
    keys = [key for key in (REFERENCE, "image", "class") if key in table.columns]
    for fact in facts:
        unlike = table.filter(fact.drop_nulls().n_unique().over(keys) > 1)["image"]
        if len(unlike):
            yield (
                f"The methods' {level} scores of {first_few(sorted(unlike.unique()))} are not against the same ground "
                "truth in the same unit, so they cannot be ranked. Score them with the same --gtDir and options."
            )
            return


def _undeclared_columns(level: str, table: pl.DataFrame) -> Iterator[str]:
    declared = {*metrics_of(level), "diagonal"}
    if unknown := [column.name for column in table if column.dtype.is_float() and column.name not in declared]:
        yield (
            f"The {level} columns {first_few(unknown)} are left out, since their direction is not known. "
            "Install the extension that declares these metrics."
        )
