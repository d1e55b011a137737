"""Command lines as the user's shell wants them, and as it hands them over."""

import os
import re
import shlex
import sys
from collections.abc import Iterable

PLAIN_ON_WINDOWS = re.compile(r"[\w+=:./\\-]+")


def command_text(words: Iterable[object]) -> str:
    """A command to paste. On Windows it has the double quotes that cmd.exe and PowerShell share."""
    return " ".join(map(_windows_quoted if sys.platform == "win32" else shlex.quote, map(str, words)))


def _windows_quoted(word: str) -> str:
    """`subprocess.list2cmdline` would leave the & of R&D, and the braces of a pattern, to the shell."""
    if PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    doubled = re.sub(r'(\\+)(?="|\Z)', r"\1\1", word)  # only before a quote is a backslash an escape
    return '"' + doubled.replace('"', '\\"') + '"'


def as_meant(word: str) -> str:
    """A word of our command line. cmd.exe leaves the quotes of '*_gt.tif' on it, and ~ as it is."""
    if sys.platform != "win32":
        return word
    word = re.sub(r"^(--\w+=)?'(.*)'$", r"\1\2", word)
    return os.path.expanduser(word) if word.startswith(("~/", "~\\")) else word  # noqa: PTH111  it stays text
