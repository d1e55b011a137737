"""The folders that a stage reads and writes."""

from pathlib import Path
from typing import Literal

from segassess_common.declare import OptionSet, option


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
