"""The rules that read one mask. The first whose evidence holds decides: with a meaning, or with a refusal."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from segassess_common.errors import InputError
from segassess_common.images.masks import JPEG, Mask, Meaning

if TYPE_CHECKING:  # it imports Numba, which stages that read only the foreground do without
    from segassess_common.meaning.evidence import Evidence

FEW_VALUES = 8
VOID = 255
WHITES = (255, 65535)
# With this many changes of value behind it, an intensity image is refused before it fills the memory.
ENOUGH_TO_REFUSE_EARLY = 1_000_000


def is_plain_labels(e: Evidence, mask: Mask) -> bool:
    """The usual case, in which no later rule finds a doubt: one smooth component for each value, on 0."""
    plain = e.values == e.components > 1 and e.zeros > 0.05 * e.pixels and e.highest not in WHITES
    return plain and 2 * e.differing <= e.side_by_side and not (mask.image.lossy or mask.image.anatomical)


def is_blurred_binary(e: Evidence, mask: Mask) -> bool:
    """Black and white, with the grey rim that resizing leaves, JPEG's ringing, or a few stray pixels."""
    if e.highest not in WHITES or e.grey > e.bright or e.foreground - e.bright > 3 * e.zeros:
        return False
    return mask.image.lossy or (e.values > 1 and e.minor_specks >= 0.8 * (e.foreground - e.largest) and e.white)


def is_speckled_binary(e: Evidence, mask: Mask) -> bool:
    """One value in several objects, and a few stray pixels of others."""
    strays = e.foreground - e.largest
    few = 0 < strays == e.minor_specks and strays < 0.01 * e.largest
    return few and e.components - e.specks > 2 and (mask.meaning.kind != "labels" or e.surplus > 2)


def is_jpeg(e: Evidence, mask: Mask) -> bool:
    return mask.image.lossy and e.values > 0 and mask.meaning.threshold is None


def is_rough(e: Evidence, mask: Mask) -> bool:
    return _mostly_differ(e.side_by_side, e.differing)


def is_interpolated(e: Evidence, mask: Mask) -> bool:
    """Specks of many values lie against each other, as on the rims of labels that were resized like a picture."""
    return 30 <= e.specks <= 2 * e.differing and e.specks > 0.8 * e.components and e.components > 1.5 * e.values > 3


def has_numbered_background(e: Evidence, mask: Mask) -> bool:
    """There is no 0, and one value lies around objects of their own values, or in all the gaps between many."""
    around = _lies_around(e) and e.values > 2 and e.commonest == e.surround and 5 * e.scattered < e.values
    between = e.values > 2 * FEW_VALUES and e.commonest == e.lowest and e.scattered == 1 and e.surplus >= 4
    return (around or between) and not e.zeros and mask.meaning.background is None


def has_background_of_0(e: Evidence, mask: Mask) -> bool:
    """Its folder has another background, but in this label image the stored 0 lies around the objects."""
    return e.surround == mask.meaning.background != 0 and e.values > 2 and _lies_around(e)


def _lies_around(e: Evidence) -> bool:
    """One of a few cells that fill a field may reach all sides too, but the others then lie along the edge."""
    return e.surround > 0 and (2 * e.inner >= e.values - 1 or (e.surround == e.lowest and e.largest > 0.8 * e.pixels))


def has_unknown_background(e: Evidence, mask: Mask) -> bool:
    """No 0, and one value around another, or a few in many pieces. Among labels, cells may fill a field."""
    if e.zeros or e.values < 2 or mask.meaning.background is not None:
        return False
    in_pieces = e.values <= FEW_VALUES and e.components >= 1.5 * e.values
    in_doubt = e.surround > 0 or (e.highest <= FEW_VALUES and mask.meaning.kind != "labels")
    return (e.values == 2 and _lies_around(e)) or (in_pieces and in_doubt)


def has_doubtful_background(e: Evidence, mask: Mask) -> bool:
    """The first label lies around all others, and 0 is rare: a watershed's lines."""
    around = e.surround == e.lowest and e.values > 2 and e.largest > 0.3 * e.pixels
    return around and 0 < e.zeros < 0.05 * e.pixels and mask.meaning.background is None


def has_overflowed(e: Evidence, mask: Mask) -> bool:
    return e.highest in WHITES and e.values > 0.95 * e.highest and e.scattered > 0


def has_void(e: Evidence, mask: Mask) -> bool:
    """A reference numbered from 1, and 255 as a border or as rims."""
    numbered = e.values > 1 and e.highest == VOID and e.second_highest < min(2 * e.values + 20, VOID - 50)
    return numbered and mask.meaning.reference and not e.highest_is_blob


def is_scattered(e: Evidence, mask: Mask) -> bool:
    with_crumbs = e.values <= e.components - e.specks < 2 * e.values  # one object for each value, and stray pixels
    in_many_pieces = e.components >= 5 * e.values and not with_crumbs
    return e.values > 1 and (in_many_pieces or many_components_lie_apart(e.surplus, e.values))


def many_components_lie_apart(surplus: int, values: int) -> bool:
    return surplus >= 4 and surplus > values / (2 if surplus < 20 else 5)


def is_anatomy(e: Evidence, mask: Mask) -> bool:
    """A medical format, and values that are not simply counted up or that differ in size as organs do."""
    if not mask.image.anatomical or e.values < 2:
        return False
    if e.values > 2 * FEW_VALUES:  # among many cells, some are removed and some are clipped, but none is a giant
        return e.highest > e.values and e.largest > 5 * e.foreground / e.values
    return e.highest > e.values or e.largest > 8 * e.smallest


def has_several_values(e: Evidence, mask: Mask) -> bool:
    return e.values > 1


def is_lone_label(e: Evidence, mask: Mask) -> bool:
    """One object in a folder of label images, even if it is in pieces."""
    in_folder = mask.meaning.kind == "labels" and e.highest not in WHITES and not e.scattered
    return in_folder or (e.highest == 1 and lists_objects(mask))


def lists_objects(mask: Mask) -> bool:
    """Whether segassess wrote it with a list of its objects, which says that they are labels however few they are."""
    return mask.image.dtype.itemsize > 1 and mask.image.is_ours() and mask.image.attributes() is not None


def _cut_at_half(e: Evidence, meaning: Meaning) -> Meaning:
    return meaning._replace(kind="binary", threshold=e.highest // 2)


def _cut_below_commonest(e: Evidence, meaning: Meaning) -> Meaning:
    return meaning._replace(kind="binary", threshold=e.commonest // 2)


def _without_commonest(e: Evidence, meaning: Meaning) -> Meaning:
    return meaning._replace(kind="labels", background=e.commonest)


def _as_stored(e: Evidence, meaning: Meaning) -> Meaning:
    return meaning._replace(kind="labels", background=0)


def _labels(e: Evidence, meaning: Meaning) -> Meaning:
    return meaning._replace(kind="labels")


CLASSES_OR_LABELS = (
    "If its values are classes, give --inputClasses with their number; if each is one object, --maskType {at}labels."
)
SCATTERED = (
    "does not look like a label image: its values lie in many separate pieces, far apart. If they are classes, give "
    "--inputClasses with their number. If labels were used again, as in each tile of a slide, give --maskType "
    "{at}components; if each value is one object all the same, --maskType {at}labels."
)
REPEATED = (
    "should be an instance map, but its values lie in many separate pieces, as in a binary mask or a class map. Give "
    "each object a number of its own; or, if each value is one object all the same, give --maskType {at}labels."
)
UNKNOWN_BACKGROUND = (
    "has no 0, only values from {e.lowest} to {e.highest}, as in ilastik's Simple Segmentation, so its background is "
    "unknown. Name it, as in --backgroundLabel {at}{background}; or, if it has none, --backgroundLabel {at}0. If all "
    "masks hold classes, give --inputClasses."
)
VOID_OR_CLASS = (
    "has a few classes and then 255, which often marks pixels that were not annotated. If so, give --ignoreLabel 255; "
    "if it is a class, name it in --classes."
)
ROUGH = (
    "does not look like a label image: most of its neighbouring pixels differ. It may be an intensity image, or a mask "
    "that was once a JPEG. If it holds predicted probabilities, give --threshold 0.5; if any non-zero pixel is "
    "foreground, --maskType {at}binary."
)

Holds = Callable[["Evidence", Mask], bool]
Outcome = Callable[["Evidence", Meaning], Meaning] | str
RULES: tuple[tuple[Holds, Outcome], ...] = (
    (has_background_of_0, _as_stored),
    (is_plain_labels, _labels),
    (is_blurred_binary, _cut_at_half),
    (is_speckled_binary, _cut_below_commonest),
    (is_jpeg, JPEG + " If it holds predicted probabilities, give --threshold 0.5."),
    (is_rough, ROUGH),
    (
        is_interpolated,
        "has {e.specks:,} specks of in-between values, as when a mask is blurred or resized with interpolation. Resize "
        "labels with nearest neighbours. If it holds predicted probabilities, give --threshold 0.5; if the specks are "
        "meant, --maskType {at}labels.",
    ),
    (has_numbered_background, _without_commonest),
    (has_unknown_background, UNKNOWN_BACKGROUND),
    (
        has_doubtful_background,
        "has a label {e.surround} that lies around all the others, and hardly any 0. If that is the background, save "
        "it as 0. If it is an object, give --backgroundLabel {at}0.",
    ),
    (
        has_overflowed,
        "uses all values up to {e.highest}, and some of them in several places: its labels have overflowed their type, "
        "and objects may be lost. Export it again with more bits, or take each piece for an object with --maskType "
        "{at}components.",
    ),
    (
        has_void,
        "has the values {e.lowest} to {e.second_highest} and then 255, which often marks pixels that were not "
        "annotated. If so, give --ignoreLabel 255. If it is an object, give --maskType {at}labels.",
    ),
    (is_scattered, SCATTERED),
    (is_anatomy, "is a medical volume with {e.values} values, which may be organs. " + CLASSES_OR_LABELS),
    (has_several_values, _labels),
    (is_lone_label, _labels),
)  # any other mask is binary


def read_as(mask: Mask, evidence: Evidence) -> Meaning:
    """The meaning of one mask. It starts with its folder's, or with what the user has said."""
    meaning = mask.meaning
    if meaning.given:
        return meaning
    if mask.image.instances and not mask.image.run_reader() and _labels_repeat(evidence):
        raise refusal(mask, REPEATED)
    if mask.image.drawn or mask.image.instances:
        return meaning._replace(kind="labels")
    for holds, outcome in RULES:
        if holds(evidence, mask) and (outcome is _labels or not mask.image.is_ours()):
            if isinstance(outcome, str):
                raise refusal(mask, outcome, e=evidence, background=evidence.surround or evidence.lowest)
            return outcome(evidence, meaning)
    return meaning._replace(kind="binary")


def _labels_repeat(e: Evidence) -> bool:
    return e.surplus >= max(4, e.values)


def refusal(mask: Mask, text: str, **facts: object) -> InputError:
    """``{at}`` in `text` becomes what ties an option to this mask's folder alone."""
    at = f"{mask.meaning.folder}=" if mask.meaning.folder else ""
    return InputError(f"{mask.image.source} {text.format(at=at, **facts)}")


def refuse_if_rough(mask: Mask, side_by_side: int, differing: int, enough: int = 0) -> None:
    """The one rule that cannot wait for all of a mask, whose runs would fill the memory."""
    if (
        differing > enough
        and _mostly_differ(side_by_side, differing)
        and not (mask.meaning.given or mask.image.is_ours())
    ):
        raise refusal(mask, ROUGH)


def refuse_rough_window(mask: Mask, pixels: np.ndarray) -> None:
    """Judges by one row in 31, before a large window becomes runs."""
    if pixels.size > 2 * ENOUGH_TO_REFUSE_EARLY and not mask.meaning.given:
        rows = pixels[:, ::31]
        both = (rows[..., 1:] != 0) & (rows[..., :-1] != 0)
        differing = int(np.count_nonzero(both & (rows[..., 1:] != rows[..., :-1])))
        refuse_if_rough(mask, int(np.count_nonzero(both)), differing, ENOUGH_TO_REFUSE_EARLY * rows.size // pixels.size)


def _mostly_differ(side_by_side: int, differing: int) -> bool:
    return side_by_side > 1000 and 2 * differing > side_by_side
