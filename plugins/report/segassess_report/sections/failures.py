"""How each method fails: its kinds of error, the sizes that it misses, and the classes that it confuses."""

from collections.abc import Iterator

import polars as pl
from markupsafe import Markup

from segassess_report.blocks import Block, Bullets, Cell, Figure, Folded, Heading, Paragraph, Table, shaded_cell
from segassess_report.plots.bars import Bars, bar_sheet
from segassess_report.plots.curves import Chart, Curve, curve_sheet
from segassess_report.plots.panels import linear_axis, log_axis
from segassess_report.reading.failures import Faults, Recall, faults, images_with_false_alarms, recall_by_size
from segassess_report.reading.fates import COLOURS, MATCHED, MERGED, MISSED, NAMES, SPLIT, SPURIOUS
from segassess_report.reading.matches import headline_rule
from segassess_report.reading.study import Study
from segassess_report.sections import bias, types
from segassess_report.sections.classes import for_each_class
from segassess_report.words import counted, listed, percent, plural, prose, say

NOTABLE_GAP = 0.15  # in recall, between the smallest and the largest objects
MOST_PROFILES = 6
MOST_CLASSES_CONFUSED = 12


def blocks(study: Study) -> Iterator[Block]:
    yield from types.blocks(study)
    yield from for_each_class(study, lambda cls: [*_errors(study, cls), *bias.blocks(study, cls)])
    yield from _confusion(study)


def _errors(study: Study, cls: int) -> Iterator[Block]:
    found, recalls = faults(study, cls), recall_by_size(study, cls)
    if found or recalls:
        yield Heading("Kinds of error")
    if found:
        by_method = {recall.method: recall for recall in recalls}
        alarms, blank = images_with_false_alarms(study, cls)
        in_blank = {name: _in_blank_images(count, blank, study.noun) for name, count in alarms.items()}
        profiles = Bullets(
            [
                prose(_profile(each), _by_size(by_method.get(each.method)), in_blank.get(each.method.name, ""))
                for each in found
            ]
        )
        yield profiles if len(found) <= MOST_PROFILES else Folded("Each method in words", [profiles])
        yield _fates_figure(study, found)
    if recalls:
        yield _recall_figure(study, recalls)


def _fates_figure(study: Study, found: list[Faults]) -> Figure:
    from_objects = all(each.from_objects for each in found)
    fates = (MATCHED, MISSED, SPLIT, MERGED) if any(each.from_objects for each in found) else (MATCHED, MISSED)
    counts = {fate: [each.true[fate] for each in found] for fate in fates}
    counts[SPURIOUS] = [each.predicted[SPURIOUS] for each in found]
    charts = [
        Bars(
            NAMES[fate].capitalize(),
            "predictions" if fate == SPURIOUS else "true objects",
            own,
            [f"{count:,}" for count in own],
            COLOURS[fate],
        )
        for fate, own in counts.items()
    ]
    caption = f"Counts over all {plural(study.noun)}, with one fate for each object. "
    caption += f"A match needs {headline_rule(study)}. " + (
        "An object that takes part in a merge or a split counts there, whether or not it has a match."
        if from_objects
        else "Where the objects table is lacking, splits and merges are not told from the rest."
    )
    return Figure("errors", "Errors by kind.", caption, bar_sheet([each.method for each in found], charts))


def _profile(each: Faults) -> Markup:
    if not each.n_pred:
        return say("{} found nothing; the ground truth has {}.", each.method, counted(each.n_gt, "object"))
    if not each.n_gt:
        return say("{} predicts {} where the ground truth has none.", each.method, counted(each.n_pred, "object"))
    verbs = {MISSED: "misses", SPLIT: "splits", MERGED: "merges"}
    errors = [f"{verb} {percent(each.true[fate] / each.n_gt)}" for fate, verb in verbs.items() if each.true[fate]]
    spurious = (
        f"{percent(each.predicted[SPURIOUS] / each.n_pred)} of its {each.n_pred:,} predictions are"
        if each.predicted[SPURIOUS]
        else "none of its predictions is"
    )
    true = counted(each.n_gt, "true object")
    text = say("{} {} of the {}, and {} spurious.", each.method, listed(errors or ["misses none"]), true, spurious)
    rescued = each.tp - each.true[MATCHED]
    if not rescued:
        return text
    return prose(text, f"Of the split and merged, {rescued:,} still {'has' if rescued == 1 else 'have'} a match.")


def _by_size(recall: Recall | None) -> str:
    if recall is None or abs(recall.share[0] - recall.share[-1]) < NOTABLE_GAP:
        return ""
    return (
        f"It finds {percent(recall.share[0])} of the smallest objects and {percent(recall.share[-1])} of the largest."
    )


def _in_blank_images(alarms: int, blank: int, noun: str) -> str:
    return f"It predicts objects in {alarms:,} of the {counted(blank, noun)} without any." if alarms else ""


def _recall_figure(study: Study, recalls: list[Recall]) -> Figure:
    unit = "voxels" if "z_start" in study.tables["objects"].columns else "pixels"
    x_axis = log_axis(min(recall.size[0] for recall in recalls), max(recall.size[-1] for recall in recalls))
    y_axis = linear_axis(0, 1)
    chart = Chart(
        "Share of the true objects that were found",
        None,
        f"size of the true object, in {unit}",
        x_axis,
        [Curve(recall.size, recall.share, recall.method.colour, recall.method.marker) for recall in recalls],
        y_axis._replace(ticks={tick: percent(tick) for tick in y_axis.ticks}),
    )
    sheet = curve_sheet([chart], [recall.method for recall in recalls], columns=1)
    caption = "Each point is a bin of about equally many true objects, drawn at their median size."
    return Figure("recall-by-size", "Recall by object size.", caption, sheet)


def _confusion(study: Study) -> Iterator[Block]:
    name = next(filter(study.has, ("confusion_total", "confusion")), None)
    if not name:
        return
    # Where objects of two classes overlap, a method has no matrix.
    rows_known = study.rows(name).filter(pl.col("pixels").null_count().over("method") == 0)
    if rows_known.is_empty():
        return
    pixels = rows_known.group_by("method", "gt_class", "pred_class").agg(pl.col("pixels").sum())
    pixels = pixels.with_columns(share=pl.col("pixels") / pl.col("pixels").sum().over("method", "gt_class"))
    sizes = pixels.group_by("gt_class").agg(pl.col("pixels").sum()).sort("pixels", "gt_class", descending=[True, False])
    rest = min(pixels["gt_class"])  # the pixels of no class
    classes = sorted({rest, *sizes["gt_class"][:MOST_CLASSES_CONFUSED]})
    yield Heading("Class confusion")
    cut = f" These are the largest of {len(sizes) - 1} classes." if len(classes) < len(sizes) else ""
    yield Paragraph(f"Each row shows what became of the pixels of one true class.{cut}")
    if set(study.classes) - set(sizes["gt_class"]):
        yield Paragraph("Classes that overlap are shown by the values that make them up.", "note")
    titles = ["background" if cls == rest else study.class_names.get(cls) or str(cls) for cls in classes]
    for method in study.styled(pixels["method"]):
        own = pixels.filter(method=method.name).fill_nan(None)
        shares = {(true, predicted): share for true, predicted, share in own.drop("method", "pixels").iter_rows()}
        rows: list[list[Cell]] = [
            [title, *(shaded_cell(percent(shares.get((true, cls))), shares.get((true, cls)) or 0) for cls in classes)]
            for true, title in zip(classes, titles, strict=True)
        ]
        yield Table(["True ↓ Predicted →", *titles], rows, say("{}", method))
