"""The ``segassess review`` command."""

from typing import TYPE_CHECKING

from segassess_common.cli.stage import stage
from segassess_common.options import Intensities, Output, Predictions
from segassess_common.output import OutputFolder
from segassess_report.options import PAGE as REPORT
from segassess_review.options import PAGE, WINDOWS_TABLE, Options

if TYPE_CHECKING:
    from segassess_common.collection.dataset import Dataset


class Arguments(Predictions, Intensities, Output, Options):
    pass


def _open(arguments: Arguments) -> "Dataset":
    from segassess_common.collection.methods import name_methods
    from segassess_common.collection.opening import open_dataset

    methods = name_methods(arguments.pred_dir, arguments.method)
    return open_dataset(arguments, intensity=arguments.int_dir, predictions=methods, all_channels=True)


def _files(arguments: Arguments) -> list[str]:
    if arguments.ask != "regions":
        return [PAGE, REPORT] if arguments.answers else [PAGE]
    if not arguments.preview:  # only the draw shows their names
        return []
    from segassess_review.windows import draw_windows

    return draw_windows(_open(arguments), arguments).files


@stage(
    "review",
    title="Rank methods by answering questions",
    writes=_files,
    main_options=("int_dir", "pred_dir", "out_dir", "answers", "questions", "ask", "method"),
)
def main(arguments: Arguments, output: OutputFolder) -> str:
    """Find the best method without ground truth: write a page of yes-or-no questions, and rank the methods by its
    answers. Or draw the windows to annotate."""
    return (_draw if arguments.ask == "regions" else _ask)(arguments, output)


def _draw(arguments: Arguments, output: OutputFolder) -> str:
    from segassess_review.instructions import instructions
    from segassess_review.windows import draw_windows

    dataset = _open(arguments)
    windows = draw_windows(dataset, arguments)
    output.expect(windows.files)
    dataset.report_to(output.record)
    output.write_tables({WINDOWS_TABLE: windows.table})
    windows.write(output.path("."))
    return instructions(windows, arguments)


def _ask(arguments: Arguments, output: OutputFolder) -> str:
    from segassess_review.answers import read_answers
    from segassess_review.review import review_dataset
    from segassess_review.summary import review_summary

    sheet = read_answers(arguments.answers)
    dataset = _open(arguments)
    review = review_dataset(dataset, arguments, sheet)
    dataset.report_to(output.record)
    output.write_tables(review.tables)
    pages, summary = review.pages, review_summary(review.tables, output.folder)
    if review.ranking is not None:
        from segassess_report.options import Options as ReportOptions
        from segassess_report.page import report_files

        pages |= report_files(review.tables, [output.full_record()], ReportOptions())
        summary += f"\nReport: {output.folder / REPORT}"
    for name, content in pages.items():
        output.path(name).write_bytes(content)
    return summary


if __name__ == "__main__":
    main()
