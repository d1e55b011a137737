"""Lists the images that a folder, a file, an array or a list of either offers."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from segassess_common.collection.folders import File, Wanted, choose, find_files, names_of, readable, store_files
from segassess_common.collection.pairing import ASK_FOR_PATTERN
from segassess_common.collection.patterns import Variables, match_pattern
from segassess_common.errors import InputError
from segassess_common.images.arrays import as_array, is_list_of_images
from segassess_common.images.formats import format_of, open_file, split_extension, unread_format
from segassess_common.images.image import Image
from segassess_common.images.zarr_layout import is_zarr, labelled_image

Source = str | os.PathLike | ArrayLike | Sequence[ArrayLike] | Sequence[str | os.PathLike] | Mapping[str, Any]


class Entry(NamedTuple):
    content: Path | np.ndarray | Image
    variables: Variables
    later: tuple[Path | np.ndarray | Image, ...] = ()  # its further time points, where each is apart
    place: tuple[str, ...] = ()  # its subfolders, and its own name without extension
    opener: Callable[[Path, str | None], list[Image]] = open_file  # another, where its folder says how to read it


class Listing(NamedTuple):
    where: str  # names the source in messages
    entries: dict[str, Entry]  # by name without extension, sorted
    single: bool = False  # one file or array, not a collection that happens to hold one
    nameless: bool = False  # an array or a list of them, whose names are only positions
    unread: Sequence[tuple[str, File]] = ()  # passed over for their format, with the names that they would have
    sampled: bool = False  # drawn windows, which most images are not meant to have


def list_source(
    source: Source, role: str, pattern: str | None = None, *, masks: bool = True, rivals: Sequence[str] = ()
) -> Listing:
    """`role` says what the source is for, such as "the ground truth". For the rest, see `Wanted`."""
    wanted = Wanted(masks, pattern, tuple(rivals))
    if is_path(source):
        return _list_path(Path(source), role, wanted)  # type: ignore[arg-type]
    if isinstance(source, Mapping):
        entries = {str(name): _entry(item, role, masks) for name, item in source.items()}
        listing = Listing(role, dict(sorted(entries.items())))
    elif isinstance(source, list | tuple) and any(map(is_path, source)):
        listing = _list_paths(source, role, wanted)
    elif isinstance(source, list | tuple) and is_list_of_images(source):
        digits = len(str(len(source) - 1))
        entries = {f"{i:0{digits}}": _entry(item, role, masks) for i, item in enumerate(source)}
        listing = Listing(role, entries, nameless=True)
    else:
        listing = Listing(role, {"image": _entry(source, role, masks)}, single=True, nameless=True)
    if not listing.entries:
        raise InputError(f"There are no images in {role}.")
    return listing


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def _entry(item: Any, role: str, masks: bool) -> Entry:
    if isinstance(item, Image) or is_list_of_images(item):  # only the axes say whether a list is one image
        return Entry(item, {})
    return Entry(_one_file(Path(item), role, masks).path if is_path(item) else as_array(item, role), {})


def _list_path(path: Path, role: str, wanted: Wanted) -> Listing:
    _check_exists(path, role)
    if not path.is_dir():
        filename = readable(path.name)
        variables = match_pattern(wanted.pattern, filename) if wanted.pattern else None
        return Listing(str(path), {split_extension(filename)[0]: Entry(path, variables or {})}, single=True)
    if is_store(path):
        return _list_store(path, role, wanted)
    images, unread = find_files(path, wanted)
    if unread and not images:
        raise InputError(f"{path} ({role}) holds no images. {unread_format(min(file.path for file in unread))}")
    listing = _named(str(path), images, role, wanted.pattern)
    return listing._replace(unread=list(zip(names_of(unread, like=images), unread, strict=True)))


def _check_exists(path: Path, role: str) -> None:
    if not os.path.exists(path):  # noqa: PTH110  Path.exists raises for a name that is too long or out of reach
        way_out = f"Give the folder, and {path.name!r} as its pattern." if "*" in path.name else "Check the path."
        raise InputError(f"{path} ({role}) does not exist. {way_out}")


def is_store(folder: Path) -> bool:
    return format_of(split_extension(folder.name)[1]).store or is_zarr(folder)


def _list_store(store: Path, role: str, wanted: Wanted) -> Listing:
    files = store_files(store, (), wanted.masks)
    if len(files) == 1:
        owner = labelled_image(store) or store
        return Listing(str(store), {split_extension(readable(owner.name))[0]: Entry(files[0].path, {})}, single=True)
    # The fields of two plates pair by their wells, whatever the plates are called.
    prefix = f"{split_extension(readable(store.name))[0]}_"
    chosen = [file._replace(stem=file.stem.removeprefix(prefix)) for file in choose(files, wanted)]
    return _named(str(store), chosen, role, wanted.pattern)._replace(single=len({f.stem for f in files}) == 1)


def _list_paths(items: Sequence[Any], role: str, wanted: Wanted) -> Listing:
    """Files keep their names, so the order of the list never matters."""
    if not all(map(is_path, items)):
        raise InputError(f"The list for {role} mixes files and arrays. Give a dict, whose keys name the images.")
    files = [_one_file(Path(item), role, wanted.masks) for item in items]
    if len({file.stem for file in files}) < len(files):
        parents = [file.path.absolute().parent for file in files]
        top = os.path.commonpath(parents)
        files = [file._replace(folders=at.relative_to(top).parts) for file, at in zip(files, parents, strict=True)]
    return _named(role, choose(files, wanted), role, wanted.pattern)._replace(single=len(items) == 1)


def _one_file(path: Path, role: str, masks: bool) -> File:
    listing = _list_path(path, role, Wanted(masks))
    if not listing.single:
        raise InputError(f"{path} ({role}) is a collection, where one image is needed. Give it alone, not in a list.")
    ((stem, entry),) = listing.entries.items()
    return File(Path(str(entry.content)), (), stem, split_extension(path.name)[1], (readable(path.name),))


def _named(where: str, files: list[File], role: str, pattern: str | None) -> Listing:
    if not files:
        cause = f"no image named like {pattern}. Check the pattern" if pattern else "no images. Check the path"
        raise InputError(f"{where} ({role}) holds {cause}.")
    entries: dict[str, Entry] = {}
    for name, file in sorted(zip(names_of(files), files, strict=True), key=lambda named: named[0]):
        if name in entries:
            first, second = sorted((str(entries[name].content), str(file.path)))
            hint = " A label set's name is a pattern that chooses it." if labelled_image(file.path) else ""
            raise InputError(
                f"{where} offers two files for the image {name}: {first.removeprefix(where + os.sep)} and "
                f"{second.removeprefix(where + os.sep)}. {ASK_FOR_PATTERN}{hint}"
            )
        entries[name] = Entry(file.path, file.variables, place=(*file.folders, file.stem))
    return Listing(where, entries)
