"""The ``segassess parseg`` command."""

from segassess_common.cli.folders import open_methods
from segassess_common.cli.stage import stage
from segassess_common.options import Intensities, Output, Predictions
from segassess_common.output import OutputFolder
from segassess_parseg.options import Options


class Arguments(Intensities, Predictions, Output, Options):
    pass


@stage("parseg", title="PARSEG ranking")
def main(arguments: Arguments, output: OutputFolder) -> None:
    """Rank masks without ground truth, by how well a classifier predicts each from the pixels' colours."""
    from segassess_parseg.measure import parseg_tables

    dataset = open_methods(arguments)
    output.write_tables(parseg_tables(dataset, arguments))
    dataset.report_to(output.record)


if __name__ == "__main__":
    main()
