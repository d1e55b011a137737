"""Finds the images in a folder that nobody tidied, and names them."""

import contextlib
import itertools
import os
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from segassess_common.collection.earlier_results import FIGURE, EarlierResults
from segassess_common.collection.patterns import Variables, match_pattern
from segassess_common.errors import UnreadableError, log
from segassess_common.images.archives import outlines_in
from segassess_common.images.damage import unreadable
from segassess_common.images.formats import format_of, is_other_file, split_extension
from segassess_common.images.zarr_layout import LABELS, images_in

LITTER = (".", "~$", "__MACOSX", "$RECYCLE.BIN", "System Volume Information", "@eaDir", "lost+found")


class File(NamedTuple):
    path: Path
    folders: tuple[str, ...]  # from the listed folder down to it
    stem: str
    extension: str  # empty if it is that of no image
    aliases: tuple[str, ...]  # what a pattern may match, its own name first
    variables: Variables = {}  # noqa: RUF012


class Wanted(NamedTuple):
    masks: bool = True
    pattern: str | None = None
    rivals: tuple[str, ...] = ()  # the patterns that pick other kinds of image from the same folder


class Found(NamedTuple):
    images: list[File]
    unread: list[File]  # passed over for their format, which matters only if an image then lacks its partner


def find_files(folder: Path, wanted: Wanted) -> Found:
    """The folder's own images; or, if it has none or the pattern names folders, those of all its subfolders."""
    levels, earlier = _walk(folder, (), wanted.masks, set()), EarlierResults()

    def is_result(file: File) -> bool:
        given_straight = wanted.masks and not file.folders and not file.stem.startswith(FIGURE)
        return not given_straight and earlier.written_into(file.path) is not None

    def offered(files: list[File]) -> list[File]:
        return [file for file in choose(files, wanted) if not is_result(file)]

    own, names_folders = next(levels), "/" in (wanted.pattern or "")
    if not names_folders and any(map(_is_ordinary, chosen := offered(own))):
        with contextlib.suppress(UnreadableError):  # nothing below is used
            if below := next((file for level in levels for file in offered(level) if _is_ordinary(file)), None):
                log.warning("Only the images directly in %s are used, not those in %s.", folder, below.path.parent)
        return _without_strays(chosen)
    everything = [*own, *itertools.chain.from_iterable(levels)]
    files = offered(everything)
    if not _images(files) and (results := _images(choose(everything, wanted))):
        files = [file for file in results if not file.stem.startswith(FIGURE)]
        earlier.refuse_as_input(
            folder, [file.path for file in files], straight_only=not (wanted.masks or names_folders)
        )
    in_collection = [file for file in files if file.folders == ("images",)]  # as WIPP lays one out
    has_masks = wanted.masks and any(file.folders == ("masks",) for file in files)
    return _without_strays(in_collection if _images(in_collection) and not has_masks else files)


def files_by_folder(folder: Path) -> Iterator[list[Path]]:
    """The images of `folder`, then those of each folder below it, whoever wrote them."""
    return ([file.path for file in _images(level)] for level in _walk(folder, (), True, set()))


def store_files(store: Path, folders: tuple[str, ...], masks: bool) -> list[File]:
    """The images of a Zarr store. A label set goes by the name of its image, and a pattern can choose it."""
    filename = readable(store.name)
    stem, files = split_extension(filename)[0], []
    for path in images_in(store, labels=masks):
        inner = path.relative_to(store).parts
        place = inner[: inner.index(LABELS)] if LABELS in inner[:-1] else inner
        label_set = inner[len(place) + 1 :]  # it may lie in subgroups, as original/0 does
        aliases = (filename, "/".join((filename, *inner)), *label_set)
        files.append(File(path, folders, "_".join((stem, *place)) if place != ("0",) else stem, ".zarr", aliases))
    return files


def choose(files: list[File], wanted: Wanted) -> list[File]:
    """Those that fit the pattern, less those that a narrower pattern claims: *.png leaves *_mask.png alone."""
    chosen = _matching(files, wanted.pattern) if wanted.pattern else files
    ours = {file.path for file in _images(chosen)} if wanted.rivals else set()
    for rival in wanted.rivals:
        if (claimed := {file.path for file in _matching(_images(files), rival)}) < ours:
            chosen = [file for file in chosen if file.path not in claimed]
    return [file for file in chosen if wanted.masks or not format_of(file.extension).outlines]


def names_of(files: Sequence[File], like: Sequence[File] = ()) -> list[str]:
    """Each file's name without extension, after its subfolders. One that all share, such as masks/, is left out.

    `like` are the files that must share it, if not `files` themselves.
    """
    if not any(file.folders for file in files):
        return [file.stem for file in files]
    levels = enumerate(zip(*(file.folders for file in like or files), strict=False))
    shared = {level for level, names in levels if len(set(names)) == 1 and not any(map(str.isdigit, names[0]))}
    return [
        "_".join((*(name for level, name in enumerate(file.folders) if level not in shared), file.stem))
        for file in files
    ]


def readable(name: str) -> str:
    """With accents composed (macOS stores them apart), and with escapes for bytes that are not text."""
    if name.isascii():
        return name
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="backslashreplace"))


def _walk(folder: Path, above: tuple[str, ...], masks: bool, ancestors: set[str]) -> Iterator[list[File]]:
    """The files of `folder`, then those of each folder below it."""
    files, below = [], []
    with unreadable(folder), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith(LITTER):
                continue
            filename = readable(entry.name)
            stem, extension = split_extension(filename)
            if entry.is_dir() and format_of(extension).store:
                files += store_files(folder / entry.name, above, masks)
            elif entry.is_dir() or ("." not in filename and not entry.is_file() and entry.is_symlink()):
                below.append(folder / entry.name)  # a link may lead to a disk that is not mounted
            elif "." in filename:
                path = folder / entry.name
                extension = "" if is_other_file(path, extension) else extension
                stem = stem if extension else Path(filename.removesuffix(".gz")).stem
                files.append(File(path, above, stem, extension, (filename,)))
    yield files
    ancestors = ancestors | {os.path.realpath(folder)}
    for subfolder in sorted(below):
        if os.path.realpath(subfolder) not in ancestors:
            yield from _walk(subfolder, (*above, readable(subfolder.name)), masks, ancestors)


def _images(files: Iterable[File]) -> list[File]:
    return [file for file in files if file.extension]


def _matching(files: Iterable[File], pattern: str) -> list[File]:
    matched = []
    for file in files:
        names = ("/".join((*file.folders, alias)) if "/" in pattern else alias for alias in file.aliases)
        found = next((found for name in names if (found := match_pattern(pattern, name)) is not None), None)
        if found is not None:
            matched.append(file._replace(variables=found))
    return matched


def _is_ordinary(file: File) -> bool:
    """Not a microscope's original, an unread format, Cellpose's pickle, or an archive of anything but outlines."""
    if file.extension == ".zip":
        try:
            return bool(outlines_in(file.path))
        except Exception:  # opening it will say what is wrong
            return True
    return not is_foreign(file) and not (file.extension == ".npy" and _is_pickle(file.path))


def is_foreign(file: File) -> bool:
    found = format_of(file.extension)
    return found.original or not found.opener


def _is_pickle(path: Path) -> bool:
    with unreadable(path), path.open("rb") as file:
        return b"'descr': '|O'" in file.read(64)


def _is_empty(path: Path) -> bool:
    return path.is_file() and not path.stat().st_size


def _without_strays(files: list[File]) -> Found:
    """Ordinary images, or else microscopes' originals, or else the rest, so that opening them says what is wrong."""
    kept = list(filter(_is_ordinary, files)) or [file for file in files if format_of(file.extension).original]
    # Empty text is YOLO's, from a method that found nothing.
    kept = kept or _images(files) or [file for file in files if file.path.suffix == ".txt" and _is_empty(file.path)]
    used = set(map(id, kept))  # hashing a plate's paths would take longer than listing them
    return Found(kept, [file for file in files if id(file) not in used])
