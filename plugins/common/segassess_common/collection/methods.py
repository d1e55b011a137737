"""Names the methods and the annotators."""

import os
from collections.abc import Sequence
from pathlib import Path

from segassess_common.errors import InputError

CLEANED_SUFFIX = "+cleanup"  # ends the name of a method's cleaned twin
GROUND_TRUTH = "ground_truth"  # the ground truth's method in feature tables


def name_methods(folders: Sequence[Path], names: Sequence[str] = ()) -> dict[str, Path]:
    return _named(folders, names, "method")


def name_annotators(folders: Sequence[Path], names: Sequence[str] = ()) -> dict[str, Path]:
    if len(folders) < 2:
        if names:
            raise InputError("--annotator would have no effect. Leave it out, or give --gtDir for each annotator.")
        return {GROUND_TRUTH: folders[0]} if folders else {}
    return _named(folders, names, "annotator")


def _named(folders: Sequence[Path], names: Sequence[str], role: str) -> dict[str, Path]:
    """Each folder under its given name, or under its own with as many parents as tell it from the others."""
    if names and len(names) != len(folders):
        raise InputError(f"There are {len(folders)} folders and {len(names)} --{role} names. Name all or none.")
    names = names or _default_names(folders)
    if repeated := sorted({name for name in names if names.count(name) > 1}):
        raise InputError(f"Two {role}s are both called {repeated[0]}. Give each its own folder and --{role}.")
    if not all(name.strip() for name in names):
        raise InputError(f"One {role}'s name is empty. Give one with --{role}.")
    return dict(zip(names, folders, strict=True))


def _default_names(folders: Sequence[Path]) -> list[str]:
    from segassess_common.collection.folders import readable  # these import numpy, which --help does without
    from segassess_common.images.formats import split_extension

    paths = [Path(readable(os.path.normpath(folder.absolute()))) for folder in folders]
    parts = [(*path.parent.parts[1:], split_extension(path.name)[0]) for path in paths]

    def shortest(own: tuple[str, ...]) -> str:
        depths = range(1, len(own) + 1)
        unique = (d for d in depths if all(other == own or other[-d:] != own[-d:] for other in parts))
        return "/".join(own[-next(unique, len(own)) :])

    return [shortest(own) for own in parts]
