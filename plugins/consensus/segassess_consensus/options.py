"""The consensus stage has no options of its own: the masks decide what it makes."""

from typing import TYPE_CHECKING

from segassess_common.images.kinds import are_objects

if TYPE_CHECKING:
    from segassess_common.collection.dataset import Dataset

SUBFOLDER = "consensus"  # of the masks, without --maskDir
OBJECTS = "consensus_objects"  # the table of fused objects


def fuses_objects(dataset: "Dataset") -> bool:
    """Whether some folder tells touching objects apart, and none is a class map."""
    return bool(are_objects({mask.meaning.kind for case in dataset.cases for mask in case.predictions.values()}))
