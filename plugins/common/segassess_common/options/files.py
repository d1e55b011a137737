"""Which files are read, and which of their axes and channels."""

import math
import re
from collections.abc import Mapping
from typing import Any, Literal

from segassess_common.declare import OptionSet, option
from segassess_common.errors import InputError
from segassess_common.options.running import Workers


class FilePattern(OptionSet):
    """Files."""

    file_pattern: str | None = option(
        None,
        title="File pattern",
        help="Use only files named like this, such as *.tif or img_{well:c+}_{field:d+}.tif. Variables pair files.",
    )


class ImageOptions(FilePattern, Workers):
    """Files."""

    gt_pattern: str | None = option(
        None,
        title="Ground-truth pattern",
        help="File pattern for the ground truth alone.",
        needs={"gt_dir", "seg_dir"},
        tag="one_method",
    )
    pred_pattern: str | None = option(
        None,
        title="Prediction pattern",
        help="File pattern for the predicted masks alone.",
        needs={"pred_dir", "seg_dir"},
        tag="one_method",
    )
    int_pattern: str | None = option(
        None, title="Image pattern", help="File pattern for the intensity images alone.", needs={"int_dir"}
    )
    axes: str | None = option(
        None,
        title="Axes",
        help="Axes of stacks that do not name theirs, such as TYX or CYX. Default: a volume, ZYX.",
    )
    channel: tuple[int, ...] = option(
        (),
        title="Image channels",
        help="Channels of the intensity images, from 0, such as 1 or 0,2. Each gets features of its own. Default: all, "
        "with RGB as one grey.",
        low=0,
        needs={"int_dir"},
    )
    mask_channel: int | None = option(
        None,
        title="Mask channel",
        help="Channel of the masks, from 0.",
        low=0,
        needs={"pred_dir", "seg_dir"},
        tag="one_method",
    )
    threshold: float | None = option(
        None,
        title="Probability threshold",
        help="Cut of the predictions that are probability maps, such as 0.5: values above it are foreground.",
        tag="one_method",
    )
    on_error: Literal["stop", "empty", "skip"] = option(
        "stop",
        title="On a bad file",
        help="empty: score a missing or unreadable prediction as an empty mask. "
        "skip: leave the image out for every method.",
    )
    shard: str | None = option(
        None,
        title="Shard",
        help="i/n: only every nth image by sorted name, starting with the ith (from 1).",
        tag="no_effect",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        letters = (self.axes or "YX").upper()
        if len({*letters}) < len(letters) or not {*"YX"} <= {*letters} <= {*"TZYXCS"} or {*"CS"} <= {*letters}:
            raise InputError(
                f"--axes takes Y, X and any of T, Z and C (or S for RGB), each once, such as TYX; not {self.axes!r}."
            )
        if self.threshold is not None and not math.isfinite(self.threshold):
            raise InputError(f"--threshold takes a number, not {self.threshold}.")
        self.shard_slice()

    def idle_options(self) -> dict[str, str]:
        return super().idle_options() | replaced_file_pattern(self.values())

    def shard_slice(self) -> slice:
        """The share of the sorted images that this run takes."""
        found = re.fullmatch(r"(\d+)/(\d+)", self.shard or "1/1")
        if not found or not 1 <= int(found[1]) <= int(found[2]):
            raise InputError(f"--shard takes i/n with i from 1 to n, such as 2/8, not {self.shard!r}.")
        return slice(int(found[1]) - 1, None, int(found[2]))


def replaced_file_pattern(values: Mapping[str, Any]) -> dict[str, str]:
    """``--filePattern`` is idle if each folder that is given has a pattern of its own."""
    own = {"gt_dir": "gt_pattern", "pred_dir": "pred_pattern", "seg_dir": "pred_pattern", "int_dir": "int_pattern"}
    patterns = [values[pattern] for folder, pattern in own.items() if values.get(folder)]
    return {"file_pattern": "leave out a pattern that replaces it"} if patterns and all(patterns) else {}
