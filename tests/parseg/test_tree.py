import json

import numpy as np
import pytest

from segassess_parseg.samples import make_sample
from segassess_parseg.tree import empty_tree, grow, predict
from tests.parseg.rpart_oracle import ANSWERS, TRIALS, trial


def fit_and_predict(colours, classes, new):
    """The number of leaves and the new colours' classes. Those colours join the sample with no weight."""
    sample = make_sample(np.r_[colours[~classes], new], colours[classes])
    new_rows = sample.pixels[(~classes).sum() :][: len(new)]
    weights = (sample.counts - np.bincount(new_rows, minlength=len(sample.counts))).astype(np.int32)
    tree = empty_tree(sample.levels)
    grow(tree, sample.bins, sample.levels, np.flatnonzero(weights).astype(np.uint32), weights)

    def leaves(node):
        return leaves(tree.nodes[node["below"]]) + leaves(tree.nodes[node["above"]]) if node["below"] else 1

    return leaves(tree.nodes[0]), predict(tree.nodes, sample.bins, sample.levels, new_rows).tolist()


def answer(number):
    leaves, predicted = fit_and_predict(*trial(number))
    return [leaves, f"{sum(bit << place for place, bit in enumerate(predicted[::-1])):x}"]


def test_trees_equal_those_of_rpart():
    recorded = json.loads(ANSWERS.read_text())["leaves_and_predictions"]
    assert max(leaves for leaves, _ in recorded) > 15
    assert [number for number, theirs in zip(TRIALS, recorded, strict=True) if answer(number) != theirs] == []


@pytest.mark.parametrize(("zeros", "ones", "leaves"), [(10, 10, 2), (10, 9, 1), (13, 7, 2), (30, 3, 1)])
def test_a_split_needs_twenty_pixels_and_a_leaf_seven(zeros, ones, leaves):
    colours = np.arange(zeros + ones, dtype=float)[:, None]
    assert fit_and_predict(colours, colours[:, 0] >= zeros, colours[:1])[0] == leaves


def test_the_cut_lies_midway_between_training_values():
    colours = np.repeat([[10.0], [20.0]], 15, axis=0)
    assert fit_and_predict(colours, colours[:, 0] > 10, np.array([[14.9], [15.0]]))[1] == [False, True]


def test_a_tied_leaf_is_background_as_in_rpart():
    colours = np.arange(10.0)[:, None]
    assert fit_and_predict(colours, colours[:, 0] >= 5, colours[-1:])[1] == [False]
