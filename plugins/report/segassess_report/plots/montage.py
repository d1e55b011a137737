"""Pictures in rows, as a figure with its colour key and scale bars."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from PIL import Image, ImageOps

from segassess_report.plots.panels import TICK_SIZE
from segassess_report.plots.sheet import (
    DPI,
    IN_FRONT,
    INK,
    MUTED,
    WIDTH,
    Inset,
    Sheet,
    Style,
    Text,
    shortened,
    text_width,
    wrapped,
)

GAP = 8


class Tile(NamedTuple):
    picture: Image.Image
    title: str
    caption: str = ""
    bar: tuple[float, str] | None = None  # its share of the picture's width, and its length in words


def columns_for(count: int) -> int:
    """Three or four, whichever leaves fewer rows."""
    return 3 if math.ceil(count / 3) == math.ceil(count / 4) else 4


def tile_pixels(count: int) -> int:
    """The longer side of each of so many pictures."""
    return round((WIDTH / columns_for(count) - GAP) * DPI / 72)


def montage_sheet(tiles: Sequence[Tile], title: str = "", key: Mapping[str, str] = {}, note: str = "") -> Sheet:
    sheet, columns, side = Sheet(), columns_for(len(tiles)), tile_pixels(len(tiles))
    if title:
        sheet.write(Text(0, 9, shortened(title, WIDTH / 1.2), bold=True))
        sheet.height = 20
    for start in range(0, len(tiles), columns):
        row = [tile._replace(picture=ImageOps.contain(tile.picture, (side, side))) for tile in tiles[start:][:columns]]
        bottoms = [_place(sheet, tile, index * WIDTH / columns, side * 72 / DPI) for index, tile in enumerate(row)]
        sheet.height = round(max(bottoms) + 10)
    _key(sheet, key)
    for line in wrapped(note, WIDTH, TICK_SIZE) if note else ():
        sheet.write(Text(0, sheet.height + 5, line, size=TICK_SIZE, colour=MUTED))
        sheet.height += 13
    return sheet


def _place(sheet: Sheet, tile: Tile, left: float, room: float) -> float:
    """Returns where its text ends. The bar lies below the picture, where it hides nothing."""
    width, height = (pixels * 72 / DPI for pixels in tile.picture.size)
    sheet.insets.append(Inset(tile.picture, left, sheet.height))
    y = sheet.height + height
    if tile.bar:
        share, label = tile.bar
        sheet.box(left, y + 4, left + share * width, y + 6.5, Style(IN_FRONT, INK))
        sheet.write(Text(left + share * width + 4, y + 5.5, label, size=7.5))
        y += 9
    sheet.write(Text(left, y + 9, shortened(tile.title, room)))
    lines = wrapped(tile.caption, room, 7.5) if tile.caption else []
    for number, line in enumerate(lines):
        sheet.write(Text(left, y + 20 + 9 * number, line, size=7.5, colour=MUTED))
    return y + 14 + 10 * len(lines)


def _key(sheet: Sheet, colours: Mapping[str, str]) -> None:
    x = math.inf
    for meaning, colour in colours.items():
        width = text_width(meaning, TICK_SIZE) + 22
        if x + width > WIDTH:
            x, sheet.height = 1, sheet.height + 15
        sheet.box(x, sheet.height - 13, x + 10, sheet.height - 3, Style(fill=colour, stroke=INK, width=0.5))
        sheet.write(Text(x + 14, sheet.height - 8, meaning, size=TICK_SIZE))
        x += width
