"""The meaning of a whole folder, from a sample of its masks."""

import contextlib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from segassess_common.errors import InputError, UnreadableError
from segassess_common.images.image import Window
from segassess_common.images.masks import Mask, Meaning
from segassess_common.meaning.folder_rules import (
    are_numbered_objects,
    check_folder,
    check_planes,
    lie_apart,
    may_be_classes,
)
from segassess_common.meaning.partners import binary_ceiling, check_partners, has_void, join_pieces_alike
from segassess_common.meaning.rules import (
    FEW_VALUES,
    VOID,
    has_overflowed,
    is_anatomy,
    many_components_lie_apart,
    read_as,
    refusal,
)
from segassess_common.meaning.samples import Sample, look, values_in
from segassess_common.options import MaskOptions, by_folder
from segassess_common.overlap.components import AREA, VALUE
from segassess_common.parallel import map_threads, worker_count

Places = Sequence[tuple[Mask, Window]]
Folder = tuple[str, str]  # a field of `Case`, and a name in it
Samples = dict[int, Sample]  # by their place; one that cannot be read is absent
Settled = tuple[dict[Folder, Meaning], dict[Folder, Samples]]


class Judged(NamedTuple):
    """One window of a mask, as the rules read it on its own."""

    sample: Sample | None  # None if it could not even be looked at
    meaning: Meaning | None
    refusal: InputError | None = None


def settle_folders(places: Mapping[Folder, Places], options: MaskOptions) -> tuple[dict[Folder, Meaning], float]:
    """Each folder's meaning; and the F1 that the ground truth itself would get as a binary mask, if any method is."""
    meanings, samples = _where_needed(places, options) or _settle_all(places, options)
    truth, methods = next(iter(places)), [folder for folder in places if folder[0] == "predictions"]
    if truth in methods:
        return meanings, 1.0
    true = samples[truth]
    predicted = [sample for method in methods for sample in samples[method].values()]
    if (
        options.has_classes
        and meanings[truth].ignore_label is None
        and has_void(true.values(), predicted, options.class_values)
    ):
        meanings[truth] = meanings[truth]._replace(ignore_label=VOID)
    mixed = meanings[truth].kind == "labels" and any(meanings[method].kind == "binary" for method in methods)
    return meanings, binary_ceiling(true.values()) if mixed else 1.0


def _settle_all(places: Mapping[Folder, Places], options: MaskOptions) -> Settled:
    settled: Settled = ({}, {})
    for folder, own in places.items():
        _settle_into(settled, folder, own, places, options)
    return settled


def _where_needed(places: Mapping[Folder, Places], options: MaskOptions) -> Settled | None:
    """An option that names no folder is meant for those that are in doubt without it. None if there are no such."""
    unaided = {folder: _without_unnamed_options(own, options) for folder, own in places.items()}
    if all(unaided[folder][0][0].meaning == own[0][0].meaning for folder, own in places.items()):
        return None
    settled: Settled = ({}, {})
    needed = False
    for folder, own in places.items():
        try:
            _settle_into(settled, folder, unaided[folder], unaided, options)
            clear = not _may_be_meant(own[0][0].meaning, list(settled[1][folder].values()))
            needed |= own[0][0].image.lossy
        except InputError:
            clear, needed = False, True
        if not clear:
            _settle_into(settled, folder, own, places, options)
    return settled if needed else None


def _without_unnamed_options(places: Places, options: MaskOptions) -> Places:
    mask, meaning = places[0][0], places[0][0].meaning
    if mask.image.drawn or mask.image.instances:
        return places
    if not options.has_classes and meaning.folder not in by_folder(options.mask_type):
        meaning = meaning._replace(kind="auto", given=False)
    if meaning.folder not in by_folder(options.background_label):
        meaning = meaning._replace(background=None)
    return _with_meaning(places, meaning)


def _may_be_meant(given: Meaning, samples: Sequence[Sample]) -> bool:
    """A few classes, or a poor method's black objects on white, need not raise a doubt of their own."""
    if given.given and given.kind != "labels" and may_be_classes(samples) and 1 < len(values_in(samples)) <= FEW_VALUES:
        return True
    named = sum(int(each.components[each.components[:, VALUE] == given.background, AREA].sum()) for each in samples)
    return named > sum(each.evidence.zeros for each in samples)


def _settle_into(
    settled: Settled, folder: Folder, own: Places, places: Mapping[Folder, Places], options: MaskOptions
) -> None:
    """Add one folder, whose ground truth is there already."""
    meanings, samples = settled
    truth = next((other for other in places if other[0] == "references"), None)
    # Without ground truth a poor mask is only one of several, and may look like anything.
    leads = folder[0] == "references" or len(places) == 1
    partners = [places[other] for other in places if other != folder and (folder == truth or other == truth)]
    meanings[folder], samples[folder] = _settle(own, partners, options, leads=leads)
    if truth and folder[0] == "predictions":
        true = samples[truth]
        check_partners([(true[at], found) for at, found in samples[folder].items() if at in true], options.class_values)


def _settle(places: Places, partners: list[Places], options: MaskOptions, *, leads: bool) -> tuple[Meaning, Samples]:
    """The folder's meaning, and the samples as read with it. The one that `leads` says what the objects are like."""
    meaning, threads = places[0][0].meaning, worker_count(options.workers)
    if places[0][0].image.is_ours():
        meaning = meaning._replace(threshold=None, background=None)
    elif meaning.kind == "classes":
        meaning = meaning._replace(by_colour=_palettes_differ(places))
    elif meaning.threshold is not None:
        meaning = meaning._replace(threshold=scaled_threshold(places, threads))
    judged = _judged(_with_meaning(places, meaning), threads)
    if leads and not options.axes:
        check_planes([found.sample for found in judged if found.sample])
    if not meaning.given and _are_labels_after_all(judged, partners):
        meaning = meaning._replace(kind="labels", given=True)
        judged = _judged(_with_meaning(places, meaning), threads)
    samples = {place: found.sample for place, found in enumerate(judged) if found.sample and found.meaning}
    refusals = [found.refusal for found in judged if found.refusal]
    if refusals and not (options.on_error == "skip" and samples):
        raise refusals[0]
    if not meaning.given:
        meaning = _agreed(meaning, judged)
    samples = {place: sample.read_as(meaning) for place, sample in samples.items()}
    if options.mask_type == "labels" and _is_plainly_binary(samples.values()):  # that was meant for the others
        return meaning._replace(kind="binary", given=False), samples
    check_folder(list(samples.values()), leads=leads)
    return meaning, samples


def _with_meaning(places: Places, meaning: Meaning) -> Places:
    return [(mask._replace(meaning=meaning), window) for mask, window in places]


def _are_labels_after_all(judged: list[Judged], partners: list[Places]) -> bool:
    """Whether masks that could each be classes, or labels used again, are labels by the folder or by a partner."""
    own = {place: found.sample for place, found in enumerate(judged) if found.sample}
    samples = list(own.values())
    if any(is_anatomy(each.evidence, each.mask) for each in samples) and are_numbered_objects(samples):
        return True
    if not lie_apart(samples) or any(has_overflowed(each.evidence, each.mask) for each in samples):
        return False
    for places in partners:
        theirs = {place: _judge(*places[place]).sample for place in own}
        if join_pieces_alike([(own[place], other) for place, other in theirs.items() if other]):
            return True
    return False


def _judged(places: Places, threads: int) -> list[Judged]:
    judged = list(map_threads(lambda place: _judge(*place), places, threads))
    if any(found.meaning and found.meaning.kind == "labels" for found in judged):
        # Among label images, a field that two cells fill, or one cell on their background, is no longer in doubt.
        background = _agreed(places[0][0].meaning, judged).background
        for number, (mask, window) in enumerate(places):
            if judged[number].refusal:
                meaning = mask.meaning._replace(kind="labels", background=background)
                judged[number] = _judge(mask._replace(meaning=meaning), window)
    return judged


def _judge(mask: Mask, window: Window) -> Judged:
    sample = None
    try:
        sample = look(mask, window)
        return Judged(sample, read_as(mask, sample.evidence))
    except UnreadableError:  # it is reported when its own turn comes
        return Judged(None, None)
    except InputError as error:
        return Judged(sample, None, error)


def _agreed(meaning: Meaning, judged: list[Judged]) -> Meaning:
    """The kind of most masks, and a cut or a background if all of them need it."""
    shown = [(sample.evidence, own) for sample, own, _ in judged if sample and own and sample.evidence.values]
    votes = Counter(own.kind for found, own in shown if found.components > 1)  # one component is read alike either way
    if not votes:
        votes.update(own.kind for _, own in shown)
    meaning = meaning._replace(kind="labels" if votes["labels"] >= max(votes["binary"], 1) else "binary")
    # A field of one value is empty, if that is the others' background.
    readings = {(own.threshold, own.background) for found, own in shown if found.smallest < found.pixels}
    if len(readings) == 1:
        threshold, background = readings.pop()
        return meaning._replace(threshold=threshold, background=background)
    return meaning


def _is_plainly_binary(samples: Collection[Sample]) -> bool:
    found = [sample.evidence for sample in samples]
    return all(e.values <= 1 for e in found) and many_components_lie_apart(sum(e.surplus for e in found), len(found))


def scaled_threshold(places: Places, threads: int) -> float | None:
    """``--threshold`` in the folder's own scale, or None if the folder holds no probabilities."""
    threshold = places[0][0].meaning.threshold
    assert threshold is not None
    judged = _judged(_with_meaning(places, Meaning()), threads)
    plain = not any(found.refusal or (found.meaning and found.meaning.threshold) for found in judged)
    if plain and any(_cut_would_spoil(found.sample, threshold) for found in judged if found.sample):
        return None
    highest = 0.0
    for mask, window in places:
        with contextlib.suppress(UnreadableError):
            highest = max(highest, float(mask.image.reader(mask.channels)(window).max()))
    mask = places[0][0]
    if mask.image.dtype.kind == "f":
        if 0 < highest <= 1 <= threshold:
            raise refusal(mask, "has no value above 1. Give --threshold as a fraction, which serves 8 bits too.")
    elif 0 < threshold < 1 and highest > 1:
        white = 255 if highest <= 255 else 65535
        if highest < 0.6 * white:
            raise refusal(mask, "has whole numbers up to {highest:g}. Give --threshold on that scale.", highest=highest)
        return threshold * white
    return threshold


def _cut_would_spoil(sample: Sample, threshold: float) -> bool:
    """It would join a label image's touching objects, or empty a binary mask. A few grey levels are meant to be cut."""
    found = sample.evidence
    if found.values == 1:
        return found.highest <= threshold
    grey_levels = sample.mask.image.dtype.itemsize == 1 and found.highest > 8 * found.values and threshold >= 1
    return found.values > 1 and not grey_levels


def _palettes_differ(places: Places) -> bool:
    """Whether a colour has different indices in different files, as when GIF keeps only the colours in use."""
    index_of: dict[tuple, int] = {}
    for mask, window in places:
        with contextlib.suppress(UnreadableError):
            if (coloured := mask.image.in_colour()) is not mask.image:
                indices, first = np.unique(mask.image.reader((0,))(window), return_index=True)
                colours = coloured.reader((0, 1, 2))(window).reshape(-1, 3)[first]
                own = dict(zip(map(tuple, colours.tolist()), indices.tolist(), strict=True))
                if len(own) == len(indices) and any(index_of.setdefault(key, own[key]) != own[key] for key in own):
                    return True
    return False
