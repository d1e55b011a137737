"""A figure as marks at known places, in points from the top left corner.

A page has a hundred small panels, and matplotlib takes longer to make one Axes with its ticks than to draw a
whole sheet. So panels are laid out here, and all marks of one style become a single path.
"""

import re
import unicodedata
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from PIL.Image import Image

WIDTH = 720
DPI = 216  # of PNG files, and of insets
TEXT_SIZE = 9.5
INK, MUTED, RULE = "#1F2933", "#5F6B7A", "#E1E5EA"
BEHIND, DATA, IN_FRONT, ON_TOP = range(4)

Align = Literal["left", "center", "right"]


class Style(NamedTuple):
    layer: int = DATA
    fill: str | None = None
    stroke: str | None = None
    width: float = 1
    dashed: bool = False
    opacity: float = 1


class Text(NamedTuple):
    x: float
    y: float  # of the middle of the line
    text: str
    align: Align = "left"
    size: float = TEXT_SIZE
    colour: str = INK
    bold: bool = False

    @property
    def baseline(self) -> float:
        return self.y + 0.35 * self.size


class Inset(NamedTuple):
    picture: Image
    left: float
    top: float


class Sheet:
    def __init__(self, height: float = 0) -> None:
        self.height = height
        self.paths: dict[Style, list[np.ndarray]] = {}
        self.texts: list[Text] = []
        self.insets: list[Inset] = []

    def layers(self) -> list[tuple[Style, list[np.ndarray]]]:
        """The paths of each style, from the back to the front."""
        return sorted((item for item in self.paths.items() if item[1]), key=lambda item: item[0].layer)

    def path(self, x: ArrayLike, y: ArrayLike, style: Style) -> None:
        """A line through the points; or a polygon, if the style has a fill."""
        self.paths.setdefault(style, []).append(np.column_stack(np.broadcast_arrays(x, y)))

    def box(self, left: float, top: float, right: float, bottom: float, style: Style) -> None:
        self.path([left, right, right, left], [top, top, bottom, bottom], style)

    def dots(self, x: ArrayLike, y: ArrayLike, style: Style) -> None:
        """Dots as wide as the style's stroke: each is the two round ends of a very short line."""
        points = np.column_stack(np.broadcast_arrays(x, y))
        self.paths.setdefault(style, []).extend(np.stack([points, points + np.array([0.1, 0])], axis=1))

    def marker(self, x: float, y: float, shape: int, colour: str) -> None:
        """A circle, square, triangle and so on; hollow, once the shapes run out."""
        corners, turn, radius = MARKERS[shape % len(MARKERS)]
        angles = 2 * np.pi * (np.arange(corners) / corners + turn)
        style = Style(IN_FRONT, "white" if shape // len(MARKERS) % 2 else colour, colour)
        self.path(x + radius * np.sin(angles), y - radius * np.cos(angles), style)

    def write(self, text: Text) -> None:
        self.texts.append(text)


MARKERS = ((10, 0, 2.3), (4, 1 / 8, 2.9), (3, 0, 3.1), (4, 0, 3.0), (3, 1 / 2, 3.1))  # corners, turn, radius


def text_width(text: str, size: float = TEXT_SIZE) -> float:
    """No less than common sans-serif fonts need; the reader's browser chooses which one is used."""
    return size * sum(map(_letter_width, text))


def _letter_width(letter: str) -> float:
    if letter in "iljtfrI.,:;'|!/()- ":
        return 0.38
    if letter in "mwMW@%…" or unicodedata.east_asian_width(letter) in "WF":
        return 1.05
    return 0.76 if letter.isupper() or not letter.isascii() or letter in "<>=+&#~^" else 0.63


def shortened(text: str, width: float, size: float = TEXT_SIZE) -> str:
    """`text` on one line, less as much of its middle as makes it fit."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    if text_width(text, size) <= width:
        return text
    for kept in range(min(len(text), int(width / size * 3)), 1, -1):
        short = f"{text[: kept - kept // 2]}…{text[-(kept // 2) :]}"
        if text_width(short, size) <= width:
            return short
    return "…"


def wrapped(text: str, width: float, size: float = TEXT_SIZE) -> list[str]:
    """`text` on one line, or else on two that part between words and are as even as may be."""
    if text_width(text, size) <= width:
        return [shortened(text, width, size)]
    breaks = [found.end() for found in re.finditer(r"[ _:-]+(?=.)", text)] or [len(text) // 2]
    cut = min(breaks, key=lambda at: max(text_width(text[:at]), text_width(text[at:])))
    return [shortened(line.strip(), width, size) for line in (text[:cut], text[cut:])]
