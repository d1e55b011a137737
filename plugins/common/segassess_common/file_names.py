"""Users' names as names of files."""

import os
import re
import zlib
from collections import Counter
from collections.abc import Iterable

UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*]|^[. ]|[. ]$|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))', re.IGNORECASE)
UNSAFE_HERE = UNSAFE if os.name == "nt" else re.compile(r"[\x00/]|^\.*$")
LONGEST = 200  # bytes
LONGEST_STEM = 247  # bytes, so that any of our extensions fits


def plain_name(name: str) -> str:
    """One that any file system takes. Different names may come out alike."""
    return UNSAFE.sub("_", name.encode(errors="replace")[:LONGEST].decode(errors="ignore"))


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


def file_stem(image: str) -> str:
    """An image's name, which pairs its files, unless no file here can have it: a key of a dict may be any text."""
    text = image.encode(errors="replace")
    if len(text) <= LONGEST_STEM and not UNSAFE_HERE.search(image):
        return image
    return f"{plain_name(image)}-{zlib.crc32(text):08x}"
