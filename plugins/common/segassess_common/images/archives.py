"""What a .zip holds: ImageJ's ROIs, QuPath's GeoJSON, or nothing of ours."""

import functools
import zipfile
from pathlib import Path


def members(archive: zipfile.ZipFile, extension: str) -> list[zipfile.ZipInfo]:
    """Without the twins that macOS adds."""
    return [
        member
        for member in archive.infolist()
        if member.filename.lower().endswith(extension) and not member.filename.rpartition("/")[2].startswith("._")
    ]


def outlines_in(path: Path) -> str:
    """The extension of the outlines in an archive, if it has any. An empty one is a set of no ROIs."""
    state = path.stat()
    return _outlines_in(path.absolute(), state.st_mtime_ns, state.st_size)


@functools.lru_cache(64)  # listing a slide's ROIs takes a second
def _outlines_in(path: Path, modified: int, size: int) -> str:
    with zipfile.ZipFile(path) as archive:
        if not archive.infolist():
            return ".roi"
        return next((extension for extension in (".roi", ".geojson") if members(archive, extension)), "")
