"""Stacks the parts' rows for each image, and computes the totals anew."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from segassess_common.errors import InputError, first_few, log
from segassess_common.tables import Tables
from segassess_common.tables.files import read_table
from segassess_common.tables.references import AMONG_ANNOTATORS, by_reference, for_each_reference
from segassess_common.tables.results import stack
from segassess_common.tables.schema import TABLES, Shards
from segassess_gather.parts import Part, is_skipped, skipped_images
from segassess_gather.typed import as_one_class

# A shard with no volume in it leaves these columns out of `objects`.
IN_A_PLANE = {"centroid_z": 0.0, "z_start": 0, "z_stop": 1}


def table_names(parts: Sequence[Part]) -> list[str]:
    found = {name for part in parts for name in part.tables}
    return [name for name, table in TABLES.items() if name in found and table.shards is not Shards.LEAVE_OUT]


def gathered_tables(parts: Sequence[Part]) -> Tables:
    names = table_names(parts)
    if not names:
        raise InputError("The parts hold no tables of measurements. Give the --outDir of stages such as region.")
    if others := sorted({name for part in parts for name in part.tables}.difference(names)):
        log.info("Left out %s. Run their stages on the joined tables.", first_few(others, 20))
    if skipped := skipped_images(parts):
        log.info("Left out for every method, since a part skipped them: %s.", first_few(list(skipped)))
    tables = {name: _stacked(name, parts, skipped) for name in names if TABLES[name].shards is not Shards.RECOMPUTE}
    if not any(len(table) for table in tables.values()):
        raise InputError(f"Every image was skipped. The first: {next(iter(skipped.values()), '')}")
    for name in ("pixel", "region_counts"):
        for table in by_reference(tables[name]) if name in tables else ():
            _check_same_images(table)
    sums = {name: table for name, table in tables.items() if TABLES[name].stage in ("pixel", "region")}
    return tables | for_each_reference(lambda own: _totals(own, by_class="region_average" in names), sums)


def _stacked(name: str, parts: Sequence[Part], skipped: dict[str, str]) -> pl.DataFrame:
    holders = [part for part in parts if name in part.tables]
    if TABLES[name].shards is Shards.STACK_IMAGES:
        _check_same_methods(name, holders)
    read = {part.tables[name]: _without(skipped, read_table(part.tables[name]), part) for part in holders}
    filled = {path: table for path, table in read.items() if len(table)}
    for path in filled.keys() & {part.tables[name] for part in holders if part.as_one_class}:
        filled[path] = as_one_class(name, filled[path])
    if not filled:
        return max(read.values(), key=lambda table: table.width)
    table = stack(name, _alike(filled))
    if name in ("objects", AMONG_ANNOTATORS["objects"]):
        return table.with_columns(pl.col(c).fill_null(value) for c, value in IN_A_PLANE.items() if c in table.columns)
    return table


def _alike(tables: dict[Path, pl.DataFrame]) -> dict[Path, pl.DataFrame]:
    """Give a column that is empty in one part the type that it has in the others; put the widest part first."""
    known = {column.name: column.dtype for table in tables.values() for column in table if column.count()}
    return {
        path: table.cast({c.name: known[c.name] for c in table if not c.count() and c.name in known})
        for path, table in sorted(tables.items(), key=lambda entry: -entry[1].width)
    }


def _without(skipped: dict[str, str], table: pl.DataFrame, part: Part) -> pl.DataFrame:
    """An image that any part skipped leaves every table, so that all methods are judged on the same images."""
    if not skipped or not len(table):
        return table
    dropped = [image for image in table["image"].unique() if is_skipped(image, part.record, skipped)]
    return table.filter(~pl.col("image").is_in(dropped))


def _check_same_methods(name: str, parts: Sequence[Part]) -> None:
    for part in parts:
        if set(part.methods) != set(parts[0].methods):
            raise InputError(
                f"{name} weighs the methods against each other, but "
                f"{parts[0].folder} has {first_few(parts[0].methods)} and "
                f"{part.folder} has {first_few(part.methods)}. Give every shard all the methods."
            )


def _check_same_images(table: pl.DataFrame) -> None:
    methods = table["method"].unique(maintain_order=True).to_list()
    partial = table.group_by("image").agg(pl.col("method").unique()).filter(pl.col("method").list.len() < len(methods))
    if len(partial):
        image, having = partial.sort("image").row(0)
        lacking = [method for method in methods if method not in having]
        raise InputError(
            f"The image {image} was measured for {first_few(sorted(having))} but not for {first_few(lacking)}. "
            "Run all the parts on the same ground truth."
        )


def _totals(tables: Tables, *, by_class: bool) -> Tables:
    totals: Tables = {}
    if "pixel" in tables:
        from segassess_pixel.totals import pixel_tables

        totals |= pixel_tables(tables["pixel"], tables.get("confusion"))
    if "region_counts" in tables:
        from segassess_region.totals import region_tables

        totals |= region_tables(tables["region_counts"], by_class=by_class)
    if "region_untyped_counts" in tables:
        from segassess_region.totals import untyped_tables

        totals |= untyped_tables(tables["region_untyped_counts"])
    if "object_confusion" in tables:
        from segassess_region.confusion import confusion_tables

        totals |= confusion_tables(tables["object_confusion"])
    if "coco_counts" in tables and len(tables["coco_counts"]):
        from segassess_region.average_precision import coco_tables

        totals |= coco_tables(tables["coco_detections"], tables["coco_counts"])
    return totals
