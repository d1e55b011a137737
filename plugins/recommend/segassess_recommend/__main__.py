"""The ``segassess recommend`` command."""

from segassess_common.cli.folders import open_methods
from segassess_common.cli.stage import stage
from segassess_common.mask_output import MaskOutput, mask_files, mask_folder, previewed_masks
from segassess_common.options import Intensities, MaskOptions, Output, Predictions, ResultFolders
from segassess_common.output import OutputFolder
from segassess_recommend.options import SUBFOLDER


class Arguments(ResultFolders, Intensities, Predictions, Output, MaskOutput, MaskOptions):
    pass


def _files(arguments: Arguments) -> list[str]:
    return previewed_masks(arguments, mask_files(open_methods(arguments)), SUBFOLDER)


@stage("recommend", title="A provisional pick of masks", writes=_files)
def main(arguments: Arguments, output: OutputFolder) -> None:
    """Make a provisional pick of a mask for each image, from its edges and the methods' agreement."""
    from segassess_common.tables.results import ResultTables
    from segassess_recommend.recommend import recommend_tables

    tables, dataset = ResultTables(arguments.results), open_methods(arguments)
    with mask_folder(arguments, output, dataset, mask_files(dataset), SUBFOLDER) as folder:
        output.write_tables(recommend_tables(dataset, tables, arguments, folder))
    dataset.report_to(output.record)


if __name__ == "__main__":
    main()
