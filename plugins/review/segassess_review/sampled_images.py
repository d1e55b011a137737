"""The images in which a sample fell."""

import dataclasses
from collections.abc import Container

from segassess_common.collection.dataset import Dataset


def sampled_images(dataset: Dataset, names: Container[str]) -> Dataset:
    """The sample is drawn, so none of them can be left out any more."""
    strict = dataclasses.replace(dataset.options, on_error="stop")
    return Dataset([case for case in dataset.cases if case.name in names], dataset.methods, strict)
