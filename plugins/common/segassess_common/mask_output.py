"""Where stages put the masks that they make, and the checks that come before the work."""

import contextlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from segassess_common.declare import OptionSet, input_paths, option
from segassess_common.errors import InputError
from segassess_common.file_names import file_stem
from segassess_common.options import Output
from segassess_common.output import OutputFolder

if TYPE_CHECKING:
    from segassess_common.collection.dataset import Dataset

SUFFIX = ".ome.tif"


class MaskOutput(OptionSet):
    """Output."""

    mask_dir: Path | None = option(
        None, title="Masks", help="Folder for the masks. Default: a subfolder of --outDir.", wipp="collection"
    )


class ImageOutput(Output):
    """Output."""

    out_dir: Path = option(title="Masks", help="Folder for the masks.", wipp="collection")


def mask_file(image: str) -> str:
    return file_stem(image) + SUFFIX


def mask_files(dataset: "Dataset") -> list[str]:
    """The name of each image's mask."""
    return [mask_file(case.name) for case in dataset.cases]


def previewed_masks(arguments: Any, names: Iterable[str], default: str = ".") -> list[str]:
    """The files of `mask_folder`, for ``--preview``: relative to ``--outDir``, or absolute outside it."""
    folder = _inside_output(arguments, default) or arguments.mask_dir.absolute()
    return [(folder / name).as_posix() for name in names]


@contextlib.contextmanager
def mask_folder(
    arguments: Any, output: OutputFolder, dataset: "Dataset", names: list[str], default: str = "."
) -> Iterator[Path]:
    """Where to write the masks called `names`, so that they appear in ``--maskDir`` only if the block ends well.

    `default` is the subfolder of ``--outDir`` to use without that option.
    """
    if not names:
        yield output.path(default)
        return
    check_destination(arguments, dataset, arguments.mask_dir or arguments.out_dir / default, names)
    if inside := _inside_output(arguments, default):
        output.expect((inside / name).as_posix() for name in names)
        yield output.path(inside.as_posix())
    else:
        with output.second_folder(arguments.mask_dir, names) as staged:
            yield staged


def _inside_output(arguments: Any, default: str) -> Path | None:
    if arguments.mask_dir is None:
        return Path(default)
    masks, results = arguments.mask_dir.resolve(), arguments.out_dir.resolve()
    return masks.relative_to(results) if masks.is_relative_to(results) else None


def check_destination(arguments: Any, dataset: "Dataset", folder: Path, names: Iterable[str]) -> None:
    """Refuse masks that would replace an input or land in a folder of inputs."""
    targets = [folder / name for name in names]
    input_folders = {_identity(path) for path in input_paths(arguments) if path.is_dir()}
    for parent in dict.fromkeys(target.parent for target in targets):
        if parent.exists() and _identity(parent) in input_folders:
            raise InputError(f"{parent} is among the inputs, so masks cannot be written there. Choose another folder.")
    if existing := [target for target in targets if target.exists()]:
        sources = {image.source for case in dataset.cases for image in case.images}
        inputs = {_identity(source) for source in sources if Path(source).exists()}
        for target in existing:
            if _identity(target) in inputs:
                raise InputError(f"{target} is among the inputs and would be overwritten. Choose another folder.")


def _identity(path: str | Path) -> tuple[int, int | Path]:
    """The same for every name of a file, whatever links or letter case lead to it."""
    status = Path(path).stat()
    return status.st_dev, status.st_ino or Path(path).resolve()  # some network drives on Windows number no files
