"""The options that several stages share."""

import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from segassess_common.class_definitions import Definition, definitions_of
from segassess_common.declare import OptionSet, option
from segassess_common.errors import InputError
from segassess_common.images.kinds import KINDS, MASK_TYPES


class Output(OptionSet):
    """Output."""

    out_dir: Path = option(title="Results", help="Folder for the results.", wipp="csvCollection")
    table_format: Literal["csv", "parquet", "arrow"] = option(
        "csv", title="Table format", help="File format of the tables.", env="POLUS_TAB_EXT", tag="no_effect"
    )
    preview: bool = option(
        False, title="Preview", help="Write only preview.json, the files that a run would write.", tag="no_effect"
    )
    quiet: bool = option(False, title="Quiet", help="Print only warnings and errors.", tag="no_effect")


SEVERAL_ANNOTATORS = "repeat for each annotator, or give a pattern such as 'expert*'."


class AnnotatorNames(OptionSet):
    """Input."""

    annotator: tuple[str, ...] = option(
        (),
        title="Annotator name",
        help="With several --gtDir, the name of each, in their order. Default: the folder's name.",
        slots=True,
        tag="no_effect",
    )


class GroundTruth(AnnotatorNames):
    """Input."""

    gt_dir: tuple[Path, ...] = option(
        title="Ground truth", help=f"Folder of ground-truth masks; {SEVERAL_ANNOTATORS}", wipp="collection", slots=True
    )


class MethodNames(OptionSet):
    """Input."""

    method: tuple[str, ...] = option(
        (),
        title="Method name",
        help="Name of each method, in the order of the folders. Default: the folder's name.",
        slots=True,
        tag="no_effect",
    )


class Predictions(MethodNames):
    """Input."""

    pred_dir: tuple[Path, ...] = option(
        title="Predictions",
        help="Folder of one method's masks; repeat for each method, or give a pattern such as 'runs/*'.",
        wipp="collection",
        slots=True,
    )


class Intensities(OptionSet):
    """Input."""

    int_dir: Path = option(title="Images", help="Folder of intensity images.", wipp="collection")


class Canvases(OptionSet):
    """Input."""

    int_dir: Path | None = option(
        None,
        title="Images",
        help="Folder of the images that were segmented. Only their headers are read: outlines need their size.",
        wipp="collection",
    )


class ResultFolders(OptionSet):
    """Input."""

    results: tuple[Path, ...] = option(
        title="Results of other stages",
        help="Folder that another stage wrote; repeat for several.",
        wipp="csvCollection",
        slots=True,
    )


class Workers(OptionSet):
    """Running."""

    workers: int | None = option(
        None, title="Workers", help="Cores to use. Default: all that this process may use.", low=1, tag="no_effect"
    )


class Seed(OptionSet):
    """Running."""

    seed: int = option(0, title="Seed", help="Seed of all random choices.", low=0)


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


class MaskOptions(ImageOptions):
    """Masks."""

    mask_type: str = option(
        "auto",
        title="Mask type",
        help="".join(f"{name}: {KINDS[name].help}. " for name in MASK_TYPES)
        + "For one folder alone: cellpose=binary,ground_truth=labels.",
        tag="by_folder",
    )
    background_label: str | None = option(
        None,
        title="Background label",
        help="The value of the masks' background, such as 255; for one folder alone, ilastik=2. Default: 0, or from "
        "the evidence.",
        tag="by_folder",
    )
    class_pattern: str | None = option(
        None,
        title="Class maps",
        help="Files beside the instance maps that give their objects' types, such as *_class.png or classes/*. For "
        "one folder alone: ground_truth=*_type.png.",
        tag="by_folder",
    )
    input_classes: int = option(
        1, title="Number of classes", help="Above 1, non-zero values are classes: at most this many.", low=1
    )
    classes: tuple[str | int, ...] = option(
        (),
        title="Classes",
        help="Values or types that are classes, such as 1,2,7. With names, unions and 0: liver=1,core=1+3,stroma=0.",
    )

    @property
    def definitions(self) -> tuple[Definition, ...]:
        return definitions_of(self.classes)

    @property
    def class_values(self) -> set[int]:
        """The numbers that ``--classes`` mentions."""
        return {member for each in self.definitions for member in each.members if isinstance(member, int)}

    @property
    def has_classes(self) -> bool:
        return self.input_classes > 1 or bool(self.classes)

    def idle_options(self) -> dict[str, str]:
        return super().idle_options() | ({"input_classes": "leave out --classes"} if self.classes else {})

    def kind_for(self, folder: str) -> str:
        """What the user has said that a folder's values are, or else "auto"."""
        kinds = by_folder(self.mask_type)
        return "classes" if self.has_classes else kinds.get(folder) or kinds.get("", "auto")

    def class_pattern_for(self, folder: str) -> str | None:
        patterns = by_folder(self.class_pattern)
        return patterns.get(folder) or patterns.get("")

    def background_for(self, folder: str) -> int | None:
        values = by_folder(self.background_label)
        value = values.get(folder) or values.get("")
        return None if value is None else int(value)

    def __post_init__(self) -> None:
        super().__post_init__()
        if wrong := set(by_folder(self.mask_type).values()) - set(MASK_TYPES):
            raise InputError(f"--maskType must be one of {', '.join(MASK_TYPES)}, not {wrong.pop()!r}.")
        if not all(value.isdecimal() and int(value) < 2**63 for value in by_folder(self.background_label).values()):
            raise InputError(f"--backgroundLabel takes a whole number from 0, not {self.background_label!r}.")
        if self.has_classes and self.mask_type != "auto":
            raise InputError(f"--maskType {self.mask_type} contradicts --inputClasses and --classes: drop one.")
        if self.has_classes and self.threshold is not None:
            raise InputError(
                "--threshold makes a mask binary, so it cannot hold classes. Save each pixel's most probable class "
                "instead, and leave it out."
            )
        if 0 in self.class_values and self.background_for("ground_truth"):
            raise InputError(
                "--backgroundLabel would change what 0 means in --classes. Leave it out: values that are in no class "
                "count as background."
            )


def by_folder(text: str | None) -> dict[str, str]:
    """The values in ``a=1,b=2`` by their folder. One that names no folder is under "", and serves all the others."""
    values: dict[str, str] = {}
    for entry in text.split(",") if text else ():
        name, _, value = map(str.strip, entry.rpartition("="))
        if values.setdefault(name, value) != value:
            raise InputError(f"{text} gives {name or 'the folders'} two values, {values[name]} and {value}. Keep one.")
    return values


class SmallestObject(OptionSet):
    """Masks."""

    min_area: int = option(
        3,
        title="Smallest object",
        help="Objects of fewer pixels are not matched or measured.",
        low=0,
        needs={"match", "features", "ask"},
        tag="matching",
    )


class ScanOptions(MaskOptions, SmallestObject):
    """Masks."""

    ignore_label: int | None = option(
        None, title="Ignored label", help="Ground-truth value of pixels that count nowhere."
    )
    ignore_dir: Path | None = option(
        None,
        title="Ignored areas",
        help="Folder of masks whose non-zero pixels count nowhere.",
        wipp="collection",
    )
    region_dir: Path | None = option(
        None,
        title="Annotated regions",
        help="Folder of masks or outlines that say where the ground truth is complete. Only those regions are scored.",
        wipp="collection",
    )
    ignore_types: bool = option(
        False, title="Ignore types", help="Score all objects as one class, even if the files give them types."
    )
    gt_coverage: Literal["auto", "complete", "partial"] = option(
        "auto",
        title="Ground-truth coverage",
        help="partial: only some objects are annotated, so predictions that lie on none do not count. auto: partial "
        "for the Cell Tracking Challenge's man_seg files.",
    )
    drop_border: bool = option(
        False,
        title="Drop border objects",
        help="Leave out objects that the image's edge cuts.",
        needs={"match", "features"},
        tag="matching",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.ignore_types and self.has_classes:
            raise InputError("--ignoreTypes contradicts --inputClasses and --classes: drop one.")
        if self.ignore_label == 0 and 0 in self.class_values:
            raise InputError("0 cannot be both in --classes and the --ignoreLabel. Leave out one.")


class Spacing(OptionSet):
    """Masks."""

    spacing: tuple[float, ...] = option(
        (),
        title="Pixel size",
        help="Pixel size as y,x or z,y,x, or one number for all. Default: the file's.",
        ordered=True,
        low=1e-12,
        high=1e12,
        tag="matching",
    )
    distance_unit: Literal["nm", "um", "mm", "cm", "m"] | None = option(
        None,
        title="Unit of distances",
        help="Unit of distances, of --tolerance and of --spacing. Default: the files' own.",
        needs={"boundary", "physical_units", "spacing"},
    )
