"""What each source is for, and which of its files goes with each image."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from segassess_common.collection.absent_files import with_absent_files
from segassess_common.collection.class_maps import has_class_maps, with_class_maps
from segassess_common.collection.dataset import IMAGES
from segassess_common.collection.listing import Listing, Source, is_path, list_source
from segassess_common.collection.methods import GROUND_TRUTH
from segassess_common.collection.object_folders import by_case_folder
from segassess_common.collection.pairing import Origin, Pairing, pair_names, refuse_second_files, refuse_several_endings
from segassess_common.collection.region_sources import as_regions
from segassess_common.collection.sources import Paired, Role
from segassess_common.collection.stacks import split_stacks
from segassess_common.collection.time_series import join_frames
from segassess_common.collection.tracking_challenge import IN_SERIES, frames_of, is_challenge_truth, whole_series
from segassess_common.collection.unread import warn_of_unread, with_unread_partners
from segassess_common.drawn.sample import list_sample, refuse_other_images
from segassess_common.errors import InputError, first_few, log, raise_all
from segassess_common.images.formats import format_of, split_extension
from segassess_common.images.image import Image
from segassess_common.images.intensity import Intensity, as_intensity
from segassess_common.images.json_files import COCO, kind_of
from segassess_common.images.masks import Mask, Meaning, as_mask
from segassess_common.meaning.given import AREAS, given_meaning
from segassess_common.options import ImageOptions, MaskOptions

UNPARTNERED = "for lack of a partner"


def roles_of(
    options: ImageOptions,
    truth: Source | None,
    predictions: Mapping[str, Source],
    intensity: Source | None,
    background: Source | None,
    regions: Source | None,
    all_channels: bool,
) -> list[Role]:
    def masks(meaning: Meaning) -> Callable[[Image], Mask]:
        return lambda image: as_mask(image, options.mask_channel, meaning)

    def picture(image: Image) -> Intensity:
        return as_intensity(image, options.channel, all_channels=all_channels, axes=options.axes)

    def backdrop(image: Image) -> Intensity:
        return picture(image) if image.in_colour().channels > 1 else as_intensity(image)

    gt_pattern, pred_pattern, int_pattern = (
        own or options.file_pattern for own in (options.gt_pattern, options.pred_pattern, options.int_pattern)
    )
    roles: list[tuple] = [
        (
            "references",
            "the ground truth",
            truth,
            gt_pattern,
            masks(given_meaning(options, GROUND_TRUTH, reference=True)),
            GROUND_TRUTH,
        ),
        ("intensity", "the images", intensity, int_pattern, picture, IMAGES),
        *(
            ("predictions", f"the method {m}", source, pred_pattern, masks(given_meaning(options, m)), m)
            for m, source in predictions.items()
        ),
        ("background", "the backgrounds", background, None, backdrop),
        ("ignore", "the ignored areas", getattr(options, "ignore_dir", None), None, masks(AREAS)),
        ("regions", "the regions", regions, None, lambda image: as_regions(image, options.mask_channel)),
    ]
    return _with_class_patterns([Role(*role) for role in roles if role[2] is not None], options)


def _with_class_patterns(roles: list[Role], options: ImageOptions) -> list[Role]:
    if not (isinstance(options, MaskOptions) and options.class_pattern):
        return roles
    for place, role in enumerate(roles):
        pattern = role.masks and not role.accessory and options.class_pattern_for(role.name)
        if pattern and has_class_maps(role.source, pattern):
            roles[place] = role._replace(class_pattern=pattern)
    if not any(role.class_pattern for role in roles):  # a workflow's step may have only folders without them
        log.warning("No file beside the masks fits --classPattern %s.", options.class_pattern)
    return roles


def canvas_roles(options: ImageOptions, source: Source | None) -> list[Role]:
    pattern = options.int_pattern or options.file_pattern
    return [] if source is None else [Role("canvas", "the images", source, pattern, lambda image: image, IMAGES)]


def pair_roles(roles: list[Role], axes: str | None = None) -> list[Paired]:
    """List every source, and pair each with the first."""
    listings = _with_coco(roles, _each(lambda role: _list(role, roles), roles))
    if not axes:
        listings = split_stacks(listings, [role.masks for role in roles])
    listings = [
        by_case_folder(listing, [other for other in listings if other is not listing], masks=role.masks)
        for role, listing in zip(roles, listings, strict=True)
    ]
    # One file of ignored areas may serve every frame, so its name is no sign of a time series.
    guides = [found for role, found in zip(roles, listings, strict=True) if not (role.accessory and found.single)]
    listings = [join_frames(listing, [other for other in guides if other is not listing]) for listing in listings]
    if listings[0].sampled:
        refuse_other_images(listings[0], listings)
    leader = Paired(roles[0], listings[0], {name: name for name in listings[0].entries})
    others = _each(lambda other: _pair(leader, *other), list(zip(roles, listings, strict=True))[1:])
    leader, *others = _with_unread(leader, others)
    leader, *others = with_absent_files(leader, others)
    for part in (leader, *others):
        warn_of_unread(part.listing)
    _each(lambda part: _check_leftovers(leader, part), others)
    return [leader, *others]


def _each(work: Callable[[Any], Any], items: list[Any]) -> list[Any]:
    """Like `map`, but with all the problems in one error."""
    results, problems = [], []
    for item in items:
        try:
            results.append(work(item))
        except InputError as error:
            problems.append(str(error))
    raise_all(problems)
    return results


def _list(role: Role, roles: list[Role]) -> Listing:
    def place(source: Any) -> Path | None:
        return Path(source).resolve() if is_path(source) else None

    own = place(role.source)
    if own and role.field in ("references", "regions") and (sample := list_sample(role, roles)):
        return sample
    sharing = [other for other in roles if own and place(other.source) == own]
    patterns = {pattern for other in sharing for pattern in (other.pattern, other.class_pattern) if pattern}
    rivals = sorted(patterns - {role.pattern})
    listing = list_source(role.source, role.title, role.pattern, masks=role.masks, rivals=rivals)
    return with_class_maps(listing, role.source, role.title, role.class_pattern) if role.class_pattern else listing


def _with_coco(roles: list[Role], listings: list[Listing]) -> list[Listing]:
    """A COCO file, or a folder that offers nothing else, stands for the images in it."""
    first = [next(iter(listing.entries.values())).content for listing in listings]
    lone = {
        place: path
        for place, path in enumerate(first)
        if isinstance(path, Path) and path.suffix.lower() == ".json" and len(listings[place].entries) == 1
    }
    kinds = {place: kind_of(path) for place, path in lone.items() if roles[place].masks}
    if COCO not in kinds.values():
        return listings
    from segassess_common.collection.coco import list_coco  # imports Numba

    # Beside a COCO file, JSON of no known kind is an empty list of results, or a damaged one.
    places = sorted((at for at in kinds if kinds[at] in (COCO, None)), key=lambda at: roles[at].field != "references")
    patterns = [roles[at].pattern if listings[at].single else None for at in places]  # a folder's chose the file
    named = 0 not in places and isinstance(first[0], Path) and format_of(split_extension(first[0].name)[1]).outlines
    found = dict(zip(places, list_coco([lone[at] for at in places], patterns, by_name=named), strict=True))
    return [found.get(place, listing) for place, listing in enumerate(listings)]


def _pair(leader: Paired, role: Role, listing: Listing) -> Paired:
    pairing = _challenge_pairing(leader, role, listing) or _pairing(leader, role, listing)
    if role.accessory and listing.single and not pairing.partners:
        pairing = Pairing(dict.fromkeys(leader.partners, next(iter(listing.entries))), "using one file for all")
    if not role.accessory:
        refuse_second_files(set(pairing.partners), set(leader.partners), leader.listing.where, leading=True)
    if not pairing.partners:
        if not role.accessory:
            refuse_several_endings(list(listing.entries), list(leader.partners), leader.listing.where)
        return Paired(role, listing, {})
    example = " and ".join(next(iter(pairing.partners.items())))
    return Paired(role, listing, pairing.partners, f"{pairing.rule}, such as {example}")


def _with_unread(leader: Paired, others: list[Paired]) -> list[Paired]:
    """Take in the files of other formats that would fill a gap: first the leader's, for predictions left over."""
    found = []
    for part in others:
        if part.role.field == "predictions":
            names = list(part.listing.entries)
            unused = {*names} - {*part.partners.values()}
            listing, own = with_unread_partners(leader.listing, names, unused, leading=True)
            leader = leader._replace(listing=listing, partners={name: name for name in listing.entries})
            part = part._replace(partners=part.partners | {name: partner for partner, name in own.items()})
        found.append(part)
    for index, part in enumerate(found):
        missing = leader.partners.keys() - part.partners.keys()
        listing, partners = with_unread_partners(part.listing, list(leader.partners), missing, leading=False)
        found[index] = part._replace(listing=listing, partners=part.partners | partners)
    return [leader, *found]


def _check_leftovers(leader: Paired, part: Paired) -> None:
    where, unused = part.listing.where, sorted(part.listing.entries.keys() - part.partners.values())
    if part.role.field in ("ignore", "regions") and not (
        part.partners or leader.role.pattern or leader.listing.sampled
    ):
        raise InputError(f"No mask in {where} ({first_few(unused, 2)}) is named after an image. Rename them.")
    is_part = leader.listing.sampled or is_challenge_truth(leader.partners)
    if unused and part.role.field in ("predictions", "ignore", "regions") and not is_part:
        log.warning("Left out of %s, %s in %s: %s.", where, UNPARTNERED, leader.role.title, first_few(unused))


def describe_pairing(paired: list[Paired]) -> list[str]:
    """A sentence for each rule that was used."""
    titles: dict[str, list[str]] = {}
    for part in paired[1:]:
        titles.setdefault(part.rule, []).append(part.role.name if part.role.field == "predictions" else part.role.title)
    return [f"Paired {paired[0].role.title} with {', '.join(used)} by {rule}." for rule, used in titles.items() if rule]


def _challenge_pairing(leader: Paired, role: Role, other: Listing) -> Pairing | None:
    """Where the leader is the Cell Tracking Challenge's truth, and one of `other`'s files serves several images."""
    if not role.accessory and (series := whole_series(leader.listing, other)):
        return Pairing(dict.fromkeys(leader.partners, series), IN_SERIES)
    if not (frames := frames_of(leader.listing, other)):
        return None
    whole = leader.listing._replace(
        entries={frame: leader.listing.entries[name]._replace(place=()) for name, frame in frames.items()}
    )
    found = _pairing(leader._replace(listing=whole), role, other).partners
    return Pairing(
        {name: found[frame] for name, frame in frames.items() if frame in found}, "the time point and slice in the name"
    )


def _pairing(leading: Paired, role: Role, other: Listing) -> Pairing:
    leader, accessory = leading.listing, role.accessory
    names, others = list(leader.entries), list(other.entries)
    nameless = leader.nameless or other.nameless
    if len(names) == len(others) == 1 and (nameless or (leader.single and other.single)):
        return Pairing({names[0]: others[0]}, "being single images")
    if accessory and other.single and other.nameless:
        return Pairing({}, "")
    if leader.nameless != other.nameless:
        bare, named = (leader, other) if leader.nameless else (other, leader)
        raise InputError(f"The arrays of {bare.where} have no names to pair with {named.where}. Give them as a dict.")
    if nameless and len(names) != len(others):
        raise InputError(f"There are {len(names)} images in {leader.where} and {len(others)} in {other.where}.")
    ours, theirs = ({name: entry.variables for name, entry in side.entries.items()} for side in (leader, other))
    origins = _origin(leading.role, leader), _origin(role, other)
    return pair_names(names, others, other.where, (ours, theirs), origins, lenient=accessory)


def _origin(role: Role, listing: Listing) -> Origin:
    places = {name: entry.place or (name,) for name, entry in listing.entries.items()}
    return Origin(places, role.pattern or "", masks=role.masks and not role.accessory)
