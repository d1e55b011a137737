"""The ``segassess histogram`` command."""

from pathlib import Path

from segassess_common.cli.stage import stage
from segassess_common.declare import option
from segassess_common.options import MethodNames, Output
from segassess_common.output import OutputFolder
from segassess_histogram.options import TableOptions


class Arguments(MethodNames, Output, TableOptions):
    """Input."""

    gt_dir: Path = option(
        title="Ground-truth features", help="Folder of the ground truth's feature tables.", wipp="csvCollection"
    )
    pred_dir: tuple[Path, ...] = option(
        title="Predicted features",
        help="Folder of feature tables of one or more methods; repeat for several.",
        wipp="csvCollection",
        slots=True,
    )


@stage("histogram", title="Feature distributions")
def main(arguments: Arguments, output: OutputFolder) -> None:
    """Compare the distribution of each object feature in the predictions with the ground truth's, by 38 metrics."""
    from segassess_common.parallel import worker_count
    from segassess_common.tables.class_names import recorded_names
    from segassess_common.tables.references import stack_references
    from segassess_histogram.inputs import inputs_record, read_inputs
    from segassess_histogram.measure import compare_methods
    from segassess_histogram.sources.folders import annotators_of

    annotators, threads = annotators_of(arguments.gt_dir), worker_count(arguments.workers)
    each = {
        name: read_inputs(arguments.gt_dir, arguments.pred_dir, arguments.method, arguments, name)
        for name in annotators or [""]
    }
    tables = {
        name: compare_methods(inputs.truth, inputs.methods, inputs.paired.images, inputs.features, threads)
        for name, inputs in each.items()
    }
    records = (side.record for inputs in each.values() for side in (inputs.truth, *inputs.methods.values()))
    output.write_tables(stack_references(tables) if annotators else tables[""], recorded_names(records))
    output.record |= inputs_record(list(each.values()))


if __name__ == "__main__":
    main()
