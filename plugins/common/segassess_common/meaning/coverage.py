"""Ground truth that leaves objects out. What a method finds away from the annotated ones is neither right nor wrong."""

import functools
from dataclasses import dataclass

import numpy as np

from segassess_common.collection.dataset import Case, Dataset
from segassess_common.errors import InputError
from segassess_common.images.attributes import Attributes
from segassess_common.images.image import Image, Read, Window
from segassess_common.images.masks import Mask
from segassess_common.options import MaskOptions
from segassess_common.overlap.objects import Objects
from segassess_common.overlap.scan import Pair, Scan, scan_case

GRAZING = 0.25  # of the smaller object: an unannotated neighbour shares a few pixels too
FEWEST_STRAYS, STRAY_SHARE = 5, 0.2  # predictions outside the boxes: at least, and for each true object
IN_BOXES = 0.9  # of the true objects; one on an edge may have its middle outside


def refuse_if_boxed_in(case: Case, scan: Scan, options: MaskOptions) -> None:
    """Rectangles round all true objects, and many predictions elsewhere: probably regions that lack their class."""
    truth = case.truth
    if not truth or not truth.image.drawn or case.ignore or getattr(options, "gt_coverage", "") != "auto":
        return
    for method, pair in scan.pairs.items():
        enough = max(FEWEST_STRAYS, STRAY_SHARE * len(pair.truth.area))
        if len(strays := _strays(pair)) < enough:  # which spares parsing the file again
            continue
        if not (boxes := truth.image.unmarked_boxes()) or _in_boxes(pair.truth.box, boxes).mean() < IN_BOXES:
            return
        if (outside := np.count_nonzero(~_in_boxes(strays, boxes))) >= enough:
            raise InputError(
                f"{truth.image.source} has its objects in {len(boxes)} rectangle(s) without a class, and {method} "
                f"finds {outside:,} outside them. If only the rectangles were annotated, give them the class Region* "
                "in QuPath, or give this folder as --regionDir too. If the whole image was, give --gtCoverage complete."
            )


def _strays(pair: Pair) -> np.ndarray:
    """The boxes of the predictions that touch no true object."""
    return np.delete(pair.prediction.box, pair.overlap[:, 1], axis=0)


def _in_boxes(objects: np.ndarray, boxes: list[np.ndarray]) -> np.ndarray:
    middles = (objects[:, [2, 1]] + objects[:, [5, 4]]) / 2
    return np.any([((box.min(axis=0) <= middles) & (middles <= box.max(axis=0))).all(axis=1) for box in boxes], axis=0)


def keep_to_annotated(dataset: Dataset) -> None:
    for case in dataset.cases:
        if truth := case.truth:
            case.predictions.update({name: _on_truth(mask, truth) for name, mask in case.predictions.items()})
    name = next(iter(dataset.cases[0].references))
    dataset.readings[name]["partial"] = True


def _on_truth(mask: Mask, truth: Mask) -> Mask:
    image = _OnTruth(
        source=mask.image.source,
        shape=mask.image.shape,
        chunk=mask.image.chunk,
        geometry=mask.image.geometry,
        dtype=np.dtype(np.int64),
        mask=mask,
        truth=truth,
    )
    kind = "classes" if mask.meaning.kind == "classes" else "labels"  # what is left is too little to be judged again
    return Mask(image, (0,), mask.meaning._replace(kind=kind, given=True, threshold=None, background=None))


@dataclass(frozen=True, kw_only=True, eq=False)
class _OnTruth(Image):
    """A prediction's objects that lie on a true one."""

    mask: Mask
    truth: Mask

    def reader(self, channels: tuple[int, ...], cache_bytes: int = 0) -> Read:
        objects, values = _kept(self)

        def read(window: Window) -> np.ndarray:
            return values[objects.ids(window)][..., None]

        return read

    def attributes(self) -> Attributes | None:
        return self.mask.image.attributes()


@functools.lru_cache(4)
def _kept(image: _OnTruth) -> tuple[Objects, np.ndarray]:
    """The prediction's objects, and by their id the value that each keeps."""
    true, predicted, overlap, *_ = scan_case(
        Case(image.source, image.shape, {"": image.mask}, {"": image.truth})
    ).pairs[""]
    smaller = np.minimum(true.area[overlap[:, 0]], predicted.area[overlap[:, 1]])
    kept = overlap[overlap[:, 2] >= GRAZING * smaller, 1]
    values = np.zeros(len(predicted.area) + 1, np.int64)
    values[kept + 1] = (predicted.cls if image.mask.meaning.kind == "classes" else predicted.label)[kept]
    return predicted, values
