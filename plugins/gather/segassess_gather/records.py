"""Merges each stage's records into the one that an unsharded run would have left."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import polars as pl

from segassess_common.collection.methods import GROUND_TRUTH
from segassess_common.collection.readings import with_line
from segassess_common.tables import Tables
from segassess_common.tables.results import Record, tagged_options
from segassess_gather.parts import Part, by_stage, for_folder, is_skipped, skipped_images


def merged_records(parts: Sequence[Part], tables: Tables, table_format: str) -> Iterator[Record]:
    skipped = skipped_images(parts)
    for same_stage in by_stage(parts).values():
        record = _merged([part.record | {"options": None} for part in same_stage])
        names = [name for name in tables if any(name in part.tables for part in same_stage)]
        record["options"] = _options(same_stage) | {"shard": None, "tableFormat": table_format}
        if by_method := _method_options(same_stage):
            record["method_options"] = by_method
        record["images"] = _image_count(tables[name] for name in names)
        record["skipped"] = skipped
        record["files"] = sorted(f"{name}.{table_format}" for name in names)
        record.pop("checksums", None)  # gather.json vouches for these files
        record.pop("mask_names", None)  # of format 1; the tables were read under their images' names
        if "regions" in record:  # a box is no list to be joined
            record["regions"] = {
                name: own for part in same_stage for name, own in part.record.get("regions", {}).items()
            }
        record |= {
            key: {image: own for image, own in sorted(record[key].items()) if not is_skipped(image, record, skipped)}
            for key in record.keys() & {"variables", "series", "regions"}
        }
        if "readings" in record:
            record["readings"] = {name: with_line(reading) for name, reading in record["readings"].items()}
        yield record


def _merged(values: Sequence[Any]) -> Any:
    """Lists are joined without repeats, and mappings key by key. Of other values the first stands."""
    if isinstance(values[0], Mapping):
        by_key: dict[str, list[Any]] = {}
        for mapping in values:
            for key, value in mapping.items():
                by_key.setdefault(key, []).append(value)
        return {key: _merged(found) for key, found in by_key.items()}
    if isinstance(values[0], list):
        return list({repr(item): item for value in values for item in value}.values())
    return values[0]


def _options(parts: Sequence[Part]) -> dict[str, Any]:
    """The options that any part set, with each method's folder and name once."""
    firsts = [part for part in parts if part.shard[0] == 1]
    options = dict(firsts[0].options)
    for part in firsts[1:]:
        options |= {key: value for key, value in part.options.items() if options[key] is None}
    for key in tagged_options(firsts[0].record, "by_folder"):
        if len({part.options.get(key) for part in firsts}) > 1:
            values = {name: for_folder(p.options[key], name) for p in firsts for name in (GROUND_TRUTH, *p.methods)}
            options[key] = ",".join(f"{name}={value}" for name, value in values.items() if value) or options[key]
    if "predDir" in options:
        folders = {
            m: folder for part in firsts for m, folder in zip(part.methods, part.options["predDir"], strict=False)
        }
        named = any(part.options["method"] for part in firsts)
        options |= {"predDir": list(folders.values()), "method": list(folders) if named else []}
    return options


def _method_options(parts: Sequence[Part]) -> dict[str, dict[str, Any]]:
    """Each method's own value of the options on which the methods differ, since `options` can hold only one."""
    keys = sorted(tagged_options(parts[0].record, "one_method") - tagged_options(parts[0].record, "path"))
    own = {
        method: {key: part.options.get(key) for key in keys} | part.record.get("method_options", {}).get(method, {})
        for part in parts
        for method in part.methods
    }
    unlike = [key for key in keys if len({values[key] for values in own.values()}) > 1]
    return {method: {key: own[method][key] for key in unlike} for method in sorted(own)} if unlike else {}


def _image_count(tables: Iterable[pl.DataFrame]) -> int:
    """The most that any method has. Features that were measured without the ground truth go by each mask's own name."""
    by_image = (table for table in tables if {"image", "method"} <= {*table.columns})
    return max(
        (n for table in by_image for n in table.group_by("method").agg(pl.n_unique("image"))["image"]), default=0
    )
