"""Our own tables as CSV, Parquet and Arrow files."""

import re
from collections.abc import Collection
from pathlib import Path

import polars as pl

from segassess_common.errors import InputError
from segassess_common.tables.cells import refuse_stray_text, text_names
from segassess_common.tables.format_1 import with_image_names
from segassess_common.tables.reading import is_text, read_file
from segassess_common.tables.schema import NAME_COLUMNS, columns_of_type

SUFFIXES = (".csv", ".parquet", ".arrow")
# A spreadsheet runs text that starts like this. Leading apostrophes count, so that the escape can be undone.
FORMULA = r"'*[=+\-@\t\r]"
EXACT_IN_SPREADSHEETS = 10**15


def write_table(table: pl.DataFrame, path: Path) -> None:
    """Write `table` in the format that the suffix names."""
    with path.open("wb") as file:
        if path.suffix == ".parquet":
            table.write_parquet(file)
        elif path.suffix == ".arrow":
            table.write_ipc(file, compat_level=pl.CompatLevel.oldest())
        else:
            escaped(table).write_csv(file)


def escaped(table: pl.DataFrame) -> pl.DataFrame:
    """`table` with an apostrophe before any text that a spreadsheet would run."""
    return _rewrite_start(table, FORMULA, prefix="'")


def read_table(path: Path, unread: Collection[str] = ()) -> pl.DataFrame:
    """Read a table that `write_table` wrote, with names as they were, even if a spreadsheet has saved it since."""
    return with_image_names(_read_typed(path, {*unread, *NAME_COLUMNS.values()}), path)


def _read_typed(path: Path, unread: Collection[str]) -> pl.DataFrame:
    texts = columns_of_type(path.stem, str)
    table = read_file(path, texts, unread)
    if not is_text(path):
        return table
    refuse_stray_text(table, [name for name in table.columns if name.casefold() not in texts], path)
    if not len(table):  # it must stack with any other
        return pl.DataFrame(schema={name: pl.String if name in texts else pl.Null for name in table.columns})
    for kind, dtype in ((int, pl.Int64), (bool, pl.Boolean)):
        declared = [name for name in columns_of_type(path.stem, kind) if name in table.columns]
        table = table.with_columns(_restored(table[name], dtype, path) for name in declared)
    return unescaped(table)


def unescaped(table: pl.DataFrame) -> pl.DataFrame:
    """`table` without the apostrophes that `write_table` puts before formulas."""
    return _rewrite_start(table, f"'{FORMULA}", drop=1)


def _restored(column: pl.Series, wanted: type[pl.DataType], path: Path) -> pl.Series:
    if column.null_count() == len(column):
        return column.cast(wanted)
    if wanted == pl.Boolean and column.dtype == pl.String:
        raise InputError(
            f"{path}: the column {column.name!r} must hold only true and false, which a spreadsheet may have "
            "translated. Use the file as the stage wrote it."
        )
    if wanted == pl.Int64 and column.dtype.is_float():
        if ((column.abs() >= EXACT_IN_SPREADSHEETS) | (column != column.floor())).any():
            raise InputError(
                f"{path}: the column {column.name!r} has lost its exact whole numbers, as happens to long ones in a "
                "spreadsheet. Use the file as the stage wrote it."
            )
        return column.cast(wanted)
    return column


def _rewrite_start(table: pl.DataFrame, start: str, prefix: str = "", drop: int = 0) -> pl.DataFrame:
    """Change the names and cells that begin with the pattern `start`. Columns that have none are not copied."""
    for name in text_names(table):
        text = table[name].cast(pl.String)
        found = text.str.contains(f"^{start}")
        if found.any():
            table = table.with_columns(pl.when(found).then(prefix + text.str.slice(drop)).otherwise(text).alias(name))
    changes = {name: prefix + name[drop:] for name in filter(re.compile(start).match, table.columns)}
    return table.rename(changes) if changes else table
