"""A table for a paper: every digit as CSV, and rounded as LaTeX that needs no package."""

import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import polars as pl

from segassess_common.tables.files import escaped

LATEX = {letter: "\\" + letter for letter in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # at the start of a row, this and the star would belong to the line break before it
    "*": "{*}",
    "−": "$-$",
    "±": r"$\pm$",
    "τ": r"$\tau$",
}


class PaperTable(NamedTuple):
    name: str  # of its files
    caption: str
    values: pl.DataFrame
    typeset: Mapping[str, Sequence[str]]  # plain text, by the column's title
    text_columns: int = 1  # those after them hold numbers


def table_files(table: PaperTable) -> dict[str, bytes]:
    contents = escaped(table.values).write_csv(), _latex(table)
    return {name: text.encode() for name, text in zip(table_names(table), contents, strict=True)}


def table_names(table: PaperTable) -> list[str]:
    return [f"table-{table.name}.{suffix}" for suffix in ("csv", "tex")]


def _latex(table: PaperTable) -> str:
    rows = itertools.zip_longest(*table.typeset.values(), fillvalue="")
    align = "l" * table.text_columns + "r" * (len(table.typeset) - table.text_columns)
    lines = [
        *(r"\begin{table}", r"\centering", rf"\caption{{{_text(table.caption)}}}", rf"\begin{{tabular}}{{{align}}}"),
        *(r"\hline", _row(table.typeset), r"\hline", *map(_row, rows), r"\hline"),
        *(r"\end{tabular}", r"\end{table}"),
    ]
    return "\n".join(lines) + "\n"


def _row(cells: Iterable[str]) -> str:
    return " & ".join(map(_text, cells)) + r" \\"


def _text(text: str) -> str:
    letters = "".join(LATEX.get(letter, letter if letter.isprintable() else " ") for letter in text)
    return re.sub("-(?=-)", "-{}", letters)  # two would become a dash
