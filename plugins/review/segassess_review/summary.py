"""What the command prints at its end."""

from pathlib import Path

import polars as pl

from segassess_common.cli.board import board_text, printable
from segassess_common.tables import Tables
from segassess_review.options import PAGE


def review_summary(tables: Tables, folder: Path | None) -> str:
    """The ranking and the verdict, if there are answers; and what to do next."""
    lines = []
    if (ranking := tables.get("review_ranking")) is not None:
        title = "Dice" if ranking["metric"][0] == "dice" else "F1"
        board = ranking.select("method", pl.col("score").alias(title), low="score_low", high="score_high")
        lines += ["", board_text(board), *_verdict(ranking)]
    questions = len(tables["review"])
    if questions and folder is None:
        lines.append(f"{questions:,} question(s): .write(folder) saves them as {PAGE}.")
        lines.append('Answer them in a browser, and run this again with answers="answers.csv".')
    elif questions and folder:
        lines.append(f"{questions:,} question(s): {folder / PAGE}")
        lines.append("Answer them in a browser, and run this again with --answers answers.csv.")
    return "\n".join(lines)


def _verdict(ranking: pl.DataFrame) -> list[str]:
    first = ranking.row(0, named=True)
    name, more = printable(first["method"]), first["more_answers"]
    if len(ranking) == 1:
        return []
    if first["best"]:
        return [f"{name} is the best method."]
    if more == 0:
        return ["The leaders cannot be told apart, and there is nothing more to ask."]
    forecast = f"About {more:,} more answers should settle it." if more else "That may take over 5,000 more answers."
    return [f"{name} leads, but cannot be called best yet. {forecast}"]
