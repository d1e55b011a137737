"""The ``segassess cleanup`` command."""

from pathlib import Path
from typing import TYPE_CHECKING

from segassess_cleanup.options import Options
from segassess_common.cli.stage import stage
from segassess_common.declare import OptionSet, option
from segassess_common.errors import log
from segassess_common.mask_output import ImageOutput, check_destination, mask_files
from segassess_common.options import Canvases
from segassess_common.output import OutputFolder

if TYPE_CHECKING:
    from segassess_common.collection.dataset import Dataset


class Segmentations(OptionSet):
    """Input."""

    seg_dir: Path = option(title="Masks to clean", help="Folder of label, binary or class masks.", wipp="collection")


class Arguments(Segmentations, Canvases, ImageOutput, Options):
    pass


def _open(arguments: Arguments) -> "Dataset":
    from segassess_common.collection.methods import name_methods
    from segassess_common.collection.opening import open_dataset

    return open_dataset(arguments, predictions=name_methods([arguments.seg_dir]), canvas=arguments.int_dir)


@stage(
    "cleanup",
    title="Mask clean-up",
    writes=lambda arguments: mask_files(_open(arguments)),
    without=["gt_pattern", "channel"],
)
def main(arguments: Arguments, output: OutputFolder) -> None:
    """Fill holes, erode, dilate and remove objects by size or at the border. Labels are kept and never joined."""
    from segassess_cleanup.masks import clean_dataset

    dataset = _open(arguments)
    check_destination(arguments, dataset, arguments.out_dir, mask_files(dataset))
    output.expect(mask_files(dataset))
    if not arguments.cleans and arguments.threshold is None:
        log.warning("No step such as --fillHoles or --removeBelow was asked for, so the masks are only converted.")
    clean_dataset(dataset, arguments, dict.fromkeys(dataset.methods, output.path("."))).report_to(output.record)


if __name__ == "__main__":
    main()
