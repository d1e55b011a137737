"""What every metric means, and how the results were made."""

import math
from collections.abc import Iterator

from segassess_common.metrics import Metric, metrics_of
from segassess_common.tables.scores import LEVELS
from segassess_report.blocks import Block, Folded, Heading, Paragraph, Table
from segassess_report.paragraph import option_rows, paragraph
from segassess_report.reading.study import Study
from segassess_report.sections.scores import TITLES
from segassess_report.words import code, counted

HISTOGRAM_SYMBOLS = "p is the histogram of a feature in the ground truth, and q in the prediction."


def blocks(study: Study) -> Iterator[Block]:
    yield Heading("For your paper")
    yield Paragraph(paragraph(study), "quotable")
    if settings := option_rows(study):
        yield Folded("All options", [Table(["Option", "Value"], settings, "", 2)])
    levels = {level: metrics for level in LEVELS if (metrics := _metrics(study, level))}
    if levels:
        yield Heading("What the metrics mean")
    for level, metrics in levels.items():
        rows = [[code(each.name), each.meaning, each.better or "neither", _bounds(each)] for each in metrics]
        caption = HISTOGRAM_SYMBOLS if level == "histogram" else ""
        table = Table(["Metric", "Meaning", "Better", "Range"], rows, caption, 2)
        yield Folded(f"{TITLES[level]}: {counted(len(metrics), 'metric')}", [table])


def _metrics(study: Study, level: str) -> list[Metric]:
    name = next(filter(study.has, (f"{level}_total", level)), None)
    if name:
        present = set(study.tables[name].columns)
    else:
        ranked = study.rows("ranking", level=level)
        present = {metric.rpartition(":")[2] for metric in ranked["metric"]} if len(ranked) else set()
    return [metric for metric in metrics_of(level).values() if metric.name in present]


def _bounds(metric: Metric) -> str:
    low, high = (f"{bound:.3g}".replace("-", "−") for bound in metric.bounds)
    return f"{low} to {high}".replace("inf", "∞") if any(map(math.isfinite, metric.bounds)) else "any"
