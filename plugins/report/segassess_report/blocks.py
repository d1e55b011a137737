"""What a page is made of. The template has a macro named after each kind of block."""

from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from segassess_report.gallery.scenes import Scene
from segassess_report.methods import Method
from segassess_report.plots.sheet import Sheet

Cell = str | Method  # plain text is escaped; Markup is not


class Paragraph(NamedTuple):
    text: str
    tone: str = ""  # "headline", "note", "warning" or "quotable"


class Heading(NamedTuple):
    text: str


class Bullets(NamedTuple):
    items: Sequence[str]


class Table(NamedTuple):
    head: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]
    caption: str = ""
    text_columns: int = 1  # those after them hold numbers


class Figure(NamedTuple):
    name: str  # of its files
    title: str
    caption: str
    sheet: Sheet


class Picture(NamedTuple):
    """A JPEG of the image, and a transparent PNG to lay over it."""

    image: bytes
    overlay: bytes
    title: Cell
    caption: str
    scene: Scene | None = None  # without one, it can only be enlarged
    method: str = ""  # among the scene's drawings


class Pictures(NamedTuple):
    name: str  # of its files
    title: Cell
    pictures: Sequence[Picture]


class Key(NamedTuple):
    colours: dict[str, str]  # by meaning
    note: str = ""  # for saved pictures, which lack the page's text


class Folded(NamedTuple):
    """Blocks for look-up: closed on a screen, open in print."""

    summary: str
    blocks: Sequence["Block"]


Block = Paragraph | Heading | Bullets | Table | Figure | Pictures | Key | Folded


class Section(NamedTuple):
    anchor: str
    title: str
    blocks: Sequence[Block]


def interval_cell(colour: str, value: float, low: float, high: float, band: Sequence[float] = ()) -> Markup:
    """A dot with whiskers, on any `band` between two ends; all positions run from 0 to 1 across the cell."""
    style = f"--colour:{colour};--at:{value:.1%};--low:{low:.1%};--high:{high:.1%}"
    if not band:
        return Markup('<span class="interval" style="{}"></span>').format(style)
    style += f";--from:{band[0]:.1%};--to:{band[1]:.1%}"
    return Markup('<span class="interval banded" style="{}"><i></i></span>').format(style)


def shaded_cell(text: str, share: float) -> Markup:
    return Markup('<span class="shaded" style="--share:{:.2f}">{}</span>').format(share, text)
