"""The ``segassess report`` command."""

from pathlib import Path
from typing import TYPE_CHECKING

from segassess_common.cli.stage import stage
from segassess_common.declare import OptionSet, option, options_of
from segassess_common.options import AnnotatorNames, MaskOptions, MethodNames, Output, ResultFolders
from segassess_common.output import OutputFolder
from segassess_common.output.stale import ELSEWHERE
from segassess_report.options import PAGE, Options

if TYPE_CHECKING:
    from segassess_report.reading.study import Study


class GalleryFolders(MethodNames, AnnotatorNames):
    """Input."""

    gt_dir: tuple[Path, ...] = option(
        (),
        title="Ground truth",
        help="Folder of ground-truth masks, for the gallery; repeat for each annotator.",
        wipp="collection",
        slots=True,
    )
    pred_dir: tuple[Path, ...] = option(
        (),
        title="Predictions",
        help="Folder of one method's masks, for the gallery; repeat for each method.",
        wipp="collection",
        slots=True,
    )
    int_dir: Path | None = option(
        None, title="Images", help="Folder of intensity images, for the gallery.", wipp="collection"
    )
    background_dir: Path | None = option(
        None,
        title="Backgrounds",
        help="Folder of the same scenes on another backdrop, for the figure of their difference.",
        wipp="collection",
    )


class DrawnMetrics(OptionSet):
    """Report."""

    metrics: tuple[str, ...] = option(
        (),
        title="Metrics to draw",
        help="Names such as pixel:mcc, area:ks or the count region:fp; default adds the usual ones. Without it, those "
        "that compare was given.",
        tag="no_effect",
    )


class Arguments(ResultFolders, GalleryFolders, Output, Options, DrawnMetrics, MaskOptions):
    def idle_options(self) -> dict[str, str]:
        reading = [declared.name for declared in options_of(MaskOptions) if declared.name != "workers"]
        idle = super().idle_options() if self.pred_dir else dict.fromkeys(reading, "give --predDir for the gallery")
        return idle if self.gt_dir else idle | {"save_errors": "give the masks with --gtDir and --predDir"}


def _study(arguments: Arguments) -> "Study":
    from segassess_common.collection.methods import name_annotators
    from segassess_report.gallery.consensus import consensus_folders
    from segassess_report.gallery.reopening import reopen
    from segassess_report.reading.folders import read_results
    from segassess_report.reading.named import check_named_metrics
    from segassess_report.reading.study import Study

    tables = read_results(arguments.results, arguments.metrics)
    references = name_annotators(arguments.gt_dir, arguments.annotator)
    folders = references, arguments.pred_dir, arguments.method, arguments.int_dir, arguments.background_dir
    dataset = reopen(tables, tables.records, arguments, *folders)
    consensus = consensus_folders(tables.files.get("consensus", ()), tables.records)
    study = Study(tables, tables.records, dataset, arguments.show, arguments.metrics, consensus)
    check_named_metrics(study)
    return study


def _files(arguments: Arguments) -> list[str]:
    """To know the figures is to lay out the page, which a real run should not do twice."""
    if not (arguments.preview and (arguments.save_figures or arguments.save_errors)):
        return [PAGE]
    from segassess_report.export.files import error_files
    from segassess_report.page import saved_figures

    study = _study(arguments)
    figures = saved_figures(study) if arguments.save_figures else []
    return [PAGE, *figures, *(error_files(study) if arguments.save_errors else [])]


@stage("report", title="HTML report", writes=_files)
def main(arguments: Arguments, output: OutputFolder) -> None:
    """Write one page that says which method is best, how sure that is, and where each one fails."""
    from segassess_report.page import report_files

    study = _study(arguments)
    for name, content in report_files(
        study.all_tables, study.records, arguments, study.dataset, study.consensus
    ).items():
        output.path(name).write_bytes(content)
    if arguments.save_errors:
        from segassess_report.export.files import save_errors

        save_errors(study, output)
    places = {(path if path.is_dir() else path.parent).resolve() for path in arguments.results}
    output.record[ELSEWHERE] = output.folder.resolve() not in places


if __name__ == "__main__":
    main()
