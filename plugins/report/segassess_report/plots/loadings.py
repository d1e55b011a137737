"""Principal components: the variance of each, over a heat map of its loadings or of their weights."""

from typing import NamedTuple

import numpy as np

from segassess_report.plots.panels import TICK_SIZE
from segassess_report.plots.sheet import INK, MUTED, WIDTH, Sheet, Style, Text, shortened
from segassess_report.words import percent

LEFT, RIGHT, TOP, ROW = 290, 630, 88, 13
NEGATIVE, POSITIVE = np.array([179, 88, 6]), np.array([84, 39, 136])  # the ends of ColorBrewer's PuOr
SHADES, KEY_WIDTH = 10, 126


class Components(NamedTuple):
    variance: np.ndarray  # the share of each component
    metrics: list[str]
    loadings: np.ndarray  # a row for each metric
    importance: np.ndarray
    selected: list[bool]


def loading_sheet(components: Components, *, weighted: bool = False) -> Sheet:
    """If `weighted`, each cell is abs(loading) × the component's percentage of the variance, and says its value."""
    cells = abs(components.loadings) * 100 * components.variance if weighted else components.loadings
    sheet = Sheet(TOP + ROW * len(components.metrics) + 30)
    pitch = min((RIGHT - LEFT) / len(components.variance), 70)
    right = LEFT + pitch * len(components.variance)
    _variance_bars(sheet, components.variance, pitch)
    strongest = np.abs(cells).max() or 1
    sheet.write(Text(right + 16, TOP - 8, "Importance", size=TICK_SIZE, colour=MUTED))
    for row, (name, chosen) in enumerate(zip(components.metrics, components.selected, strict=True)):
        top = TOP + row * ROW
        label = shortened(name, (LEFT - 10) / (1.12 if chosen else 1), TICK_SIZE)
        sheet.write(Text(LEFT - 8, top + ROW / 2, label, "right", TICK_SIZE, INK if chosen else MUTED, chosen))
        for column, value in enumerate(cells[row]):
            left = LEFT + column * pitch
            sheet.box(left, top, left + pitch - 1, top + ROW - 1, _shade(value / strongest))
            if weighted:
                ink = "#FFFFFF" if value > 0.55 * strongest else "#000000"
                sheet.write(Text(left + pitch / 2, top + ROW / 2 - 0.5, f"{value:.1f}", "center", 8, ink))
        length = components.importance[row] / (components.importance.max() or 1) * (WIDTH - RIGHT - 20)
        sheet.box(right + 16, top + 2, right + 16 + length, top + ROW - 3, Style(fill=INK if chosen else "#B8C0CA"))
    if weighted:
        _colour_key(sheet, "abs(loading) × variance explained (%)  0", f"{strongest:.1f}", 0)
    else:
        _colour_key(sheet, f"Loading  −{strongest:.2f}", f"+{strongest:.2f}", -1)
    sheet.write(Text(WIDTH - 2, sheet.height - 14, "Selected metrics are in bold.", "right", TICK_SIZE, MUTED))
    return sheet


def _variance_bars(sheet: Sheet, variance: np.ndarray, pitch: float) -> None:
    base = TOP - 17
    sheet.write(Text(LEFT - 8, base - 20, "Variance explained", "right", TICK_SIZE, MUTED))
    for column, share in enumerate(variance):
        middle, top = LEFT + (column + 0.5) * pitch, base - 54 * share / variance.max()
        sheet.box(middle - 0.35 * pitch, top, middle + 0.35 * pitch, base, Style(fill="#8793A1"))
        sheet.write(Text(middle, top - 7, percent(share), "center", TICK_SIZE))
        sheet.write(Text(middle, TOP - 8, f"PC{column + 1}", "center", TICK_SIZE, MUTED))


def _colour_key(sheet: Sheet, before: str, after: str, least: float) -> None:
    y, shades = sheet.height - 14, np.arange(least * SHADES, SHADES + 1) / SHADES
    step = KEY_WIDTH / len(shades)
    sheet.write(Text(LEFT - 8, y, before, "right", TICK_SIZE, MUTED))
    for index, value in enumerate(shades):
        sheet.box(LEFT + index * step, y - 4, LEFT + (index + 1) * step, y + 4, _shade(value))
    sheet.write(Text(LEFT + KEY_WIDTH + 6, y, after, size=TICK_SIZE, colour=MUTED))


def _shade(value: float) -> Style:
    depth = round(abs(value) * SHADES) / SHADES
    colour = 246 + depth * ((POSITIVE if value > 0 else NEGATIVE) - 246)
    return Style(fill="#" + bytes(colour.round().astype(np.uint8)).hex())
