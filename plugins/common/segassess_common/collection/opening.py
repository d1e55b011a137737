"""Pairs the sources and checks every header, before the long work starts."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Literal

from segassess_common.collection.alignment import aligned
from segassess_common.collection.classes import settle_classes
from segassess_common.collection.dataset import Case, Dataset, Fault
from segassess_common.collection.geometry import MisfitError
from segassess_common.collection.listing import Source
from segassess_common.collection.outline_folders import with_outlines_settled
from segassess_common.collection.region_sources import (
    NO_REGIONS,
    at_full_size,
    warn_of_no_regions,
    with_regions_settled,
)
from segassess_common.collection.roles import canvas_roles, describe_pairing, pair_roles, roles_of
from segassess_common.collection.sources import Paired
from segassess_common.collection.time_series import time_endings
from segassess_common.collection.tracking_challenge import IN_SERIES, annotated_part, is_challenge_truth
from segassess_common.collection.typed import settle_types
from segassess_common.errors import InputError, UnreadableError, first_few, log, raise_all
from segassess_common.images.arrays import open_array
from segassess_common.images.image import Image
from segassess_common.images.masks import Mask, as_mask, empty_mask
from segassess_common.images.views import without_position
from segassess_common.meaning.given import AREAS, REGIONS
from segassess_common.meaning.settling import settle
from segassess_common.options import ImageOptions, MaskOptions, ScanOptions
from segassess_common.parallel import map_processes, worker_count
from segassess_common.pixel_size import collection_unit
from segassess_common.progress import tracked

SAMPLE = 16  # the most images whose masks settle the meaning of their folders
FILES_WORTH_FORKING = 200
UNNAMED = ("intensity", "background", "ignore")  # the fields of a case that hold one image
OPTIONAL = ("ignore", "regions")  # the sources that need no file for every image

Opened = list[tuple[Paired, list[Any]]]  # for each source, something for each time point


def open_dataset(
    options: ImageOptions,
    *,
    truth: Source | None = None,
    predictions: Mapping[str, Source] | None = None,
    intensity: Source | None = None,
    background: Source | None = None,
    canvas: Source | None = None,
    regions: Source | None = None,
    lead: Literal["references", "intensity", "predictions"] | None = None,
    all_channels: bool = False,
    meanwhile: Callable[[], None] | None = None,
) -> Dataset:
    """The cases that the sources hold, or one `InputError` with every problem found.

    The `lead` source names the cases and says which there are: by default the ground truth, or else the
    intensity images, or else the first prediction. If workers check the files, `meanwhile` runs here.
    `canvas` holds images that are opened only for their size, where all of a case's masks are outlines.
    `regions` takes the place of ``--regionDir``.
    """
    regions = getattr(options, "region_dir", None) if regions is None else regions
    roles = roles_of(options, truth, predictions or {}, intensity, background, regions, all_channels)
    roles += canvas_roles(options, canvas)
    paired = pair_roles(sorted(roles, key=lambda role: role.field != lead), options.axes)
    paired = with_regions_settled([_settled(part, options) for part in paired], partial=_is_partial(paired, options))
    rules = describe_pairing(paired)
    for rule in rules:
        log.info("%s", rule)
    names = list(paired[0].partners)
    shard = names[options.shard_slice()]
    # Classes come from the whole collection, so that all shards have the same rows.
    must_find_classes = isinstance(options, MaskOptions) and options.has_classes and not options.classes
    opened, problems = _open_all(names if must_find_classes else shard, paired, options, meanwhile)
    if options.on_error != "skip":
        found = [fault for faults in problems.values() for fault in faults]
        raise_all([fault.advised for fault in found if not (fault.can_be_emptied and options.on_error == "empty")])
    cases = sorted((case for cases in opened.values() for case in cases), key=lambda case: case.name)
    if not (cases or problems or options.shard):
        raise InputError(NO_REGIONS)
    warn_of_no_regions([name for name in shard if not opened[name] and name not in problems])
    dataset = Dataset(cases, tuple(predictions or ()), options, pairing=rules)
    dataset.handle(
        {image: problems[name] for name in shard if name in problems for image in _names(name, opened[name])}
    )
    _review(cases, options)
    if isinstance(options, MaskOptions) and dataset.cases:
        files = (opened[name] if name in opened else _open_cases(name, paired, options)[0] for name in _spread(names))
        sample = _spread([case for frames in files for case in frames]) or _spread(dataset.cases)
        _share_unit(dataset, sample)
        settle(dataset, sample, options)
        if isinstance(options, ScanOptions):
            settle_types(dataset, sample, lambda work: _everywhere(work, names, opened, paired, options), options)
    if isinstance(options, MaskOptions) and options.has_classes and not dataset.types:
        settle_classes(dataset, options)
    if dataset.cases and _is_partial(paired, options):
        from segassess_common.meaning.coverage import keep_to_annotated  # imports Numba

        keep_to_annotated(dataset)
    ours = {*shard, *(case.name for name in shard for case in opened[name])}
    dataset.cases = [case for case in dataset.cases if case.name in ours]
    records: list[dict] = [dataset.skipped, dataset.faults, *dataset.emptied.values()]
    for by_image in records:
        for name in by_image.keys() - ours:
            del by_image[name]
    return dataset


def _everywhere(
    work: Callable[[Case], Any], names: list[str], opened: dict[str, list[Case]], paired: list[Paired], options: Any
) -> Iterator[Any]:
    """The results of `work` on every case of the collection, those of other shards too."""

    def on_file(name: str) -> list[Any]:
        return list(map(work, opened[name] if name in opened else _open_cases(name, paired, options)[0]))

    workers = worker_count(options.workers) if len(names) > SAMPLE else 1
    return itertools.chain.from_iterable(tracked(map_processes(on_file, names, workers), len(names), "Finding types"))


def _settled(part: Paired, options: ImageOptions) -> Paired:
    if part.role.field not in ("references", "predictions"):
        return part
    labels = isinstance(options, MaskOptions) and options.kind_for(part.role.name) == "labels"
    return part._replace(
        listing=with_outlines_settled(part.listing, reference=part.role.field == "references", labels=labels)
    )


def _is_partial(paired: list[Paired], options: ImageOptions) -> bool:
    truth = next((part for part in paired if part.role.field == "references"), None)
    if not (truth and isinstance(options, ScanOptions)):
        return False
    return (
        is_challenge_truth(truth.listing.entries) if options.gt_coverage == "auto" else options.gt_coverage == "partial"
    )


def _spread(items: list[Any]) -> list[Any]:
    return items[:: (len(items) - 1) // SAMPLE + 1 or 1]


def _share_unit(dataset: Dataset, sample: list[Case]) -> None:
    parts = ([case.truth, case.intensity, *case.predictions.values()] for case in sample)
    unit = collection_unit([[part.image for part in found if part] for found in parts])
    if unit.symbol:
        dataset.cases = [case._replace(unit=unit) for case in dataset.cases]


def _names(name: str, cases: list[Case]) -> list[str]:
    """Of the frames; or of the file, if it could not be opened."""
    return [case.name for case in cases] or [name]


def _open_all(
    names: list[str], paired: list[Paired], options: ImageOptions, meanwhile: Callable[[], None] | None
) -> tuple[dict[str, list[Case]], dict[str, list[Fault]]]:
    # What is in memory already would only be copied back from the workers.
    on_disk = all(isinstance(entry.content, Path) for part in paired for entry in part.listing.entries.values())
    workers = worker_count(options.workers) if on_disk and len(names) * len(paired) >= FILES_WORTH_FORKING else 1
    opened = map_processes(lambda name: _open_cases(name, paired, options), names, workers)
    if workers > 1 and meanwhile:
        opened = _beside(meanwhile, opened)
    found = dict(zip(names, tracked(opened, len(names), "Checking files"), strict=True))
    return {name: pair[0] for name, pair in found.items()}, {name: pair[1] for name, pair in found.items() if pair[1]}


def _beside(task: Callable[[], None], results: Iterator[Any]) -> Iterator[Any]:
    """The workers' `results`, with `task` on a thread, since this process would only wait for them."""
    yield from itertools.islice(results, 2)  # by now the workers are forked, which no thread may overlap
    with ThreadPoolExecutor(1) as pool:
        done = pool.submit(task)
        yield from results
        done.result()


def _open_cases(name: str, paired: list[Paired], options: ImageOptions) -> tuple[list[Case], list[Fault]]:
    """One case for each time point of the files of this name, and what is wrong with them."""
    opened: Opened = []
    faults: list[Fault] = []
    for part in paired:
        # A mask of areas may be coarser than the image, so it does not say what size outlines have.
        if part.role.field == "canvas" and not all(images[0].drawn or own.role.accessory for own, images in opened):
            continue
        try:
            if part.role.field not in OPTIONAL or name in part.partners:
                opened.append((part, _open_partner(name, part, options)))
        except InputError as error:
            faults.append(_fault(part, error))
    if all(images[0].drawn for _, images in opened):
        lone = "holds outlines, which take their size from a partner. Give the images too, with --intDir."
        return [], [Fault(*fault[:2]) for fault in faults] or [Fault("", f"{opened[0][1][0].source} {lone}")]
    views: Opened = []
    if not (opened := _in_space(_in_time(opened, faults), faults)):
        return [], [Fault(*fault[:2]) for fault in faults]
    reference = opened[0][1]
    for part, images in opened:
        try:
            views.append((part, [part.role.view(image) for image in images]))
        except InputError as error:
            faults.append(_fault(part, error))
    if faults and not (options.on_error == "empty" and all(fault.can_be_emptied for fault in faults)):
        return [], faults
    if emptied := {fault.owner for fault in faults}:
        blank = [empty_mask(reference[0].shape)] * len(reference)
        views += [(part, blank) for part in paired if part.role.field == "predictions" and part.role.name in emptied]
        views.sort(key=lambda view: [part is view[0] for part in paired].index(True))
    cases = [_case(name, ending, time, views) for time, ending in enumerate(time_endings(len(reference)))]
    try:
        return _in_regions(cases, views), faults
    except InputError as error:
        return [], [Fault("", str(error))]


def _in_regions(cases: list[Case], views: Opened) -> list[Case]:
    for part, found in views:
        if part.listing.sampled:
            from segassess_common.drawn.cases import window_cases  # imports Numba

            return window_cases(cases, found[0].image, part.role)
    marks = next((found for part, found in views if part.role.field == "regions"), None)
    if views[0][0].marks_regions and (own := views[0][1][0].image.regions()):
        marks = [as_mask(own, None, REGIONS)] * len(cases)
    if not marks:
        return cases
    from segassess_common.collection.region_cases import region_cases  # imports Numba

    return [region for case, own in zip(cases, marks, strict=True) for region in region_cases(case, own)]


def _fault(part: Paired, error: InputError) -> Fault:
    return Fault(part.role.name, str(error), part.role.field == "predictions" and isinstance(error, UnreadableError))


def _open_partner(name: str, part: Paired, options: ImageOptions) -> list[Image]:
    if name not in part.partners:
        raise UnreadableError(
            f"{part.listing.where} has no file for the image {name} (it has {first_few(part.listing.entries, 2)}). "
            "Add it, or choose the images with --filePattern."
        )

    def open_one(content: Any) -> list[Image]:
        if isinstance(content, Image):
            return [content]
        if isinstance(content, Path):
            return entry.opener(content, options.axes)
        return open_array(content, f"Array {part.partners[name]} of {part.role.title}", options.axes)

    entry = part.listing.entries[part.partners[name]]
    images = [image for content in (entry.content, *entry.later) for image in open_one(content)]
    of_series = part.rule.startswith(IN_SERIES) and max(len(part.partners), len(images)) > 1
    return annotated_part(images, name, of_series=of_series)


def _in_time(opened: Opened, faults: list[Fault]) -> Opened:
    """Those that have an image for each time point. The others add to `faults`."""
    stored = [images for _, images in opened if not images[0].drawn]
    reference = next((images for images in stored if "T" not in images[0].spans), stored[0])
    kept: Opened = []
    for part, images in opened:
        if part.role.accessory:  # it may have been taken anywhere on the stage
            images = [without_position(image) for image in images]
        if part.role.field == "regions":
            images = [at_full_size(image, [own[0] for own in stored]) for image in images]
        if len(images) == len(reference):
            kept.append((part, images))
        elif len(images) == 1 and (part.role.accessory or "T" in images[0].spans):
            kept.append((part, images * len(reference)))
        else:
            reason = (
                f"{images[0].source} has {len(images)} time point(s), but {reference[0].source} has {len(reference)}. "
                "If a stack does not name its axes, or names them wrongly, give --axes, such as TYX."
            )
            faults.append(Fault(part.role.name, reason))
    return kept


def _in_space(opened: Opened, faults: list[Fault]) -> Opened:
    """Those that can be laid on one grid, on that grid. The others add to `faults`."""
    while not all(images[0].drawn for _, images in opened):
        try:
            scenes = [aligned(scene) for scene in zip(*(images for _, images in opened), strict=True)]
            return [(part, [scene[place] for scene in scenes]) for place, (part, _) in enumerate(opened)]
        except InputError as error:
            # Every message about a file names it.
            source = error.source if isinstance(error, MisfitError) else str(error)
            named = [entry for entry in opened if any(image.source in source for image in entry[1])]
            culprit = max(named or opened, key=lambda entry: len(entry[1][0].source))
            faults.append(_fault(culprit[0], error))
            opened = [entry for entry in opened if entry is not culprit]
    return []


def _case(name: str, ending: str, time: int, views: Opened) -> Case:
    leader, leading = views[0]

    def by_name(field: str) -> dict[str, Mask]:
        return {part.role.name: found[time] for part, found in views if part.role.field == field}

    methods = [part for part, _ in views if part.role.field == "predictions"]
    unnamed = {part.role.field: found[time] for part, found in views if part.role.field in UNNAMED}
    truth = next(iter(by_name("references").values()), None)
    if truth and "ignore" not in unnamed and (areas := truth.image.ignored_areas()):
        unnamed["ignore"] = as_mask(areas, None, AREAS)
    return Case(
        name=name + ending,
        shape=leading[0].image.shape,
        predictions=by_name("predictions"),
        references=by_name("references"),
        mask_names={part.role.name: part.partners.get(name, name) + ending for part in methods},
        variables=leader.listing.entries[name].variables,
        series=name if ending else None,
        time=time,
        **unnamed,
    )


def _review(cases: list[Case], options: ImageOptions) -> None:
    """What only all the headers together show."""
    if twice := [name for name, count in Counter(case.name for case in cases).items() if count > 1]:
        raise InputError(
            f"A file and a time point of another file are both called {first_few(twice)}. Rename the file."
        )
    masks = (mask for case in cases for mask in (case.truth, *case.predictions.values(), case.ignore) if mask)
    if options.mask_channel and {mask.image.channels for mask in masks} == {1}:
        raise InputError(
            f"--maskChannel {options.mask_channel} was given, but every mask has only one channel. "
            "If their first axis holds channels, give --axes CYX."
        )
