"""The ``segassess pixel`` command."""

from segassess_common.cli.folders import open_methods
from segassess_common.cli.stage import stage
from segassess_common.options import Canvases, GroundTruth, Output, Predictions
from segassess_common.output import OutputFolder
from segassess_pixel.options import Options


class Arguments(GroundTruth, Predictions, Canvases, Output, Options):
    pass


@stage("pixel", title="Pixel metrics", without=["channel"])
def main(arguments: Arguments, output: OutputFolder) -> None:
    """Score predicted masks against the ground truth pixel by pixel, with 23 metrics."""

    dataset = open_methods(arguments)

    from segassess_common.overlap.measuring import Measuring, measure_dataset
    from segassess_pixel.measure import measure, tabulate

    counting = Measuring(lambda case, scan, threads: measure(case, scan, dataset, threads), tabulate)
    output.write_tables(measure_dataset(dataset, arguments, {"pixel": counting}), dataset.class_names)
    dataset.report_to(output.record)


if __name__ == "__main__":
    main()
