"""Every result table, declared once. Commands, `gather`, the report and the readers of files all go by this."""

from collections.abc import Callable, Mapping
from enum import Enum, auto
from typing import Any, NamedTuple

FORMAT = 2  # of the tables and records; `format_1` reads the one before
# The keys that say whose rows these are, with their types. Names stay text even where they look like numbers ("001").
KEY_TYPES = {
    "reference": str,
    "stratum": str,
    "level": str,
    "class": int,
    "method": str,
    "method_a": str,
    "method_b": str,
    "image": str,
}
IMAGE_KEYS = ("method", "image", "class")
AMONG_ANNOTATORS = ("pixel", "region", "region_counts", "objects")
TOTAL_KEYS = ("method", "class")
NAME_COLUMNS = {column: f"{column}_name" for column in ("class", "gt_class", "pred_class")}


class Shards(Enum):
    """How `gather` joins a table."""

    STACK = auto()  # a row depends on one method and one image alone
    STACK_IMAGES = auto()  # it depends on all the methods of one image, so every shard must have had them all
    RECOMPUTE = auto()  # totals, which are computed anew from the stacked tables
    LEAVE_OUT = auto()  # its stage runs after `gather`


class Table(NamedTuple):
    stage: str
    keys: tuple[str, ...]  # together they name a row
    shards: Shards = Shards.LEAVE_OUT
    # CSV has no types. This gives those of text, of booleans, and of whole numbers that must stay exact.
    types: Mapping[str, type] = {}
    when: Callable[[Any], object] = lambda options: True  # given the stage's options, whether it is written
    with_truth: bool | None = None  # whether the report judges methods by it with ground truth, or without


def _with_classes(options: Any) -> bool:
    return options.has_classes


def _asks_questions(options: Any) -> bool:
    return options.ask != "regions"


def _with_annotators(options: Any) -> bool:
    return len(getattr(options, "gt_dir", ())) > 1


def _only_files_show(options: Any) -> bool:
    """For the tables that depend on what the masks hold, such as types or scores, which no option promises."""
    return False


TABLES = {
    "pixel": Table("pixel", IMAGE_KEYS, Shards.STACK, with_truth=True),
    "pixel_total": Table("pixel", TOTAL_KEYS, Shards.RECOMPUTE, with_truth=True),
    "pixel_average": Table("pixel", ("method", "average"), Shards.RECOMPUTE, {"average": str}, _with_classes),
    "confusion": Table("pixel", ("method", "image", "gt_class", "pred_class"), Shards.STACK, when=_with_classes),
    "confusion_total": Table("pixel", ("method", "gt_class", "pred_class"), Shards.RECOMPUTE, when=_with_classes),
    "region": Table("region", IMAGE_KEYS, Shards.RECOMPUTE, with_truth=True),
    "region_total": Table("region", TOTAL_KEYS, Shards.RECOMPUTE, with_truth=True),
    "region_sweep": Table("region", (*TOTAL_KEYS, "iou_threshold"), Shards.RECOMPUTE, with_truth=True),
    "region_counts": Table("region", IMAGE_KEYS, Shards.STACK),
    "region_average": Table("region", ("method", "average"), Shards.RECOMPUTE, {"average": str}, _with_classes),
    "region_untyped": Table("region", ("method", "image"), Shards.RECOMPUTE, when=_only_files_show),
    "region_untyped_total": Table("region", ("method",), Shards.RECOMPUTE, when=_only_files_show),
    "region_untyped_counts": Table("region", ("method", "image"), Shards.STACK, when=_only_files_show),
    "object_confusion": Table(
        "region",
        ("method", "image", "gt_class", "pred_class"),
        Shards.STACK,
        {"gt_class": int, "pred_class": int, "tissue": str},
        _only_files_show,
    ),
    "object_confusion_total": Table(
        "region",
        ("method", "gt_class", "pred_class"),
        Shards.RECOMPUTE,
        {"gt_class": int, "pred_class": int},
        _only_files_show,
    ),
    "mpq": Table("region", ("method",), Shards.RECOMPUTE, when=_only_files_show),
    "coco": Table("region", ("method",), Shards.RECOMPUTE, when=_only_files_show),
    "coco_classes": Table("region", TOTAL_KEYS, Shards.RECOMPUTE, when=_only_files_show),
    "coco_curves": Table("region", (*TOTAL_KEYS, "iou_threshold", "recall"), Shards.RECOMPUTE, when=_only_files_show),
    "coco_counts": Table("region", IMAGE_KEYS, Shards.STACK, when=_only_files_show),
    "coco_detections": Table(
        "region",
        (*IMAGE_KEYS, "label"),
        Shards.STACK,
        dict.fromkeys(("label", "hits", "ignored"), int),
        _only_files_show,
    ),
    "objects": Table(
        "region",
        (*IMAGE_KEYS, "outcome", "gt_label", "pred_label"),
        Shards.STACK,
        {
            **dict.fromkeys(("outcome", "gt_outcome_iou50", "pred_outcome_iou50"), str),
            **dict.fromkeys(("gt_label", "pred_label", "gt_partner_iou50", "pred_partner_iou50"), int),
            **dict.fromkeys(("merged_into", "fragment_of"), int),
            **dict.fromkeys(("split", "merged"), bool),
        },
        with_truth=True,
    ),
    "features": Table("features", (*IMAGE_KEYS, "label"), Shards.STACK, {"label": int}),
    "features_images": Table("features", IMAGE_KEYS, Shards.STACK, {"distance_unit": str}),
    "histogram": Table("histogram", (*IMAGE_KEYS, "feature"), types={"feature": str, "bins": int}, with_truth=True),
    "histogram_total": Table(
        "histogram", (*TOTAL_KEYS, "feature"), types={"feature": str, "bins": int}, with_truth=True
    ),
    "selection": Table("selection", ("level", "class", "metric"), types={"metric": str, "selected": bool}),
    "selection_components": Table("selection", ("level", "class", "component"), types={"leading": bool}),
    "selection_loadings": Table("selection", ("level", "class", "component", "metric"), types={"metric": str}),
    "selection_dropped": Table("selection", ("level", "class", "metric"), types={"metric": str}),
    "ranking": Table(
        "compare",
        ("stratum", "level", "class", "metric", "method"),
        types={"metric": str, "unit": str, "primary": bool, "best": bool, "within_margin": bool},
        with_truth=True,
    ),
    "pairwise": Table(
        "compare",
        ("stratum", "level", "class", "metric", "method_a", "method_b"),
        types={"metric": str, "unit": str, "better": str, "separated": bool, "primary": bool},
    ),
    "overall": Table(
        "compare", ("stratum", "method"), types={"metrics": str, "unit": str, "best": bool, "within_margin": bool}
    ),
    "bias": Table("compare", ("class", "method")),
    "annotators": Table(
        "compare",
        ("metric", "subject", "reference"),
        types=dict.fromkeys(("metric", "subject", "role"), str),
        when=_only_files_show,
    ),
    "versus_annotators": Table(
        "compare", ("metric", "method"), types={"metric": str, "verdict": str}, when=_only_files_show
    ),
    "image_groups": Table("compare", ("image",), types={"group": str, "stratum": str}),
    "recommend": Table("recommend", ("image", "method"), types={"recommended": bool, "note": str}, with_truth=False),
    "parseg": Table("parseg", ("image", "method"), Shards.STACK_IMAGES, {"note": str}, with_truth=False),
    "parseg_curve": Table("parseg", ("image", "method", "size"), Shards.STACK_IMAGES),
    "consensus": Table("consensus", ("image", "method"), Shards.STACK_IMAGES, with_truth=False),
    "consensus_objects": Table(
        "consensus", ("image", "label"), Shards.STACK_IMAGES, {"label": int, "methods": str}, _only_files_show
    ),
    "review": Table("review", ("question",), types={"question": str, "kind": str}, when=_asks_questions),
    "review_regions": Table("review", ("window",), types={"name": str}, when=lambda options: options.ask == "regions"),
    "review_ranking": Table(
        "review",
        ("method",),
        types={"best": bool, "metric": str},
        when=lambda options: options.answers and _asks_questions(options),
    ),
    "threshold": Table("threshold", ("image", "method"), Shards.STACK, {"note": str}),
}
# With several annotators every table of measurements gains the key `reference`. These have annotators as the methods.
TABLES |= {
    f"{name}_annotators": TABLES[name]._replace(shards=Shards.STACK, when=_with_annotators, with_truth=None)
    for name in AMONG_ANNOTATORS
}


def tables_of(stage: str) -> list[str]:
    """All that a stage may write."""
    return [name for name, table in TABLES.items() if table.stage == stage]


def written_tables(stage: str, options: Any) -> list[str]:
    """Those that it writes with these options."""
    return [name for name in tables_of(stage) if TABLES[name].when(options)]


def columns_of_type(name: str, kind: type) -> list[str]:
    """The columns of the table `name` that are declared as `kind`. A renamed file may hold those of any table."""
    tables = [TABLES[name]] if name in TABLES else TABLES.values()
    types = {column: declared for table in tables for column, declared in table.types.items()}
    return [column for column, declared in (types | KEY_TYPES).items() if declared is kind]
