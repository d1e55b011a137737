"""Where a run puts the masks that it makes, below one folder."""

from collections.abc import Iterable
from pathlib import Path

from segassess.options import Options
from segassess_common.collection.dataset import Dataset
from segassess_common.collection.whole_images import whole_images
from segassess_common.file_names import folder_names
from segassess_common.mask_output import mask_file

CANDIDATES, CLEANED, CONSENSUS, RECOMMENDED = map(Path, ("candidates", "cleaned", "consensus", "recommended"))


def cleaned_folders(methods: Iterable[str], root: Path) -> dict[str, Path]:
    return {method: root / CLEANED / name for method, name in folder_names(methods).items()}


def mask_files(dataset: Dataset, options: Options, *, truth: bool) -> list[str]:
    """Every mask that a run will write."""
    dataset = whole_images(dataset)
    folders = [] if truth else [CONSENSUS, RECOMMENDED]
    if not dataset.methods:
        folders += [CANDIDATES / subfolder for subfolder in options.threshold.subfolders.values()]
    files = [folder / mask_file(case.name) for folder in folders for case in dataset.cases]
    if options.cleanup.cleans:
        for method, folder in cleaned_folders(dataset.methods or options.threshold.algorithms, Path()).items():
            files += [folder / mask_file(case.mask_names.get(method, case.name)) for case in dataset.cases]
    return [file.as_posix() for file in files]
