"""A sheet as SVG. Its marks map one to one onto elements, so the page needs no matplotlib, which is slow to import."""

import base64
import copy
import io
from collections.abc import Iterator

import numpy as np
from markupsafe import Markup

from segassess_report.plots.sheet import DPI, INK, MUTED, RULE, WIDTH, Inset, Sheet, Style, Text

ANCHORS = {"left": "start", "center": "middle", "right": "end"}
ROUND = 'stroke-linecap="round" stroke-linejoin="round"'
NAMESPACES = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
# On the page these follow its theme. Any other colour, "#FFFFFF" too, stays as it is.
THEMED = {INK: "var(--ink)", MUTED: "var(--muted)", RULE: "var(--rule)", "white": "var(--paper)"}


def svg_element(sheet: Sheet) -> Markup:
    """For the page, which sets its size, font and theme."""
    return Markup(f'<div class="chart">{_svg(_themed(sheet), ROUND)}</div>')


def _themed(sheet: Sheet) -> Sheet:
    themed = copy.copy(sheet)
    themed.texts = [text._replace(colour=THEMED.get(text.colour, text.colour)) for text in sheet.texts]
    themed.paths = {
        style._replace(
            fill=THEMED.get(style.fill or "", style.fill), stroke=THEMED.get(style.stroke or "", style.stroke)
        ): paths
        for style, paths in sheet.paths.items()
    }
    return themed


def svg_file(sheet: Sheet) -> bytes:
    size = f'width="{WIDTH}pt" height="{sheet.height:g}pt"'
    return _svg(sheet, f'{NAMESPACES} {size} font-family="DejaVu Sans, sans-serif" {ROUND}').encode()


def _svg(sheet: Sheet, attributes: str) -> str:
    parts = [*map(_image, sheet.insets), *(_path(*layer) for layer in sheet.layers()), *map(_text, sheet.texts)]
    return "\n".join([f'<svg viewBox="0 0 {WIDTH} {sheet.height:g}" {attributes}>', *parts, "</svg>"])


def _image(inset: Inset) -> str:
    file, (width, height) = io.BytesIO(), np.array(inset.picture.size) * 72 / DPI
    inset.picture.save(file, "PNG")
    return (
        f'<image x="{inset.left:g}" y="{inset.top:g}" width="{width:g}" height="{height:g}" '
        f'xlink:href="data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"/>'
    )


def _path(style: Style, paths: list[np.ndarray]) -> str:
    close = "Z" if style.fill else ""
    steps = "".join(f"M{' '.join(map(str, path.round(1).ravel().tolist()))}{close}" for path in paths)
    return f'<path d="{steps}" {" ".join(_paint(style))}/>'


def _paint(style: Style) -> Iterator[str]:
    yield f'fill="{style.fill or "none"}"'
    if style.stroke:
        yield f'stroke="{style.stroke}" stroke-width="{style.width:g}"'
    if style.dashed:
        yield 'stroke-dasharray="3 3"'
    if style.opacity < 1:
        yield f'fill-opacity="{style.opacity:g}" stroke-opacity="{style.opacity:g}"'


def _text(text: Text) -> str:
    """Text stays text, which the viewer draws in any script."""
    weight = ' font-weight="bold"' if text.bold else ""
    return (
        f'<text x="{text.x:.1f}" y="{text.baseline:.1f}" text-anchor="{ANCHORS[text.align]}" '
        f'font-size="{text.size:g}"{weight} fill="{text.colour}">{Markup.escape(text.text)}</text>'
    )
