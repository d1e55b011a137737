"""What `evaluate` returns."""

import os
import shutil
import weakref
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from segassess import pipeline
from segassess.options import Options
from segassess.steps import Pages
from segassess_common.collection.dataset import Dataset
from segassess_common.errors import InputError
from segassess_common.output import output_folder
from segassess_common.tables import Tables
from segassess_common.tables.class_names import with_class_names
from segassess_common.tables.files import SUFFIXES


class Results:
    """Every table of a run, as a polars DataFrame under the table's name: ``results.region``, ``results.ranking``.

    Attributes
    ----------
    tables
        The same, as a dict.
    warnings
        What was logged as a warning during the run.
    """

    def __init__(
        self,
        tables: Tables,
        pages: Pages,
        warnings: list[str],
        dataset: Dataset,
        options: Options,
        masks: TemporaryDirectory,
        inputs: list[Path],
    ) -> None:
        self.tables = with_class_names(tables, dataset.class_names)
        self._unnamed = tables
        self.warnings = warnings
        self._pages = pages
        self._dataset = dataset
        self._options = options
        self._masks = Path(masks.name)
        self._inputs = inputs
        weakref.finalize(self, masks.cleanup)

    def __getattr__(self, name: str) -> pl.DataFrame:
        tables = vars(self).get("tables", {})
        if name not in tables:
            raise AttributeError(f"These results have no table {name!r}. They have {', '.join(sorted(tables))}.")
        return tables[name]

    def __dir__(self) -> Iterable[str]:
        return [*super().__dir__(), *self.tables]

    def __repr__(self) -> str:
        size = f"{len(self._dataset.methods)} methods on {len(self._dataset.cases)} images"
        return f"<Results of {size}: {', '.join(sorted(self.tables))}>"

    def write(self, folder: str | os.PathLike, *, table_format: str = "csv") -> None:
        """Write the tables, the pages and any masks that were made, as ``segassess run`` does.

        The report's gallery reads the images again.
        """
        if f".{table_format}" not in SUFFIXES:
            raise InputError(f"table_format must be csv, parquet or arrow, not {table_format!r}.")
        with output_folder(folder, "run", table_format, self._inputs) as output:
            output.record["warnings"] = self.warnings
            pipeline.write(self._dataset, self._unnamed, self._pages, self._options, output, self._masks)
            shutil.copytree(self._masks, output.path("."), dirs_exist_ok=True)
