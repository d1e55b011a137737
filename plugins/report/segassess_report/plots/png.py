"""Sheets as PNG files, drawn with matplotlib's renderer.

Sheets are already laid out, so this goes past Figure and its artists, which would take ten times as long.
"""

import functools
import io
import warnings
from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from PIL import Image

from segassess_common.errors import log
from segassess_common.parallel import map_processes
from segassess_report.plots.sheet import DPI, WIDTH, Sheet, Style, Text

SCALE = DPI / 72
SHIFTS = {"left": 0, "center": 0.5, "right": 1}
FONT = "DejaVu Sans"  # comes with matplotlib
# A PNG needs the letters themselves, so it also draws on whichever of these are installed.
OTHER_SCRIPTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic")


def png_files(sheets: Sequence[Sheet], workers: int) -> list[bytes]:
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()  # whatever the user's own style says
        matplotlib.rcParams["path.simplify"] = False
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        return list(map_processes(functools.partial(_png, fonts=_fonts_for(sheets)), sheets, workers))


def _fonts_for(sheets: Sequence[Sheet]) -> list[str]:
    installed = set(font_manager.get_font_names())
    fonts = [FONT, *(name for name in OTHER_SCRIPTS if name in installed)]
    missing = {ord(letter) for sheet in sheets for text in sheet.texts for letter in text.text}
    for name in fonts:
        missing -= font_manager.get_font(font_manager.findfont(name)).get_charmap().keys()
    if missing:
        letters = "".join(map(chr, sorted(missing)[:10]))
        log.warning("The PNG figures have no font for the letters %s. The page and the SVG figures show them.", letters)
    return fonts


def _png(sheet: Sheet, fonts: list[str]) -> bytes:
    renderer = RendererAgg(round(WIDTH * SCALE), round(sheet.height * SCALE), DPI)
    upward = Affine2D().translate(0, -sheet.height).scale(SCALE, -SCALE)  # the renderer counts from the bottom
    for style, paths in sheet.layers():
        fill = to_rgba(style.fill, style.opacity) if style.fill not in (None, "none") else None
        renderer.draw_path(_pen(renderer, style), _joined(paths, closed=bool(style.fill)), upward, fill)
    for text in sheet.texts:
        _draw_text(renderer, text, fonts)
    drawn, file = Image.fromarray(np.asarray(renderer.buffer_rgba())), io.BytesIO()
    paper = Image.new("RGBA", drawn.size, "white")
    for picture, left, top in sheet.insets:
        paper.paste(picture, (round(left * SCALE), round(top * SCALE)))
    Image.alpha_composite(paper, drawn).convert("RGB").save(file, "PNG", dpi=(DPI, DPI))
    return file.getvalue()


def _draw_text(renderer: Any, text: Text, fonts: list[str]) -> None:
    font = font_manager.FontProperties(family=fonts, size=text.size, weight="bold" if text.bold else "normal")
    width = renderer.get_text_width_height_descent(text.text, font, ismath=False)[0]
    pen = renderer.new_gc()
    pen.set_foreground(text.colour)
    x = text.x * SCALE - width * SHIFTS[text.align]
    renderer.draw_text(pen, x, text.baseline * SCALE, text.text, font, 0, ismath=False)


def _pen(renderer: Any, style: Style) -> Any:
    pen = renderer.new_gc()
    pen.set_foreground(to_rgba(style.stroke or "none", style.opacity))
    pen.set_linewidth(style.width if style.stroke else 0)
    pen.set_capstyle("round")
    pen.set_snap(False)
    if style.dashed:
        pen.set_dashes(0, [3, 3])
    return pen


def _joined(paths: list[np.ndarray], *, closed: bool) -> Path:
    if closed:
        paths = [np.vstack([path, path[:1]]) for path in paths]
    lengths = np.array([len(path) for path in paths])
    codes = np.full(lengths.sum(), Path.LINETO)
    codes[lengths.cumsum() - lengths] = Path.MOVETO
    return Path(np.concatenate(paths).round(1), codes)
