"""Which predictions go with the true objects that an edge cuts, or that are ignored."""

import numpy as np

from segassess_common.overlap.scan import Pair


def excused_predictions(pair: Pair, min_area: int) -> np.ndarray:
    """The ground truth decides, so that no method gains by reaching an edge. No matching rule has a say."""
    truth, prediction = pair.truth, pair.prediction
    cut, left_out = prediction.cuts
    if not (np.count_nonzero(left_out) or np.count_nonzero(truth.cuts.left_out)):  # quicker than `any`
        return left_out
    t, p, shared = pair.overlap.T
    single = np.ones(len(t), bool) if truth.crowd is None else ~truth.crowd[t]
    dropped = truth.cuts.left_out[t] & single
    kept = (truth.area[t] >= min_area) & single & ~dropped

    def summed(values: np.ndarray) -> np.ndarray:
        return np.bincount(p, values, len(cut))

    on_kept, on_dropped = summed(shared * kept), summed(shared * dropped)
    # A cut prediction that only brushes true objects may stand for one that nobody outlined.
    is_merge_or_fragment = (summed(kept & (2 * shared > truth.area[t])) > 0) | (2 * on_kept > prediction.area)
    excused = np.where(left_out, ~(cut & is_merge_or_fragment & (on_kept > on_dropped)), on_dropped > on_kept)

    # A partner settles it. Of several, which only overlapping objects can have, the best does.
    iou = shared / (truth.area[t] + prediction.area[p] - shared)
    rows = np.flatnonzero((iou >= 0.5) & (truth.cls[t] == prediction.cls[p]) & (kept | dropped))
    rows = rows[np.lexsort((dropped[rows], -iou[rows]))]
    partnered, best = np.unique(p[rows], return_index=True)
    excused[partnered] = dropped[rows[best]]
    return excused
