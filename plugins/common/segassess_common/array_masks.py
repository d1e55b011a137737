"""The arguments of the Python API's functions: arrays as images or masks, and keywords as options."""

import functools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

from numpy.typing import ArrayLike

from segassess_common.declare import OptionSet
from segassess_common.errors import InputError
from segassess_common.images.arrays import BATCH_ADVICE, open_array
from segassess_common.images.image import Image
from segassess_common.images.masks import Mask, as_mask
from segassess_common.images.windows import windows_of
from segassess_common.meaning.given import AREAS, given_meaning
from segassess_common.meaning.planes import refuse_batches
from segassess_common.options import MaskOptions, by_folder

LEAST_PROBABILITY = -0.5  # resizing may overshoot 0

Options = TypeVar("Options", bound=OptionSet)


def options_from(kind: type[Options], arguments: Mapping[str, Any]) -> Options:
    """The options among a function's `arguments`. They are checked only once for a loop that repeats them."""
    fields = kind.__dataclass_fields__
    keywords = {key: value for key, value in arguments.items() if key in fields and value is not fields[key].default}
    try:
        return _remembered(kind, **keywords)  # type: ignore[arg-type]
    except TypeError:  # a list cannot be a key
        return _made(kind, **keywords)


def _made(kind: type[Options], **keywords: Any) -> Options:
    options = kind(**keywords)
    for name in ("mask_type", "background_label"):
        if folders := by_folder(getattr(options, name, None)).keys() - {""}:
            raise InputError(f"{name} names {min(folders)}, but arrays have no names. Give one value for all.")
    return options


_remembered = functools.lru_cache(64, typed=True)(_made)


def refuse_idle_axes(axes: str | None, arrays: Iterable[Any]) -> None:
    """`axes` applies to the arrays that have as many, with or without those of length one."""
    if axes and not any(len(axes) in (own.ndim, max(own.ndim - own.shape.count(1), 2)) for own in arrays):
        raise InputError(
            f'axes="{axes}" would have no effect, since no array has {len(axes)} axes. Give a letter for each axis of '
            f"one image. {BATCH_ADVICE}"
        )


def check_masks(masks: Sequence[Mask], options: MaskOptions, *, deciding: int | None = None) -> None:
    """Refuse a channel that no mask has, and a batch. Only the first `deciding` masks say whether it is one."""
    if options.mask_channel and all(mask.image.channels == 1 and not mask.image.instances for mask in masks):
        raise InputError(
            f"mask_channel={options.mask_channel} would have no effect, since every mask has only one channel. "
            'If their first axis holds channels, give axes="CYX".'
        )
    if masks[0].image.guessed_volume and len(getattr(options, "spacing", ())) != 3:  # three sizes are a volume's
        refuse_batches(masks[:deciding])


def array_image(array: ArrayLike, source: str, axes: str | None) -> Image:
    images = open_array(array, source, axes)
    if len(images) > 1:
        raise InputError(f"{source} has {len(images)} time points. Pass one, or use segassess.evaluate.")
    return images[0]


def array_mask(array: ArrayLike, source: str, options: MaskOptions, *, reference: bool = False) -> Mask:
    """It has no folder to settle its meaning, so the scan will, unless the options do."""
    image = array_image(array, source, options.axes)
    mask = as_mask(image, options.mask_channel, given_meaning(options, reference=reference))
    if mask.meaning.threshold is None or not 0 < mask.meaning.threshold < 1:
        return mask
    return mask._replace(meaning=mask.meaning._replace(threshold=_fitting_threshold(mask)))


def _fitting_threshold(mask: Mask) -> float | None:
    """A fraction suits probabilities, also those in 8 bits; but not logits, nor labels, which it would merge."""
    image, threshold = mask.image, mask.meaning.threshold
    grid = windows_of(image)
    middle = grid[len(grid) // 2]
    if image.dtype.kind == "b":
        return None
    if image.dtype.kind != "f":
        from segassess_common.meaning.folders import scaled_threshold  # imports Numba

        return scaled_threshold([(mask, middle)], 1)
    if threshold == 0.5 and (lowest := image.reader(mask.channels)(middle).min()) < LEAST_PROBABILITY:
        raise InputError(
            f"{image.source} has values down to {lowest:.3g}, so it holds logits and not probabilities. "
            "Give threshold=0, which is a probability of 0.5."
        )
    return threshold


def ignored_areas(array: ArrayLike | None, options: MaskOptions) -> Mask | None:
    if array is None:
        return None
    return as_mask(array_image(array, "The mask of ignored areas", options.axes), options.mask_channel, AREAS)
