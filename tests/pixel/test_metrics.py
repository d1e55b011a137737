import math
from fractions import Fraction

import numpy as np
import pytest
from sklearn import metrics as sk

from segassess_common.metrics import metrics_of, score
from segassess_pixel.arrays import pixel_metrics
from segassess_pixel.metrics import PixelCounts
from tests.support import boxes, random_pair, segassess, use_small_windows, write_images


def by_scikit_learn(t, p):
    recall, precision = sk.recall_score(t, p), sk.precision_score(t, p)
    specificity, npv = sk.recall_score(~t, ~p), sk.precision_score(~t, ~p)
    pairs = sk.cluster.pair_confusion_matrix(t, p)
    tn, fp, fn, tp = sk.confusion_matrix(t, p).ravel()
    return {
        **{"tp": tp, "fp": fp, "fn": fn, "tn": tn},
        "iou": sk.jaccard_score(t, p),
        "sensitivity": recall,
        "precision": precision,
        "specificity": specificity,
        "npv": npv,
        "fnr": 1 - recall,
        "fpr": 1 - specificity,
        "fdr": 1 - precision,
        "false_omission_rate": 1 - npv,
        "prevalence": t.mean(),
        "accuracy": sk.accuracy_score(t, p),
        "balanced_accuracy": sk.balanced_accuracy_score(t, p),
        "f_half": sk.fbeta_score(t, p, beta=0.5),
        "f1": sk.f1_score(t, p),
        "prevalence_threshold": (math.sqrt(recall * (1 - specificity)) + specificity - 1) / (recall + specificity - 1),
        "mcc": sk.matthews_corrcoef(t, p),
        "fowlkes_mallows": math.sqrt(precision * recall),
        "informedness": sk.balanced_accuracy_score(t, p, adjusted=True),
        "markedness": sk.balanced_accuracy_score(p, t, adjusted=True),
        "cohen_kappa": sk.cohen_kappa_score(t, p),
        "mirkin": pairs[0, 1] + pairs[1, 0],
        "adjusted_mirkin": (pairs[0, 1] + pairs[1, 0]) / len(t) ** 2,
        "adjusted_rand": sk.adjusted_rand_score(t, p),
    }


@pytest.mark.parametrize(("seed", "shape"), [(0, (48, 60)), (1, (48, 60)), (2, (12, 20, 24))])
def test_all_23_metrics_agree_with_scikit_learn(monkeypatch, seed, shape):
    use_small_windows(monkeypatch, 400)
    truth, prediction = random_pair(seed, shape)
    expected = by_scikit_learn(truth.ravel() > 0, prediction.ravel() > 0)
    found = pixel_metrics(truth, prediction)
    assert len(expected) == 4 + 23
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=1e-10)


def test_shifted_square():
    found = pixel_metrics(boxes(np.s_[4:14, 4:14]), boxes(np.s_[4:14, 7:17]))
    assert [found[name] for name in ("tp", "fp", "fn", "tn", "mirkin")] == [70, 30, 30, 894, 115_680]
    assert (found["mcc"], found["adjusted_rand"]) == pytest.approx((0.667532, 0.619972), abs=5e-7)


def test_an_empty_side_scores_zero_and_two_score_nothing():
    square, empty = boxes(np.s_[4:14, 4:14]), boxes()
    assert pixel_metrics(square, empty)["f1"] == pixel_metrics(empty, square)["f1"] == 0
    assert math.isnan(pixel_metrics(square, empty)["precision"])
    assert math.isnan(pixel_metrics(empty, empty)["f1"])


def test_a_trillion_pixels_lose_no_precision():
    tp, fp, fn, tn = counts = 3 * 10**11, 7, 11, 7 * 10**11
    found = score("pixel", PixelCounts(*np.array(counts, float)[:, None]))
    sizes = (tp + fn, fp + tn, tp + fp, fn + tn)
    mirkin = sum(size**2 for size in sizes) - 2 * sum(count**2 for count in counts)
    assert found["mirkin"][0] == mirkin
    assert found["mcc"][0] ** 2 == pytest.approx(Fraction((tp * tn - fp * fn) ** 2, math.prod(sizes)), abs=1e-15)


def test_values_keep_within_their_declared_bounds():
    counts = np.random.default_rng(0).integers(0, 6, (4, 3000)).astype(float)
    for name, values in score("pixel", PixelCounts(*counts)).items():
        low, high = metrics_of("pixel")[name].bounds
        assert low <= np.nanmin(values) <= np.nanmax(values) <= high, name


def test_the_declared_direction_prefers_the_better_mask():
    good, bad = (score("pixel", PixelCounts(*np.array(c, float))) for c in ((90, 10, 10, 890), (60, 50, 40, 850)))
    for name, declared in metrics_of("pixel").items():
        assert declared.better == {1: "higher", -1: "lower", 0: None}[np.sign(good[name] - bad[name])], name


def test_ignored_pixels_count_nowhere():
    truth, prediction = (mask.astype(np.int16) for mask in random_pair(3))
    areas = np.zeros(truth.shape, bool)
    areas[:, 40:], truth[10:25] = True, -1
    kept = ~areas & (truth != -1)
    expected = by_scikit_learn(truth[kept] > 0, prediction[kept] > 0)
    found = pixel_metrics(truth, prediction, ignore=areas, ignore_label=-1)
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_class_masks_get_rows_a_confusion_matrix_and_averages(tmp_path):
    classes = np.array([0, 2, 7, 9], np.uint8)
    masks = {name: [classes[mask % 4] for mask in random_pair(seed)] for seed, name in enumerate("ab")}
    masks["b"][0][masks["b"][0] == 9] = 0
    truth, prediction = (
        write_images(tmp_path / side, {n: m[i] for n, m in masks.items()}) for i, side in enumerate("tp")
    )
    run = segassess("pixel", tmp_path / "out", gtDir=truth, predDir=prediction, inputClasses=3)
    t, p = (np.concatenate([pair[side].ravel() for pair in masks.values()]) for side in (0, 1))
    assert run.table("pixel")["class"].to_list() == [2, 7, 9] * 2
    assert run.table("confusion_total")["pixels"].to_list() == sk.confusion_matrix(t, p).ravel().tolist()
    assert run.table("pixel_total")["f1"].to_list() == pytest.approx(sk.f1_score(t, p, average=None)[1:])
    averages = {average: sk.f1_score(t, p, labels=classes[1:], average=average) for average in ("macro", "micro")}
    assert dict(run.table("pixel_average").select("average", "f1").iter_rows()) == pytest.approx(averages)


def test_a_window_that_is_all_one_ignored_object_counts_nothing():
    full = np.ones((4, 4), int)
    assert [pixel_metrics(full, full, ignore=full)[count] for count in ("tp", "fp", "fn", "tn")] == [0, 0, 0, 0]
