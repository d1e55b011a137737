"""Refuses what no single mask shows, but the masks of a folder do together."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from segassess_common.meaning import rules
from segassess_common.meaning.planes import are_unrelated
from segassess_common.meaning.rules import refusal
from segassess_common.meaning.samples import Sample, values_in
from segassess_common.overlap.components import AREA, HIGH, LOW, VALUE


def check_folder(samples: Sequence[Sample], *, leads: bool) -> None:
    filled = [sample for sample in samples if sample.evidence.values]
    if not filled or filled[0].mask.image.drawn or filled[0].mask.image.instances or filled[0].mask.image.is_ours():
        return
    mask, meaning = filled[0].mask, filled[0].mask.meaning
    if leads and meaning.background is None and meaning.kind == "binary" and _are_dark_objects(filled):
        raise refusal(
            mask,
            "is mostly {value}, around blobs of 0. If the blobs are the objects, give --backgroundLabel {at}{value}; "
            "if they are holes, --backgroundLabel {at}0.",
            value=int(mask.reader()(filled[0].window).max()),
        )
    if meaning.kind == "labels" and not meaning.given:
        if lie_apart(filled):
            raise refusal(mask, rules.SCATTERED)
        if may_be_classes(filled) and (_are_tissues(filled) or _are_organs(filled) or _are_parts(filled)):
            raise refusal(mask, "has the same few values as the other masks of its folder. " + rules.CLASSES_OR_LABELS)


def lie_apart(samples: Sequence[Sample]) -> bool:
    several = [sample.evidence for sample in samples if sample.evidence.values > 1]
    return rules.many_components_lie_apart(sum(e.surplus for e in several), sum(e.values for e in several))


def may_be_classes(samples: Sequence[Sample]) -> bool:
    """Few values, and saved as class maps are: in 8 bits or in a medical format."""
    usual = all(sample.mask.image.dtype.itemsize == 1 or sample.mask.image.anatomical for sample in samples)
    return usual and len(values_in(samples)) <= 2 * rules.FEW_VALUES


def _are_tissues(samples: Sequence[Sample]) -> bool:
    """They cover most of the image, in several components each."""
    found = [sample.evidence for sample in samples]
    covered = sum(e.foreground for e in found) > sum(e.pixels for e in found) / 2
    return covered and sum(e.components - e.specks for e in found) > 1.5 * sum(e.values for e in found)


def _are_organs(samples: Sequence[Sample]) -> bool:
    """Unlike the numbers of objects, a class's value tells its size: two values keep their ratio in every image."""
    areas = _distinct_areas(samples)
    if len(areas) < 4 or any(own.keys() != areas[0].keys() for own in areas):
        return False
    larger, smaller = max(areas[0], key=areas[0].__getitem__), min(areas[0], key=areas[0].__getitem__)
    return all(own[larger] > 2 * own[smaller] for own in areas)


def _are_parts(samples: Sequence[Sample]) -> bool:
    """In medical volumes, the same two to four values always touch, as a heart's chambers or a tumour's zones do."""
    touch = all(each.mask.image.anatomical and each.evidence.differing and each.evidence.zeros for each in samples)
    return touch and len(values_in(samples)) <= 4 and len(_distinct_areas(samples)) > 2


def are_numbered_objects(samples: Sequence[Sample]) -> bool:
    """Medical volumes that could each be organs, but whose largest has another value from one to the next."""
    if not all(each.mask.image.anatomical and each.is_whole and not each.evidence.surplus for each in samples):
        return False
    largest = Counter(max(own, key=own.__getitem__) for own in _distinct_areas(samples) if len(own) > 1)
    return largest.total() > 2 and max(largest.values()) < 0.7 * largest.total() and not _are_parts(samples)


def _distinct_areas(samples: Sequence[Sample]) -> list[dict[int, float]]:
    """The pixels of each value, for each mask. A copy adds no evidence."""
    areas = set()
    for sample in samples:
        values, index = np.unique(sample.components[:, VALUE], return_inverse=True)
        areas.add(tuple(zip(values.tolist(), np.bincount(index, sample.components[:, AREA]).tolist(), strict=True)))
    return [dict(own) for own in sorted(areas)]


def _are_dark_objects(samples: Sequence[Sample]) -> bool:
    """Most masks are one sheet, whose holes are round or square. Gaps in a layer of cells are ragged."""
    sheets = [sample for sample in samples if sample.evidence.surround and sample.evidence.zeros > 0]
    sheets = [sample for sample in sheets if sample.evidence.foreground > sample.evidence.zeros]
    if 2 * len(sheets) <= len(samples):
        return False
    holes = np.concatenate([sample.inverted().components for sample in sheets])
    filled = holes[:, AREA] / (holes[:, HIGH : HIGH + 3] - holes[:, LOW : LOW + 3]).prod(axis=1)
    return bool(np.average(filled > 0.5, weights=np.sqrt(holes[:, AREA])) > 0.7)


def check_planes(samples: Sequence[Sample]) -> None:
    stacks = [
        each for each in samples if each.mask.image.guessed_volume and not rules.is_rough(each.evidence, each.mask)
    ]
    if stacks and are_unrelated(stack.labels() for stack in stacks):
        raise refusal(
            stacks[0].mask,
            "does not name its first axis, and its objects do not go on from plane to plane. If the planes are "
            "separate images or time points, give --axes TYX; if channels, --axes CYX; if a volume, --axes ZYX. "
            "In Python, give a batch as a list of its images.",
        )
