"""The figures and tables of Frigau et al. that the tables `parseg` and `parseg_curve` give."""

from collections.abc import Iterator

import polars as pl

from segassess_parseg.spline import last_fit
from segassess_report.blocks import Figure
from segassess_report.paper.tables import PaperTable
from segassess_report.plots.splines import Search, spline_sheet
from segassess_report.reading.study import Study
from segassess_report.reading.titles import parseg_metric
from segassess_report.sections.candidates import MOST_MASKS
from segassess_report.words import UNDEFINED

WORK = "Work saved is the share of the pixels that were not used; it is counted, not timed."
# By column: its title, and the format of its cells.
TYPESET = {
    "method": ("Method", "{}"),
    "image": ("Image", "{}"),
    "pixels": ("Pixels", "{:,}"),
    "sample_size": ("s*", "{:,}"),
    "pixels_used": ("Pixels used", "{:,.0f}"),
    "share_used": ("Of the image", "{:.2%}"),
    "work_saved": ("Work saved", "{:.1%}"),
    "tau_x": ("τx", "{:.3f}"),
    "whole_score": ("Whole", "{:.5f}"),
    "whole_rank": ("Rank", "{}"),
    "whole_normalised": ("Normalised", "{:.5f}"),
    "sampled_score": ("Sample", "{:.5f}"),
    "sampled_rank": ("Its rank", "{}"),
    "sampled_normalised": ("Sample, normalised", "{:.5f}"),
}


def of_image(study: Study, image: str, index: int) -> Iterator[Figure | PaperTable]:
    if not len(rows := study.rows("parseg", image=image)):
        return
    rows = rows.sort("rank", "method", nulls_last=True)
    searches = [found for method in rows["method"][:MOST_MASKS] if (found := _search(study, image, method))]
    if searches:
        yield Figure(f"spline-{index}", "", "", spline_sheet(image, searches))
    sizes = _sampling(rows).select("method", "sample_size", "pixels_used", "share_used", "work_saved")
    yield _table(f"sampling-{index}", f"PARSEG’s samples of {image}, at one size for all masks. {WORK}", sizes)
    metric = parseg_metric(study)
    caption = f"PARSEG’s mean {metric} for {image}. Normalised scores run from the worst ranked mask to the best."
    yield _table(f"parseg-{index}", caption, _scores(rows))


def of_all_images(study: Study) -> Iterator[PaperTable]:
    if study.has("parseg"):
        rows = _sampling(study.rows("parseg").sort("image", "method"))
        constant = [pl.first(name) for name in ("tau_x",) if name in rows.columns]
        means = rows.group_by("image", maintain_order=True).agg(
            pl.first("pixels"), pl.mean("pixels_used", "share_used", "work_saved"), *constant
        )
        yield _table("sampling", f"PARSEG’s samples, as means over each image’s ranked masks. {WORK}", means)


def _search(study: Study, image: str, method: str) -> Search | None:
    """None where the image is too small to be sampled, or the search never settled."""
    curve = study.rows("parseg_curve", image=image, method=method)
    sizes, psi = (curve.sort("size")[name].to_list() if len(curve) else [] for name in ("size", "psi"))
    fit = last_fit(sizes, psi)
    return fit and Search(study.methods[method].label, f"s* = {sizes[fit.pick]:,} pixels", fit)


def _sampling(rows: pl.DataFrame) -> pl.DataFrame:
    """A mask without a rank was given up early, which is no saving of the sampling."""
    used, rank = ("sampled_pixels_used", "sampled_rank") if "tau_x" in rows.columns else ("pixels_used", "rank")
    rows = rows.with_columns(pixels_used=pl.when(pl.col(rank).is_not_null()).then(used))
    share = pl.col("pixels_used") / pl.col("pixels")
    return rows.with_columns(share_used=share, work_saved=1 - share)


def _scores(rows: pl.DataFrame) -> pl.DataFrame:
    if "tau_x" in rows.columns:
        sources = {"whole": "", "sampled": "sampled_"}
    else:
        sources = {"whole" if (rows["subsets"] == 1).all() else "sampled": ""}
    columns: dict[str, pl.Expr] = {}
    for kind, prefix in sources.items():
        score, rank = pl.col(f"{prefix}score").cast(pl.Float64), pl.col(f"{prefix}rank")
        ranked = pl.when(rank.is_not_null()).then(score)
        normalised = ((ranked - ranked.min()) / (ranked.max() - ranked.min())).fill_nan(None)
        columns |= {f"{kind}_score": score, f"{kind}_rank": rank, f"{kind}_normalised": normalised}
    return rows.select("method", **columns)


def _table(name: str, caption: str, values: pl.DataFrame) -> PaperTable:
    typeset = {
        title: [UNDEFINED if cell is None else form.format(cell) for cell in values[column]]
        for column in values.columns
        for title, form in [TYPESET[column]]
    }
    return PaperTable(name, caption, values, typeset)
