"""The ``segassess run`` command."""

from pathlib import Path
from typing import TYPE_CHECKING

from segassess.options import Options
from segassess.plan import plan
from segassess_common.cli.stage import stage
from segassess_common.declare import option
from segassess_common.mask_output import mask_folder, previewed_masks
from segassess_common.options import SEVERAL_ANNOTATORS, AnnotatorNames, MethodNames, Output
from segassess_common.output import OutputFolder
from segassess_consensus.options import OBJECTS, fuses_objects
from segassess_report.export.names import patterns
from segassess_report.options import PAGE, SAVED
from segassess_review.options import PAGE as QUESTIONS
from segassess_threshold.options import Backgrounds

if TYPE_CHECKING:
    from segassess_common.collection.dataset import Dataset

MAIN_OPTIONS = (
    *("gt_dir", "pred_dir", "int_dir", "out_dir", "method", "file_pattern"),
    *("answers", "classes", "primary", "group_by", "on_error", "workers"),
)


class Inputs(MethodNames, AnnotatorNames):
    """Input."""

    gt_dir: tuple[Path, ...] = option(
        (),
        title="Ground truth",
        help=f"Folder of ground-truth masks; {SEVERAL_ANNOTATORS} Without it, masks are ranked by your answers to "
        "questions.",
        wipp="collection",
        slots=True,
        tag="one_method",
    )
    pred_dir: tuple[Path, ...] = option(
        (),
        title="Predictions",
        help="Folder of one method's masks; repeat for each method, or give a pattern such as 'runs/*'. "
        "Default: twelve thresholds of the images.",
        wipp="collection",
        slots=True,
    )
    int_dir: Path | None = option(
        None,
        title="Images",
        help="Folder of intensity images. With ground truth it is optional, and adds intensity features.",
        wipp="collection",
    )


class Outputs(Output):
    """Output."""

    mask_dir: Path | None = option(
        None,
        title="Masks",
        help="Folder for the subfolders of masks: candidates, cleaned, consensus, recommended. Default: --outDir.",
        wipp="collection",
    )


class Arguments(Inputs, Backgrounds, Outputs):
    stages: Options


def _open(arguments: Arguments) -> "Dataset":
    from segassess.inputs import open_inputs
    from segassess_common.collection.methods import name_annotators, name_methods

    methods = name_methods(arguments.pred_dir, arguments.method)
    references = name_annotators(arguments.gt_dir, arguments.annotator)
    return open_inputs(arguments.stages, references, methods, arguments.int_dir, arguments.background_dir)


def _tables(arguments: Arguments) -> list[str]:
    planned = plan(arguments.stages, truth=bool(arguments.gt_dir), predictions=bool(arguments.pred_dir))
    return [*planned.tables(arguments.stages), PAGE, *([QUESTIONS] if "review" in planned.steps else [])]


def _masks(arguments: Arguments, dataset: "Dataset") -> list[str]:
    from segassess.masks import mask_files

    return mask_files(dataset, arguments.stages, truth=bool(arguments.gt_dir))


def _files(arguments: Arguments) -> list[str]:
    # Only the results will show which figures there are.
    figures = SAVED if arguments.stages.report.save_figures else ()
    errors = patterns(annotators=len(arguments.gt_dir) > 1) if arguments.stages.report.save_errors else []
    dataset = _open(arguments)
    fused = [OBJECTS] if not arguments.gt_dir and fuses_objects(dataset) else []
    return [*_tables(arguments), *fused, *figures, *errors, *previewed_masks(arguments, _masks(arguments, dataset))]


@stage("run", title="The whole assessment, ending in a report", writes=_files, ram_mib=4096, main_options=MAIN_OPTIONS)
def main(arguments: Arguments, output: OutputFolder) -> str:
    """Say which method is best, how sure that is, and where each one fails. Without ground truth, make a
    provisional pick among the masks (or twelve thresholds of the images), and write the questions that settle it."""
    output.expect(_tables(arguments))
    dataset = _open(arguments)

    from segassess import pipeline
    from segassess.summary import summary

    with mask_folder(arguments, output, dataset, _masks(arguments, dataset)) as mask_root:
        dataset, tables, pages = pipeline.assess(dataset, arguments.stages, mask_root)
        pipeline.write(dataset, tables, pages, arguments.stages, output, mask_root)
    return summary(tables, output.folder, dataset.class_names)
