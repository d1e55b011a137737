"""Keeps the page short on a screen. Nothing is dropped: what is folded opens with a click, and prints."""

import math
from collections.abc import Iterable, Iterator, Sequence

from segassess_report.blocks import Block, Bullets, Figure, Folded, Heading, Pictures, Section, Table
from segassess_report.words import counted, say

LONG_TABLE = 15  # rows; of a longer table, page.css shows the first ten
ROWS_SHOWN = 10
PICTURES_SHOWN = 8
# Heights are rough pixels at full width.
LONG_SECTION = 1800
OPEN = 1300  # of a long section
TALL_FIGURE = 800


def folded(section: Section) -> Section:
    """The verdict knows best what of it can wait, so only its tables are shortened."""
    short = section.anchor == "verdict" or _height(section.blocks) <= LONG_SECTION
    blocks = section.blocks if short else _opening(section.blocks)
    return section._replace(blocks=[*_short_tables(blocks)])


def _opening(blocks: Sequence[Block]) -> Iterator[Block]:
    """The first parts stay open, and the others fold under their headings."""
    room = OPEN
    for heading, part in _parts(blocks):
        if heading and room < min(_height(part), OPEN / 2):
            yield Folded(say("<h3>{}</h3>", heading.text), part)
            room = 0  # an open part after a folded one would seem to belong to it
            continue
        yield from [heading] if heading else []
        for block in _few_pictures(part):
            summary = _summary(block)
            if summary and (room <= 0 or (isinstance(block, Figure) and _height([block]) > TALL_FIGURE)):
                block = Folded(summary, [block])
            room -= _height([block])
            yield block


def _parts(blocks: Sequence[Block]) -> list[tuple[Heading | None, list[Block]]]:
    parts: list[tuple[Heading | None, list[Block]]] = [(None, [])]
    for block in blocks:
        if isinstance(block, Heading):
            parts.append((block, []))
        else:
            parts[-1][1].append(block)
    return parts


def _few_pictures(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        if isinstance(block, Pictures) and len(block.pictures) > PICTURES_SHOWN * 1.5:
            rest = block._replace(title="", pictures=block.pictures[PICTURES_SHOWN:])
            yield block._replace(pictures=block.pictures[:PICTURES_SHOWN])
            yield Folded(f"The other {len(rest.pictures)} pictures", [rest])
        else:
            yield block


def _summary(block: Block) -> str:
    """What a block is called when it is folded alone; empty if it has no name."""
    if isinstance(block, Figure):
        return say("{} (figure)", block.title.removesuffix("."))
    return say("{} (pictures)", block.title) if isinstance(block, Pictures) and block.title else ""


def _short_tables(blocks: Iterable[Block]) -> Iterator[Block]:
    """A table stays one, so that it sorts as one; the empty fold after it is the switch for its later rows."""
    for block in blocks:
        yield block
        if isinstance(block, Table) and len(block.rows) > LONG_TABLE:
            yield Folded(say('<span class="all-rows">All {}</span>', counted(len(block.rows), "row")), [])


def _height(blocks: Iterable[Block]) -> int:
    total = 0.0
    for block in blocks:
        if isinstance(block, Figure):
            total += block.sheet.height * 4 / 3 + 80
        elif isinstance(block, Table):
            total += 100 + 36 * (ROWS_SHOWN if len(block.rows) > LONG_TABLE else len(block.rows))
        elif isinstance(block, Pictures):
            total += 350 * math.ceil(len(block.pictures) / 4)
        else:
            total += 40 * (len(block.items) if isinstance(block, Bullets) else 1)
    return round(total)
