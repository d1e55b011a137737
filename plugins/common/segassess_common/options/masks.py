"""What masks mean, and which of their pixels and objects count."""

from pathlib import Path
from typing import Literal

from segassess_common.class_definitions import Definition, definitions_of
from segassess_common.declare import OptionSet, option
from segassess_common.errors import InputError
from segassess_common.images.kinds import KINDS, MASK_TYPES
from segassess_common.options.files import ImageOptions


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
