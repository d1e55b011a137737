"""Reads a table file of any format, for both our own tables and users'."""

import contextlib
import csv
import os
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

import numpy as np
import polars as pl
import polars.selectors as cs

from segassess_common.errors import InputError
from segassess_common.tables.cells import parse_columns, text_names
from segassess_common.tables.layout import DOUBLED, LONGEST_LINE, Layout, find_layout

BINARY_READERS: dict[str, Callable[..., pl.LazyFrame]] = {
    ".parquet": pl.scan_parquet,
    ".arrow": pl.scan_ipc,
    ".feather": pl.scan_ipc,
}
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
ROWS_THAT_SET_TYPES = 30
BLOCK_BYTES = 1 << 18


def is_text(path: Path) -> bool:
    return path.suffix.lower() not in BINARY_READERS


def read_file(path: Path, text_columns: Collection[str], unread: Collection[str] = ()) -> pl.DataFrame:
    """Columns named like one of `text_columns`, in any letter case, are never taken for numbers."""
    with _explaining(path):
        if is_text(path):
            return _read_text(path, {name.casefold() for name in text_columns}, unread)
        with path.open("rb") as file:
            return _collect_without(BINARY_READERS[path.suffix.lower()](file), unread)


def column_names(path: Path, text_columns: Collection[str]) -> list[str]:
    """Reads only the start of the file."""
    with _explaining(path):
        if is_text(path):
            return find_layout(path, {name.casefold() for name in text_columns}).names
        with path.open("rb") as file:
            return BINARY_READERS[path.suffix.lower()](file).collect_schema().names()


def _collect_without(scan: pl.LazyFrame, unread: Collection[str]) -> pl.DataFrame:
    return scan.drop(cs.by_name(unread, require_all=False)).collect()


@contextlib.contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, UnicodeError, csv.Error, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(f"{path} {_cause(path, error)}") from error


def _cause(path: Path, error: BaseException) -> str:
    detail = str(error).partition("\n")[0]
    if isinstance(error, OSError) and error.strerror:
        return f"cannot be read: {error.strerror}. Check the path."
    if not is_text(path):
        return f"is damaged ({detail}). Export the table again, as CSV if this repeats."
    if isinstance(error, UnicodeError) or "utf-8" in detail:
        what = "is a workbook" if path.suffix.lower() in WORKBOOKS else "is not UTF-8 text"
        return f"{what}. Save the table as CSV UTF-8."
    if "more fields" in detail:
        return "has a row with more cells than its header. Name every column, and quote text that holds the separator."
    return f"cannot be read as a table ({detail}). Look for a stray quotation mark, or export it again."


def _read_text(path: Path, text_columns: set[str], unread: Collection[str]) -> pl.DataFrame:
    layout = find_layout(path, text_columns)
    names = [name or unnamed(index) for index, name in enumerate(layout.names)]
    texts = {name for name in names if name.casefold() in text_columns}
    unparsed = [name for name in names[:-1] if name in unread]  # the last column shows where rows are short
    if unparsed and not _has_even_rows(path, layout):  # polars notices a long row only when it parses every column
        unparsed = []
    try:
        table = _parse(path, layout, names, texts if layout.decimal == "." else names, unparsed)
    except pl.exceptions.ComputeError:  # the first rows were not typical
        table = _parse(path, layout, names, names, unparsed)
    if len(table) and table[-1, -1] is None:
        _refuse_if_cut(path, layout)
    maybe_numbers = [name for name in text_names(table) if name not in texts]
    table = _without_empty_rows(parse_columns(table, maybe_numbers, layout.decimal, grouped=layout.grouped))
    blank = [name for name, given in zip(names, layout.names, strict=True) if not given]
    unwanted = [name for name in blank if table[name].null_count() == len(table)]
    unwanted += [name for name in table.columns if name in unread]
    return table.drop(unwanted) if unwanted else table


def _has_even_rows(path: Path, layout: Layout) -> bool:
    """Whether the file has just the separators that its header calls for."""
    separator, line_end, surplus = ord(layout.separator), ord(layout.line_end), 0
    with path.open("rb") as file:
        while (block := np.frombuffer(file.read(BLOCK_BYTES), np.uint8)).size:
            surplus += int(np.count_nonzero(block == separator))
            surplus -= int(np.count_nonzero(block == line_end)) * (len(layout.names) - 1)
    return not surplus


def unnamed(index: int) -> str:
    """The name of a column that has none, as pandas would give it."""
    return f"Unnamed: {index}"


def _parse(path: Path, layout: Layout, names: list[str], texts: Collection[str], unread: list[str]) -> pl.DataFrame:
    with path.open("rb") as file:
        scan = pl.scan_csv(
            file.read().replace(DOUBLED.encode(), b"\n") if layout.doubled else file,  # or quotes would not close
            separator=layout.separator,
            eol_char=layout.line_end,
            skip_lines=layout.header_line,
            new_columns=names,
            schema_overrides=dict.fromkeys(texts, pl.String),
            infer_schema_length=ROWS_THAT_SET_TYPES,
            truncate_ragged_lines=layout.padded,
        )
        table = _collect_without(scan, unread)
    # polars takes 128 bits for whole numbers from 2^63 on, which numpy cannot hold.
    return table.with_columns(cs.by_dtype(pl.Int128).cast(pl.String))


def _refuse_if_cut(path: Path, layout: Layout) -> None:
    """polars fills a short row with nulls, which would hide that a copy or an export broke off."""
    with path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - LONGEST_LINE))
        last = file.read().rpartition(layout.line_end.encode())[2]
    if last.strip() and b'"' not in last and last.count(layout.separator.encode()) + 1 < len(layout.names):
        raise InputError(f"{path} ends in the middle of a row. Copy or export it again.")


def _without_empty_rows(table: pl.DataFrame) -> pl.DataFrame:
    last = table[:, -1]
    if not last.has_nulls() and not (last.dtype == pl.String and (last.str.strip_chars() == "").any()):
        return table
    filled = table.select(pl.any_horizontal(cs.string().str.strip_chars() != "", (~cs.string()).is_not_null()))
    keep = filled.to_series().fill_null(False)
    return table if keep.all() else table.filter(keep)
