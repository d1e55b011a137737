"""The page's verdict and its figures, for a notebook."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from segassess_common.errors import InputError
from segassess_report.blocks import Table
from segassess_report.page import templates, verdict_blocks
from segassess_report.plots.saving import png_contents
from segassess_report.plots.sheet import Sheet
from segassess_report.plots.svg import svg_file
from segassess_report.reading.study import Study

LINK = re.compile(r"<a [^>]*>|</a>")  # to parts of the page and to files beside it, which a notebook lacks


def verdict_html(study: Study, warnings: list[str]) -> str:
    """From the headline to the leaderboard."""
    blocks = verdict_blocks(study)
    end = next((index + 1 for index, block in enumerate(blocks) if isinstance(block, Table)), len(blocks))
    html = templates().get_template("notebook.html").render(blocks=blocks[:end], warnings=warnings)
    return LINK.sub("", html)


@dataclass(frozen=True)
class Figure:
    """One figure of the report. A notebook shows it."""

    name: str
    _sheet: Sheet = field(repr=False)

    def save(self, path: str | os.PathLike) -> None:
        """Write it as ``--saveFigures`` does. The path ends in ``.svg`` or ``.png``."""
        path = Path(path)
        if (suffix := path.suffix.lower()) not in (".svg", ".png"):
            raise InputError(f"A figure cannot be saved as {path.name}. End the name in .svg or .png.")
        content = svg_file(self._sheet) if suffix == ".svg" else png_contents([self._sheet], 1, None)[0]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)

    def _repr_svg_(self) -> str:
        """On white, since its ink is dark whatever the notebook's theme."""
        opening, marks = svg_file(self._sheet).decode().split("\n", 1)
        opening = opening.replace('pt"', 'px"')  # narrow enough for a cell
        return f'{opening}<rect width="100%" height="100%" fill="white"/>{marks}'
