"""Simulated annotators and methods, who each move and drop some of the same squares."""

import numpy as np

from tests.support import write_images

QUICK = {"workers": 1, "metrics": "region:pq", "features": "area"}
ANNOTATORS = ("ann", "bob", "cy")
IMAGES = tuple(f"img{n}" for n in range(8))


def drawn(who, image, misses=0.15):
    rng = np.random.default_rng([*who.encode(), *image.encode()])
    mask = np.zeros((64, 64), np.uint16)
    for label, (y, x) in enumerate(np.ndindex(4, 4), 1):
        top, left = np.array([y, x]) * 15 + 3 + rng.integers(0, 3, 2)
        if rng.random() >= misses:
            mask[top : top + 9, left : left + 9] = label
    return mask


def masks(who, images=IMAGES, misses=0.15):
    return {image: drawn(who, image, misses) for image in images}


def slide(who, misses=0.15):
    """One binary image of some 1,300 objects."""
    return np.block([[drawn(who, f"{y},{x}", misses) > 0 for x in range(10)] for y in range(10)]).astype(np.uint8)


def folders(root, **changed):
    """The options of a run. `changed` gives other masks to some annotators."""
    methods = {"good": masks("good", misses=0), "poor": masks("poor", misses=0.6)}
    return {
        "gtDir": [write_images(root / who, changed.get(who) or masks(who)) for who in ANNOTATORS],
        "predDir": [write_images(root / name, own) for name, own in methods.items()],
        "workers": 1,
    }
