"""The sources of `evaluate` and `review`, where they are arrays and not files."""

from collections.abc import Mapping
from typing import Any

from segassess_common.array_masks import refuse_idle_axes
from segassess_common.collection.dataset import Dataset
from segassess_common.collection.listing import is_path
from segassess_common.declare import options_of, refuse_idle_options
from segassess_common.images.arrays import as_array, is_list_of_images
from segassess_common.meaning.planes import refuse_batches, refuse_image_batches
from segassess_common.options import MaskOptions

JUDGED = 16  # the most stacks that are looked at


def refuse_file_options(
    options: MaskOptions, references: Mapping[str, Any], predictions: Mapping[str, Any], *others: Any
) -> None:
    """`others` are the intensity images, and then any further sources; None for one that is not given."""
    masks = [*references.values(), *predictions.values()]
    every = [source for source in (*masks, *others) if source is not None]
    served = {
        "gt_pattern": list(references.values()),
        "pred_pattern": list(predictions.values()),
        "int_pattern": others[:1],
        "class_pattern": masks,
        "file_pattern": every,
    }
    idle = {
        name: "give the files that it is meant for" for name, own in served.items() if not any(map(_has_files, own))
    }
    refuse_idle_options((own for own in options_of(MaskOptions) if own.name in idle), options.values(), idle)
    if options.axes and not any(map(_has_files, every)):
        refuse_idle_axes(
            options.axes, (as_array(item, "An image", options.axes) for source in every for item in _members(source))
        )


def refuse_batches_in(
    dataset: Dataset, references: Mapping[str, Any], predictions: Mapping[str, Any], intensity: Any
) -> None:
    """The ground truth decides, if there is one: a method may be so poor that its planes are unrelated."""
    cases = dataset.cases[:: (len(dataset.cases) - 1) // JUDGED + 1 or 1]
    if masks := references or predictions:
        if not any(map(_has_files, masks.values())):
            refuse_batches(mask for case in cases for mask in (case.references or case.predictions).values())
    elif not _has_files(intensity):
        refuse_image_batches(case.intensity for case in cases if case.intensity)


def _members(source: Any) -> list[Any]:
    if isinstance(source, Mapping):
        return list(source.values())
    return list(source) if is_list_of_images(source) else [source]


def _has_files(source: Any) -> bool:
    return any(map(is_path, _members(source)))
