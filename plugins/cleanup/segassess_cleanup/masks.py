"""The clean-up stage: from mask files to cleaned mask files."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path

from segassess_cleanup.options import Options
from segassess_cleanup.steps import clean
from segassess_common.collection.dataset import Case, Dataset
from segassess_common.errors import InputError
from segassess_common.images.attributes import Attributes
from segassess_common.images.kinds import KINDS
from segassess_common.images.masks import Mask, Meaning
from segassess_common.images.writing import stored_type, write_mask, written_mask
from segassess_common.mask_output import mask_file


def clean_dataset(dataset: Dataset, options: Options, folders_by_method: Mapping[str, Path]) -> Dataset:
    """Write each method's cleaned masks into its folder. They are the predictions of the dataset that is returned."""
    done = dataset.map(lambda case, threads: _clean_case(case, options, folders_by_method, threads), "Cleaning")
    return dataclasses.replace(dataset, cases=[case._replace(predictions=done[case.name]) for case in dataset.cases])


def _clean_case(case: Case, options: Options, folders: Mapping[str, Path], threads: int) -> dict[str, Mask]:
    paths = {method: folders[method] / mask_file(case.mask_names[method]) for method in case.predictions}
    try:
        for method, mask in case.predictions.items():
            _clean_file(mask, options, paths[method], threads)
    except InputError:  # a skipped image is skipped for every method
        for path in paths.values():
            path.unlink(missing_ok=True)
        raise
    meanings = {
        method: Meaning(mask.meaning.kind, mask.meaning.given, typing=mask.meaning.typing)
        for method, mask in case.predictions.items()
    }
    return {method: written_mask(path)._replace(meaning=meanings[method]) for method, path in paths.items()}


def _clean_file(mask: Mask, options: Options, path: Path, threads: int) -> None:
    numbers, values, _ = clean(mask, options, threads)
    values = values.astype(stored_type(mask, int(values.max())))
    write_mask(
        path,
        numbers.shape,
        values.dtype,
        lambda window: values.take(numbers.read(window)),
        mask.image.geometry,
        threads=threads,
        attributes=_kept_attributes(mask),
    )


def _kept_attributes(mask: Mask) -> Attributes | None:
    """Labels keep their values, so their types and scores still hold."""
    found = None if KINDS[mask.meaning.kind].connected else mask.image.attributes()
    return found if found and (found.types is not None or found.score is not None) else None
