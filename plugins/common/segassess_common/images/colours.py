"""Masks that were saved in colour. What is background shows only in the whole image, so that is looked at first."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from segassess_common.errors import InputError
from segassess_common.images.image import Image, Read, Window
from segassess_common.images.kinds import KINDS
from segassess_common.images.windows import windows_of

SAVE_AS_LABELS = "Save the mask as a grey label image, or choose one channel with --maskChannel."


class _Runs(NamedTuple):
    """A block's pixels, run-length encoded."""

    colours: np.ndarray  # a row of channels for each
    lengths: np.ndarray


class _Counts(NamedTuple):
    """Of the visible pixels."""

    pixels: int
    black: int
    white: int
    uniform: bool  # they all have one colour


def colour_reader(read: Read, image: Image, *, meaning: str, grey_only: bool) -> Read:
    """From `read`, which gives all the channels of `image`, a reader of one value a pixel with 0 for background.

    If the user has given the values a `meaning`, an image without a clear background is taken as it is. A class
    must have one value in every image, so there white is never background, and no colour gives way to alpha.
    """
    declared, classes = meaning != "auto", KINDS[meaning].holds_classes

    def blocks() -> Iterator[_Runs]:
        return map(_runs, map(read, windows_of(image)))

    coloured, all_white, alphas = False, not (declared or grey_only), set()
    add_up, soft, soft_alpha = True, False, False
    for block, _ in blocks():
        add_up = add_up and _add_up_to_one(block)
        soft = soft or (add_up and _is_soft(block))
        soft_alpha = soft_alpha or (grey_only and image.channels == 2 and _is_second_map(block))
        coloured = coloured or not _is_grey(block).all()
        all_white = all_white and block.flat[0] == _white(block) == block.min()
        if image.channels != 3:
            alphas |= {block[..., -1].min(), block[..., -1].max()}
    if all_white:
        raise InputError(
            f"{image.source} is all white, which in a colour mask may be all background or all object. "
            "If it is empty, save it as black; if not, give --maskType binary or labels."
        )
    has_alpha = len(alphas) > 1  # an alpha that never changes says nothing
    if soft_alpha or (add_up and (soft or (grey_only and (has_alpha or coloured)))):
        raise InputError(
            f"{image.source} holds {image.channels} channels of probabilities, as ilastik exports one for each of its "
            f"labels. Choose the objects' channel with --maskChannel, from 0 to {image.channels - 1}"
            + ("." if grey_only else ", and cut it with --threshold 0.5.")
        )
    if not (coloured or has_alpha or alphas == {0}):
        return lambda window: read(window)[..., 0]
    visible = _count_visible(blocks(), has_alpha, image.source)
    colour_matters = classes and visible.pixels not in (visible.black, visible.white)
    if visible.uniform and (alphas == {0} or (has_alpha and not colour_matters)):
        return lambda window: read(window)[..., -1]
    if coloured and grey_only:
        raise InputError(f"{image.source} is in colour, so --threshold does not apply. {SAVE_AS_LABELS}")
    may_be_on_white = coloured and not classes and not (has_alpha and 0 in alphas)
    white_background = may_be_on_white and _has_white_background(visible, image.source, declared)
    return _labels_reader(read, has_alpha, white_background)


def _add_up_to_one(block: np.ndarray) -> bool:
    """As the probabilities of all classes do. Formats call any two channels grey and alpha, and more RGB or RGBA."""
    one, slack = (1, 0.01) if block.dtype.kind == "f" else (_white(block), block.shape[-1])  # each was rounded
    return all((np.abs(part.sum(axis=-1, dtype=float) - one) <= slack).all() for part in (block[:1], block))


def _is_soft(values: np.ndarray) -> bool:
    """More shades than a palette of classes has."""
    return len(np.unique(values)) > 8


def _is_second_map(block: np.ndarray) -> bool:
    """Both of two channels are soft, and differ: the probabilities of two classes among more."""
    return all(map(_is_soft, block[block[:, 0] != block[:, 1]].T))


def _labels_reader(read: Read, has_alpha: bool, white_background: bool) -> Read:
    def read_labels(window: Window) -> np.ndarray:
        block = read(window)
        colours, lengths = _runs(block)
        codes = _codes(colours)
        if has_alpha:
            codes[colours[:, -1] == 0] = 0
        if white_background:
            codes[codes == _white(colours)] = 0
        return codes.repeat(lengths).reshape(block.shape[:-1])

    return read_labels


def _has_white_background(visible: _Counts, source: str, declared: bool) -> bool:
    if visible.white and not visible.black:
        return True
    if not declared and not visible.black:
        raise InputError(
            f"{source} is in colour and has no black, white or transparent background, so it looks like a photo or a "
            f"figure. {SAVE_AS_LABELS} If every colour is an object, give --maskType labels."
        )
    if not declared and 2 * visible.white > visible.pixels:
        raise InputError(
            f"{source} is mostly white but also has black, so its background is unclear. {SAVE_AS_LABELS} "
            "If black is the background, give --maskType labels."
        )
    return False


def _count_visible(blocks: Iterator[_Runs], has_alpha: bool, source: str) -> _Counts:
    pixels, black, white, extremes = 0, 0, 0, set()
    for block, lengths in blocks:
        if block.dtype.kind == "f" or (block.dtype.kind != "b" and (block.min() < 0 or block.max() > 0xFFFF)):
            raise InputError(
                f"{source} has {block.shape[-1]} channels of {block.dtype} values, which are not colours. "
                f"{SAVE_AS_LABELS} If it is a volume, give --axes ZYX."
            )
        shown = block[:, -1] != 0 if has_alpha else slice(None)
        codes, counts = _codes(block)[shown], lengths[shown]
        if codes.size:
            extremes |= {codes.min(), codes.max()}
            pixels += int(counts.sum())
            black += int(counts[codes == 0].sum())
            white += int(counts[codes == _white(block)].sum())
    return _Counts(pixels, black, white, len(extremes) == 1)


def _runs(block: np.ndarray) -> _Runs:
    channels, samples = block.shape[-1], block.ravel()
    changed = np.flatnonzero(samples[channels:] != samples[:-channels]) // channels + 1  # once for each channel
    starts = np.append(0, changed[np.diff(changed, prepend=0) > 0])
    return _Runs(samples.reshape(-1, channels)[starts], np.diff(starts, append=len(samples) // channels))


def _is_grey(block: np.ndarray) -> np.ndarray:
    if block.shape[-1] == 2:  # grey and alpha
        return np.ones((), bool)
    return (block[..., 0] == block[..., 1]) & (block[..., 1] == block[..., 2])


def _white(block: np.ndarray) -> int:
    return 0xFFFF if block.dtype == np.uint16 else 0xFF


def _codes(block: np.ndarray) -> np.ndarray:
    """Grey keeps its value. Any other colour is 0x1RRGGBB, or the like with 16 bits a channel."""
    red, bits = block[..., 0].astype(np.int64), 8 if block.itemsize == 1 else 16
    if block.shape[-1] == 2:
        return red
    green, blue = block[..., 1].astype(np.int64), block[..., 2].astype(np.int64)
    colour = (1 << 3 * bits) + (red << 2 * bits) + (green << bits) + blue
    return np.where(_is_grey(block), red, colour)
