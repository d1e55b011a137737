"""Whether a stack that does not name its first axis is a volume, or a batch of separate images."""

import contextlib
from collections import Counter
from collections.abc import Iterable
from typing import Literal

import numpy as np

from segassess_common.errors import InputError
from segassess_common.images.arrays import BATCH_ADVICE
from segassess_common.images.image import Image, Window
from segassess_common.images.intensity import Intensity
from segassess_common.images.masks import Mask

PLANES, SIDE = 16, 1024  # the most that is looked at, in the middle of a stack
SAMPLED_SIDE = 256
FEWEST_PIXELS = 100  # fewer say nothing
MANY_OBJECTS = 8  # in one plane
THIN = 4  # so few planes need show no order
BLOCK = 4  # pixels along a side, whose mean has less noise
FEWEST_EDGES = 200  # between the blocks of one plane


def refuse_batches(masks: Iterable[Mask]) -> None:
    """For arrays, where a batch is so common that a stack must show itself to be a volume."""
    verdicts = [(mask, judge_planes(mask)) for mask in masks if mask.image.guessed_volume]
    votes = Counter(verdict for _, verdict in verdicts)
    if votes["images"] > votes["volume"]:
        raise _refusal(next(mask.image for mask, verdict in verdicts if verdict == "images"))


def refuse_image_batches(images: Iterable[Intensity]) -> None:
    """The same where there are no masks yet, and one threshold would cut all the images of a batch."""
    stacks = [own for own in images if own.image.guessed_volume]
    unrelated = [own.image for own in stacks if _edges_are_unrelated(own.grey_reader()(_middle(own.image)))]
    if 2 * len(unrelated) > len(stacks):
        raise _refusal(unrelated[0])


def _refusal(image: Image) -> InputError:
    return InputError(
        f"{image.source} has {image.shape[0]} planes, and its objects do not clearly go on from one to the next. "
        f'{BATCH_ADVICE} If it is a volume, give axes="ZYX"; if the planes are channels, axes="CYX".'
    )


def _edges_are_unrelated(pixels: np.ndarray) -> bool:
    """Edges go on within a plane, but the next plane's are no more like them than a far one's."""
    depth, rows, columns = pixels.shape[0], pixels.shape[1] // BLOCK, pixels.shape[2] // BLOCK
    if (rows - 1) * (columns - 1) < FEWEST_EDGES:
        return False
    blocks = pixels[:, : rows * BLOCK, : columns * BLOCK].reshape(depth, rows, BLOCK, columns, BLOCK)
    with np.errstate(all="ignore"):  # a stack that is blank, or not finite, gives nan and passes
        edges = np.diff(blocks.sum(axis=2, dtype=np.float64).sum(axis=-1))  # uneven light adds little to these
        within, near = _correlation(edges[:, 1:], edges[:, :-1]), _correlation(edges[1:], edges[:-1])
        far = _correlation(edges[depth // 2 :], edges[: -(depth // 2)]) if depth >= THIN else 0
    return bool(within > 0.15 and near < within / 2 and near - max(far, 0) < within / 5)


def _correlation(first: np.ndarray, second: np.ndarray) -> float:
    """Pooled over the planes, so that one without objects counts little."""
    return (first * second).sum() / np.sqrt((first**2).sum(axis=(1, 2)) * (second**2).sum(axis=(1, 2))).sum()


def judge_planes(mask: Mask) -> Literal["volume", "images"] | None:
    """None if it does not show: the planes are blank, noise, or all alike."""
    with contextlib.suppress(InputError):  # it is reported when its own turn comes
        rows, step = _middle_rows(mask)
        labels = np.ascontiguousarray(rows[..., ::step])
        areas = np.count_nonzero(labels, axis=(1, 2))
        if areas.sum() - areas.max() < FEWEST_PIXELS or _is_noise(rows):
            return None
        if are_unrelated([labels]):
            return "images"
        return _judge_by_order(labels, areas, classes=mask.meaning.kind == "classes")
    return None


def are_unrelated(stacks: Iterable[np.ndarray]) -> bool:
    """In a volume most objects lie on themselves in the next plane, under the same label."""
    same = both = possible = chance = 0.0
    numbered = False  # then the labels tell, even where the objects fill the planes
    for labels in stacks:
        inside = labels != 0
        areas, shared = inside.sum(axis=(1, 2)), inside[1:] & inside[:-1]
        numbered = numbered or _count_values(labels[areas.argmax()]) >= MANY_OBJECTS
        both += np.count_nonzero(shared)
        same += np.count_nonzero(shared & (labels[1:] == labels[:-1]))
        possible += np.minimum(areas[1:], areas[:-1]).sum()
        chance += (areas[1:] * areas[:-1]).sum() / inside[0].size
    apart = possible - chance > FEWEST_PIXELS and both - chance < 0.15 * (possible - chance)
    return (apart and not (numbered and both > possible / 2)) or (both > FEWEST_PIXELS and same < both / 2)


def _middle(image: Image) -> Window:
    sizes = zip(image.shape, (PLANES, SIDE, SIDE), strict=True)
    z, y, x = (slice(max(size - most, 0) // 2, min((size + most) // 2, size)) for size, most in sizes)
    return z, y, x


def _middle_rows(mask: Mask) -> tuple[np.ndarray, int]:
    """Some whole rows of consecutive planes, and the step between those rows."""
    pixels = mask.reader()(_middle(mask.image))
    step = max(min(pixels.shape[1:]) // SAMPLED_SIDE, 1)
    return pixels[:, ::step], step


def _is_noise(pixels: np.ndarray) -> bool:
    """Its pixels do not go on along a row either."""
    inside = pixels[..., 1:] != 0
    area = np.count_nonzero(inside)
    going_on = np.count_nonzero(inside & (pixels[..., 1:] == pixels[..., :-1]))
    chance = area * area / max(inside.size, 1)
    return bool(going_on < 0.2 * area or abs(going_on - chance) < 0.2 * (area - chance))


def _judge_by_order(labels: np.ndarray, areas: np.ndarray, *, classes: bool) -> Literal["volume", "images"] | None:
    """Centred lesions or organs overlap in a batch too. But there, neighbours are no more alike than any other two."""
    inside, depth = labels != 0, len(labels)

    def dice(lag: int) -> float:
        shared = np.count_nonzero(inside[lag:] & (labels[lag:] == labels[:-lag]))
        return 2 * shared / max((areas[lag:] + areas[:-lag]).sum(), 1)

    lags = range(max(depth // 3, 2), min(depth * 2 // 3 + 1, depth))
    near = dice(1)
    far = np.mean([dice(lag) for lag in lags]) if lags else near
    if near > 0.3 and (1 - near < 0.65 * (1 - far) or far < 0.4 * near):
        return "volume"
    if near > 0.95:
        return None
    may_be_volume = near > 0.4 and not classes and (depth <= THIN or 1 - near < 0.85 * (1 - far))
    return "volume" if may_be_volume and _has_many_objects(labels[areas.argmax()]) else "images"


def _has_many_objects(plane: np.ndarray) -> bool:
    """So many do not keep their places by chance."""
    if (values := _count_values(plane)) > 1:
        return values >= MANY_OBJECTS
    from scipy import ndimage

    areas = np.bincount(ndimage.label(plane != 0)[0].ravel())[1:]
    return bool(areas.sum() >= MANY_OBJECTS / 2 * areas.max())


def _count_values(plane: np.ndarray) -> int:
    return int(np.count_nonzero(np.unique(plane)))
