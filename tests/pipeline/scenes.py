"""Batches of masks, as a training loop has them."""

import numpy as np

Y, X = np.mgrid[:64, :64]


def cells(rng):
    labels = np.zeros(Y.shape, np.int32)
    for label, place in enumerate(rng.choice(16, 5, replace=False), 1):
        y, x = np.array(divmod(place, 4)) * 16 + rng.integers(6, 10, 2)
        labels[np.hypot(Y - y, X - x) < rng.uniform(3, 6)] = label
    return labels


def lesion(rng):
    """Always near the middle, so that those of two images overlap."""
    (y, x), (height, width) = rng.normal(32, 3, 2), rng.uniform(8, 20, 2)
    return np.hypot((Y - y) / height, (X - x) / width) < 1


def batches():
    """The last three images are a miss, a false alarm, and rightly empty."""
    rng = np.random.default_rng(0)
    truth = np.array([cells(rng) for _ in range(8)])
    predicted = np.array([np.roll(labels * (labels != 4), shift % 4, 1) for shift, labels in enumerate(truth)])
    truth[6:] = predicted[[5, 7]] = 0
    return truth, predicted
