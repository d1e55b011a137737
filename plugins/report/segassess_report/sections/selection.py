"""Which metrics carry the information."""

from collections.abc import Iterator

import polars as pl

from segassess_common.tables.scores import LEVELS
from segassess_report.blocks import Block, Figure, Heading, Paragraph
from segassess_report.plots.loadings import Components, loading_sheet
from segassess_report.reading.headlines import selected_metrics, too_few_to_select
from segassess_report.reading.study import Study
from segassess_report.reading.titles import metric_title
from segassess_report.sections.classes import for_each_class
from segassess_report.sections.scores import TITLES, levels_in_order
from segassess_report.words import code, counted, listed, percent, plural, prose, say

MOST_METRICS = 24
MOST_COMPONENTS = 8


def blocks(study: Study) -> Iterator[Block]:
    if not study.has("selection"):
        return
    if too_few_to_select(study):
        yield Paragraph(
            f"With so few {plural(study.noun)} and methods, any choice among the metrics would be arbitrary."
        )
        return
    yield Paragraph(
        "Most metrics repeat one another. A principal component analysis of the scores finds a few that between them "
        f"describe how the {plural(study.noun)} and methods vary. It says which metrics differ, not which matter for "
        "your question."
    )
    yield from for_each_class(
        study, lambda cls: (block for level in levels_in_order(study) for block in _level(study, level, cls))
    )


def _level(study: Study, level: str, cls: int) -> Iterator[Block]:
    ranked = study.rows("selection", cls, level=level).sort("rank", "metric")
    if not len(ranked):
        return
    variance = study.rows("selection_components", cls, level=level)
    dropped = study.rows("selection_dropped", cls, level=level)
    yield Heading(TITLES[level])
    yield Paragraph(
        prose(
            _explained(variance.filter("leading"), len(ranked)) if len(variance) else "",
            say("Selected: {}.", listed(map(code, selected_metrics(study, level, cls)), 8)),
            say("Left out as constant or undefined: {}.", listed(map(code, dropped["metric"]))) if len(dropped) else "",
        )
    )
    if components := _components(study, level, cls):
        by = "a CatBoost classifier of the methods" if ranked["ranked_by"][0] == "catboost" else "their loadings"
        caption = f"Metrics are in order of importance, by {by}."
        if len(ranked) > MOST_METRICS:
            caption += f" These are {MOST_METRICS} of {len(ranked):,}."
        sheet = loading_sheet(components)
        yield Figure(f"selection-{level}", "Variance and loadings.", caption, sheet)


def _explained(leading: pl.DataFrame, metrics: int) -> str:
    share = percent(leading["variance_percent"].to_numpy().sum() / 100)
    verb = "explains" if len(leading) == 1 else "explain"
    return f"{counted(len(leading), 'component')} {verb} {share} of the variance of {counted(metrics, 'metric')}."


def weight_figures(study: Study) -> Iterator[Block]:
    """The heat maps of Goyal et al., which are only saved."""

    def of_class(cls: int) -> Iterator[Figure]:
        for level in LEVELS:
            if components := _components(study, level, cls):
                yield Figure(f"importance-{level}", "", "", loading_sheet(components, weighted=True))

    if not too_few_to_select(study):
        yield from for_each_class(study, of_class)


def _components(study: Study, level: str, cls: int) -> Components | None:
    """Of many metrics, the first that were selected and the most important of the rest."""
    ranked, variance, loadings = (
        study.rows(name, cls, level=level) for name in ("selection", "selection_components", "selection_loadings")
    )
    if not (len(ranked) and len(variance) and len(loadings)):
        return None
    ranked = ranked.sort("rank", "metric")
    always_shown = pl.col("selected") & (pl.col("selected").cum_sum() <= MOST_METRICS // 2)
    shown = ranked.sort(always_shown, descending=True, maintain_order=True).head(MOST_METRICS).sort("rank", "metric")
    loadings = loadings.filter(pl.col("component") <= MOST_COMPONENTS).sort("component")
    wide = loadings.pivot("component", index="metric", values="loading")
    matrix = shown.select("metric").join(wide, on="metric", maintain_order="left").drop("metric").to_numpy()
    shares = variance.sort("component")["variance_percent"].to_numpy()[: matrix.shape[1]] / 100
    titles = [metric_title(study, level, name) for name in shown["metric"]]
    return Components(shares, titles, matrix, shown["importance"].to_numpy(), list(shown["selected"]))
