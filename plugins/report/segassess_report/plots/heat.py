"""A score over a grid of two settings."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from segassess_report.plots.panels import TICK_SIZE
from segassess_report.plots.sheet import IN_FRONT, MUTED, WIDTH, Sheet, Style, Text, shortened, text_width
from segassess_report.words import number

Place = tuple[float, ...]
SHADES = np.array([(247, 251, 255), (198, 219, 239), (107, 174, 214), (33, 113, 181), (8, 48, 107)])  # ColorBrewer
TOP, ROW, WIDEST = 32, 24, 44
BLACK, WHITE = "#000000", "#FFFFFF"


def heat_sheet(
    names: Sequence[str], values: Mapping[Place, float | None], best: Collection[Place], close: Collection[Place]
) -> Sheet:
    """Darker is nearer the `best`, which have a solid frame; the `close` have a dashed one."""
    axes = [sorted({place[index] for place in values}) for index in (0, 1)]
    down, across = (0, 1) if len(axes[0]) >= len(axes[1]) else (1, 0)  # a page has more room downwards
    sheet, title = Sheet(TOP + ROW * len(axes[down]) + 4), shortened(names[down], 90)
    left = max(text_width(title) * 1.12, *(text_width(_label(value)) for value in axes[down])) + 10
    pitch = min(WIDEST, (WIDTH - left) / len(axes[across]))
    sheet.write(Text(left - 8, TOP - 9, title, "right", bold=True))
    sheet.write(Text(left + pitch * len(axes[across]) / 2, 7, shortened(names[across], 90), "center", bold=True))
    for row, value in enumerate(axes[down]):
        sheet.write(Text(left - 8, TOP + (row + 0.5) * ROW, _label(value), "right", colour=MUTED))
    for column, value in enumerate(axes[across]):
        sheet.write(Text(left + (column + 0.5) * pitch, TOP - 9, _label(value), "center", colour=MUTED))
    for place, depth in _depths(values, best).items():
        x, y = left + axes[across].index(place[across]) * pitch, TOP + axes[down].index(place[down]) * ROW
        ink = WHITE if depth > 0.68 else BLACK
        sheet.box(x, y, x + pitch - 1, y + ROW - 1, Style(fill=_shade(depth)))
        if place in best or place in close:
            frame = Style(IN_FRONT, "none", ink, 1.8 if place in best else 0.9, dashed=place not in best)
            sheet.box(x + 2.5, y + 2.5, x + pitch - 3.5, y + ROW - 3.5, frame)
        text = number(values[place]) if text_width(number(values[place]), TICK_SIZE) < pitch - 4 else ""
        size = TICK_SIZE if pitch < WIDEST else 9.5
        sheet.write(Text(x + (pitch - 1) / 2, y + (ROW - 1) / 2, text, "center", size, ink, place in best))
    return sheet


def _label(value: float) -> str:
    return f"{value:.10g}".replace("-", "−")


def _depths(values: Mapping[Place, float | None], best: Collection[Place]) -> dict[Place, float]:
    """From 0 for the worst, or no value, to 1 for the best."""
    top = next((value for place in best if (value := values[place]) is not None), 0)
    gaps = {place: abs(value - top) for place, value in values.items() if value is not None}
    widest = max(gaps.values(), default=0) or 1
    return {place: 1 - gaps.get(place, widest) / widest for place in values}


def _shade(depth: float) -> str:
    channels = (np.interp(depth, np.linspace(0, 1, len(SHADES)), channel) for channel in SHADES.T)
    return "#" + bytes(round(channel) for channel in channels).hex()
