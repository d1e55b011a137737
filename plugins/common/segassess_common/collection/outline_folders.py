"""Settles once for a folder of GeoJSON files whether their annotations are objects."""

import functools
from pathlib import Path

from segassess_common.collection.listing import Listing
from segassess_common.images.formats import format_of, split_extension

SURVEYED = 200  # files at most, from the whole collection, so that every shard reads it alike


def with_outlines_settled(listing: Listing, *, reference: bool, labels: bool) -> Listing:
    paths = {name: entry.content for name, entry in listing.entries.items() if may_be_geojson(entry.content)}
    if not paths:
        return listing
    from segassess_common.images.qupath import open_in_folder, survey  # imports Numba

    files = [Path(str(path)) for path in paths.values()]
    folder = survey(files[:: len(files) // SURVEYED + 1])._replace(reference=reference, labels=labels)
    opener = functools.partial(open_in_folder, folder)
    return listing._replace(
        entries=listing.entries | {name: listing.entries[name]._replace(opener=opener) for name in paths}
    )


def may_be_geojson(content: object) -> bool:
    extension = split_extension(content.name)[1] if isinstance(content, Path) else ""
    return format_of(extension).outlines and extension not in (".roi", ".mat", ".txt", ".xml")
