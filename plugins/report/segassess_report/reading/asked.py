"""The images that the user asks to see."""

from collections.abc import Mapping, Sequence

from segassess_common.collection.patterns import match_pattern
from segassess_common.errors import InputError, first_few
from segassess_common.images.formats import split_extension


def asked_images(patterns: Sequence[str], images: Mapping[str, str], *, sharded: bool) -> list[str]:
    """Those that ``--show`` names, in its order. A shard need not have any.

    `images` gives the whole image of each, whose name or file name stands for all its regions.
    """
    asked = []
    for pattern in patterns:
        forms = pattern, split_extension(pattern)[0]
        found = [image for image, whole in images.items() if image in forms or whole in forms] or [
            image
            for image, whole in images.items()
            if any(match_pattern(form, name) is not None for form in forms for name in (image, whole))
        ]
        if not found and not sharded:
            raise InputError(
                f"--show {pattern} matches none of the images ({first_few(images, 3)}). "
                "Give a name as the tables have it, "
                "or a pattern such as 'plate1*'."
            )
        asked += found
    return list(dict.fromkeys(asked))
