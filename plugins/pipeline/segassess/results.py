"""What `evaluate` returns."""

import functools
import os
import shutil
import weakref
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import polars as pl

from segassess import pipeline
from segassess.masks import CONSENSUS
from segassess.options import Options
from segassess.steps import Pages
from segassess_common import __version__
from segassess_common.collection.dataset import Dataset
from segassess_common.errors import InputError
from segassess_common.forks import fork_safe
from segassess_common.output import output_folder
from segassess_common.tables import Tables
from segassess_common.tables.files import SUFFIXES

if TYPE_CHECKING:
    from segassess_report.notebook import Figure
    from segassess_report.reading.study import Study


class Assessed(NamedTuple):
    """A finished run that has not been written."""

    dataset: Dataset
    tables: Tables  # without the names of classes
    pages: Pages
    options: Options
    record: dict[str, Any]  # what only `evaluate` knows of the run's record
    masks: Path  # a temporary folder with those that were made
    inputs: list[Path]

    @fork_safe
    def write(self, folder: str | os.PathLike, table_format: str) -> None:
        with output_folder(folder, "run", table_format, self.inputs) as output:
            output.record |= self.record
            pipeline.write(self.dataset, self.tables, self.pages, self.options, output, self.masks)
            if self.masks.exists():
                shutil.copytree(self.masks, output.path("."), dirs_exist_ok=True)

    @fork_safe
    def text(self) -> str:
        from rich.text import Text

        from segassess.summary import summary

        return Text.from_ansi(summary(self.tables, None, self.dataset.class_names)).plain.strip("\n")

    @fork_safe
    def html(self) -> str:
        from segassess_report.notebook import verdict_html

        return verdict_html(self._study(), self.record["warnings"])

    @fork_safe
    def figures(self) -> dict[str, "Figure"]:
        from segassess_report.notebook import Figure
        from segassess_report.page import figure_sheets

        return {name: Figure(name, sheet) for name, sheet in figure_sheets(self._study()).items()}

    def _study(self) -> "Study":
        from segassess_report.reading.study import Study

        record = {"stage": "run", "version": __version__, **self.record, **self.dataset.record()}
        return Study(self.tables, [record], self.dataset, self.options.report.show, (), [self.masks / CONSENSUS])


class Results:
    """Every table of a run, as a polars DataFrame under the table's name: ``results.region``, ``results.ranking``.

    Printed, or as the value of a notebook's cell, it gives the verdict.

    Attributes
    ----------
    tables
        The same, as a dict.
    warnings
        What was logged as a warning during the run.
    """

    def __init__(self, tables: Tables, run: Assessed) -> None:
        self.tables = tables
        self.warnings: list[str] = run.record["warnings"]
        self._run = run
        self._cleanup: weakref.finalize | None = weakref.finalize(self, _remove, run.masks, os.getpid())

    def __getattr__(self, name: str) -> pl.DataFrame:
        tables = vars(self).get("tables", {})
        if name not in tables:
            raise AttributeError(f"These results have no table {name!r}. They have {', '.join(sorted(tables))}.")
        return tables[name]

    def __dir__(self) -> Iterable[str]:
        return [*super().__dir__(), *self.tables]

    def __getstate__(self) -> dict[str, Any]:
        """A copy, such as a pool's worker returns, may outlive this one, and needs the masks that were made."""
        if self._cleanup and any(self._run.masks.iterdir()):
            self._cleanup.detach()
        return vars(self) | {"_cleanup": None}

    def __repr__(self) -> str:
        size = f"{len(self._run.dataset.methods)} methods on {len(self._run.dataset.cases)} images"
        return f"Results of {size}\n{self._run.text()}\nTables: {', '.join(sorted(self.tables))}"

    def _repr_html_(self) -> str:
        return self._run.html()

    @functools.cached_property
    def figures(self) -> dict[str, "Figure"]:
        """Those of ``--saveFigures`` by name. A notebook shows each, and ``save(path)`` writes it as SVG or PNG.

        The first use reads the images again.
        """
        return self._run.figures()

    def write(self, folder: str | os.PathLike, *, table_format: str = "csv") -> None:
        """Write the tables, the pages and any masks that were made, as ``segassess run`` does.

        The report's gallery reads the images again.
        """
        if f".{table_format}" not in SUFFIXES:
            raise InputError(f"table_format must be csv, parquet or arrow, not {table_format!r}.")
        self._run.write(folder, table_format)


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # a forked process inherits the results, but not their folder
        shutil.rmtree(folder, ignore_errors=True)
