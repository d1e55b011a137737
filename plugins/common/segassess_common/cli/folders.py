"""From a command's folders to its dataset."""

from typing import TYPE_CHECKING, Any

from segassess_common.warm_up import warm_up

if TYPE_CHECKING:
    from segassess_common.collection.dataset import Dataset


def open_methods(arguments: Any) -> "Dataset":
    """The folders of ``--predDir`` and ``--intDir``, and of ``--gtDir`` if the stage has it."""
    from segassess_common.collection.annotators import open_references
    from segassess_common.collection.methods import name_annotators, name_methods

    references = name_annotators(getattr(arguments, "gt_dir", ()), getattr(arguments, "annotator", ()))
    return open_references(
        arguments,
        references,
        predictions=name_methods(arguments.pred_dir, arguments.method),
        intensity=arguments.int_dir,
        all_channels=True,
        meanwhile=warm_up if references else None,
    )
