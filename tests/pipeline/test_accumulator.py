"""`Accumulator` gives the scores of `evaluate`, however the images reach it."""

import pickle

import numpy as np
import pytest

import segassess
from segassess import Accumulator, InputError
from tests.pipeline.scenes import batches

TRUTH, PREDICTED = batches()


def filled(truth=TRUTH, predicted=PREDICTED, **options):
    scores = Accumulator(**options)
    scores.update(truth, predicted)
    return scores


def assert_equals_evaluate(scores, results, *, classes=False):
    pooled, means = (
        scores.compute(average) if classes else {1: scores.compute(average)} for average in ("pooled", "mean")
    )
    compared = 0
    for level in ("pixel", "region"):
        for row in results.tables[f"{level}_total"].to_dicts():
            found = pooled[row.get("class_name", 1)]
            for name in row.keys() - {"method", "class", "class_name", "distance_unit"}:
                assert found[f"{level}:{name}"] == pytest.approx(
                    np.nan if row[name] is None else row[name], nan_ok=True
                )
    for row in results.ranking.filter(results.ranking["level"] != "histogram").to_dicts():
        found = means[row.get("class_name", 1)][f"{row['level']}:{row['metric']}"]
        assert found == pytest.approx(np.nan if row["mean"] is None else row["mean"], nan_ok=True), row["metric"]
        compared += 1
    assert compared > 30


@pytest.mark.parametrize("options", [{}, {"match": "iou", "boundary": True, "tolerance": 1, "ignore_label": 2}])
def test_it_equals_evaluate_with_failures_and_blank_images(options):
    assert_equals_evaluate(filled(**options), segassess.evaluate(list(TRUTH), list(PREDICTED), **options))


def test_it_equals_evaluate_on_classes():
    truth, predicted = (np.where(masks, masks % 2 + 1, 0) for masks in (TRUTH, PREDICTED))
    options = {"classes": {"odd": 2, "even": 1, "both": (1, 2), "absent": 3}, "boundary": True}
    results = segassess.evaluate(list(truth), list(predicted), **options)
    assert_equals_evaluate(filled(truth, predicted, **options), results, classes=True)


def test_ignored_areas_count_nowhere():
    scores, ignored = Accumulator(), TRUTH == 2
    scores.update(TRUTH, PREDICTED, ignore=ignored)
    assert scores.compute()["pixel:fp"] == ((PREDICTED > 0) & (TRUTH == 0)).sum()
    assert scores.compute()["pixel:tp"] == ((PREDICTED > 0) & (TRUTH > 0) & ~ignored).sum()


class Tensor:
    """As PyTorch's, which numpy cannot take while it has a gradient."""

    def __init__(self, array, detached=False):
        self._array, self._detached, self.shape = array, detached, array.shape

    def __array__(self, *_, **__):
        assert self._detached
        return self._array

    def detach(self):
        return Tensor(self._array, detached=True)

    def cpu(self):
        return self

    def is_floating_point(self):
        return False


FORMS = {
    "list": list,
    "tuple": tuple,
    "nested lists": np.ndarray.tolist,
    "generator": lambda masks: (mask for mask in masks),
    "B1HW": lambda masks: masks[:, None],
    "BHW1": lambda masks: masks[..., None],
    "tensor": Tensor,
    "tensors": lambda masks: list(map(Tensor, masks)),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_of_a_batch_gives_the_same(form):
    np.testing.assert_equal(filled(form(TRUTH), form(PREDICTED)).compute(), filled().compute())


@pytest.mark.parametrize("average", ["pooled", "mean"])
def test_merging_in_any_order_gives_the_same_bits(average):
    order = np.random.default_rng(0).permutation(len(TRUTH))
    parts = [pickle.loads(pickle.dumps(filled(TRUTH[at], PREDICTED[at], boundary=True))) for at in order]
    merged = Accumulator(boundary=True, workers=1).merge(*parts)
    np.testing.assert_equal(merged.compute(average), filled(boundary=True).compute(average))


def test_a_wrong_merge_is_refused():
    scores = filled()
    with pytest.raises(InputError, match="different options"):
        scores.merge(filled(match="iou"))
    with pytest.raises(InputError, match="twice"):
        scores.merge(scores)


def test_it_holds_only_counts():
    larger = (masks.repeat(4, axis=1).repeat(4, axis=2) for masks in (TRUTH, PREDICTED))
    assert len(pickle.dumps(filled(*larger, boundary=True))) < 1500 * len(TRUTH)


def test_reset_and_a_failed_update_leave_nothing():
    scores = filled()
    scores.reset()
    with pytest.raises(InputError, match="too few images"):
        scores.update(TRUTH, PREDICTED[:-1])
    with pytest.raises(InputError, match="no images"):
        scores.compute()


RANDOM = np.random.default_rng(1).random(TRUTH.shape)
NOISE = {
    "salt and pepper": RANDOM > 0.7,
    "random labels": (RANDOM * 500).astype(int),
    "a few values": (RANDOM * 4).astype(int),
    "no background": (RANDOM * 3).astype(int) + 1,
    "full": np.ones_like(TRUTH),
    "inverted": TRUTH == 0,
    "empty": 0 * TRUTH,
}


@pytest.mark.parametrize("predicted", NOISE.values(), ids=NOISE)
def test_an_early_epoch_gets_a_bad_score(predicted):
    scores = filled(TRUTH, predicted, boundary=True)
    assert scores.compute()["region:f1_iou50"] == scores.compute("mean")["region:f1_iou50"] == 0
    assert scores.compute()["pixel:fp"] == ((predicted > 0) & (TRUTH == 0)).sum()


def test_noise_is_no_ground_truth():
    with pytest.raises(InputError, match="The ground truth does not look like a label image"):
        filled(NOISE["random labels"], PREDICTED)


def test_logits_need_a_threshold():
    logits = np.where(PREDICTED, 0.25, -3.5).astype(np.float16)
    with pytest.raises(InputError, match="threshold"):
        filled(TRUTH, logits)
    with pytest.raises(InputError, match="threshold=0,"):
        filled(TRUTH, logits, threshold=0.5)
    np.testing.assert_equal(filled(TRUTH, logits, threshold=0).compute(), filled(TRUTH, PREDICTED > 0).compute())


def test_probabilities_may_have_8_bits():
    soft = (np.where(PREDICTED, 200, 0) + 50 * RANDOM).astype(np.uint8)
    np.testing.assert_equal(filled(TRUTH, soft, threshold=127).compute(), filled(TRUTH, PREDICTED > 0).compute())
    assert segassess.pixel_metrics(PREDICTED[0], soft[0], threshold=0.5)["f1"] == 1


def test_scores_by_class_need_their_axes():
    scores = np.stack([PREDICTED == 0, PREDICTED > 0], axis=1) * 0.8 + 0.1
    with pytest.raises(InputError, match="argmax"):
        filled(TRUTH, scores, threshold=0.5)
    found = filled(TRUTH, scores, threshold=0.5, axes="CYX", mask_channel=1)
    np.testing.assert_equal(found.compute(), filled(TRUTH, PREDICTED > 0).compute())


def test_a_volume_is_not_scored_as_a_batch_unasked():
    volume = np.pad(np.stack([TRUTH[0]] * 4), ((2, 2), (0, 0), (0, 0)))
    with pytest.raises(InputError, match="looks like one volume"):
        filled(volume, volume)
    count = TRUTH[0].max()
    assert filled(volume, volume, axes="YX").compute()["region:tp"] == 4 * count
    assert filled(volume, volume, axes="ZYX").compute()["region:tp"] == count
    assert filled([volume], [volume]).compute()["region:tp"] == count
    batch = np.stack([volume, volume])[:, None]
    assert filled(batch, batch, axes="ZYX").compute()["region:tp"] == 2 * count
