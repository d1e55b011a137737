"""Where a collection's regions come from, and which of its images have any."""

from collections.abc import Sequence
from pathlib import Path

from segassess_common.collection.dataset import Case
from segassess_common.collection.outline_folders import may_be_geojson
from segassess_common.collection.sources import Paired
from segassess_common.errors import InputError, first_few, log
from segassess_common.images.damage import unreadable
from segassess_common.images.image import Image
from segassess_common.images.masks import Mask, as_mask
from segassess_common.images.views import enlarged
from segassess_common.meaning.given import REGIONS

NO_REGIONS = (
    "No image has a region with an area. Mark where the ground truth is complete with non-zero pixels or closed "
    "outlines, or leave out --regionDir and the Region* annotations."
)


def as_regions(image: Image, channel: int | None) -> Mask:
    return as_mask(image.regions(only_marked=False) or image, channel, REGIONS)


def at_full_size(marks: Image, partners: Sequence[Image]) -> Image:
    """A slide's regions are marked on a downsampled copy, whose file seldom states a pixel size."""
    finest = max(partners, key=lambda image: image.shape[2])
    if marks.drawn or marks.geometry or marks.shape[0] != finest.shape[0]:
        return marks
    factor = round(max(finest.shape[1:]) / max(marks.shape[1:]))
    fits = all(abs(full - factor * own) < factor for full, own in zip(finest.shape[1:], marks.shape[1:], strict=True))
    return enlarged(marks, (1, factor, factor), finest, finest.shape) if fits else marks


def with_regions_settled(paired: list[Paired], *, partial: bool) -> list[Paired]:
    """If any image has regions, those without leave the collection: their truth is nowhere known to be complete."""
    leader = paired[0]
    if leader.listing.sampled:
        return paired
    if given := next((part for part in paired if part.role.field == "regions"), None):
        if partial:
            raise InputError(
                f"The ground truth is read as partial, but is complete according to {given.listing.where}. Give "
                "--gtCoverage complete; or, to leave out areas of a partial ground truth, use --ignoreDir instead."
            )
        kept = set(given.partners)
    elif leader.role.field == "references" and not partial and any((found := _searched(leader)).values()):
        kept = {name for name, marked in found.items() if marked is not False}
        leader = leader._replace(marks_regions=True)
    else:
        return paired
    if not kept:
        raise InputError(NO_REGIONS)
    if not (given and given.listing.sampled):
        warn_of_no_regions(sorted(leader.partners.keys() - kept))
    return [leader._replace(partners={name: name for name in leader.partners if name in kept}), *paired[1:]]


def _searched(truth: Paired) -> dict[str, bool | None]:
    """For each GeoJSON file, whether it mentions regions. None for a damaged one, which is reported in its turn."""
    entries = truth.listing.entries.items()
    return {name: _has_regions(Path(str(entry.content))) for name, entry in entries if may_be_geojson(entry.content)}


def _has_regions(path: Path) -> bool | None:
    from segassess_common.images.qupath_regions import mentions_regions  # imports Numba

    try:
        with unreadable(path):
            return mentions_regions(path)
    except InputError:
        return None


def warn_of_lost_regions(cases: Sequence[Case]) -> None:
    """A mask that is made from QuPath's exports cannot say where they were complete."""
    drawn = (Path(mask.image.source) for case in cases for mask in case.predictions.values() if mask.image.drawn)
    if marked := next((path for path in drawn if may_be_geojson(path) and _has_regions(path)), None):
        log.warning(
            "%s has Region* annotations, which a fused mask cannot hold. To use that as ground truth, also give "
            "--regionDir %s, or all else in the images counts as background.",
            *(marked, marked.parent),
        )


def warn_of_no_regions(names: Sequence[str]) -> None:
    if names:
        log.warning(
            "Left out, for lack of a region where other images have some: %s. To score a whole image, give it a region "
            "that covers it.",
            first_few(names),
        )
