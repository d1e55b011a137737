import math

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from segassess_region.arrays import region_metrics
from segassess_region.assignment import assign
from tests.oracles import region_counts
from tests.support import boxes, random_pair, use_small_windows

S = np.s_
SQUARE = [S[4:14, 4:14]]
KNOWN = {
    "shifted by four": (SQUARE, [S[4:14, 8:18]], {}, {"tp": 1}),
    "shifted by four, under the IoU rule": (SQUARE, [S[4:14, 8:18]], {"match": "iou"}, {"tp": 0}),
    "the distance equals the radius": (SQUARE, [S[4:14, 9:19]], {}, {"tp": 0}),
    "a wider radius": (SQUARE, [S[4:14, 9:19]], {"radius_factor": 1.01}, {"tp": 1}),
    "halves": (
        [S[4:24, 4:24]],
        [S[4:24, 4:14], S[4:24, 14:24]],
        {},
        {"tp": 1, "fp": 1, "fn": 0, "over_segmented": 1, "splits": 1, "f1_iou50": 2 / 3, "rq": 0},
    ),
    "union": ([S[4:12, 4:24], S[12:20, 4:24]], [S[4:20, 4:24]], {}, {"tp": 0, "fp": 1, "fn": 2, "merges": 1}),
    "thin line": ([S[4:5, 4:20]], [S[4:5, 4:20]], {}, {"tp": 1}),
    "shifted fibre": ([S[4:12, 4:104]], [S[4:12, 8:108]], {}, {"tp": 1}),
    "specks": ([S[0, :2], S[5, :3]], [S[9, :2], S[5, :3]], {}, {"n_gt": 1, "n_pred": 1, "tp": 1}),
}


@pytest.mark.parametrize(("truth", "prediction", "options", "expected"), KNOWN.values(), ids=KNOWN)
def test_known_answers(truth, prediction, options, expected):
    found = region_metrics(boxes(*truth, shape=(32, 112)), boxes(*prediction, shape=(32, 112)), **options)
    assert {name: found[name] for name in expected} == expected


@pytest.mark.parametrize("mask_type", ["labels", "binary"])
@pytest.mark.parametrize("region", [S[1020:1030, 5:15], S[5:15, 1020:1030], S[1020:1030, 1020:1030]])
def test_an_object_across_a_tile_border_is_one(region, mask_type):
    mask = boxes(region, shape=(1100, 1100))
    found = region_metrics(mask, mask, mask_type=mask_type)
    assert (found["tp"], found["fp"], found["fn"]) == (1, 0, 0)


RULES = [
    {},
    {"match": "iou"},
    {"match": "iou", "iou_score": 0.1},
    {"radius_factor": 3, "iou_score": 0.05, "min_area": 9},
]


@pytest.mark.parametrize("rule", RULES, ids=str)
@pytest.mark.parametrize("shape", [(48, 60), (14, 20, 22)])
def test_counts_agree_with_brute_force(monkeypatch, shape, rule):
    use_small_windows(monkeypatch, 500)
    for seed in range(8):
        truth, prediction = random_pair(seed, shape, count=25)
        prediction = prediction > 0 if seed == 0 else prediction
        expected, found = region_counts(truth, prediction, **rule), region_metrics(truth, prediction, **rule)
        assert {name: found[name] for name in expected} == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("seed", range(6))
def test_results_do_not_depend_on_labels_windows_or_orientation(monkeypatch, seed):
    truth, prediction = random_pair(seed, count=25)
    expected = region_metrics(truth, prediction, boundary=True)
    relabel = np.append(0, np.random.default_rng(seed).permutation(25) * 10**12 + 1)
    assert region_metrics(relabel[truth], relabel[prediction], boundary=True) == expected
    for turn in (np.fliplr, np.flipud, np.transpose):
        assert region_metrics(turn(truth), turn(prediction), boundary=True) == pytest.approx(expected)
    for pixels, workers in ((30, 1), (300, 3)):
        use_small_windows(monkeypatch, pixels)
        assert region_metrics(truth, prediction, boundary=True, workers=workers) == expected


@pytest.mark.parametrize("density", [0.05, 0.15, 0.6])
def test_assignment_agrees_with_scipy(density):
    rng = np.random.default_rng(1)
    for _ in range(60):
        size = rng.integers(1, 25, 2)
        iou = np.round(rng.uniform(0.05, 1, size), rng.choice([1, 9])) * (rng.random(size) < density)
        rows = np.argwhere(np.ones(size))
        overlap = np.column_stack([rows, np.ones(len(rows), int)])
        matched = assign(overlap, iou.ravel(), iou.ravel() > 0, int(size[1])).reshape(size)
        best = iou[linear_sum_assignment((iou > 0) * (1000 + iou), maximize=True)]
        assert max(matched.sum(axis=0).max(), matched.sum(axis=1).max()) <= 1
        assert (matched.sum(), iou[matched].sum()) == pytest.approx((np.count_nonzero(best), best.sum()))


def test_an_empty_side_scores_zero_and_two_score_nothing():
    square, empty = boxes(*SQUARE), boxes()
    for name in ("f1", "f1_iou50", "pq", "aji", "mean_threat_score"):
        assert region_metrics(square, empty)[name] == region_metrics(empty, square)[name] == 0
        assert math.isnan(region_metrics(empty, empty)[name])


def test_a_prediction_that_reaches_an_ignored_area_counts_nowhere():
    truth = boxes(S[2:8, 2:8])
    truth[:, 16:] = 255
    prediction = boxes(S[2:8, 2:8], S[10:14, 14:24], S[20:24, 10:20], S[26:30, 20:30], S[26:30, 2:8])
    by_label = region_metrics(truth, prediction, ignore_label=255)
    assert (by_label["n_gt"], by_label["tp"], by_label["fp"]) == (1, 1, 1)
    assert region_metrics(truth % 255, prediction, ignore=truth == 255) == by_label


def test_ignored_pixels_do_not_lower_the_iou():
    truth, prediction = boxes(S[4:14, 4:14]), boxes(S[4:14, 4:18])
    truth[:, 14:18] = 9
    assert region_metrics(truth, prediction, ignore_label=9)["mean_matched_iou"] == 1


def test_dropping_border_objects_makes_no_errors_of_their_partners():
    truth = boxes(S[0:8, 2:10], S[1:9, 14:22], S[24:32, 2:14], S[12:18, 12:18])
    partner_inside, partner_on_edge, fragments = S[1:8, 2:10], S[0:9, 14:22], (S[25:30, 2:7], S[25:30, 8:13])
    prediction = boxes(partner_inside, partner_on_edge, *fragments, S[14:20, 28:32], S[22:26, 22:26])
    found = region_metrics(truth, prediction, drop_border=True)
    assert [found[name] for name in ("n_gt", "n_pred", "tp", "fp", "fn")] == [2, 2, 1, 1, 1]


def test_each_class_is_matched_apart():
    truth, prediction = (np.where(mask % 2, 3, 8) * (mask > 0) for mask in random_pair(4, (90, 90), count=25))
    found = region_metrics(truth, prediction, input_classes=2, boundary=True)
    assert list(found) == [3, 8]
    for cls, scores in found.items():
        assert scores == pytest.approx(region_metrics(truth == cls, prediction == cls, boundary=True))


def test_inputs_are_not_changed():
    masks = [mask.astype(np.int64) for mask in random_pair(0)]
    region_metrics(*masks, ignore_label=3, mask_type="binary", boundary=True)
    np.testing.assert_array_equal(masks, random_pair(0))
