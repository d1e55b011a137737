"""Finds the masks that `consensus` wrote, to draw them beside the methods'."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from segassess_common.collection.dataset import Case
from segassess_common.images.formats import open_file
from segassess_common.images.masks import Mask
from segassess_common.mask_output import mask_file
from segassess_common.tables.results import Record
from segassess_consensus.options import SUBFOLDER


def consensus_folders(tables: Iterable[Path], records: Sequence[Record]) -> list[Path]:
    """Beside the files of the table `consensus`, or where ``--maskDir`` put them."""
    folders = [table.parent / SUBFOLDER for table in tables]
    for record in records:
        if record["stage"] in ("run", "consensus") and (given := record.get("options", {}).get("maskDir")):
            folders.insert(0, Path(given, SUBFOLDER if record["stage"] == "run" else ""))
    return folders


def consensus_mask(folders: Sequence[Path], image: str, case: Case) -> Mask | None:
    path = next((path for folder in folders if (path := folder / mask_file(image)).is_file()), None)
    found = open_file(path)[0] if path else None
    return Mask(found, (0,)) if found and found.shape == case.shape else None
