"""What the viewer says of an object that is pointed at."""

import numpy as np

from segassess_report.gallery.objects import Rows, run_starts
from segassess_report.gallery.outcomes import Layer
from segassess_report.gallery.scenes import PackedLayer, pack_layer
from segassess_report.reading.fates import LOOSE, MATCHED, MISSED, NAMES, NOT_COUNTED, SPURIOUS

PIXEL_NAMES = {MATCHED: "right", MISSED: "missed pixels", SPURIOUS: "spurious pixels", NOT_COUNTED: NAMES[NOT_COUNTED]}


def packed_outcomes(layers: list[Layer], rows: Rows | None, *, may_overlap: bool) -> list[PackedLayer]:
    best = {} if rows is None or may_overlap else _best_ious(layers, rows)

    def note(row: int, fate: int) -> str:
        if rows is None or row < 0:
            return PIXEL_NAMES[fate].capitalize()
        name = NAMES[MATCHED if fate == LOOSE else fate].capitalize()
        true, predicted = rows.gt_label[row], rows.pred_label[row]
        if true and predicted:
            return f"{name}: true object {true} and prediction {predicted}, IoU {_iou(rows.iou[row])}"
        within, whole = rows.merged_into[row], rows.fragment_of[row]
        parts = [
            f"true object {true}" if true else f"prediction {predicted}",
            f"inside prediction {within}" if within else f"part of true object {whole}" if whole else "",
            f"best IoU {_iou(best[row])}" if row in best else "no match",
        ]
        return f"{name}: {', '.join(filter(None, parts))}"

    return [pack_layer("dotted", layers[0], note), pack_layer("solid", layers[1], note)]


def _iou(value: float) -> str:
    """A near miss is not rounded up to a match."""
    return f"{min(value, 0.499) if value < 0.5 else value:.3f}"


def _best_ious(layers: list[Layer], rows: Rows) -> dict[int, float]:
    """By row, for objects without a match that are in full view; only then are all their overlaps known."""
    both = [layer.objects.ravel() for layer in layers]
    starts = np.union1d(*map(run_starts, both))
    lengths, count = np.diff(starts, append=len(both[0])), len(rows.iou)
    true, predicted = (pixels[starts] for pixels in both)
    overlap = (true >= 0) & (predicted >= 0)
    pairs, index = np.unique(true[overlap] * count + predicted[overlap], return_inverse=True)
    shared, (first, second) = np.bincount(index, lengths[overlap]), np.divmod(pairs, count or 1)
    ious = shared / np.maximum(rows.gt_area[first] + rows.whole_pred_area[second] - shared, shared)
    found: dict[int, float] = {}
    sides = (true, first, rows.gt_area, rows.pred_label), (predicted, second, rows.whole_pred_area, rows.gt_label)
    for runs, paired, areas, partners in sides:
        best = np.zeros(count)
        np.maximum.at(best, paired, ious)
        in_view = np.bincount(runs[runs >= 0], lengths[runs >= 0], count)
        found |= {row: best[row] for row in np.flatnonzero((partners == 0) & (in_view == areas)).tolist()}
    return found
