"""Where the methods disagree, and the numbers behind the provisional pick, image by image."""

import itertools
import math
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from segassess_common.collection.dataset import Case
from segassess_common.parallel import map_threads, worker_count
from segassess_report.blocks import Block, Cell, Figure, Heading, Key, Paragraph, Picture, Pictures, Table
from segassess_report.gallery.consensus import consensus_mask
from segassess_report.gallery.overviews import KEY, LARGEST_SIDE, Overview, overview
from segassess_report.gallery.scenes import Drawing, Scene, scale_of
from segassess_report.methods import Method
from segassess_report.plots.curves import Chart, Curve, curve_sheet
from segassess_report.plots.panels import log_axis
from segassess_report.reading.candidates import ORDERS, disagreements, picks, recommended
from segassess_report.reading.fates import COLOURS
from segassess_report.reading.study import WITH_TRUTH, Study
from segassess_report.sections.answered import followed
from segassess_report.sections.gallery import HOW_TO_EXPLORE
from segassess_report.words import UNDEFINED, code, counted, number, percent, prose, quoted, say

IN_DETAIL = 3  # images, unless the user names some
MOST_MASKS = 16  # of each
MOST_PICTURES = 240  # images beyond these get their numbers alone
MOST_DISPUTED = 8
DISPUTED_PIXELS = 12 * LARGEST_SIDE**2  # at most so many are read to draw them
FORMULAS = {  # by how an image was judged, its formula and the columns that decide
    "objects": ("score = edge_fit × agreement", ("edge_fit", "agreement", "family")),
    "thresholds": (
        "score = edge_fit × smoothness × contrast × (3 + consensus_dice) / 4",
        ("edge_fit", "smoothness", "contrast", "consensus_dice", "edge_strength"),
    ),
    "foreground": (
        "score = edge_fit × smoothness × (3 + consensus_dice) / 4",
        ("edge_fit", "smoothness", "consensus_dice"),
    ),
}


def blocks(study: Study) -> Iterator[Block]:
    if not study.has(*ORDERS):
        return
    dataset, apart = study.dataset, disagreements(study)
    cases, detailed = _cases(study, apart), detailed_cases(study)
    threads = worker_count(dataset.options.workers) if dataset else 1
    if cases:
        note = "Colours show where a mask differs from most of the others, not who is right."
        yield Paragraph(prose(note, HOW_TO_EXPLORE))
        yield Key({meaning: COLOURS[outcome] for meaning, outcome in KEY.items()}, note)
    if len(detailed) < len(apart):
        chosen = study.has(*WITH_TRUTH) or apart.keys() & study.asked
        yield from () if chosen else _most_disputed(study, cases, apart, threads)
        share = f"{len(detailed):,} of the {len(apart):,} images"
        yield Paragraph(say("These are the masks of {}. Name others with {}.", share, code("--show")), "note")
    room = MOST_PICTURES // min(len(study.methods), MOST_MASKS)
    for index, image in enumerate(detailed, 1):
        if index == room + 1 and cases:
            yield Paragraph("To keep the page small, the remaining images have only their numbers.", "note")
        yield from _detail(study, image, cases.get(image) if index <= room else None, index, threads)


def detailed_cases(study: Study) -> dict[str, Case | None]:
    """The images whose every mask is shown, in the order of their figures' numbers."""
    apart = disagreements(study) if study.has(*ORDERS) else {}
    asked, cases = [image for image in study.asked if image in apart], _cases(study, apart)
    images = asked or _spread(list(apart), 1 if study.has(*WITH_TRUTH) else IN_DETAIL)
    return {image: cases.get(image) for image in images}


def _cases(study: Study, images: Collection[str]) -> dict[str, Case]:
    by_name = {case.name: case for case in study.dataset.cases} if study.dataset and images else {}
    partners = study.partners(sorted(images), list(by_name)) if by_name else {}
    return {image: by_name[name] for image, name in partners.items()}


def _detail(study: Study, image: str, case: Case | None, index: int, threads: int) -> Iterator[Block]:
    yield Heading(quoted(image))
    evidence = _evidence(study, image)
    methods = [study.methods[name] for name in evidence["method"]]
    if case:
        yield from _overlays(study, image, case, evidence, methods, index, threads)
    yield _evidence_table(evidence, methods)
    if index <= IN_DETAIL and not _by_object(evidence):  # PARSEG sees no objects
        yield from _psi_curves(study, image, methods, index)


def _spread(images: list[str], count: int) -> list[str]:
    return [images[index] for index in np.linspace(0, len(images) - 1, min(count, len(images))).round().astype(int)]


def _most_disputed(
    study: Study, cases: dict[str, Case], apart: dict[str, float | None], threads: int
) -> Iterator[Block]:
    chosen = recommended(study)
    images = [image for image in apart if image in cases and chosen.get(image) in cases[image].predictions]
    pixels = (min(math.prod(cases[i].shape[1:]), LARGEST_SIDE**2) * len(cases[i].predictions) for i in images)
    affordable = sum(total <= DISPUTED_PIXELS for total in itertools.accumulate(pixels))
    evidence = {image: _evidence(study, image) for image in images[: min(affordable, MOST_DISPUTED)]}
    shown = {image: _with_masks(cases[image], evidence[image], chosen[image]) for image in evidence}
    views = map_threads(
        lambda image: _view(cases[image], evidence[image], shown[image], 1, only_first=True), list(evidence), threads
    )
    pictures = []
    for image, view in zip(evidence, views, strict=True):
        title = say("{}: {}", quoted(image), study.methods[chosen[image]])
        caption = f"disagreement {number(apart[image])}" + (f"; {view.place}" if view.place else "")
        scene = _scene(study, cases[image], evidence[image], shown[image], view)
        pictures.append(Picture(view.image, view.overlays[0], title, caption, scene, chosen[image]))
    if pictures:
        which = f" of the {counted(len(pictures), 'most disputed image')}" if len(pictures) < len(chosen) else ""
        yield Heading(("The recommended masks" if followed(study) else "The provisional picks") + which)
        yield Pictures("recommended", "", pictures)


def _evidence(study: Study, image: str) -> pl.DataFrame:
    """A row for each mask of an image, best first: what made the pick, or without one what the other tables say."""
    if study.has("recommend"):
        rows = picks(study, image=image)
        _, columns = FORMULAS[rows["judged_as"][0]]
        return rows.select("method", "judged_as", "recommended", "note", "rank", "score", *columns, "foreground")
    parts = []
    if study.has("parseg"):
        parseg = study.rows("parseg", image=image).sort("rank", nulls_last=True, maintain_order=True)
        share = pl.col("pixels_used") / pl.col("pixels")
        parts.append(parseg.select("method", "note", "sample_size", parseg_score="score", pixels_used=share))
    if study.has("consensus"):
        consensus = study.rows("consensus", image=image).sort(
            "dice", descending=True, nulls_last=True, maintain_order=True
        )
        parts.append(consensus.select("method", consensus_dice="dice"))
    return parts[0].join(parts[1], on="method", how="left", maintain_order="left") if parts[1:] else parts[0]


def _by_object(evidence: pl.DataFrame) -> bool:
    return "family" in evidence.columns


def _view(
    case: Case, evidence: pl.DataFrame, shown: Sequence[str], threads: int, *, only_first: bool = False
) -> Overview:
    """Masks that are not eligible have no say; of the others, only objects come in families."""
    rows = [row for row in evidence.to_dicts() if row["method"] in case.predictions and row.get("rank", True)]
    families = {row["method"]: family for row in rows if (family := row.get("family", row["method"]))}
    return overview(case, shown, families, threads, objects=_by_object(evidence), only_first=only_first)


def _with_masks(case: Case, evidence: pl.DataFrame, first: str) -> list[str]:
    return [name for name in dict.fromkeys([first, *evidence["method"]]) if name in case.predictions][:MOST_MASKS]


def _scene(study: Study, case: Case, evidence: pl.DataFrame, shown: Sequence[str], view: Overview) -> Scene:
    rows = {row["method"]: row for row in evidence.to_dicts()}
    drawings = {
        name: Drawing(_remarks(rows.get(name, {})), layers) for name, layers in zip(shown, view.layers, strict=True)
    }
    return Scene(case.name, view.place, scale_of(study, case, view.window), view.image, view.region, drawings)


def _remarks(row: dict[str, Any]) -> str:
    remarks = ["picked"] if row.get("recommended") else []
    for word, column in (("score", "score"), ("PARSEG", "parseg_score")):
        remarks += [f"{word} {number(row[column])}"] if row.get(column) is not None else []
    return ", ".join(remarks)


def _overlays(
    study: Study, image: str, case: Case, evidence: pl.DataFrame, methods: list[Method], index: int, threads: int
) -> Iterator[Block]:
    shown = [method for method in methods if method.name in case.predictions][:MOST_MASKS]
    if not shown:
        return
    titles: dict[str, Cell] = {method.name: method for method in shown}
    consensus = "Fused consensus" if study.has("consensus_objects") else "STAPLE consensus"
    if consensus not in case.predictions and (mask := consensus_mask(study.consensus, image, case)):
        case, titles[consensus] = case._replace(predictions=case.predictions | {consensus: mask}), consensus
    if study.has("parseg") and "parseg_score" not in evidence.columns and not _by_object(evidence):
        scores = study.rows("parseg", image=image).select("method", parseg_score="score")
        evidence = evidence.join(scores, on="method", how="left", maintain_order="left")
    names = list(titles)
    view = _view(case, evidence, names, threads)
    if len(shown) < len(methods):
        why = "the best" if len(shown) == MOST_MASKS else "those whose folders the report was given"
        yield Paragraph(f"The pictures show {len(shown)} of the {len(methods):,} masks: {why}.", "note")
    if view.place:
        yield Paragraph(f"Part of the image: {view.place}.", "note")
    scene = _scene(study, case, evidence, names, view)
    pictures = [
        Picture(view.image, overlay, titles[name], scene.drawings[name].caption, scene, name)
        for name, overlay in zip(names, view.overlays, strict=True)
    ]
    yield Pictures(f"masks-{index}", "", pictures)


def _evidence_table(evidence: pl.DataFrame, methods: list[Method]) -> Table:
    names = [name for name in evidence.columns if name not in ("method", "judged_as", "recommended", "note")]
    notes = evidence.get_column("note", default=pl.repeat(None, len(evidence), eager=True))
    rows: list[list[Cell]] = [
        [say('{}<br><span class="muted">{}</span>', method, note) if note else method, *map(_cell, names, values)]
        for method, note, values in zip(methods, notes, evidence.select(names).iter_rows(), strict=True)
    ]
    caption = prose("The evidence for each mask, best first.")
    if "judged_as" in evidence.columns:
        kind = evidence["judged_as"][0]
        caption = prose(caption, say("They are judged as {}: {}.", kind, code(FORMULAS[kind][0])))
    return Table(["Method", *map(code, names)], rows, caption)


def _cell(name: str, value: object) -> str:
    if isinstance(value, float):
        return percent(value) if name == "pixels_used" else number(value)
    return UNDEFINED if value is None else f"{value:,}" if type(value) is int else str(value)


def _psi_curves(study: Study, image: str, methods: list[Method], index: int) -> Iterator[Figure]:
    curves = study.rows("parseg_curve", image=image)
    if not len(curves) or not study.has("parseg"):
        return
    chosen = dict(study.rows("parseg", image=image).select("method", "sample_size").iter_rows())
    charts = []
    for method in methods[:MOST_MASKS]:
        size, psi = curves.filter(method=method.name).sort("size").select("size", "psi").to_numpy().T
        if len(size) > 2 and (best := chosen.get(method.name)):
            searched = slice(None if best == size[-1] else -1)  # the last is the whole subset, far to the right
            curve = Curve(size[searched], psi[searched], method.colour, method.marker)
            axis = log_axis(min(size[0], best), max(curve.x[-1], best))
            charts.append(Chart(method.label, f"s* = {best:,}", "pixels sampled", axis, [curve], mark=best))
    if charts:
        caption = (
            "ψ falls towards 0 as a sample comes to score like the whole subset. The dashed line is s*, the size "
            "beyond which more pixels buy little."
        )
        yield Figure(f"psi-{index}", "PARSEG’s ψ by sample size.", caption, curve_sheet(charts, columns=4))
