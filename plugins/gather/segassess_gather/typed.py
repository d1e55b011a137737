"""Parts that disagree about types. One run ignores them if any method gives none, which a part cannot know."""

from collections.abc import Sequence

import polars as pl

from segassess_common.errors import InputError
from segassess_common.tables.references import REFERENCE
from segassess_common.tables.schema import IMAGE_KEYS
from segassess_gather.parts import Part


def agreeing_on_types(parts: Sequence[Part]) -> list[Part]:
    """Features can drop their types, since none depends on them. Scores cannot."""
    measuring = [part for part in parts if part.stage in ("pixel", "region", "features") and part.record["images"]]
    plain = next((part for part in measuring if not part.record.get("classes")), None)
    return [_without_types(part, plain) if plain and _is_by_type(part) else part for part in parts]


def _is_by_type(part: Part) -> bool:
    return bool(part.record.get("types") and part.record.get("classes"))


def _without_types(part: Part, plain: Part) -> Part:
    left_some_out = any(reading.get("outside_classes") for reading in part.record["readings"].values())
    if part.stage != "features" or left_some_out:
        raise InputError(
            f"{part.folder} has objects by type, but {plain.folder} does not, since not every method gives types. "
            "Run all the parts with --ignoreTypes, or leave those methods out."
        )
    record = {key: value for key, value in part.record.items() if key not in ("classes", "types", "class_names")}
    return part._replace(record=record, as_one_class=True)


def as_one_class(name: str, table: pl.DataFrame) -> pl.DataFrame:
    table = table.with_columns(pl.lit(1, pl.Int64).alias("class"))
    keys = [key for key in (REFERENCE, *IMAGE_KEYS) if key in table.columns]
    if name == "features":
        return table.sort(*keys, "label")
    return table.with_columns(pl.col("n").sum().over(keys)).unique(keys, keep="first", maintain_order=True)
