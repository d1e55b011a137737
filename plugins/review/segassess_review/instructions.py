"""What the command prints after it has drawn windows: what to do with them, and the command that scores them."""

from typing import Any

from segassess_common.cli.board import printable
from segassess_common.declare import options_of
from segassess_common.drawn.finding import CHECKED
from segassess_common.drawn.names import CROPS, FOLDER, LABELS, QUPATH
from segassess_common.options import Intensities, MaskOptions, Predictions, SmallestObject
from segassess_common.shell import command_text
from segassess_review.windows import Windows


def instructions(windows: Windows, arguments: Any) -> str:
    if not (count := len(windows.table)):
        return "Every window has been drawn already."
    out, objects = arguments.out_dir, windows.table["objects"]
    folder = out / FOLDER
    scoring = [
        "segassess",
        "run",
        *_words("--gtDir", folder),
        *_reading(arguments),
        *_words("--outDir", out / "scores"),
    ]
    empty = f"; {(objects == 0).sum():,} seem empty, and need only a look" if (objects == 0).any() else ""
    lines = [
        f"{count:,} of the {windows.drafts[0].window.total:,} windows, with about {objects.sum():,} objects{empty}.",
        "Correct them in the order of their numbers. You may stop after any, but not skip one.",
        f"- Fiji, napari, Cellpose: open an image of {out / CROPS} with its draft in {out / LABELS}, correct the draft "
        f"and save it. Save it also if it was right, or move it into a subfolder called {CHECKED}.",
    ]
    if any(name.startswith(QUPATH) for name in windows.files):
        lines.append(
            f"- QuPath: import a file of {out / QUPATH} on its image, correct the outlines in a box and delete the "
            f"tab in its corner. Export all objects as GeoJSON into {folder}."
        )
    lines += [
        "Then score the methods:",
        f"  {command_text(scoring)}",
        f"For more windows, run this again with {command_text(_words('--answers', folder))}.",
    ]
    return "\n".join(map(printable, lines))


def _reading(arguments: Any) -> list[str]:
    """The options that say what the images and masks are, so that `run` reads them alike."""
    parts = (Intensities, Predictions, MaskOptions, SmallestObject)
    words = []
    for declared in {declared.name: declared for part in parts for declared in options_of(part)}.values():
        value = getattr(arguments, declared.name)
        if value != declared.default and declared.name != "workers":
            for item in value if declared.many else [value]:
                words += _words(declared.flag, item)
    return words


def _words(flag: str, value: object) -> list[str]:
    return [f"{flag}={value}"] if str(value).startswith("-") else [flag, str(value)]
