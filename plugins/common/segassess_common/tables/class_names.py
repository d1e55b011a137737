"""The names of classes. Stages work with numbers; records carry the names, and finished tables show them."""

from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

from segassess_common.class_definitions import TypeNames, of_classes
from segassess_common.errors import InputError
from segassess_common.tables import Tables
from segassess_common.tables.schema import NAME_COLUMNS


def with_class_names(tables: Mapping[str, pl.DataFrame], names: Mapping[int, str]) -> Tables:
    """Each column of classes is followed by their names, if there are any."""
    return {name: _named(table, names) if names else table for name, table in tables.items()}


def _named(table: pl.DataFrame, names: Mapping[int, str]) -> pl.DataFrame:
    columns = []
    for column in table.columns:
        columns.append(pl.col(column))
        if column in NAME_COLUMNS and (column != "class" or of_classes(names)):
            named = pl.col(column).cast(pl.Int64).replace_strict(names, default=None, return_dtype=pl.String)
            columns.append(named.alias(NAME_COLUMNS[column]))
    return table.select(columns)


def recorded_names(records: Iterable[Mapping[str, Any]]) -> dict[int, str]:
    names: dict[int, str] = {}
    by_class = False
    for record in records:
        by_class |= bool(record.get("classes"))
        for cls, name in record.get("class_names", {}).items():
            if names.setdefault(int(cls), name) != name:
                raise InputError(
                    f"Class {cls} is {names[int(cls)]} in some of these results, and {name} in others. "
                    "Measure them all beside the same ground truth, with --gtDir."
                )
    return names if by_class else TypeNames(names)
