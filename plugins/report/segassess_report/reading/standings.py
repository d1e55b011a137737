"""How the methods stand on one metric: with the tests of `compare` if it ran, else as bare means."""

import math
from typing import NamedTuple

import numpy as np
import polars as pl

from segassess_common.tables.scores import DEFAULT_PRIMARIES, OVERALL
from segassess_report.methods import Method
from segassess_report.reading.study import Study, declared


class Standing(NamedTuple):
    """Named after the columns of the ranking table."""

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
    n_failed: int = 0


class Duel(NamedTuple):
    """A paired test, as its `first` method sees it."""

    first: Method
    second: Method
    difference: float | None
    wins: int | None
    losses: int | None
    wilcoxon_p: float | None
    holm_p: float | None
    tukey_p: float | None
    better: str | None

    @property
    def won(self) -> bool:
        return self.better == self.first.name

    @property
    def lost(self) -> bool:
        return self.better == self.second.name

    def turned(self) -> "Duel":
        difference = None if self.difference is None else -self.difference
        return Duel(self.second, self.first, difference, self.losses, self.wins, *self[5:])


class Standings(NamedTuple):
    level: str
    cls: int
    metric: str
    better: str | None
    rows: list[Standing]  # best first
    n_units: int = 0
    n_left_out: int = 0
    duels: dict[tuple[str, str], Duel] = {}  # noqa: RUF012  both ways round; empty unless `with_duels` found tests
    tests: pl.DataFrame | None = None  # the rows of the pairwise table
    units_needed: int | None = None
    friedman_p: float | None = None

    @property
    def leader(self) -> Standing:
        return self.rows[0]

    @property
    def leaders(self) -> list[Method]:
        return [row.method for row in self.rows if row.rank == 1]

    @property
    def too_few(self) -> bool:
        return self.n_units < (self.units_needed or 0)

    def of(self, method: Method) -> Standing | None:
        return next((row for row in self.rows if row.method == method), None)

    def duels_of(self, method: Method) -> list[Duel]:
        pairs = ((method.name, row.method.name) for row in self.rows)
        return [self.duels[pair] for pair in pairs if pair in self.duels]

    def pairs(self) -> list[Duel]:
        """Each test once, seen from the method with the better mean."""
        return [duel for place, row in enumerate(self.rows) for duel in self.duels_of(row.method)[place:]]

    def with_duels(self) -> "Standings":
        """They grow with the square of the methods, and few of the metrics need them."""
        methods, duels = {row.method.name: row.method for row in self.rows}, {}
        if self.tests is not None and len(self.tests):
            for a, b, *results in self.tests.select("method_a", "method_b", *Duel._fields[2:]).iter_rows():
                duels[a, b] = Duel(methods[a], methods[b], *results)
                duels[b, a] = duels[a, b].turned()
        return self._replace(duels=duels)

    def pooled_leaders(self) -> list[Standing]:
        ranks = _ranks([row.pooled for row in self.rows], self.better)
        return [row for row, rank in zip(self.rows, ranks, strict=True) if rank == 1]


def primary_metric(study: Study) -> tuple[str, str] | None:
    """The level and name of the only metric that may name a winner."""
    if marked := study.look_up("ranking", primary=True).head(1).to_dicts():
        return marked[0]["level"], marked[0]["metric"]
    return next(((level, name) for level, name in DEFAULT_PRIMARIES if study.has(level, f"{level}_total")), None)


def primary_standings(study: Study, cls: int) -> Standings | None:
    primary = primary_metric(study)
    return standings(study, primary[0], cls, primary[1]) if primary else None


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
    ranked = _compared(study, "ranking", level, cls, metric, stratum).to_dicts()
    if stratum != OVERALL:
        return _tested(study, ranked, stratum) if ranked else None
    described = _described(study, level, cls, metric)
    found = _tested(study, ranked, stratum) if ranked else described
    if found and described and not _same_data(found, described):
        found = described
    pooled = _pooled(study, level, cls, metric)
    if not found and pooled and (known := declared(level, metric)):
        rows = [Standing(method) for method in study.styled(list(pooled))]
        found = _ordered(Standings(level, cls, metric, known.better, rows), [pooled[row.method.name] for row in rows])
    return found and found._replace(rows=[row._replace(pooled=pooled.get(row.method.name)) for row in found.rows])


def _compared(study: Study, name: str, level: str, cls: int, metric: str, stratum: str) -> pl.DataFrame:
    keys = {"level": level, "class": cls, "metric": metric}
    if name in study.tables and "stratum" in study.tables[name].columns:
        keys["stratum"] = stratum
    return study.look_up(name, **keys)


def _tested(study: Study, ranked: list[dict], stratum: str) -> Standings:
    records = sorted(ranked, key=lambda record: record["rank"] or math.inf)
    shared = records[0]
    level, cls, metric = shared["level"], shared["class"], shared["metric"]
    rows = [
        Standing(study.methods[record["method"]], **{key: record[key] for key in Standing._fields[1:] if key in record})
        for record in records
    ]
    tests = _compared(study, "pairwise", level, cls, metric, stratum)
    known = declared(level, metric)
    found = Standings(level, cls, metric, known.better if known else _direction(rows), rows)
    found = found._replace(n_units=shared["n_units"], n_left_out=shared["n_left_out"])
    if len(tests) != math.comb(len(rows), 2):  # such as rankings that were made apart, and stacked
        return _ordered(found, [row.mean for row in rows])
    return found._replace(tests=tests, units_needed=shared["units_needed"], friedman_p=shared["friedman_p"])


def _direction(rows: list[Standing]) -> str | None:
    """Of a metric that only `compare` knew, from the order that it gave."""
    if rows[0].rank is None or rows[0].mean is None or rows[-1].mean is None:
        return None
    return "higher" if rows[0].mean >= rows[-1].mean else "lower"


def _described(study: Study, level: str, cls: int, metric: str) -> Standings | None:
    scores = study.scores(level, cls, metric)
    if not scores:
        return None
    values = study.unit_values(scores, metric)
    count = values.shape[1]
    failures = scores.failed[scores.place(metric)].sum(axis=1)
    rows = [
        Standing(
            study.methods[name],
            mean=float(own.mean()) if count else None,
            std=float(own.std(ddof=1)) if count > 1 else None,
            n_failed=int(failed),
        )
        for name, own, failed in zip(scores.methods, values, failures, strict=True)
    ]
    left_out = len(study.images) - scores.of(metric).shape[1]
    found = Standings(level, cls, metric, scores.metrics[metric].better, rows, count, left_out)
    return _ordered(found, [row.mean for row in rows])


def _same_data(tested: Standings, described: Standings) -> bool:
    """Tests say nothing about methods or scores that `compare` never saw."""
    ours, theirs = ({row.method.name: row.mean or 0.0 for row in each.rows} for each in (tested, described))
    return ours.keys() == theirs.keys() and all(np.isclose(ours[name], theirs[name], 1e-6, 1e-9) for name in ours)


def _pooled(study: Study, level: str, cls: int, metric: str) -> dict[str, float | None]:
    feature, _, column = metric.rpartition(":")
    totals = study.look_up(f"{level}_total", **{"class": cls}, **({"feature": feature} if level == "histogram" else {}))
    return {row["method"]: row[column] for row in totals.to_dicts() if column in row}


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
