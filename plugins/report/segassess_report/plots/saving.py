"""The figures as files of their own."""

import atexit
import os
import shutil
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from segassess_report.plots.sheet import Sheet
from segassess_report.plots.svg import svg_file


def figure_files(sheets: Mapping[str, Sheet], workers: int, out_dir: Path | None) -> dict[str, bytes]:
    _keep_cache_out_of(out_dir)
    from segassess_report.plots.png import png_files  # imports matplotlib, whose cache must have a place first

    contents = [*map(svg_file, sheets.values()), *png_files(list(sheets.values()), workers)]
    return dict(zip(figure_names(sheets), contents, strict=True))


def figure_names(sheets: Mapping[str, Sheet]) -> list[str]:
    return [f"figure-{name}.{suffix}" for suffix in ("svg", "png") for name in sheets]


def _keep_cache_out_of(out_dir: Path | None) -> None:
    """Give matplotlib a temporary folder if the home folder is read-only, or is where the results go."""
    if "MPLCONFIGDIR" in os.environ or "matplotlib" in sys.modules:
        return
    home = Path(os.path.expanduser("~")).resolve()  # noqa: PTH111  Path.home() raises for a user with no home
    if not os.access(home, os.W_OK) or (out_dir and home.is_relative_to(out_dir.resolve())):
        os.environ["MPLCONFIGDIR"] = tempfile.mkdtemp(prefix="segassess-matplotlib-")
        atexit.register(shutil.rmtree, os.environ["MPLCONFIGDIR"], ignore_errors=True)
