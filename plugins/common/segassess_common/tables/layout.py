"""Finds, from the first lines of a text table, the options with which to read it."""

import csv
import io
import itertools
import re
import statistics
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from segassess_common.errors import InputError

SEPARATORS = "\t;,"  # where several fit as well, the earlier: a comma may be part of a number
HEAD_CHARACTERS = 1 << 16
HEAD_LINES = 20  # at least, however long they are
LONGEST_LINE = 1 << 24
ENOUGH_DECIMALS = 50
DOUBLED = "\r\r\n"  # a line end that Python's csv module easily writes on Windows

NUMBER = re.compile(r"[-+−]?[\d.,]*\d[\d.,]*(?:[eE][-+]?\d+)?%?")
DECIMAL = re.compile(r"[-+−]?(?:\d{1,3}(?:(?P<group>[.,'\s])\d{3})+|\d*)(?!(?P=group))(?P<mark>[.,])\d+(?:[eE].+)?%?")
AMBIGUOUS = re.compile(r"[-+−]?[1-9]\d{0,2}(?P<mark>[.,])\d{3}")  # such as 1,234


class Row(NamedTuple):
    line: int  # how many lines of the file lie above it
    cells: list[str]


class Layout(NamedTuple):
    separator: str
    line_end: str  # one character
    doubled: bool
    header_line: int
    names: list[str]  # "" where the header's cell is blank
    padded: bool  # the rows end in a separator that the header lacks
    decimal: str
    grouped: bool  # the decimal mark is certain, so the other one may stand between thousands


def find_layout(path: Path, text_columns: Collection[str]) -> Layout:
    """`text_columns`, in lower case, hold names, which say nothing of how numbers are written."""
    text, line_end = _first_lines(path)
    separator, rows = _find_separator(text)
    if not text.strip(SEPARATORS + " \r\n") or not rows:
        raise InputError(f"{path} is empty. Export the table again.")
    index = _header_index(rows)
    header, body = rows[index], [row.cells for row in rows[index + 1 :]]
    _check_names(path, header)
    width = len(header.cells)
    padded = bool(body) and all(len(cells) > width and not any(cells[width:]) for cells in body)
    numeric = [name.casefold() not in text_columns for name in header.cells]
    numbers = [Row(line, list(itertools.compress(cells, numeric))) for line, cells in rows[index + 1 :]]
    decimal, grouped = _decimal_mark(path, separator, numbers)
    return Layout(separator, line_end[-1], line_end == DOUBLED, header.line, header.cells, padded, decimal, grouped)


def _first_lines(path: Path) -> tuple[str, str]:
    lines: list[str] = []
    size = 0
    with path.open(encoding="utf-8-sig", newline="") as file:
        while (size < HEAD_CHARACTERS or len(lines) < HEAD_LINES) and (line := file.readline(LONGEST_LINE)):
            if len(line) == LONGEST_LINE:
                raise InputError(f"{path} has a line of {LONGEST_LINE:,} characters or more, so it is not a table.")
            lines.append(line)
            size += len(line)
    text = "".join(lines)
    if "\r" in text and "\n" not in text:
        return text, "\r"
    # polars counts no lone \r as a line, so neither may we.
    return re.sub(r"\r(?!\n)", " ", text), DOUBLED if DOUBLED in text else "\n"


def _find_separator(text: str) -> tuple[str, list[Row]]:
    """The separator that cuts the most rows into equally many cells, and the rows that are not empty."""
    tried = {separator: _rows(text, separator) for separator in SEPARATORS if separator in text}
    fits = {separator: _even_rows(rows) for separator, rows in tried.items()}
    if not any(fits.values()):
        return ";", _rows(text, ";")  # one column, whose commas can only be decimal
    best = max(fits, key=fits.__getitem__)
    return best, tried[best]


def _rows(text: str, separator: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
    rows, line = [], 0
    for cells in reader:
        stripped = list(map(str.strip, cells))
        if any(stripped):
            rows.append(Row(line, stripped))
        line = reader.line_num
    return rows


def _even_rows(rows: list[Row]) -> int:
    """How many rows have the commonest number of cells."""
    cut = [row.cells for row in rows if len(row.cells) > 1]
    if all(NUMBER.fullmatch(cell) for cells in cut for cell in cells):
        return 0  # the header was not cut
    return Counter(map(len, cut)).most_common(1)[0][1]


def _header_index(rows: list[Row]) -> int:
    """The first row that is about as full as most. Titles and export details above it are not."""
    # A blank first cell counts: it heads the row numbers of pandas and ImageJ.
    filled = [len(row.cells) - row.cells[1:].count("") for row in rows]
    least = max(0.75 * statistics.median_high(filled), min(2, max(filled)))
    return next(index for index, count in enumerate(filled) if count >= least)


def _check_names(path: Path, header: Row) -> None:
    where = f"{path}, line {header.line + 1},"
    if any("\0" in name for name in header.cells):
        raise InputError(f"{path} is not UTF-8 text. Save the table as CSV UTF-8.")
    if not any(letter.isalpha() for name in header.cells for letter in NUMBER.sub("", name)):
        raise InputError(f"{where} holds no column names. Add a row that names the columns.")
    name, count = Counter(filter(None, header.cells)).most_common(1)[0]
    if count > 1:
        raise InputError(f"{where} names {count} columns {name!r}. Keep one header row, with a name for each column.")


def _decimal_mark(path: Path, separator: str, rows: list[Row]) -> tuple[str, bool]:
    """The mark that most unambiguous numbers have, such as 0,5; else the one that goes with the separator."""
    usual = "," if separator == ";" else "."
    marks: Counter[str] = Counter()
    ambiguous = []
    for line, cell in ((row.line, cell) for row in rows for cell in row.cells):
        if found := AMBIGUOUS.fullmatch(cell):
            if found["mark"] != usual:
                ambiguous.append((line, cell, found["mark"]))
        elif found := DECIMAL.fullmatch(cell):
            marks[found["mark"]] += 1
            if marks.total() == ENOUGH_DECIMALS:
                break
    if marks:
        return marks.most_common(1)[0][0], True
    if not ambiguous:
        return usual, False
    line, cell, mark = ambiguous[0]
    if _writes_thousands_plainly(rows):
        return mark, False
    raise InputError(
        f"{path}, line {line + 1}: {cell} may have three decimals or be in the thousands, and no other "
        "number settles it. Save the table with commas between cells, decimal points and no thousands marks."
    )


def _writes_thousands_plainly(rows: list[Row]) -> bool:
    """Whether a column has whole numbers like 998 and 1046. Years and serial numbers, all as long, prove nothing."""
    columns = itertools.zip_longest(*(row.cells for row in rows), fillvalue="")
    lengths = ([len(cell) for cell in column if cell.isdecimal()] for column in columns)
    return any(found and min(found) <= 3 < max(found) for found in lengths)
