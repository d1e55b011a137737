"""The small table that a run prints at its end."""

import math
from collections.abc import Mapping
from pathlib import Path

import polars as pl

from segassess_common.class_definitions import of_classes
from segassess_common.cli.board import board_text, printable
from segassess_common.errors import first_few
from segassess_common.tables import Tables
from segassess_common.tables.scores import OVERALL
from segassess_common.units import unit_in_words
from segassess_region.boundary.metrics import UNIT, WHOLE_DISTANCES
from segassess_report.options import PAGE
from segassess_report.reading.standings import Standings, overall_standings
from segassess_report.reading.study import Study
from segassess_report.sentences.annotating import CLAIMS, SCOPES, forecast
from segassess_report.sentences.verdict import MANY_METHODS, headline
from segassess_review.summary import review_summary

HEADLINES = ("region:f1_iou50", "region:f1", "region:pq", "pixel:f1")
LIKELY_RANK = "likely rank"
MOST_CLASSES = 20
PROVISIONAL = "The pick is provisional: no score here measures accuracy. The questions give a verdict."


def summary(tables: Tables, folder: Path | None, names: Mapping[int, str]) -> str:
    """`folder` is where the run was written, if it was."""
    report = f"\nReport: {folder / PAGE}" if folder else ""
    if "ranking" not in tables:
        pick = "" if "review_ranking" in tables else f"\n{board_text(_recommendations(tables))}\n{PROVISIONAL}\n"
        return f"{pick}{review_summary(tables, folder)}{report}"
    ranking, overall = (_all_strata(tables[name]) for name in ("ranking", "overall"))
    pooled = {} if "annotators" in tables else tables  # each annotator has pooled scores of their own
    standings = overall_standings(Study(tables, [])) if len(overall) > 1 else None
    board = _leaderboard(ranking, overall, pooled.get("mpq"), pooled.get("coco"))
    if not standings or standings.too_few:
        board = board.drop(LIKELY_RANK)
    verdict = " ".join(filter(None, [*(_verdict(standings) if standings else ()), _versus_people(tables, overall)]))
    if any(name.endswith(WHOLE_DISTANCES) for name in board.columns):
        verdict = f"{verdict} Distances are in {unit_in_words(tables['region'][UNIT][0])}.".strip()
    boards = "\n".join(map(board_text, [*_by_class(ranking, of_classes(names)), board]))
    return f"\n{boards}\n{printable(verdict)}{report}"


def _all_strata(table: pl.DataFrame) -> pl.DataFrame:
    return table.filter(stratum=OVERALL) if "stratum" in table.columns else table


def _leaderboard(
    ranking: pl.DataFrame, overall: pl.DataFrame, mpq: pl.DataFrame | None, coco: pl.DataFrame | None
) -> pl.DataFrame:
    """Means over the images and classes, the primary metrics first, in the order of the overall ranking."""
    ranking = ranking.with_columns(name=pl.concat_str("level", "metric", separator=":"))
    names = dict.fromkeys(
        [*ranking.filter("primary")["name"], *(name for name in HEADLINES if mpq is None and name in ranking["name"])]
    )
    means = ranking.group_by("method").agg(
        pl.col("mean")
        .fill_null(math.nan)
        .filter(pl.col("name") == name, pl.col("n") > 0)
        .mean()
        .fill_nan(None)
        .alias(name)
        for name in names
    )
    if (pooled := mpq if coco is None else coco.select("method", "ap", "ap50", "ap75")) is not None:
        means, names = means.join(pooled, on="method", how="left"), names | dict.fromkeys(pooled.columns[1:])
    board = means.join(overall, on="method", how="left").sort("rank", "method")
    low, high = pl.col("rank_low"), pl.col("rank_high")
    likely = pl.when(low == high).then(low.cast(pl.String)).otherwise(pl.format("{} to {}", low, high))
    return board.select("method", *names, likely.alias(LIKELY_RANK))


def _by_class(ranking: pl.DataFrame, names: Mapping[int, str]) -> list[pl.DataFrame]:
    """For classes that have names, who leads each on the first primary metric."""
    primary = ranking.filter("primary", pl.col("n") > 0)
    if not (names and 0 < primary["class"].n_unique() <= MOST_CLASSES):
        return []
    level, metric = primary.select("level", "metric").row(0)
    leaders = primary.filter(level=level, metric=metric, rank=1).group_by("class").agg(pl.col("method").sort(), "mean")
    rows = [
        (names.get(cls, str(cls)), first_few(methods, 2), means[0])
        for cls, methods, means in leaders.sort("class").rows()
    ]
    return [pl.DataFrame(rows, ["class", "leader", f"{level}:{metric}"], orient="row")]


def _verdict(board: Standings) -> list[str]:
    """The page's headline; then, in fewer words than there, what the claim is about and what would settle it."""
    leader = board.leader
    ground = f"{board.level}:{board.metric}" if board.level else board.metric
    ground += f" over {board.n_classes} classes" if board.n_classes > 1 else ""
    sentences = [headline(board, board.unit, ground).striptags()]
    if leader.within_margin:
        within = [row.method.name for row in board.rows[1:] if row.within_margin]
        sentences.append(f"Within the margin: {first_few(within) or 'no other'}.")
    if len(board.rows) >= MANY_METHODS and None not in (leader.mean, leader.held_out):
        sentences.append(f"The winner scores {leader.mean:.3f} here, and {leader.held_out:.3f} on held-out data.")
    more = forecast(
        *(board.more_units, board.n_units, board.unit),
        too_few=board.too_few,
        reach=None,
        margin=leader.within_margin is not None,
    )
    return [*sentences, SCOPES.get(board.unit, ""), "" if leader.n_omitted else more]


def _versus_people(tables: Tables, overall: pl.DataFrame) -> str:
    if "versus_annotators" not in tables or overall.is_empty():
        return ""
    rows = tables["versus_annotators"].filter(method=overall["method"][0], metric=overall["metrics"][0])
    for row in rows.drop_nulls("annotators_mean").to_dicts():
        claim = CLAIMS[row["verdict"]].format(row["method"], "the margin")
        return f"{claim} Against each other, the annotators score {row['annotators_mean']:.3f}."
    return ""


def _recommendations(tables: Tables) -> pl.DataFrame:
    """In the order of the report's table."""
    board = (
        tables["recommend"]
        .group_by("method")
        .agg(pl.col("recommended").sum().alias("provisional pick for"), pl.col("score").fill_null(0).mean())
    )
    return board.sort("provisional pick for", "score", "method", descending=[True, True, False])
