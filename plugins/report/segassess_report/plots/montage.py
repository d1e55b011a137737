"""A row of gallery pictures as a figure, for saving."""

from markupsafe import escape
from PIL import ImageOps

from segassess_report.blocks import Cell, Pictures
from segassess_report.gallery.painting import flattened
from segassess_report.plots.sheet import DPI, MUTED, WIDTH, Inset, Sheet, Text, shortened

COLUMNS = 3
GAP = 8


def montage_sheet(block: Pictures) -> Sheet:
    sheet, side = Sheet(), WIDTH / COLUMNS - GAP
    if block.title:
        sheet.write(Text(0, 9, shortened(_plain(block.title), WIDTH / 1.2), bold=True))
        sheet.height = 20
    for start in range(0, len(block.pictures), COLUMNS):
        row = block.pictures[start : start + COLUMNS]
        images = [flattened(picture.image, picture.overlay) for picture in row]
        bottom = sheet.height + max(side * image.height / max(image.size) for image in images)
        for column, (picture, image) in enumerate(zip(row, images, strict=True)):
            left = column * (side + GAP)
            sheet.insets.append(Inset(ImageOps.contain(image, (round(side * DPI / 72),) * 2), left, sheet.height))
            sheet.write(Text(left, bottom + 10, shortened(_plain(picture.title), side)))
            sheet.write(Text(left, bottom + 22, shortened(picture.caption, side, 7), size=7, colour=MUTED))
        sheet.height = round(bottom + 36)
    return sheet


def _plain(cell: Cell) -> str:
    return escape(cell).striptags()
