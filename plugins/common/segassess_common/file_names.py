"""Users' names as names of files."""

import os
import re
import zlib

UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*]|^[. ]|[. ]$|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))', re.IGNORECASE)
UNSAFE_HERE = UNSAFE if os.name == "nt" else re.compile(r"[\x00/]|^\.*$")
LONGEST = 200  # bytes
LONGEST_STEM = 247  # bytes, so that any of our extensions fits


def plain_name(name: str) -> str:
    """One that any file system takes. Different names may come out alike."""
    return UNSAFE.sub("_", name.encode(errors="replace")[:LONGEST].decode(errors="ignore"))


def file_stem(image: str) -> str:
    """An image's name, which pairs its files, unless no file here can have it: a key of a dict may be any text."""
    text = image.encode(errors="replace")
    if len(text) <= LONGEST_STEM and not UNSAFE_HERE.search(image):
        return image
    return f"{plain_name(image)}-{zlib.crc32(text):08x}"
