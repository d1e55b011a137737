"""How much a draft favours some methods, if the annotator corrects only gross errors.

    python -m benchmarks.accuracy.drafts DATA

The ground truth plays the annotator, who keeps each outline whose IoU with a true object is above 0.5, deletes the
others, and draws what is then missing. A method's gain is its score against that, less its score against the truth.
"""

import itertools
import sys
from pathlib import Path

import numpy as np
from skimage.segmentation import relabel_sequential

from benchmarks.accuracy.contests import Contest, public
from segassess_common.overlap.pooling import SIMILAR, method_weights

SETS = ("nuclei", "seven-methods", "nuclei, near-duplicates", "nuclei, best outvoted")
METRICS = ("f1_iou50", "pq", "f1_iou75")


def ious(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Of every two objects, whose labels count from 1."""
    size = int(first.max()) + 1, int(second.max()) + 1
    shared = np.bincount((first * size[1] + second).ravel(), minlength=size[0] * size[1]).reshape(size)
    return (shared / np.maximum(shared.sum(0) + shared.sum(1, keepdims=True) - shared, 1))[1:, 1:]


def corrected(draft: np.ndarray, truth: np.ndarray) -> np.ndarray:
    kept = np.pad(ious(draft, truth) > 0.5, (1, 0))
    drawn = np.where((truth > 0) & ~kept.any(0)[truth], truth + draft.max(), draft * kept.any(1)[draft])
    return relabel_sequential(drawn)[0]


def consensus(masks: list[np.ndarray], weights: np.ndarray) -> np.ndarray:
    """The objects that half of the weight has, each with the pixels that half of their outlines cover."""
    fused, count = np.zeros_like(masks[0]), 0
    for founder in (masks[method] for method in np.argsort(-weights)):
        similar = [ious(founder, mask) > SIMILAR for mask in masks]
        for label in range(founder.max()):
            voters = np.array([found[label].any() for found in similar])
            if weights[voters].sum() >= 0.5 and fused[founder == label + 1].astype(bool).mean() < 0.5:
                votes = sum(weights[m] * (masks[m] == similar[m][label].argmax() + 1) for m in np.flatnonzero(voters))
                fused[(votes >= weights[voters].sum() / 2) & (fused == 0)] = count = count + 1
    return relabel_sequential(fused)[0]


def tallies(truth: np.ndarray, masks: list[np.ndarray]) -> np.ndarray:
    """For each method, the numerators of `METRICS` and their denominator."""
    found = [ious(truth, mask) for mask in masks]
    return np.array(
        [[(iou > 0.5).sum(), iou[iou > 0.5].sum(), (iou > 0.75).sum(), sum(iou.shape) / 2] for iou in found]
    )


def weights_of(scenes: list[list[np.ndarray]]) -> np.ndarray:
    rows = [np.column_stack([ious(own, mask).max(1, initial=0) for mask in masks]) for masks in scenes for own in masks]
    return method_weights(np.concatenate(rows))


def gains(contest: Contest) -> dict[str, np.ndarray]:
    """By the kind of draft, each method's gain in each metric. Turns are averaged over who gets which image."""
    images = zip(contest.truth, *contest.methods.values(), strict=True)
    truths, scenes = [], []
    for truth, *masks in ([relabel_sequential(mask.astype(np.int64))[0] for mask in image] for image in images):
        truths.append(truth)
        scenes.append(masks)
    weights = weights_of(scenes)

    def totals(drafts: list[np.ndarray]) -> np.ndarray:
        return sum(tallies(corrected(d, t), masks) for d, t, masks in zip(drafts, truths, scenes, strict=True))

    by_drafter = np.array([totals(list(drafts)) for drafts in zip(*scenes, strict=True)])
    found = {
        "the first method": by_drafter[0],
        "consensus": totals([consensus(masks, weights) for masks in scenes]),
        "equal turns": by_drafter.mean(0),
        "weighted turns": np.tensordot(weights, by_drafter, 1),
    }
    true = totals(truths)
    return {kind: sums[:, :3] / sums[:, 3:] - true[:, :3] / true[:, 3:] for kind, sums in found.items()}


def main(data: Path) -> None:
    print(
        "set", "draft", *(f"{kind} {name}" for kind, name in itertools.product(("favour", "gain"), METRICS)), sep=" | "
    )
    for name in SETS:
        for kind, gain in gains(public(data)[name]()).items():
            print(name, kind, *(f"{value:.3f}" for value in (*np.ptp(gain, axis=0), *gain.mean(0))), sep=" | ")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
