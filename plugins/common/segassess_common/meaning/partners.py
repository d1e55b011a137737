"""What a method's masks show only beside the ground truth's."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from segassess_common.collection.dataset import Case
from segassess_common.errors import first_few
from segassess_common.meaning.folder_rules import may_be_classes
from segassess_common.meaning.rules import (
    CLASSES_OR_LABELS,
    FEW_VALUES,
    UNKNOWN_BACKGROUND,
    VOID,
    VOID_OR_CLASS,
    lists_objects,
    refusal,
)
from segassess_common.meaning.samples import Sample, in_memory, values_in
from segassess_common.overlap.components import AREA, HIGH, LOW, VALUE
from segassess_common.overlap.scan import Scan, scan_case

Pairs = Sequence[tuple[Sample, Sample]]  # the same window of the ground truth and of the prediction


def check_partners(pairs: Pairs, classes: Collection[int]) -> None:
    """`classes` are those that the user has named."""
    pairs = [(true, predicted) for true, predicted in pairs if true.evidence.values and predicted.evidence.values]
    if not pairs or pairs[0][1].mask.image.is_ours() or pairs[0][1].mask.image.instances:
        return
    truth, mask = pairs[0][0].mask, pairs[0][1].mask
    has_background = truth.meaning.ignore_label != 0
    if mask.meaning.kind == "classes":
        _check_numbering(pairs, classes)
    elif has_background and mask.meaning.kind == "binary" and mask.meaning.background is None and _are_inverted(pairs):
        if mask.meaning.threshold is not None and mask.image.channels > 1:
            raise refusal(mask, "is high where the ground truth has background. Choose another --maskChannel.")
        raise refusal(
            mask,
            "looks inverted: it has objects where the ground truth has background, and the other way round. If its "
            "objects are 0, give --backgroundLabel {at}{value}; to score it as it is, --backgroundLabel {at}0.",
            value=int(mask.reader()(pairs[0][1].window).max()),
        )
    elif has_background and (odd := _without_background(pairs)):
        raise refusal(odd.mask, UNKNOWN_BACKGROUND, e=odd.evidence, background=odd.evidence.commonest)
    elif truth.meaning.kind == "labels" and not (truth.meaning.given or mask.meaning.given) and _are_swapped(pairs):
        raise refusal(truth, "has the same few values as its partner, but in other places. " + CLASSES_OR_LABELS)


def _check_numbering(pairs: Pairs, classes: Collection[int]) -> None:
    """Classes are compared by their values, so both sides must number them alike."""
    mask = pairs[0][1].mask
    true, predicted = (values_in(side) for side in zip(*pairs, strict=True))
    if not predicted & true and len(true) <= len(predicted) + 1 and not predicted <= set(classes):
        raise refusal(
            mask,
            "has the values {own}, but the ground truth has {true}. Number the classes alike in both.",
            own=first_few(sorted(predicted)),
            true=first_few(sorted(true)),
        )
    has_background = pairs[0][0].mask.meaning.ignore_label != 0
    if has_background and mask.meaning.background is None and not any(own.evidence.zeros for _, own in pairs):
        on_background = np.concatenate([own.labels()[truth.labels() == 0] for truth, own in pairs])
        value = int(np.median(on_background)) if len(on_background) else 0
        taken = sum(np.count_nonzero(own.labels() == value) for _, own in pairs)
        if (
            value
            and len(predicted) > 1
            and np.count_nonzero(on_background == value) > 0.9 * max(len(on_background), taken)
        ):
            raise refusal(
                mask,
                "has no 0, and {value} where the ground truth has 0, as if its classes were counted from 1. Number "
                "them alike in both; or, to score it as it is, give --backgroundLabel {at}0.",
                value=value,
            )


def _without_background(pairs: Pairs) -> Sample | None:
    """Two values fill the masks of one side, while the other side has a background."""
    sides = list(zip(*pairs, strict=True))
    for own, other in (sides, sides[::-1]):
        meaning = own[0].mask.meaning
        filled = not (meaning.given or meaning.background is not None or any(each.evidence.zeros for each in own))
        if (
            filled
            and len(values_in(own)) == 2
            and any(each.evidence.zeros for each in other)
            and not own[0].mask.image.is_ours()
        ):
            return max(own, key=lambda each: each.evidence.values)
    return None


def _are_inverted(pairs: Pairs) -> bool:
    true, predicted = (sum(sample.evidence.foreground for sample in side) for side in zip(*pairs, strict=True))
    ground = sum(sample.evidence.zeros for sample, _ in pairs)
    if 2 * predicted < ground or not ground:
        return False
    shared = sum(int(np.count_nonzero((a.labels() != 0) & (b.labels() != 0))) for a, b in pairs)
    return _informedness(true, predicted, shared, true + ground) < -0.5


def _are_swapped(pairs: Pairs) -> bool:
    """The method gives a few values each other's places: alike in most images, or in any scan of the same organs."""
    truth, predicted = zip(*pairs, strict=True)
    if predicted[0].mask.meaning.kind != "labels" or not (may_be_classes(truth) or may_be_classes(predicted)):
        return False
    values = values_in(truth)
    if truth[0].mask.image.instances or len(values) > 2 * FEW_VALUES or lists_objects(truth[0].mask):
        return False
    swaps = Counter(_exchanged(true, own, values) for true, own in pairs)
    # A method that numbers its objects afresh changes nearly all of many values.
    times = [count for swap, count in swaps.items() if swap and (len(values) <= 4 or 2 * len(swap) <= len(values))]
    if truth[0].mask.image.anatomical and _keep_their_places(truth):
        return bool(times)
    return max(times, default=0) > max(2, 0.7 * len(pairs))


def _exchanged(true: Sample, predicted: Sample, values: Collection[int]) -> frozenset[tuple[int, int]]:
    """Each true value that mostly has another of `values` in the prediction, with that one."""
    labels, own = true.labels(), predicted.labels()
    found = {value: np.unique(own[labels == value], return_counts=True) for value in values_in([true])}
    taken = {value: int(others[counts.argmax()]) for value, (others, counts) in found.items()}
    return frozenset((value, other) for value, other in taken.items() if other != value and other in values)


def _keep_their_places(samples: Sequence[Sample]) -> bool:
    """In most images, each value lies nearest to where it lies in the first."""
    first, *others = map(_centres, samples)
    kept = [min(first, key=lambda v: math.dist(first[v], at)) == value for own in others for value, at in own.items()]
    return sum(kept) >= 0.8 * len(kept)


def _centres(sample: Sample) -> dict[int, np.ndarray]:
    """Of each value's largest component, as shares of the image's sides."""
    rows = sample.components[sample.components[:, AREA].argsort()]
    centres = (rows[:, LOW : LOW + 3] + rows[:, HIGH : HIGH + 3]) / 2 / sample.mask.image.shape
    return dict(zip(rows[:, VALUE].tolist(), centres, strict=True))


def join_pieces_alike(pairs: Pairs) -> bool:
    """Both sides give many values two or three pieces each, and the same ones. Labels used again would not agree."""
    for side in zip(*pairs, strict=True):
        values, surplus = sum(each.evidence.values for each in side), sum(each.evidence.surplus for each in side)
        few = FEW_VALUES if may_be_classes(side) else FEW_VALUES / 2
        if values <= few * len(side) or not 0 < surplus <= 2 * values:
            return False
    return bool(pairs) and _f1(((true.labels(), own.labels()) for true, own in pairs), "labels") > 0.8


def refuse_if_reversed(case: Case, scan: Scan) -> None:
    """One file that was saved with black and white exchanged, which its folder's sample may not hold or outweighs."""
    for method, (true, found, overlap, pixels, _) in scan.pairs.items():
        masks = true.mask, found.mask
        if not any(mask.meaning.kind == "binary" for mask in masks):
            continue
        wanted, given, shared = int(true.area.sum()), int(found.area.sum()), int(overlap[:, 2].sum())
        if not (0 < given < pixels and 0 < wanted < pixels and _informedness(wanted, given, shared, pixels) < -0.9):
            continue
        if not any(mask.meaning.background is not None or mask.image.is_ours() or mask.image.drawn for mask in masks):
            raise refusal(
                case.predictions[method],
                "is the reverse of {truth}: each has its objects where the other has background. Invert the one whose "
                "objects are 0; or, to score them as they are, give --backgroundLabel {at}0.",
                truth=true.mask.image.source,
            )


def _informedness(true: int, predicted: int, shared: int, pixels: int) -> float:
    """Sensitivity and specificity, less one: 0 for a blind guess, and -1 for the truth's reverse."""
    return shared / true - (predicted - shared) / (pixels - true)


def has_void(truth: Collection[Sample], predictions: Collection[Sample], classes: Collection[int]) -> bool:
    """Whether 255 marks unannotated pixels in class maps. If a method predicts it too, the user must say."""
    if VOID in classes or not looks_void(values_in(truth)):
        return False
    if not classes and VOID in values_in(predictions):
        raise refusal(next(iter(truth)).mask, VOID_OR_CLASS)
    return True


def looks_void(values: Collection[int]) -> bool:
    """Classes that are counted up from 1, and then 255: how Pascal VOC and Cityscapes mark unannotated pixels."""
    others = [value for value in values if value != VOID]
    return VOID in values and bool(others) and max(others) < min(2 * len(others) + 32, VOID - 50)


def binary_ceiling(truth: Collection[Sample]) -> float:
    """F1 at an IoU of 0.5 of the ground truth's own foreground, in which objects that touch are one."""
    return _f1(((labels, labels) for labels in map(Sample.labels, truth)), "binary")


def _f1(pairs: Iterable[tuple[np.ndarray, np.ndarray]], kind: str) -> float:
    """Of true labels and a prediction of this kind."""
    matches = objects = 0
    for labels, predicted in pairs:
        case = Case("", labels.shape, {"": in_memory(predicted, kind)}, {"": in_memory(labels, "labels")})
        true, merged, overlap, *_ = scan_case(case).pairs[""]
        union = true.area[overlap[:, 0]] + merged.area[overlap[:, 1]] - overlap[:, 2]
        matches += len(np.unique(overlap[2 * overlap[:, 2] >= union, 1]))
        objects += len(true.area) + len(merged.area)
    return 2 * matches / objects if objects else 1.0
