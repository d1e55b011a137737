"""Reads result folders. Measurements stack; statistics do not, since each folder's saw only its own methods."""

from collections.abc import Sequence
from pathlib import Path

from segassess_common.errors import log
from segassess_common.metrics import metrics_of
from segassess_common.tables.files import SUFFIXES, read_table
from segassess_common.tables.results import Record, ResultTables, tagged_options
from segassess_common.tables.schema import TABLES, tables_of
from segassess_report.reading.bias import biased_features
from segassess_report.reading.headlines import HEADLINE_FEATURES, headline_metrics
from segassess_report.reading.study import Study


def read_results(folders: Sequence[Path], metrics: Sequence[str] = ()) -> ResultTables:
    """With the statistics of the last folder that compared all the methods, and no others."""
    tables = ResultTables([_cleanup_record(folder) or folder for folder in folders])
    tables.records = list(map(_kept_apart, tables.records))
    compared = {path.parent: set(read_table(path)["method"]) for path in tables.files.get("ranking", ())}
    measured = (set(tables[name]["method"]) for name in ("pixel_total", "region_total") if name in tables)
    methods = set().union(*compared.values(), *measured)
    partial = [folder for folder, own in compared.items() if own != methods]
    selected = [path.parent for path in tables.files.get("selection", ())]
    _keep_last(tables, tables_of("selection"), [folder for folder in selected if folder not in partial])
    source = _keep_last(tables, tables_of("compare"), [folder for folder in compared if folder not in partial])
    if compared and not source:
        log.warning("No folder's ranking has all the methods. For a verdict, run `segassess compare` on them together.")
    elif len(compared) > 1:
        log.info("Several folders hold a ranking; the report uses that of %s.", source)
    if compared:
        _drop_earlier_comparisons(tables, source)
    _leave_the_unshown_unread(tables, metrics)
    return tables


def _cleanup_record(folder: Path) -> Path | None:
    """Of a folder that holds only cleaned masks. It tells the methods paragraph how they were made."""
    only_masks = (folder / "cleanup.json").is_file() and not any(path.suffix in SUFFIXES for path in folder.iterdir())
    return folder / "cleanup.json" if only_masks else None


def _kept_apart(record: Record) -> Record:
    """The options and readings of `cleanup` are those of other files than the ones that were assessed."""
    if record["stage"] != "cleanup":
        return record
    return {"stage": "cleanup", "version": record["version"], "of_earlier_masks": record}


def _leave_the_unshown_unread(tables: ResultTables, metrics: Sequence[str]) -> None:
    """Of hundreds of features and dozens of distances the page shows a few, and the small tables say which."""
    distances = set(metrics_of("histogram"))
    features = [name for name in tables.columns("features") if name not in TABLES["features"].keys]
    unshown = set(features[len(HEADLINE_FEATURES) :]).difference(HEADLINE_FEATURES)
    tables.leave_unread("histogram", distances)  # without its totals, it is what names the features
    tables.leave_unread("features", unshown)
    study = Study(tables, tables.records, metrics=metrics)
    for cls in study.drawn_classes:
        distances = distances - {name.rpartition(":")[2] for name in headline_metrics(study, "histogram", cls)}
        unshown = unshown.difference(biased_features(study, cls))
    tables.leave_unread("histogram", distances)
    tables.leave_unread("features", unshown)


def _keep_last(tables: ResultTables, names: Sequence[str], folders: list[Path]) -> Path | None:
    source = folders[-1] if folders else None
    for name in tables.files.keys() & names:
        tables.files[name] = [path for path in tables.files[name] if path.parent == source]
        if not tables.files[name]:
            del tables.files[name]
    return source


def _drop_earlier_comparisons(tables: ResultTables, source: Path | None) -> None:
    """Only the stage that wrote the ranking knows its options. One whose ranking it replaced may have left groups."""
    own = [record for record in (ResultTables([source]).records if source else []) if _wrote(record, "ranking")]
    if own and not any(_wrote(record, "image_groups") for record in own):
        tables.files.pop("image_groups", None)
    for record in tables.records:
        if record not in own:
            options, outdated = record.get("options", {}), tagged_options(record, "comparison")
            record["options"] = {key: value for key, value in options.items() if key not in outdated}


def _wrote(record: Record, table: str) -> bool:
    return any(Path(name).stem == table for name in record.get("files", ()))
