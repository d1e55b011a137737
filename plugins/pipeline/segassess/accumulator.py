"""Scores that build up over the batches of a training loop."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, Self

from numpy.typing import ArrayLike

from segassess.batches import as_batches, images_of
from segassess.image_counts import ImageCounts, count_image, scores_of
from segassess_common.array_masks import array_mask, options_from
from segassess_common.class_definitions import ClassesArgument
from segassess_common.errors import InputError, log
from segassess_common.meaning.planes import judge_planes
from segassess_region.arrays import refuse_idle_spacing
from segassess_region.options import Options

Batch = ArrayLike | Iterable[ArrayLike]


class Accumulator:
    """Pixel and region scores over any number of batches, equal to those of `evaluate`.

    It keeps a row of counts for each image and class, and no pixels. It can be pickled, and no score depends on the
    order of the images or on how they were shared among batches and processes.

    Parameters
    ----------
    match, radius_factor, iou_score, min_area, drop_border, boundary, tolerance, spacing
        As in `region_metrics`.
    ignore_label, mask_type, background_label, classes, ignore_types, threshold, mask_channel, workers
        As in `pixel_metrics`. Class masks need `classes`, since a batch may lack some.
    axes
        The axes of one image, such as "ZYX" for volumes. An array with more has the batch along its first.

    Examples
    --------
    >>> scores = Accumulator(match="iou")
    >>> scores.update(gt=[[1, 1, 1, 0, 2, 2, 2]], pred=[[5, 5, 5, 0, 0, 0, 0]])
    >>> scores.update(gt=[[1, 1, 1, 0, 0, 0, 0]], pred=[[1, 1, 1, 0, 0, 0, 0]])
    >>> scores.compute()["region:f1"], round(scores.compute("mean")["region:f1"], 3)
    (0.8, 0.833)
    """

    def __init__(
        self,
        *,
        match: str = "centroid",
        radius_factor: float = 1.0,
        iou_score: float | None = None,
        min_area: int = 3,
        drop_border: bool = False,
        boundary: bool = False,
        tolerance: float | str | Mapping[Any, float] | None = None,
        spacing: float | Sequence[float] = (),
        ignore_label: int | None = None,
        mask_type: str = "auto",
        background_label: int | None = None,
        classes: ClassesArgument = (),
        ignore_types: bool = False,
        threshold: float | None = None,
        axes: str | None = None,
        mask_channel: int | None = None,
        workers: int | None = None,
    ) -> None:
        self._options = options_from(Options, locals())
        refuse_idle_spacing(self._options)
        self._images: list[ImageCounts] = []
        self._knows_axes = bool(axes)
        self._has_warned = False

    def __repr__(self) -> str:
        return f"<Accumulator of {len(self._images):,} images>"

    def update(self, gt: Batch, pred: Batch, *, ignore: Batch | None = None) -> None:
        """Add one image, or a batch: a list, a generator, or an array or tensor of (B, H, W) or (B, 1, H, W).

        The ground truth comes first. `ignore` has a mask for each image, of pixels that count nowhere. A prediction
        that looks like no mask is scored as it stands. After an `InputError`, nothing of the batch has been added.
        """
        batches = as_batches([gt, pred] if ignore is None else [gt, pred, ignore], self._options.axes)
        if not self._knows_axes and getattr(batches[0], "ndim", 0) == 3:
            self._refuse_volume(batches[0])
        try:
            self._images += [count_image(self._options, self._warn, *images) for images in images_of(batches)]
        except InputError as error:
            if "--inputClasses" in str(error):
                error.add_note("An Accumulator takes the values of the classes instead, as in classes=[1, 2].")
            raise

    def compute(self, average: Literal["pooled", "mean"] = "pooled") -> dict[Any, Any]:
        """The scores so far, under names such as ``"pixel:f1"`` and ``"region:f1_iou50"``; nan is undefined.

        "pooled" gives the counts and scores of `pixel_total` and `region_total`. "mean" gives the means over the
        images, as `ranking` has them: a failure takes the worst value, and a blank image counts only if something is
        predicted in it. With classes there is one such dict for each, as in `pixel_metrics`.
        """
        if average not in ("pooled", "mean"):
            raise InputError(f'average must be "pooled" or "mean", not {average!r}.')
        if not self._images:
            raise InputError("There are no images to score yet. Call update first.")
        return scores_of(self._images, self._options, mean=average == "mean")

    def reset(self) -> None:
        """Forget the images, and keep the options."""
        self._images = []

    def merge(self, *others: "Accumulator") -> Self:
        """Add the images of `others`, which stay as they are, and return this one."""
        if any(other is self for other in others):
            raise InputError("An accumulator cannot be merged with itself: its images would count twice.")
        if any(dataclasses.replace(other._options, workers=self._options.workers) != self._options for other in others):
            raise InputError("These accumulators have different options. Make them all with the same.")
        self._images += [image for other in others for image in other._images]
        return self

    def _refuse_volume(self, truth: Any) -> None:
        """Only the first stack that shows anything is judged, so that no chance likeness ends a long run."""
        verdict = judge_planes(array_mask(truth, "The ground truth", self._options, reference=True))
        if verdict == "volume":
            raise InputError(
                "The ground truth looks like one volume: its objects go on from plane to plane. If it is, give "
                'axes="ZYX". To score each plane as an image, give axes="YX".'
            )
        self._knows_axes = verdict == "images"

    def _warn(self, doubt: InputError) -> None:
        if not self._has_warned:
            log.warning("Predictions like this are scored with each value as one object. %s", doubt)
        self._has_warned = True
