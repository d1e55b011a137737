"""Settles whether objects have types and scores, and gives the types their numbers."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from segassess_common.class_definitions import Classes, TypeNames, Unions, numbered_classes
from segassess_common.collection.dataset import Case, Dataset
from segassess_common.errors import InputError, first_few, log
from segassess_common.images.attributes import NO_TYPE, Typing, name_key
from segassess_common.images.kinds import KINDS
from segassess_common.images.masks import Mask
from segassess_common.options import ScanOptions

MOST_TYPES = 2000


class Found(NamedTuple):
    """What some masks hold."""

    types: set  # numbers and names
    names: dict[int, str]
    untyped: bool  # some mask cannot give types
    error: InputError | None = None  # the first; each is reported when its own turn comes
    scored: bool = False

    @property
    def gives_types(self) -> bool:
        """A method that found nothing has given no reason to doubt it."""
        return bool(self.types) or not self.untyped


# Applies a function to every case of the whole collection, whichever shard this is.
Everywhere = Callable[[Callable[[Case], Found]], Iterable[Found]]


def settle_types(dataset: Dataset, sample: Sequence[Case], everywhere: Everywhere, options: ScanOptions) -> None:
    """The types are those of the whole ground truth (of all masks, if there is none), so that shards agree."""
    sampled = {name: _joined(_found([_masks(case)[name]]) for case in sample) for name in _masks(sample[0])}
    if sampled and not options.ignore_types:
        _settle(dataset, sample, sampled, everywhere, options)
    methods = dataset.cases[0].predictions.items()
    if scored := {name: dataset.types if mask.meaning.typing else () for name, mask in methods if sampled[name].scored}:
        dataset.cases = [case._replace(scored=scored) for case in dataset.cases]


def _settle(
    dataset: Dataset, sample: Sequence[Case], sampled: dict[str, Found], everywhere: Everywhere, options: ScanOptions
) -> None:
    leaders = list(sample[0].references or sample[0].predictions)
    if options.has_classes:
        _refuse_untyped(sample[0], sampled)
    elif not any(sampled[name].types for name in leaders):
        if (error := sampled[leaders[0]].error) and options.on_error != "skip":
            raise error  # nothing else would read the types
        return
    if not any(found.types for found in sampled.values()):
        return
    whole = _joined(everywhere(lambda case: _found(_masks(case)[name] for name in leaders)))
    names = _numbered_names(whole)
    typing = Typing(tuple((name_key(name), number) for number, name in names.items()))
    types = tuple(sorted(set(map(typing.number, whole.types))))
    if len(types) == 1 and not (options.has_classes or whole.types & set(types)):
        return  # one name for all, such as Nucleus, tells no types apart
    if len(options.classes or types) > MOST_TYPES:
        raise InputError(f"The objects have {len(types):,} types, and the limit is {MOST_TYPES:,}. Give --ignoreTypes.")
    class_maps = {name for name, mask in _masks(sample[0]).items() if KINDS[mask.meaning.kind].holds_classes}
    typed = [name for name, found in sampled.items() if found.gives_types and name not in class_maps]
    if untyped := [name for name in sampled if name not in {*typed, *class_maps}]:
        log.warning("There are no types in %s, so all methods are compared without them.", first_few(untyped))
        if not set(typed) - set(leaders):
            return
    defined = numbered_classes(options.definitions, names, max(types, default=0))
    typing, unions = _with_choice(typing, defined, merge=not class_maps)
    types, names = tuple(defined.members) or types, names | defined.names
    if not class_maps & set(leaders):  # or else the classes are the values of those
        numbered = {*whole.names, *whole.types}
        for name in typed:
            _check_shared(name, sampled[name].types, numbered, typing, {cls: names.get(cls, cls) for cls in types})
        dataset.classes, dataset.class_names = ((), TypeNames(names)) if untyped else (types, names)
        dataset.types, dataset.unions = types, unions
    _give(dataset, typed, typing._replace(by_class=not untyped))


def _with_choice(typing: Typing, defined: Classes, *, merge: bool) -> tuple[Typing, Unions]:
    """A union that overlaps no other class becomes one type, in mPQ and the confusion too. The others are returned."""
    if NO_TYPE in defined.values:
        raise InputError("--classes has 0, but typed objects have no such class: 0 is no type. Leave it out.")
    merged = defined.apart() if merge else {}
    chosen = {value: value for value in defined.values} | {value: cls for cls, own in merged.items() for value in own}
    unions = {cls: own for cls, own in defined.unions.items() if cls not in merged}
    return typing._replace(chosen=tuple(chosen.items())), unions


def _masks(case: Case) -> dict[str, Mask]:
    return case.references | case.predictions


def _found(masks: Iterable[Mask]) -> Found:
    parts = []
    for mask in masks:
        try:
            joined = mask.meaning.given and KINDS[mask.meaning.kind].one_value  # its objects are not the file's
            if not joined and (own := mask.image.attributes()) is not None:
                untyped = own.types is None and len(own.label) > 0
                parts.append(Found(own.distinct_types(), dict(own.names), untyped, scored=own.score is not None))
            else:
                parts.append(Found(set(), {}, untyped=True))
        except InputError as error:
            parts.append(Found(set(), {}, False, error))
    return _joined(parts)


def _joined(parts: Iterable[Found]) -> Found:
    types, names, untyped, error, scored = Found(set(), {}, False)
    for part in parts:
        types |= part.types
        names |= part.names
        untyped |= part.untyped
        error = error or part.error
        scored |= part.scored
    return Found(types, names, untyped, error, scored)


def _numbered_names(found: Found) -> dict[int, str]:
    """Names that have no number follow the numbers that are taken, in alphabetical order."""
    known = set(map(name_key, found.names.values()))
    spelt = {name_key(name): name for name in sorted((t for t in found.types if isinstance(t, str)), reverse=True)}
    last = max([0, *found.names, *(t for t in found.types if isinstance(t, int))])
    return found.names | {last + place: spelt[key] for place, key in enumerate(sorted(spelt.keys() - known), 1)}


def _refuse_untyped(case: Case, sampled: dict[str, Found]) -> None:
    for name, mask in _masks(case).items():
        if KINDS[mask.meaning.kind].holds_classes and case.truth and case.truth.image.instances:
            raise InputError(
                f"{mask.image.source} would be read as a class map, which joins touching objects, but the ground truth "
                "has typed objects. Give its instance map, with the class map beside it as --classPattern; or, if it "
                "is an instance map, leave out --inputClasses and --classes."
            )
        if not KINDS[mask.meaning.kind].holds_classes and not sampled[name].gives_types:
            raise InputError(
                f"{mask.image.source} holds objects without types. Classify them, export a class map, or leave out "
                "--inputClasses and --classes."
            )


def _check_shared(name: str, own: set, numbered: set, typing: Typing, classes: dict[int, int | str]) -> None:
    """A number means nothing beside a name, unless a file says which it stands for."""
    both_numbered = all(any(isinstance(each, int) for each in side) for side in (own, numbered))
    if own and not (both_numbered or any(typing.number(each) for each in own if isinstance(each, str))):
        raise InputError(
            f"The objects of {name} have the types {first_few(sorted(map(str, own)))}, but the classes are "
            f"{first_few(list(classes.values()))}. Name them alike, or give --ignoreTypes."
        )


def _give(dataset: Dataset, folders: Sequence[str], typing: Typing) -> None:
    for masks in (masks for case in dataset.cases for masks in (case.references, case.predictions)):
        for name in masks.keys() & folders:
            masks[name] = masks[name]._replace(meaning=masks[name].meaning._replace(typing=typing))
    for name in folders:
        if name in dataset.readings:
            dataset.readings[name]["typed"] = True
