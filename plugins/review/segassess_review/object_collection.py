"""Pools the objects of a dataset into a survey, and finds each question's place in the images again."""

import hashlib
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from segassess_common.collection.dataset import LARGE_PIXELS, Case, Dataset
from segassess_common.images.image import Window
from segassess_common.overlap.components import FIRST
from segassess_common.overlap.dataset_scan import scan_dataset
from segassess_common.overlap.objects import Objects
from segassess_common.overlap.pooling import Pool, pool_objects
from segassess_common.overlap.scan import Scan, find_objects
from segassess_review.collection import identify, window_between
from segassess_review.objects import ObjectSurvey
from segassess_review.options import Options
from segassess_review.pictures import Subject
from segassess_review.questions import Kind


class _Pooled(NamedTuple):
    pool: Pool
    digests: list[bytes]  # of each method's objects
    objects: dict[str, Objects]  # kept for a slide, which is then read only where a question lies


class PooledDataset(NamedTuple):
    methods: list[str]  # in an order that their masks fix, which is that of the pools' columns
    fingerprint: bytes
    pools: list[Pool]  # by image
    objects: list[dict[str, Objects]]


def pool_dataset(dataset: Dataset, options: Options) -> PooledDataset:
    def pool(case: Case, scan: Scan, threads: int) -> _Pooled:
        digests = [hashlib.sha256(found.sums[:, FIRST:].tobytes()).digest() for found in scan.predictions.values()]
        kept = scan.predictions if math.prod(case.shape) >= LARGE_PIXELS else {}
        return _Pooled(pool_objects(scan, options.min_area), digests, kept)

    pooled = list(scan_dataset(dataset, options, pool, all_pairs=True).values())
    order, fingerprint = identify(dataset, [found.digests for found in pooled], f"objects {options.min_area}")
    pools = [found.pool._replace(iou=found.pool.iou[:, order]) for found in pooled]
    return PooledDataset([dataset.methods[at] for at in order], fingerprint, pools, [found.objects for found in pooled])


class ObjectCollection:
    metric = "f1_iou50"

    def __init__(self, dataset: Dataset, options: Options) -> None:
        self.methods, self.fingerprint, pools, self._objects = pool_dataset(dataset, options)
        self._cases = dataset.cases
        self.survey = (
            ObjectSurvey(pools, [case.shape for case in self._cases])
            if any(len(pool.group) for pool in pools)
            else None
        )

    def image_of(self, kind: Kind, unit: int) -> int:
        assert self.survey
        return int((self.survey.boxes if kind == "count" else self.survey.outlines).image[unit])

    def subjects(self, image: int, units: Sequence[tuple[Kind, int]]) -> Iterable[Subject]:
        assert self.survey
        pool, scanned = self.survey.outlines.pool, dict(self._objects[image])
        for kind, unit in units:
            if kind == "count":
                yield Subject(kind, window_between(*self.survey.boxes.bounds(unit)))
                continue
            method = self.methods[self.survey.outlines.owners[unit].argmax()]
            if method not in scanned:
                scanned[method] = find_objects(self._cases[image].predictions[method])
            box = window_between(pool.box[unit, :3], pool.box[unit, 3:])
            yield _outline(scanned[method], method, box, pool.first[unit])


def _outline(objects: Objects, method: str, box: Window, first: int) -> Subject:
    number = objects.sums[:, FIRST].searchsorted(first) + 1
    z, y, x = map(int, np.unravel_index(first, objects.shape))
    return Subject("outline", box, method, lambda window: objects.ids(window) == number, (z, y, x))
