"""The ``segassess region`` command."""

from segassess_common.cli.folders import open_methods
from segassess_common.cli.stage import stage
from segassess_common.options import Canvases, GroundTruth, Output, Predictions
from segassess_common.output import OutputFolder
from segassess_region.options import Options


class Arguments(GroundTruth, Predictions, Canvases, Output, Options):
    def idle_options(self) -> dict[str, str]:
        return super().idle_options() | self.idle_without_features()


@stage("region", title="Object metrics", without=["channel"])
def main(arguments: Arguments, output: OutputFolder) -> None:
    """Match predicted objects to the ground truth's, and score what was found, missed, split and merged."""

    dataset = open_methods(arguments)
    options = arguments.for_classes(dataset.classes, dataset.class_names)

    from segassess_common.overlap.measuring import Measuring, measure_dataset
    from segassess_region.measure import measure, tabulate

    matching = Measuring(
        lambda case, scan, threads: measure(case, scan, options, threads),
        lambda measured, cases: tabulate(measured, cases, arguments),
    )
    tables = measure_dataset(dataset, arguments, {"region": matching}, hulls=arguments.rule.needs_hulls)
    output.write_tables(tables, dataset.class_names)
    dataset.report_to(output.record)


if __name__ == "__main__":
    main()
