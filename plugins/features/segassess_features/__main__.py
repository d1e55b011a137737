"""The ``segassess features`` command."""

from pathlib import Path
from typing import TYPE_CHECKING

from segassess_common.cli.stage import stage
from segassess_common.declare import option, options_of, refuse_idle_options
from segassess_common.errors import InputError
from segassess_common.options import AnnotatorNames, Output, replaced_file_pattern
from segassess_common.output import OutputFolder
from segassess_common.warm_up import warm_up
from segassess_features.options import Options

if TYPE_CHECKING:
    from segassess_common.collection.dataset import Dataset


class Inputs(AnnotatorNames):
    """Input."""

    seg_dir: Path = option(title="Masks", help="Folder of the masks to measure.", wipp="collection")
    int_dir: Path | None = option(
        None, title="Images", help="Folder of intensity images. Without it, only shape is measured.", wipp="collection"
    )
    gt_dir: tuple[Path, ...] = option(
        (),
        title="Ground truth",
        help="Folder of ground-truth masks; repeat for each annotator. They settle the images, classes and ignored "
        "pixels, and are measured only under the method ground_truth.",
        slots=True,
        wipp="collection",
        tag="one_method",
    )
    method: str | None = option(
        None,
        title="Method name",
        help="Name of the method; ground_truth reads the masks as ground truth. Default: the folder's name.",
        tag="no_effect",
    )


class Arguments(Inputs, Output, Options):
    pass


@stage("features", title="Object features")
def main(arguments: Arguments, output: OutputFolder) -> None:
    """Measure the shape, intensity and texture of every object in a folder of masks."""
    dataset = _open(arguments)

    from segassess_common.overlap.measuring import Measuring, measure_dataset
    from segassess_features.measure import check, measure, tabulate

    check(dataset, arguments)
    measuring = Measuring(
        lambda case, scan, threads: measure(
            case, scan._replace(references={}) if scan.predictions else scan, arguments, threads
        ),
        lambda measured, cases: tabulate(measured, cases, arguments),
    )
    output.write_tables(measure_dataset(dataset, arguments, {"features": measuring}), dataset.class_names)
    dataset.report_to(output.record)


def _open(arguments: Arguments) -> "Dataset":
    from segassess_common.collection.annotators import open_references
    from segassess_common.collection.methods import GROUND_TRUTH, name_annotators, name_methods

    methods = name_methods([arguments.seg_dir], [] if arguments.method is None else [arguments.method])
    truth = name_annotators(arguments.gt_dir, arguments.annotator)
    if own := methods.pop(GROUND_TRUTH, None):
        truth = truth or {GROUND_TRUTH: own}
    refuse_idle_options(options_of(Arguments), arguments.values(), _idle(arguments, as_truth=not methods))
    if not truth and arguments.ignore_label is not None:
        raise InputError(
            "--ignoreLabel is a value of the ground truth. Give that with --gtDir, or, if --segDir holds it, "
            f"--method {GROUND_TRUTH}."
        )
    return open_references(
        arguments,
        truth,
        predictions=methods,
        intensity=arguments.int_dir,
        lead="references" if truth else "predictions",
        all_channels=True,
        meanwhile=warm_up,
    )


def _idle(arguments: Arguments, *, as_truth: bool) -> dict[str, str]:
    """The masks are read either as the ground truth or as a prediction, and the other's options do nothing."""
    if not as_truth:
        return {} if arguments.gt_dir else {"gt_pattern": "give --gtDir"}
    idle = ["pred_pattern", "threshold"]
    if arguments.gt_dir and arguments.seg_dir.resolve() not in map(Path.resolve, arguments.gt_dir):
        idle.append("gt_dir")
    folders = {"gt_dir": arguments.seg_dir, "seg_dir": None}
    return dict.fromkeys(idle, "give another --method") | replaced_file_pattern(arguments.values() | folders)


if __name__ == "__main__":
    main()
