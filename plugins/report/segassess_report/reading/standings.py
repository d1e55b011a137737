"""How the methods stand on one metric: with the tests of `compare` if it ran, else as bare means."""

import math
from typing import NamedTuple

import numpy as np
import polars as pl

from segassess_common.tables.primary import DICE, OBJECT_F1, default_primaries
from segassess_common.tables.scores import BLOCK, OVERALL, WINDOW, charges_false_alarms, rankable
from segassess_region.boundary.metrics import DIAGONAL, WHOLE_DISTANCES
from segassess_report.methods import Method
from segassess_report.reading.study import Study, declared


class Standing(NamedTuple):
    """Named after the columns of the tables `ranking` and `overall`."""

    method: Method
    mean: float | None = None
    std: float | None = None
    pooled: float | None = None
    mean_low: float | None = None
    mean_high: float | None = None
    rank: int | None = None
    rank_low: int | None = None
    rank_high: int | None = None
    jarque_bera_p: float | None = None
    n_units: int = 0
    n_failed: int = 0
    n_omitted: int = 0
    n_false_alarms: int = 0
    best: bool = False
    difference: float | None = None  # from the leader, as the next four are
    difference_low: float | None = None
    difference_high: float | None = None
    paired_p: float | None = None
    within_margin: bool | None = None
    win_share: float | None = None
    held_out: float | None = None

    @property
    def behind(self) -> bool:
        """Whether the leader is separated from it."""
        return (self.rank_low or 1) > 1


class Standings(NamedTuple):
    level: str  # empty for the mean rank over several metrics, whose full names `metric` then lists
    cls: int | None  # None for the overall ranking
    metric: str
    better: str | None
    rows: list[Standing]  # best first
    n_units: int = 0  # in the leader's mean
    n_left_out: int = 0
    units_needed: int | None = None  # None unless `compare` tested these methods
    friedman_p: float | None = None
    n_classes: int = 1
    by_holm: bool = False  # the verdict is that of version 0.1.0
    unit: str = ""  # of the tests, as the tables call it
    more_units: int | None = 0  # that would settle the verdict; None if the leaders look equal
    n_cut: int = 0  # the images or groups that were cut into blocks

    @property
    def by_parts(self) -> bool:
        """Whether the tests took blocks or windows, and not the scores of images."""
        return self.unit in (BLOCK, WINDOW)

    @property
    def n_averaged(self) -> int:
        """The images or groups in the leader's mean."""
        return self.n_cut or self.n_units

    @property
    def tested(self) -> bool:
        return self.units_needed is not None

    @property
    def leader(self) -> Standing:
        return self.rows[0]

    @property
    def leaders(self) -> list[Method]:
        return [row.method for row in self.rows if row.rank == 1]

    @property
    def too_few(self) -> bool:
        """A rival's false alarms are units too, and may have made a test possible."""
        return self.n_units < (self.units_needed or 0) and not any(row.behind for row in self.rows)

    def of(self, method: Method) -> Standing | None:
        return next((row for row in self.rows if row.method == method), None)

    def pooled_leaders(self) -> list[Standing]:
        ranks = _ranks([row.pooled for row in self.rows], self.better)
        return [row for row, rank in zip(self.rows, ranks, strict=True) if rank == 1]


def primary_metrics(study: Study) -> list[tuple[str, str]]:
    """The levels and names of the only metrics that may name a winner."""
    if len(marked := study.look_up("ranking", primary=True)):
        return marked.select("level", "metric").unique(maintain_order=True).rows()
    return [(level, name) for level, name in default_primaries(study.tables) if study.has(level, f"{level}_total")][:1]


def primary_metric(study: Study) -> tuple[str, str] | None:
    return next(iter(primary_metrics(study)), None)


def per_image_primary(study: Study) -> tuple[str, str] | None:
    """The primary metric if the tables have it for each image, or else a default one that they have."""
    wanted = filter(None, (primary_metric(study), OBJECT_F1, DICE))
    return next(
        ((level, name) for level, name in wanted if any(study.scores(level, cls, name) for cls in study.classes)), None
    )


def primary_standings(study: Study, cls: int) -> Standings | None:
    primary = primary_metric(study)
    return standings(study, primary[0], cls, primary[1]) if primary else None


def primary_boards(study: Study) -> list[Standings]:
    """One for each class and primary metric."""
    found = (standings(study, level, cls, metric) for cls in study.classes for level, metric in primary_metrics(study))
    return [board for board in found if board]


def current_overall(study: Study) -> Standings | None:
    """None if it is out of date: a board that has a mean but was not tested is of other scores than `compare` saw."""
    tested = (board.tested for board in primary_boards(study) if board.leader.mean is not None)
    return overall_standings(study) if len(study.methods) == 1 or all(tested) else None


def overall_standings(study: Study, stratum: str = OVERALL) -> Standings | None:
    """Over all classes and primary metrics."""
    records = _compared(study, "overall", stratum).to_dicts()
    if not records:
        return None
    shared = records[0]
    level, _, metric = shared["metrics"].partition(":")
    if "," in metric:
        level, metric = "", shared["metrics"]
    found = _board(study, records, level, None, metric)._replace(n_classes=shared["n_classes"])
    return found if level else found._replace(better="lower")


def pair_tests(study: Study, board: Standings, stratum: str = OVERALL) -> pl.DataFrame:
    """The board's rows of the table `pairwise`."""
    return _compared(study, "pairwise", stratum, level=board.level, metric=board.metric, **{"class": board.cls})


def in_order(study: Study, cls: int, names: list[str] | pl.Series) -> list[Method]:
    """These methods as the leaderboard has them, so that rows are in one order throughout."""
    board = primary_standings(study, cls)
    places = {row.method: place for place, row in enumerate(board.rows)} if board else {}
    return sorted(study.styled(names), key=lambda method: places.get(method, len(places)))


def strata(study: Study) -> list[str]:
    names = study.rows("ranking").get_column("stratum", default=pl.Series([]))
    return [name for name in names.drop_nulls().unique(maintain_order=True) if name != OVERALL]


def standings(study: Study, level: str, cls: int, metric: str, stratum: str = OVERALL) -> Standings | None:
    """None if no table has the metric."""
    ranked = _compared(study, "ranking", stratum, level=level, metric=metric, **{"class": cls}).to_dicts()
    if stratum != OVERALL:
        return _tested(study, ranked, stratum) if ranked else None
    pooled = _pooled(study, level, cls, metric)
    # A mean over small windows estimates nothing: of them, only pooled scores are shown.
    described = None if study.unit == WINDOW else _described(study, level, cls, metric)
    found = _tested(study, ranked, stratum) if ranked else described
    if found and described and not _same_data(found, described):
        found = described
    if found and study.unit == WINDOW and (found.unit != WINDOW or {row.method.name for row in found.rows} < {*pooled}):
        found = None
    if found and study.references:  # beside means over all annotators, one's pooled score would mislead
        return found
    if not found and pooled and (known := declared(level, metric)):
        rows = [Standing(method) for method in study.styled(list(pooled))]
        found = _ordered(Standings(level, cls, metric, known.better, rows), [pooled[row.method.name] for row in rows])
    return found and found._replace(rows=[row._replace(pooled=pooled.get(row.method.name)) for row in found.rows])


def _compared(study: Study, name: str, stratum: str, **keys: object) -> pl.DataFrame:
    if name in study.tables and "stratum" in study.tables[name].columns:
        keys["stratum"] = stratum
    return study.look_up(name, **keys) if keys else study.rows(name)


def _board(study: Study, records: list[dict], level: str, cls: int | None, metric: str) -> Standings:
    records = sorted(records, key=lambda record: record["rank"] or math.inf)
    rows = [
        Standing(study.methods[record["method"]], **{key: record[key] for key in Standing._fields[1:] if key in record})
        for record in records
    ]
    known = declared(level, metric) if level else None
    shared = {key: records[0][key] for key in Standings._fields[5:] if key in records[0]}
    shared["n_left_out"] = min(record.get("n_left_out", 0) for record in records)
    if shared.get("unit") == BLOCK:
        shared["n_cut"] = len({study.groups.get(image, image) for image in study.images})
    return Standings(level, cls, metric, known.better if known else _direction(rows), rows, **shared)


def _tested(study: Study, records: list[dict], stratum: str) -> Standings:
    found = _board(study, records, *(records[0][key] for key in ("level", "class", "metric")))
    if "best" in records[0]:
        return found
    tests = pair_tests(study, found, stratum)
    if len(tests) != math.comb(len(records), 2):
        return _ordered(found._replace(units_needed=None), [row.mean for row in found.rows])
    return _from_format_1(found, tests) if len(tests) and found.leaders else found


def _from_format_1(board: Standings, tests: pl.DataFrame) -> Standings:
    """Its ranking has no verdict, which lay in the pairs that Holm's correction separated."""
    rank = {row.method.name: row.rank or 0 for row in board.rows}
    wins = {(better, b if better == a else a) for a, b, better in tests["method_a", "method_b", "better"].rows()}
    wins = {(winner, loser) for winner, loser in wins if winner and rank[winner] < rank[loser]}
    rows = []
    for row in board.rows:
        name = row.method.name
        above, below = sum(loser == name for _, loser in wins), sum(winner == name for winner, _ in wins)
        low = 1 + above if (board.leader.method.name, name) in wins else 1
        rows.append(row._replace(rank_low=low, rank_high=len(rank) - below, best=below == len(rank) - 1))
    return board._replace(rows=rows, by_holm=True)


def _direction(rows: list[Standing]) -> str | None:
    """Of a metric that only `compare` knew, from the order that it gave."""
    if rows[0].rank is None or rows[0].mean is None or rows[-1].mean is None:
        return None
    return "higher" if rows[0].mean >= rows[-1].mean else "lower"


def _described(study: Study, level: str, cls: int, metric: str) -> Standings | None:
    scores = study.scores(level, cls, metric)
    if not scores:
        return None
    place, known = scores.place(metric), scores.metrics[metric]
    values = scores.values[place]
    units = study.unit_values(scores, rankable(values[None])[0])
    means = [float(own.mean()) if len(own) else None for own in units]
    finite, failures = ~np.isinf(values).any(axis=1), scores.failed[place].sum(axis=1)
    alarms = (scores.false_alarms & ~np.isnan(values)).sum(axis=1) * charges_false_alarms(known)
    rows = [
        Standing(
            study.methods[name],
            mean=means[index] if finite[index] else None,
            std=float(units[index].std(ddof=1)) if finite[index] and len(units[index]) > 1 else None,
            n_failed=int(failures[index]),
            n_false_alarms=int(alarms[index]),
        )
        for index, name in enumerate(scores.methods)
    ]
    left_out = len(study.images) - int((~np.isnan(values)).sum(axis=1).max())
    found = _ordered(Standings(level, cls, metric, known.better, rows, n_left_out=left_out), means)
    return found._replace(n_units=len(units[scores.methods.index(found.leader.method.name)]))


def _same_data(tested: Standings, described: Standings) -> bool:
    """Tests say nothing about methods or scores that `compare` never saw."""
    ours, theirs = ({row.method.name: row.mean or 0.0 for row in each.rows} for each in (tested, described))
    return ours.keys() == theirs.keys() and all(np.isclose(ours[name], theirs[name], 1e-6, 1e-9) for name in ours)


def _pooled(study: Study, level: str, cls: int, metric: str) -> dict[str, float | None]:
    feature, _, column = metric.rpartition(":")
    totals = study.look_up(f"{level}_total", **{"class": cls}, **({"feature": feature} if level == "histogram" else {}))
    pooled = {row["method"]: row[column] for row in totals.to_dicts() if column in row}
    if column.removeprefix("matched_") in WHOLE_DISTANCES and (scores := study.scores(level, cls, metric)):
        # Format 1 has no diagonal, and its totals pass over the images where a method failed.
        failures = dict(zip(scores.methods, np.isinf(scores.of(metric)).any(axis=1), strict=True))
        old = (row["method"] for row in totals.to_dicts() if row.get(DIAGONAL) is None)
        pooled |= {method: None for method in old if failures.get(method)}
    return pooled


def _ordered(found: Standings, values: list[float | None]) -> Standings:
    ranks = _ranks(values, found.better)
    rows = [row._replace(rank=rank, rank_low=None, rank_high=None) for row, rank in zip(found.rows, ranks, strict=True)]
    return found._replace(rows=sorted(rows, key=lambda row: row.rank or len(rows) + 1))


def _ranks(values: list[float | None], better: str | None) -> list[int | None]:
    """1 is best; values that differ only by rounding share a rank."""
    sign = 1 if better == "higher" else -1
    known = sign * np.array([value for value in values if value is not None])
    return [
        None if value is None or not better else 1 + int((known > sign * value + 1e-12 * abs(value)).sum())
        for value in values
    ]
