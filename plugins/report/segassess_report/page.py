"""The report: from tables to the files of one page."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import jinja2
import polars as pl

from segassess_common.collection.dataset import Dataset
from segassess_common.errors import InputError, first_few
from segassess_common.parallel import worker_count
from segassess_common.tables.results import Record
from segassess_report.blocks import Block, Section
from segassess_report.folding import folded
from segassess_report.options import PAGE, Options
from segassess_report.paper.files import gathered, saved_files, saved_names
from segassess_report.plots.sheet import Sheet
from segassess_report.plots.svg import svg_element
from segassess_report.reading.records import version
from segassess_report.reading.study import WITH_TRUTH, WITHOUT_TRUTH, Study
from segassess_report.sections import (
    annotators,
    answered,
    candidates,
    coco,
    failures,
    gallery,
    leaderboard,
    no_reference,
    notices,
    reference,
    scores,
    selection,
    series,
)
from segassess_report.viewer import BUDGETS, Viewer
from segassess_report.words import counted, plural

LARGEST_PAGE = 9_500_000  # bytes


def report_files(
    tables: Mapping[str, pl.DataFrame],
    records: Sequence[Record],
    options: Options,
    dataset: Dataset | None = None,
    consensus: Sequence[Path] = (),
) -> dict[str, bytes]:
    """``report.html`` and, on request, its figures, by file name.

    With a `dataset` the page shows its images, and with them any masks in the folders `consensus`.
    """
    study = Study(tables, records, dataset, options.show, getattr(options, "metrics", ()), consensus)
    sections = _sections(study)
    files = {PAGE: _html(study, sections)}
    if options.save_figures:
        files |= saved_files(study, sections, worker_count(options.workers), getattr(options, "out_dir", None))
    return files


def saved_figures(study: Study) -> list[str]:
    """The files that ``--saveFigures`` adds."""
    return saved_names(study, _sections(study))


def figure_sheets(study: Study) -> dict[str, Sheet]:
    """The figures that ``--saveFigures`` writes, by name."""
    return gathered(study, _sections(study))[0]


def verdict_blocks(study: Study) -> list[Block]:
    """The page's first section."""
    return list(annotators.with_scope(study, "verdict", _verdicts(study)[0]))


def _verdicts(study: Study) -> tuple[list[Block], list[Block]]:
    """By the best evidence, and by any other."""
    by_answers, automatic = [*answered.blocks(study)], [*no_reference.blocks(study)]
    if study.has(*WITH_TRUTH):
        first, other = [*leaderboard.blocks(study)], [*by_answers, *automatic]
    else:
        first, other = (by_answers, automatic) if by_answers else (automatic, [])
    return [*first[:1], *notices.summary(study), *first[1:2], *notices.cost_of_binary(study), *first[2:]], other


def _sections(study: Study) -> list[Section]:
    """In the order of the page. Those that the tables have nothing for are left out."""
    if not study.has(*WITH_TRUTH, *WITHOUT_TRUTH, "selection", "review_ranking"):
        raise InputError(
            f"There is nothing to report: the results hold no scores "
            f"({first_few(sorted(study.tables)) or 'no tables'}). "
            "Give the --outDir of run, pixel, region, histogram, compare, selection, parseg, consensus or recommend, "
            "or of review with --answers."
        )
    verdict, without_reference = _verdicts(study)
    contents: list[tuple[str, str, Iterable[Block]]] = [
        ("verdict", "Verdict", verdict),
        ("scores", "Scores", scores.blocks(study)),
        ("average-precision", "Average precision", coco.blocks(study)),
        ("failures", "How they fail", failures.blocks(study)),
        ("gallery", f"Worst {plural(study.noun)}", gallery.blocks(study)),
        ("selection", "Metric selection", selection.blocks(study)),
        ("series", "Series", series.blocks(study)),
        ("no-reference", "Without ground truth" if study.has(*WITH_TRUTH) else "Automatic scores", without_reference),
        ("masks", "The masks", candidates.blocks(study)),
        (notices.ANCHOR, "Notices", notices.blocks(study)),
        ("reference", "Methods and metrics", reference.blocks(study) if study.methods else ()),
    ]
    sections = [
        Section(anchor, title, annotators.with_scope(study, anchor, blocks)) for anchor, title, blocks in contents
    ]
    return [section for section in sections if section.blocks]


def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("segassess_report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "kind": lambda block: type(block).__name__,
        "svg": svg_element,
    }
    return environment


def _html(study: Study, sections: list[Section]) -> bytes:
    facts = {"method": len(study.methods), "image": len(study.images)}
    if study.wholes:
        facts |= {
            "image": len(set(study.wholes.values())),
            study.noun: len(study.wholes),
        }
    if study.groups and study.unit != "image":
        facts["group" if study.unit == "group" else "time series"] = len(set(study.groups.values()))
    if len(study.classes) > 1:
        facts["class"] = len(study.classes)
    content = {
        "sections": [*map(folded, sections)],
        "facts": [counted(count, noun) for noun, count in facts.items() if count],
        "version": version(study),
    }
    for budget in BUDGETS:
        # A file's name need not be valid Unicode.
        page = (
            templates()
            .get_template("page.html")
            .render(content, viewer=Viewer(sections, budget))
            .encode(errors="replace")
        )
        if len(page) <= LARGEST_PAGE:
            break
    return page
