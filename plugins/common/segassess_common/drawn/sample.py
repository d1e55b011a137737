"""Checks that the finished windows are a random sample, and lists them as the ground truth of their images."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from segassess_common.collection.folders import readable
from segassess_common.collection.listing import Entry, Listing, is_path
from segassess_common.collection.patterns import Variables, match_pattern
from segassess_common.collection.sources import Role
from segassess_common.drawn.finding import CHECKED, Returned, find_windows
from segassess_common.drawn.names import UNCHECKED
from segassess_common.errors import InputError, first_few, log
from segassess_common.images.formats import split_extension
from segassess_common.images.image import Placeholder

HOW_TO_FINISH = (
    f"To finish a window in QuPath, correct it and delete its {UNCHECKED} tab. To finish a crop, save its labels "
    f"again; if they need no change, you can also move them into a subfolder called {CHECKED}."
)


@dataclass(frozen=True, kw_only=True, eq=False)
class Sampled(Placeholder):
    """Stands for the ground truth of one image or time series, until its case is cut into the windows."""

    windows: tuple[Returned, ...]
    probability: float


def list_sample(role: Role, roles: list[Role]) -> Listing | None:
    """None unless the role's folder holds drawn windows. They pair by the names of the images they were drawn on."""
    source, pattern = Path(str(role.source)), role.pattern
    if not (found := find_windows(source)):
        return None
    sample = _finished(_as_regions(found) if role.field == "regions" else found, source, pattern)
    regions = next((other.source for other in roles if other.field == "regions"), None)
    if role.field == "references" and is_path(regions):  # such as those of the annotator who did fewest
        if not (names := {each.window.name for each in _as_regions(find_windows(Path(str(regions)))) if each.finished}):
            raise InputError(f"{source} holds drawn windows, which are its regions. Leave out --regionDir.")
        if not (sample := [each for each in sample if each.window.name in names]):
            raise InputError(f"{source} and {regions} hold windows of two draws. Leave out --regionDir.")
    by_image, variables = defaultdict(list), {}
    for each in sample:
        if (matched := _matched(each, pattern)) is not None:
            by_image[each.window.image].append(each)
            variables[each.window.image] = matched
    if not by_image:
        raise InputError(f"{source} holds no window of an image named like {pattern}. Check the pattern.")
    probability = len(sample) / sample[0].window.total
    entries = {
        image: Entry(
            Sampled(source=str(own[0].path), windows=tuple(own), probability=probability, spans="T"),
            variables[image],
            place=(image,),
        )
        for image, own in sorted(by_image.items())
    }
    return Listing(str(source), entries, sampled=True)


def _as_regions(found: list[Returned]) -> list[Returned]:
    """The truth lies elsewhere, so the drafts may never have been touched. One file for each window will do."""
    finished = [each for each in found if each.finished] or [each._replace(finished=True) for each in found]
    return list({each.window.name: each for each in finished}.values())


def _matched(found: Returned, pattern: str | None) -> Variables | None:
    """A pattern may be meant for the images, whose files have other names than the windows'."""
    if not pattern:
        return {}
    as_image = match_pattern(pattern, found.window.image + split_extension(pattern)[1])
    return match_pattern(pattern, readable(found.path.name)) if as_image is None else as_image


def _finished(found: list[Returned], source: Path, pattern: str | None) -> list[Returned]:
    """By number, from the first and without a gap."""
    versions = defaultdict(list)
    for each in found:
        if each.finished:
            versions[each.window.number].append(each)
    if not versions:
        raise InputError(f"{source} holds drafts, and none is finished, so there is no ground truth. {HOW_TO_FINISH}")
    if len(draws := {each.window.draw: each.path for own in versions.values() for each in own}) > 1:
        raise InputError(
            f"{' and '.join(map(str, list(draws.values())[:2]))} hold windows of two draws, made from other images, "
            "masks or seeds. Give those of one; `review --ask regions --answers` adds windows to a draw."
        )
    if gaps := sorted(set(range(1, max(versions))) - versions.keys()):
        raise InputError(
            f"{source} has window {max(versions)} finished, but not these before it: {first_few(gaps, 20)}. To skip "
            f"windows would bias the scores, so finish those too, also if they are empty. {HOW_TO_FINISH}"
        )
    if waiting := {each.window.number for each in found} - versions.keys():
        log.warning("Only the first %d windows of %s count; %d are not finished.", len(versions), source, len(waiting))
    return [_only(versions[number], pattern) for number in sorted(versions)]


def _only(versions: list[Returned], pattern: str | None) -> Returned:
    """Cellpose saves a pickle beside the masks, which is not read."""
    versions = [each for each in versions if not each.path.name.endswith("_seg.npy")] or versions
    if pattern:
        versions = [each for each in versions if match_pattern(pattern, each.path.name) is not None] or versions
    if len(versions) > 1:
        raise InputError(
            f"{versions[0].path} and {versions[1].path} both hold window {versions[0].window.number}, finished. "
            "Keep one, or choose with --gtPattern."
        )
    return versions[0]


def refuse_other_images(sample: Listing, listings: Sequence[Listing]) -> None:
    """QuPath names an export after the image that was open, which shows if windows were imported on another."""
    for image, entry in sample.entries.items():
        assert isinstance(entry.content, Sampled)
        for path in {each.path for each in entry.content.windows if not each.is_crop}:
            stem = split_extension(readable(path.name))[0]
            names = (name for listing in listings if image in listing.entries for name in listing.entries)
            named = sorted(name for name in names if name in stem and _has_words(stem, name))
            if (other := max(named, key=len, default=image)) != image:
                raise InputError(
                    f"{path} is named after the image {other}, but has windows that were drawn on {image}. Import "
                    "each file on its own image; or, if you did, name the export after that one."
                )


def _has_words(text: str, words: str) -> bool:
    return bool(re.search(rf"(?<![^\W_]){re.escape(words)}(?![^\W_])", text))
