"""The bias that each method puts into the features."""

from collections.abc import Iterator

import numpy as np

from segassess_report.blocks import Block, Cell, Figure, Folded, Heading, Paragraph, Table, shaded_cell
from segassess_report.methods import TRUTH
from segassess_report.plots.agreement import MOST_DOTS, Agreement, agreement_sheet
from segassess_report.plots.violins import Violins, violin_sheet
from segassess_report.reading.bias import Bias, distortions, feature_bias
from segassess_report.reading.standings import in_order
from segassess_report.reading.study import Study
from segassess_report.reading.titles import feature_title
from segassess_report.words import UNDEFINED, code, number, percent, say

AGREEMENT_COLUMNS = 4
AGREEMENT_ROWS = 6  # so that a figure fits on a printed page
MOST_METHODS_PLOTTED = 12


def blocks(study: Study, cls: int) -> Iterator[Block]:
    bias, distorted = feature_bias(study, cls), distortions(study, cls)
    if bias or distorted:
        yield Heading("Bias in the features")
    if bias:
        unit = study.distance_unit("features_images")
        yield Paragraph(
            "What you would measure with each method’s masks. The distributions take in missed and spurious objects; "
            "the matched objects show the error of the outlines alone."
            + (f" Lengths and areas are in {unit}." if unit else "")
        )
        yield _distributions(study, bias)
        yield _shift_table(bias)
        yield from _bland_altman(study, bias)
    if distorted:
        tables = list(_distortion_tables(study, cls, distorted))
        yield from [Folded("The most distorted features", tables)] if bias else tables


def _distributions(study: Study, bias: Bias) -> Figure:
    charts = [
        Violins(feature_title(study, name), "", [true, *bias.predicted[name]]) for name, true in bias.true.items()
    ]
    caption = (
        "All objects, pooled. The thin outline repeats the ground truth’s distribution. The outermost 1% "
        "at either end may be cut off."
    )
    sheet = violin_sheet([TRUTH, *bias.methods], charts, against_first=True)
    return Figure("feature-distributions", "Feature distributions.", caption, sheet)


def _shift_table(bias: Bias) -> Table:
    rows: list[list[Cell]] = [[TRUTH, *(number(_median(true)) for true in bias.true.values())]]
    for index, method in enumerate(bias.methods):
        cells = [_shift(true, bias.predicted[name][index]) for name, true in bias.true.items()]
        if bias.matched:
            cells = [
                say('{} <span class="muted">({})</span>', cell, _matched_shift(column[index]))
                for cell, column in zip(cells, bias.matched.values(), strict=True)
            ]
        rows.append([method, *cells])
    caption = "The true median, and how far each method’s lies from it"
    caption += "; in brackets, the same among matched objects only." if bias.matched else "."
    return Table(["Method", *map(code, bias.true)], rows, caption)


def _median(values: np.ndarray) -> float | None:
    finite = values[np.isfinite(values)]
    return float(np.median(finite)) if len(finite) else None


def _shift(true: np.ndarray, predicted: np.ndarray) -> str:
    """In percent; but a feature that can be negative has no natural zero, and gets a plain difference."""
    ours, theirs = _median(true), _median(predicted)
    if ours is None or theirs is None:
        return UNDEFINED
    if ours > 0 and np.nanmin(true) >= 0:
        return percent(theirs / ours - 1, signed=True)
    return number(theirs - ours, signed=True)


def _matched_shift(agreement: Agreement) -> str:
    return _shift(agreement.true, agreement.predicted)


def _bland_altman(study: Study, bias: Bias) -> Iterator[Figure]:
    plotted = min(len(bias.methods), MOST_METHODS_PLOTTED) if bias.matched else 0
    shown = list(bias.matched.items())[:AGREEMENT_COLUMNS]
    features = {feature_title(study, name): column[:plotted] for name, column in shown}
    caption = (
        "Upward is the method’s value less the true one. The solid line is the mean difference, and the dashed ones "
        f"lie 1.96 standard deviations from it. The lines come from all matches; at most {MOST_DOTS} are drawn, "
        "without far outliers."
    )
    if plotted < len(bias.methods):
        caption += f" These are the first {plotted} methods."
    for part, start in enumerate(range(0, plotted, AGREEMENT_ROWS), 1):
        rows = slice(start, min(start + AGREEMENT_ROWS, plotted))
        sheet = agreement_sheet(bias.methods, features, rows)
        title = "Bland–Altman plots of the matched objects" + (", continued." if start else ".")
        yield Figure(f"bland-altman-{part}" if start else "bland-altman", title, "" if start else caption, sheet)


def _distortion_tables(study: Study, cls: int, distorted: dict[str, dict[str, float | None]]) -> Iterator[Table]:
    methods = in_order(study, cls, [name for distances in distorted.values() for name in distances])
    caption = (
        "Kolmogorov–Smirnov distance between the true and the predicted values of all objects, from 0 (alike) to 1 "
        "(apart), for the features where it is greatest."
    )
    names = list(distorted)
    for start in range(0, len(names), 5):
        part = names[start : start + 5]
        values = [[distorted[name].get(method.name) for name in part] for method in methods]
        rows: list[list[Cell]] = [
            [method, *(shaded_cell(number(value), value or 0) for value in own)]
            for method, own in zip(methods, values, strict=True)
        ]
        yield Table(["Method", *map(code, part)], rows, "" if start else caption)
