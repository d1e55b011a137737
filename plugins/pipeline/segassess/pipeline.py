"""The whole job, as both the command and `evaluate` do it."""

from pathlib import Path

import polars as pl

from segassess.masks import CONSENSUS
from segassess.options import Options
from segassess.plan import plan
from segassess.steps import Pages, Run
from segassess_common.allocator import release_freed_memory
from segassess_common.collection.dataset import Dataset
from segassess_common.collection.whole_images import in_regions, whole_images
from segassess_common.declare import options_of, record_options
from segassess_common.output import OutputFolder
from segassess_common.tables import Tables
from segassess_common.tables.schema import TABLES


def assess(dataset: Dataset, options: Options, mask_root: Path) -> tuple[Dataset, Tables, Pages]:
    """The dataset, its tables, and any page of questions. Masks that are made go below `mask_root`."""
    run = Run(dataset, options, mask_root)
    if run.has_truth:
        run.check_scoring()
    run.dataset = whole_images(dataset)  # masks are cleaned and picked as if there were no ground truth
    for step in plan(options, truth=run.has_truth, predictions=bool(dataset.methods)).steps:
        if step == "measure":
            run.dataset = in_regions(dataset, run.dataset)
        getattr(run, step)()
        release_freed_memory()
    dataset, tables = run.dataset, run.tables
    if dataset.skipped:  # a later step may have skipped an image that an earlier one had measured
        kept = ~pl.col("image").is_in(list(dataset.skipped))
        tables |= {name: table.filter(kept) for name, table in tables.items() if "image" in TABLES[name].keys}
    return dataset, tables, run.pages


def write(dataset: Dataset, tables: Tables, pages: Pages, options: Options, output: OutputFolder, masks: Path) -> None:
    """The tables and the pages. The report reads the masks, so those that were made must still be below `masks`."""
    from segassess_report.page import report_files

    record_options(output.record, options_of(Options), options.values())
    dataset.report_to(output.record)
    output.write_tables(tables, dataset.class_names)
    report = report_files(tables, [output.full_record()], options.report, dataset, [masks / CONSENSUS])
    for name, content in (pages | report).items():
        output.path(name).write_bytes(content)
    if options.report.save_errors:
        from segassess_report.export.files import save_errors
        from segassess_report.reading.study import Study

        save_errors(Study(tables, [output.full_record()], dataset), output)
