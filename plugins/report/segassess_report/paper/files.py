"""Gathers the figures and tables, and turns them into files."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from markupsafe import escape

from segassess_report.blocks import Block, Cell, Figure, Folded, Key, Pictures, Section
from segassess_report.gallery.painting import flattened
from segassess_report.paper import answers, parseg, pictures, scores
from segassess_report.paper.tables import PaperTable, table_files, table_names
from segassess_report.plots.montage import Tile, montage_sheet
from segassess_report.plots.saving import figure_files, figure_names
from segassess_report.plots.sheet import Sheet
from segassess_report.reading.study import Study
from segassess_report.sections.candidates import detailed_cases
from segassess_report.sections.selection import weight_figures


def saved_files(study: Study, sections: Sequence[Section], workers: int, out_dir: Path | None) -> dict[str, bytes]:
    sheets, tables = gathered(study, sections)
    files = figure_files(sheets, workers, out_dir)
    return files | {name: content for table in tables for name, content in table_files(table).items()}


def saved_names(study: Study, sections: Sequence[Section]) -> list[str]:
    sheets, tables = gathered(study, sections)
    return [*figure_names(sheets), *(name for table in tables for name in table_names(table))]


def gathered(study: Study, sections: Sequence[Section]) -> tuple[dict[str, Sheet], list[PaperTable]]:
    extras = list(_only_saved(study))
    on_page = (figure for section in sections for figure in _figures(section.blocks))
    sheets = {each.name: each.sheet for each in (*on_page, *extras) if isinstance(each, Figure)}
    return sheets, [each for each in extras if isinstance(each, PaperTable)]


def _only_saved(study: Study) -> Iterator[Block | PaperTable]:
    yield from scores.leaderboards(study)
    yield from answers.leaderboard(study)
    yield from scores.mean_tables(study)
    yield from pictures.side_by_side(study)
    yield from weight_figures(study)
    yield from parseg.of_all_images(study)
    for index, (image, case) in enumerate(list(detailed_cases(study).items())[: pictures.MOST_IMAGES], 1):
        yield from parseg.of_image(study, image, index)
        yield from pictures.difference_figure(study, case, index)


def _figures(blocks: Iterable[Block]) -> Iterator[Figure]:
    """Pictures take the last key before them."""
    key = Key({})
    for block in _unfolded(blocks):
        if isinstance(block, Key):
            key = block
        elif isinstance(block, Figure):
            yield block
        elif isinstance(block, Pictures):
            yield Figure(block.name, "", "", _montage(block, key))


def _unfolded(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        yield from _unfolded(block.blocks) if isinstance(block, Folded) else [block]


def _montage(block: Pictures, key: Key) -> Sheet:
    tiles = [
        Tile(
            flattened(each.image, each.overlay),
            _plain(each.title),
            _plain(each.caption),
            each.scene.scale_bar() if each.scene else None,
        )
        for each in block.pictures
    ]
    title, scenes = _plain(block.title), {each.scene for each in block.pictures}
    if not title and len(scenes) == 1 and (scene := scenes.pop()):  # on the page, a heading names it
        title = ", ".join(filter(None, (scene.name, scene.place)))
    return montage_sheet(tiles, title, key.colours, key.note)


def _plain(cell: Cell) -> str:
    return escape(cell).striptags()
