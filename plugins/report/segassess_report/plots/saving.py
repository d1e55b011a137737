"""The figures as files of their own."""

import atexit
import contextlib
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from segassess_report.plots.sheet import Sheet
from segassess_report.plots.svg import svg_file


def figure_files(sheets: Mapping[str, Sheet], workers: int, out_dir: Path | None) -> dict[str, bytes]:
    contents = [*map(svg_file, sheets.values()), *png_contents(list(sheets.values()), workers, out_dir)]
    return dict(zip(figure_names(sheets), contents, strict=True))


def png_contents(sheets: list[Sheet], workers: int, out_dir: Path | None) -> list[bytes]:
    with _cache_outside(out_dir):
        from segassess_report.plots.png import png_files  # matplotlib chooses its cache's folder on import

    return png_files(sheets, workers)


def figure_names(sheets: Mapping[str, Sheet]) -> list[str]:
    return [f"figure-{name}.{suffix}" for suffix in ("svg", "png") for name in sheets]


@contextlib.contextmanager
def _cache_outside(out_dir: Path | None) -> Iterator[None]:
    """Offer matplotlib a temporary folder if the home folder is read-only, or is where the results go."""
    home = Path(os.path.expanduser("~")).resolve()  # noqa: PTH111  Path.home() raises for a user with no home
    usable = os.access(home, os.W_OK) and not (out_dir and home.is_relative_to(out_dir.resolve()))
    if usable or "MPLCONFIGDIR" in os.environ or "matplotlib" in sys.modules:
        yield
        return
    os.environ["MPLCONFIGDIR"] = tempfile.mkdtemp(prefix="segassess-matplotlib-")
    atexit.register(shutil.rmtree, os.environ["MPLCONFIGDIR"], ignore_errors=True)
    try:
        yield
    finally:
        del os.environ["MPLCONFIGDIR"]
