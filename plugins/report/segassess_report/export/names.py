"""Where the files of ``--saveErrors`` go."""

from collections import Counter
from collections.abc import Iterable

from segassess_common.file_names import plain_name

FOLDER = "errors"
SUFFIXES = (".geojson", ".tif")


def folder_names(names: Iterable[str]) -> dict[str, str]:
    """A folder for each method or annotator that any file system takes. Names that come out alike get a number."""
    plain = {name: plain_name(name) for name in sorted(names)}
    uses = Counter(folder.casefold() for folder in plain.values())
    taken = set(uses)
    for name, folder in plain.items():
        if uses[folder.casefold()] > 1:
            number = 1
            while f"{folder}-{number}".casefold() in taken:
                number += 1
            plain[name] = f"{folder}-{number}"
            taken.add(plain[name].casefold())
    return plain


def patterns(*, annotators: bool) -> list[str]:
    """For a preview that cannot know the methods yet."""
    return [f"{FOLDER}/{'*/' if annotators else ''}*/*{suffix}" for suffix in SUFFIXES]
