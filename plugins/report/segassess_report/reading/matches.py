"""The matching rule of the headline, and the objects' outcomes under it. Whatever explains the headline uses these."""

import polars as pl

from segassess_region.metrics import follows_match_option
from segassess_region.rules import RULES
from segassess_report.reading.standings import primary_metric
from segassess_report.reading.study import Study, declared

# As format 1 has to be read: a match under --match that reaches an IoU of 0.5 is one under that rule too.
_CLOSE = (pl.col("iou") >= 0.5).fill_null(False)
_FROM_FORMAT_1 = {
    "gt_outcome_iou50": pl.when(_CLOSE).then(pl.lit("tp")).otherwise(pl.lit("fn")),
    "pred_outcome_iou50": pl.when(_CLOSE).then(pl.lit("tp")).otherwise(pl.lit("fp")),
    "gt_partner_iou50": pl.when(_CLOSE).then("pred_label"),
    "gt_partner_iou": pl.when(_CLOSE).then("iou"),
}


def at_iou50(study: Study) -> bool:
    """False if the primary metric counts the matches of `--match`, or if only those are known."""
    primary = primary_metric(study)
    if primary and primary[0] == "region" and (metric := declared(*primary)) and follows_match_option(metric):
        return False
    stricter = (study.setting("iouScore") or 0) > 0.5
    return not (stricter and study.has("objects") and "gt_outcome_iou50" not in study.tables["objects"])


def option_rule(study: Study) -> str:
    """What a match needs under `--match`."""
    rule = RULES.get(study.setting("match"))
    return rule.requirement(study.setting) if rule else "the rule that the region stage was given"


def headline_rule(study: Study) -> str:
    return "an IoU of at least 0.5" if at_iou50(study) else option_rule(study)


def with_headline_counts(study: Study, table: pl.DataFrame) -> pl.DataFrame:
    """Rows of `region` or `region_total`, with `tp`, `fp` and `fn` under the headline's rule."""
    if not at_iou50(study) or "f1_iou50" not in table:
        return table
    # From the score, since format 1 has no `tp_iou50`.
    tp = (pl.col("f1_iou50").fill_null(0) * (pl.col("n_gt") + pl.col("n_pred")) / 2).round().cast(pl.Int64)
    return table.with_columns(tp=tp, fp=pl.col("n_pred") - tp, fn=pl.col("n_gt") - tp)


def object_outcomes(study: Study, *wanted: pl.Expr) -> pl.LazyFrame:
    """The `wanted` rows of `objects` under the headline's rule: one for each match, miss and false alarm.

    A match of `--match` may fall apart into two rows. Both then have the true object's position and box, and their
    flags for splits and merges. `pred_area` is empty wherever the row's box is no guide to the prediction.
    """
    return under_headline_rule(study, study.tables["objects"].lazy().filter(*wanted))


def under_headline_rule(study: Study, objects: pl.LazyFrame) -> pl.LazyFrame:
    if not at_iou50(study):
        return objects
    if "gt_outcome_iou50" not in objects.collect_schema():
        objects = objects.with_columns(**_FROM_FORMAT_1)
    else:  # methods that ran apart may be of both formats
        old = pl.col("gt_outcome_iou50").is_null() & pl.col("pred_outcome_iou50").is_null()
        objects = objects.with_columns(
            **{name: pl.when(old).then(derived).otherwise(name) for name, derived in _FROM_FORMAT_1.items()}
        )
    true = objects.filter(pl.col("outcome") != "fp").with_columns(
        outcome="gt_outcome_iou50",
        pred_label="gt_partner_iou50",
        iou="gt_partner_iou",
        pred_area=pl.when(pl.col("gt_partner_iou50") == pl.col("pred_label")).then("pred_area"),
    )
    spurious = objects.filter(pl.col("outcome") != "fn", pred_outcome_iou50="fp").with_columns(
        outcome="pred_outcome_iou50",
        pred_area=pl.when(outcome="fp").then("pred_area"),
        **dict.fromkeys(("gt_label", "gt_area", "iou")),
    )
    return pl.concat([true, spurious], how="vertical_relaxed")
