"""Finds which of several annotators' cases show the same image, and checks that these can be compared."""

from collections.abc import Collection, Mapping

from segassess_common.collection.dataset import Case, Dataset
from segassess_common.collection.pairing import pair_names
from segassess_common.errors import InputError

Cases = dict[str, Case]  # by name


def under_shared_names(opened: Mapping[str, Dataset]) -> tuple[dict[str, Cases], dict[str, dict[str, str]]]:
    """By annotator, the cases under the names of the first who has each image, and the new name for each old one.

    The methods' files have no say, so that stages which run on different methods name the images alike.
    """
    known: dict[str, Case | None] = {}  # None if it was skipped
    cases, renamed = {}, {}
    for annotator, dataset in opened.items():
        own: dict[str, Case | None] = dict.fromkeys(dataset.skipped)
        own |= {case.image: case for case in dataset.cases}
        shared = {name: name for name in own} | _partners(own, known, annotator)
        known = {shared[name]: case for name, case in own.items()} | known
        new = {case.name: _like(known[shared[case.image]], case) for case in dataset.cases}
        cases[annotator] = {case.name: case for case in new.values()}
        renamed[annotator] = shared | {name: case.name for name, case in new.items()}
    return cases, renamed


def _partners(own: Mapping[str, Case | None], known: Mapping[str, Case | None], annotator: str) -> dict[str, str]:
    if not known:
        return {}
    if len(own) == len(known) == 1:
        return dict(zip(own, known, strict=True))
    ours, theirs = ({name: case.variables for name, case in side.items() if case} for side in (own, known))
    where = f"the annotators before {annotator}"
    return pair_names(sorted(own), sorted(known), where, (ours, theirs), lenient=True).partners


def _like(model: Case | None, case: Case) -> Case:
    if model is None or model is case:
        return case
    old, image = case.image, model.image
    # A region's number may stand before that of a frame, so only the start of the name changes.
    kept = next((at for at, (a, b) in enumerate(zip(case.name, old, strict=False)) if a != b), len(old))
    start = image.removesuffix(old[kept:])
    return case._replace(
        name=start + case.name[kept:],
        region=case.region and case.region._replace(image=image),
        variables=model.variables,
        series=start + case.series[kept:] if case.region and case.series else model.series,
    )


def check_alike(cases: Mapping[str, Cases], emptied: Mapping[str, Collection[str]]) -> None:
    _check_masks(cases, emptied)
    first: dict[str, tuple[str, set, set]] = {}
    for annotator, own in cases.items():
        by_image: dict[str, list[Case]] = {}
        for case in own.values():
            by_image.setdefault(case.image, []).append(case)
        for image, parts in by_image.items():
            boxes = {(case.name, repr(case.region and case.region.box)) for case in parts}
            grids = set(map(_grid, parts))
            other, other_boxes, other_grids = first.setdefault(image, (annotator, boxes, grids))
            if boxes != other_boxes:
                raise InputError(
                    f"{other} and {annotator} annotated different regions of {image}. Give the regions that both "
                    "did with --regionDir, or give one --gtDir at a time."
                )
            if grids != other_grids:
                raise InputError(
                    f"The masks of {image} by {other} and {annotator} differ in size or orientation. Save them on "
                    "the same grid."
                )


def _grid(case: Case) -> tuple:
    placed = next((image.geometry for image in case.images if image.anatomical), None)
    return case.shape, placed and tuple(round(value, 2) for axis in placed.directions or () for value in axis)


def _check_masks(cases: Mapping[str, Cases], emptied: Mapping[str, Collection[str]]) -> None:
    """Annotators' files show one image just if they were paired with one mask of a method."""
    seen: dict[tuple[str, str, str], tuple[str, str]] = {}
    for annotator, own in cases.items():
        for case in own.values():
            image = case.image
            for method, mask in case.mask_names.items():
                if {case.name, image} & {*emptied.get(method, ())}:
                    continue
                other, name = seen.setdefault((method, "mask", mask), (annotator, image))
                if name != image and other != annotator:
                    raise InputError(
                        f"{name} of {other} and {image} of {annotator} both go with {mask} of {method}, but their "
                        "names do not pair. Name the annotators' files alike."
                    )
                other, name = seen.setdefault((method, "image", case.name), (annotator, mask))
                if name != mask:
                    raise InputError(
                        f"The files of {other} and {annotator} for {image} go with different masks of {method} "
                        f"({name} and {mask}). Give each annotator's folder as one --gtDir, with the files named alike."
                    )
