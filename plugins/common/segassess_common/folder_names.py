"""Options may name the folders that they apply to."""

from collections.abc import Set

from segassess_common.errors import InputError, first_few
from segassess_common.options import MaskOptions, by_folder


def check_folder_names(options: MaskOptions, folders: Set[str]) -> None:
    """A single stage cannot tell, since a workflow gives it one method and the options of all."""
    for flag, text in (
        ("--maskType", options.mask_type),
        ("--classPattern", options.class_pattern),
        ("--backgroundLabel", options.background_label),
    ):
        if unknown := sorted(by_folder(text).keys() - folders - {""}):
            raise InputError(f"{flag} names {unknown[0]}, but the masks are called {first_few(sorted(folders), 12)}.")
