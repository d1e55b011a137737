"""What the values of a mask can stand for. A new kind is one entry of `KINDS`, which ``--maskType`` then offers.

Readers, the scan and the stages ask a kind for its traits, never for its name. Only `segassess_common.meaning`, which
tells kinds from the evidence, names them. The options import this module, so it must not import numpy.
"""

from collections.abc import Iterable
from typing import NamedTuple


class Kind(NamedTuple):
    help: str = ""  # for --maskType, which does not offer a kind without it
    connected: bool = True  # an object is one connected component of a value, not all the pixels of that value
    one_value: bool = False  # all values but 0 are the same foreground
    holds_classes: bool = False  # an object's value is its class
    words: str = ""  # for the line that says how a folder was read, if the name would not do


KINDS = {
    "auto": Kind("from the evidence"),
    "labels": Kind("each value is an object", connected=False),
    "binary": Kind("each connected non-zero piece is one", one_value=True),
    "components": Kind("each connected piece of one value is one", words="each connected piece of one value an object"),
    "classes": Kind(holds_classes=True),
}
MASK_TYPES = [name for name, kind in KINDS.items() if kind.help]


def are_objects(kinds: Iterable[str]) -> bool | None:
    """Whether masks of these kinds are about separate objects. None if all are binary, where only the pixels tell."""
    known = [KINDS[name] for name in kinds if name != "auto"]
    return None if all(kind.one_value for kind in known) else not any(kind.holds_classes for kind in known)
