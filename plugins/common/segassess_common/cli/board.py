"""A small table for the terminal."""

from typing import TYPE_CHECKING

from rich.console import Console
from rich.table import Table
from rich.text import Text

if TYPE_CHECKING:
    import polars as pl


def board_text(board: "pl.DataFrame") -> str:
    table = Table(box=None, pad_edge=False)
    for name in board.columns:
        table.add_column(
            Text(name), justify="left" if name in ("method", "class", "leader") else "right", overflow="fold"
        )
    for row in board.iter_rows():
        table.add_row(*map(_cell, row))
    console = Console(force_jupyter=False)
    with console.capture() as captured:
        console.print(table)
    return captured.get()


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def _cell(value: object) -> Text:
    """As `Text` and without control characters, so that a method's name is never read as markup."""
    text = f"{value:.3f}" if isinstance(value, float) else "" if value is None else str(value)
    return Text(printable(text))
