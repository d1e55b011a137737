"""What became of each object, in the words and colours that the charts, the gallery and the export share."""

import polars as pl

from segassess_common.tables.schema import IMAGE_KEYS
from segassess_report.reading.matches import under_headline_rule
from segassess_report.reading.study import Study

MATCHED, LOOSE, MISSED, SPURIOUS, SPLIT, MERGED, NOT_COUNTED = range(7)
NAMES = {
    MATCHED: "matched",
    LOOSE: "matched, but IoU under 0.5",
    MISSED: "missed",
    SPURIOUS: "spurious",
    SPLIT: "split",
    MERGED: "merged",
    NOT_COUNTED: "not counted",
}
# Okabe and Ito's hues, lightened to stand out from a dark image.
COLOURS = {
    MATCHED: "#56B4E9",
    LOOSE: "#FFFFFF",
    MISSED: "#FF7A1F",
    SPURIOUS: "#FF7DD1",
    SPLIT: "#12C795",
    MERGED: "#F0E442",
    NOT_COUNTED: "#8E8E8E",
}


def object_fates(study: Study, *wanted: pl.Expr) -> pl.LazyFrame:
    """`object_outcomes`, `with_fates`. `wanted` must pick all of a method's rows for an image and class, or none."""
    return with_fates(study, study.tables["objects"].lazy().filter(*wanted))


def with_fates(study: Study, objects: pl.LazyFrame) -> pl.LazyFrame:
    """The rows under the headline's rule, each with its `fate`, which the two objects of a match share.

    Being part of a merge or a split says more than the match, miss or false alarm that comes of it.
    """
    objects = _with_flags_of_each_object(objects)
    objects = under_headline_rule(study, objects.with_columns(pred_of_row="pred_label"))
    has_true, has_predicted = pl.col("outcome") != "fp", pl.col("pred_label") == pl.col("pred_of_row")

    def either(flag: str) -> pl.Expr:
        return (has_true & pl.col(f"gt_{flag}")) | (has_predicted & pl.col(f"pred_{flag}"))

    conditions = {
        MERGED: either("merged"),
        SPLIT: either("split"),
        MISSED: pl.col("outcome") == "fn",
        SPURIOUS: pl.col("outcome") == "fp",
        LOOSE: pl.col("iou").cast(pl.Float64) < 0.5,
    }
    return objects.with_columns(
        fate=pl.coalesce(*(pl.when(holds).then(fate) for fate, holds in conditions.items()), MATCHED),
        merged_into=pl.when(has_true).then("merged_into"),
        fragment_of=pl.when(has_predicted).then("fragment_of"),
    )


def _with_flags_of_each_object(objects: pl.LazyFrame) -> pl.LazyFrame:
    """A row's `split` and `merged` are of either object. Where older tables do not say of which, both keep them."""
    columns = objects.collect_schema()
    for name, label in (("merged_into", "pred_label"), ("fragment_of", "gt_label")):
        objects = objects.with_columns((pl.col(name) if name in columns else pl.lit(None)).cast(pl.Int64).alias(name))
        named = objects.select(*IMAGE_KEYS, pl.col(name).cast(columns[label]).alias(label)).drop_nulls().unique()
        named = named.with_columns(pl.lit(True).alias(f"in_{name}"))
        objects = objects.join(named, on=[*IMAGE_KEYS, label], how="left", maintain_order="left")
    swallowed, swallows = pl.col("merged_into").is_not_null(), pl.col("in_merged_into").is_not_null()
    fragment, in_fragments = pl.col("fragment_of").is_not_null(), pl.col("in_fragment_of").is_not_null()
    merged, split = pl.col("merged").cast(pl.Boolean), pl.col("split").cast(pl.Boolean)
    return objects.with_columns(
        gt_merged=swallowed | (merged & ~swallows),
        pred_merged=swallows | (merged & ~swallowed),
        gt_split=in_fragments | (split & ~fragment),
        pred_split=fragment | (split & ~in_fragments),
    )
