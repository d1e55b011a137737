"""Trains a classifier on repeated splits of a sample, and scores it on the held-out pixels."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from segassess_common.jit import kernel
from segassess_parseg.options import Options
from segassess_parseg.samples import Sample, Split, Strata, draw_split, empty_split, held_out, make_sample, stratify
from segassess_parseg.tree import Tree, empty_tree, grow, predict

NEAR_THE_CUT = 100  # pixels of each class; so many that holding out a fifth of them is like a fifth of all
METRICS: dict[str, Callable[..., np.ndarray]] = {
    "balanced_accuracy": lambda tn, fp, fn, tp: (tp / (tp + fn) + tn / (tn + fp)) / 2,
    "sensitivity": lambda tn, fp, fn, tp: tp / (tp + fn),
    "specificity": lambda tn, fp, fn, tp: tn / (tn + fp),
    "f1": lambda tn, fp, fn, tp: 2 * tp / (2 * tp + fp + fn),
    "accuracy": lambda tn, fp, fn, tp: (tp + tn) / (tn + fp + fn + tp),
}


class Score(NamedTuple):
    """The chosen metric over the repeats, and the balanced accuracy, which tells skill from chance."""

    mean: float
    std: float
    balanced_accuracy: float


def score_sample(sample: Sample, size: int, seed: np.uint64, options: Options) -> Score:
    """Draw `size` pixels, train on four fifths and score the rest, as often as `options` say."""
    return _score(_confusions(sample, size, seed, options), options)


def score_threshold(background: np.ndarray, foreground: np.ndarray, seed: np.uint64, options: Options) -> Score | None:
    """The score of all these pixels if one cut in their one channel parts the classes, or else None.

    The tree then makes only that cut. The pixels nearest to it place it, and all others are predicted rightly.
    """
    if options.classifier != "cart" or background.shape[1] > 1:
        return None
    bright = background.max() < foreground.min()
    if not bright and foreground.max() >= background.min():
        return None
    sample = make_sample(_extremes(background, highest=bright), _extremes(foreground, highest=not bright))
    confusions = _confusions(sample, sum(sample.strata), seed, options)
    confusions += np.diag(np.subtract(held_out((len(background), len(foreground))), held_out(sample.strata)))
    return _score(confusions, options)


def _extremes(colours: np.ndarray, *, highest: bool) -> np.ndarray:
    values = colours.ravel().astype(np.promote_types(colours.dtype, np.float32))  # short integers sort far slower
    count = min(NEAR_THE_CUT, len(values))
    values.partition(-count if highest else count - 1)
    return np.sort(values[-count:] if highest else values[:count])[:, None]


def _confusions(sample: Sample, size: int, seed: np.uint64, options: Options) -> np.ndarray:
    drawn = stratify(size, sample.strata)
    confusions = np.zeros((options.repeats, 2, 2), np.int64)  # by repeat, class in the mask, predicted class
    split = empty_split(sample)
    if options.classifier == "cart":
        _try_trees(empty_tree(sample.levels), sample, drawn, held_out(drawn), seed, split, confusions)
    else:
        colours, classes = _standardised(sample), sample.bins[0] & 1
        for repeat, confusion in enumerate(confusions):
            train, test = draw_split(sample, drawn, held_out(drawn), seed, repeat, split)
            model = _model(options.classifier, colours[train], (int(seed) + repeat) % 2**32)
            model.fit(colours[train], classes[train], sample_weight=split.train_weights[train])
            np.add.at(confusion, (classes[test], model.predict(colours[test])), split.test_weights[test])
    return confusions


def _score(confusions: np.ndarray, options: Options) -> Score:
    counts = confusions.reshape(-1, 4).T
    values = METRICS[options.metric](*counts)
    return Score(values.mean(), values.std(ddof=1), METRICS["balanced_accuracy"](*counts).mean())


@kernel
def _try_trees(
    tree: Tree, sample: Sample, drawn: Strata, held: Strata, seed: np.uint64, split: Split, confusions: np.ndarray
) -> None:
    bins, levels, weights = sample.bins, sample.levels, split.test_weights
    for repeat in range(len(confusions)):
        train, test = draw_split(sample, drawn, held, seed, repeat, split)
        grow(tree, bins, levels, train, split.train_weights)
        predicted = predict(tree.nodes, bins, levels, test)
        for place in range(len(test)):
            confusions[repeat, bins[0, test[place]] & 1, predicted[place]] += weights[test[place]]


def _standardised(sample: Sample) -> np.ndarray:
    """Each row's colour in z-scores, so that no classifier depends on the image's units."""
    colours = np.take_along_axis(sample.levels, sample.bins >> 1, axis=1).T
    spread = colours.std(axis=0)
    return (colours - colours.mean(axis=0)) / np.where(spread > 0, spread, 1)


def _model(classifier: str, colours: np.ndarray, seed: int) -> Any:
    from sklearn import dummy, ensemble, linear_model, naive_bayes

    if (colours == colours[0]).all():  # naive Bayes would divide by their variance
        return dummy.DummyClassifier()
    if classifier == "random_forest":
        return ensemble.RandomForestClassifier(random_state=seed)
    return linear_model.LogisticRegression(max_iter=1000) if classifier == "logistic" else naive_bayes.GaussianNB()
