"""Where the files of ``--saveErrors`` go."""

import re
from collections import Counter
from collections.abc import Iterable

FOLDER = "errors"
SUFFIXES = (".geojson", ".tif")
UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*]|^[. ]|[. ]$|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))', re.IGNORECASE)
LONGEST = 200  # bytes


def folder_names(names: Iterable[str]) -> dict[str, str]:
    """A folder for each method or annotator that any file system takes. Names that come out alike get a number."""
    plain = {name: _plain(name) for name in sorted(names)}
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


def _plain(name: str) -> str:
    return UNSAFE.sub("_", name.encode(errors="replace")[:LONGEST].decode(errors="ignore"))


def patterns(*, annotators: bool) -> list[str]:
    """For a preview that cannot know the methods yet."""
    return [f"{FOLDER}/{'*/' if annotators else ''}*/*{suffix}" for suffix in SUFFIXES]
