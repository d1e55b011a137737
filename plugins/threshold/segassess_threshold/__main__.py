"""The ``segassess threshold`` command."""

from typing import TYPE_CHECKING

from segassess_common.cli.stage import stage
from segassess_common.mask_output import ImageOutput, check_destination, mask_files
from segassess_common.options import Intensities
from segassess_common.output import OutputFolder
from segassess_threshold.options import Backgrounds, Options, refuse_fixed_threshold

if TYPE_CHECKING:
    from segassess_common.collection.dataset import Dataset


class Arguments(Intensities, Backgrounds, ImageOutput, Options):
    def __post_init__(self) -> None:
        super().__post_init__()
        refuse_fixed_threshold(self)


def _open(arguments: Arguments) -> "Dataset":
    from segassess_common.collection.opening import open_dataset

    return open_dataset(arguments, intensity=arguments.int_dir, background=arguments.background_dir)


def _masks(arguments: Arguments, dataset: "Dataset") -> list[str]:
    return [(folder / name).as_posix() for folder in arguments.subfolders.values() for name in mask_files(dataset)]


def _files(arguments: Arguments) -> list[str]:
    return _masks(arguments, _open(arguments))


@stage("threshold", title="Automatic thresholds", writes=_files)
def main(arguments: Arguments, output: OutputFolder) -> None:
    """Make binary masks of images with up to twelve automatic thresholds."""
    from segassess_threshold.masks import threshold_dataset

    dataset = _open(arguments)
    masks = _masks(arguments, dataset)
    check_destination(arguments, dataset, arguments.out_dir, masks)
    output.expect(masks)
    dataset, tables = threshold_dataset(dataset, arguments, output.path("."))
    output.write_tables(tables)
    dataset.report_to(output.record)


if __name__ == "__main__":
    main()
