"""The ``segassess consensus`` command."""

from dataclasses import fields
from pathlib import Path

from segassess_common.cli.folders import open_methods
from segassess_common.cli.stage import stage
from segassess_common.declare import OptionSet, option
from segassess_common.mask_output import MaskOutput, mask_files, mask_folder, previewed_masks
from segassess_common.options import MaskOptions, Output, Predictions, ScanOptions
from segassess_common.output import OutputFolder
from segassess_consensus.options import OBJECTS, SUBFOLDER, fuses_objects


class NamingImages(OptionSet):
    """Input."""

    int_dir: Path | None = option(
        None,
        title="Images",
        help="Folder of the images that were segmented. They only say which there are, their names and pixel size.",
        wipp="collection",
    )


class Arguments(Predictions, NamingImages, Output, MaskOutput, ScanOptions):
    pass


# Of what a scan adds to the masks' options, only the objects' types matter without ground truth.
UNUSED = (
    {field.name for field in fields(ScanOptions)} - {field.name for field in fields(MaskOptions)} - {"ignore_types"}
)


def _files(arguments: Arguments) -> list[str]:
    dataset = open_methods(arguments)
    tables = [OBJECTS] if fuses_objects(dataset) else []
    return [*tables, *previewed_masks(arguments, mask_files(dataset), SUBFOLDER)]


@stage("consensus", title="Consensus", writes=_files, without=["channel", *sorted(UNUSED)])
def main(arguments: Arguments, output: OutputFolder) -> None:
    """Merge the methods' masks into one: label masks object by object, and binary masks with STAPLE."""
    from segassess_common.collection.region_sources import warn_of_lost_regions
    from segassess_consensus.measure import consensus_tables

    dataset = open_methods(arguments)
    warn_of_lost_regions(dataset.cases)
    with mask_folder(arguments, output, dataset, mask_files(dataset), SUBFOLDER) as folder:
        output.write_tables(consensus_tables(dataset, arguments, folder), dataset.class_names)
    dataset.report_to(output.record)


if __name__ == "__main__":
    main()
