"""With several annotators, the one that objects, pooled figures and pictures are shown against."""

from collections.abc import Iterator, Mapping

import polars as pl

from segassess_common.tables.references import AMONG_ANNOTATORS, REFERENCE, against

OF_ALL = ("annotators",)  # its references are its subject


def images_by_reference(tables: Mapping[str, pl.DataFrame]) -> dict[str, int]:
    """How many each annotator did, in the order of their names. Empty with one ground truth."""
    table = next((tables[name] for name in ("region", "pixel", "histogram") if name in tables), pl.DataFrame())
    if REFERENCE not in table.columns:
        return {}
    return dict(table.group_by(REFERENCE).agg(pl.n_unique("image")).sort(REFERENCE).iter_rows())


def most_typical(tables: Mapping[str, pl.DataFrame], images: Mapping[str, int]) -> str:
    """Of the annotators with the most `images`, the one who agrees best with the others."""
    among = next((AMONG_ANNOTATORS[level] for level in ("region", "pixel") if AMONG_ANNOTATORS[level] in tables), None)
    rows = tables[among].group_by(REFERENCE).agg(pl.mean("f1").round(9).fill_null(0)).rows() if among else []
    agreement = dict(rows)
    return max(images, key=lambda name: (images[name], agreement.get(name, 0)), default="")


class AgainstOne(Mapping[str, pl.DataFrame]):
    """The measurements against one annotator, beside the statistics of all."""

    def __init__(self, tables: Mapping[str, pl.DataFrame], reference: str) -> None:
        self._tables, self._reference = tables, reference
        self._read: dict[str, pl.DataFrame] = {}

    def __getitem__(self, name: str) -> pl.DataFrame:
        if name not in self._read:
            self._read[name] = self._tables[name] if name in OF_ALL else against(self._tables[name], self._reference)
        return self._read[name]

    def __contains__(self, name: object) -> bool:
        return name in self._tables

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)
