"""The tables of several annotators: those of one run against each, stacked under a first column `reference`."""

from collections.abc import Callable, Mapping

import polars as pl

from segassess_common.tables import Tables, schema

REFERENCE = "reference"
# The tables that also exist for each annotator, as the `method`, against each other one.
AMONG_ANNOTATORS = {name: f"{name}_annotators" for name in schema.AMONG_ANNOTATORS}


def references_in(table: pl.DataFrame) -> list[str]:
    """Sorted; none if there was one ground truth."""
    return sorted(table[REFERENCE].unique()) if REFERENCE in table.columns else []


def against(table: pl.DataFrame, reference: str) -> pl.DataFrame:
    """The table as a run against that reference alone has it."""
    return table.filter(pl.col(REFERENCE) == reference).drop(REFERENCE) if REFERENCE in table.columns else table


def by_reference(table: pl.DataFrame) -> list[pl.DataFrame]:
    return [against(table, name) for name in references_in(table)] or [table]


def stack_references(parts: Mapping[str, Tables]) -> Tables:
    stacked = {}
    for name in dict.fromkeys(name for tables in parts.values() for name in tables):
        own = [
            tables[name].with_columns(pl.lit(reference).alias(REFERENCE)).select(REFERENCE, *tables[name].columns)
            for reference, tables in sorted(parts.items())
            if name in tables
        ]
        stacked[name] = concatenated(own)
    return stacked


def concatenated(parts: list[pl.DataFrame]) -> pl.DataFrame:
    """An empty part may lack columns, and so has no say in their order."""
    return pl.concat([part for part in parts if len(part)] or parts[:1], how="diagonal_relaxed")


def for_each_reference(work: Callable[[Tables], Tables], tables: Tables) -> Tables:
    """What `work` makes of the tables of one ground truth, for however many there are."""
    if not (names := sorted({name for table in tables.values() for name in references_in(table)})):
        return work(tables)
    own = {name: {key: against(table, name) for key, table in tables.items()} for name in names}
    return stack_references({name: work(found) for name, found in own.items()})
