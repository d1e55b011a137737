"""What many tests need: running a command, writing masks, and the real data."""

import contextlib
import ctypes
import importlib
import os
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
import tifffile
from typer.testing import CliRunner

from segassess.__main__ import app
from segassess_common.tables.files import read_table

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("SEGASSESS_TEST_DATA", ROOT.parent / "shared" / "data"))
NUCLEI = DATA / "nuclei"
METHODS = ("classical", "unet", "unet-batchnorm", "unet-dice")
MARKUP = "&lt;img&gt;" if sys.platform == "win32" else "<img src=x onerror=alert(2)>"  # that a file can be called

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public test data is not here")


class Run(NamedTuple):
    status: int
    text: str
    out: Path

    def table(self, name):
        return read_table(self.out / f"{name}.csv")


def segassess(stage, out, *arguments, status=0, **options):
    """Run a command in this process. A keyword is an option; a list repeats it."""
    words = [stage, "--outDir", out, *arguments]
    for name, value in options.items():
        for item in value if isinstance(value, list) else [value]:
            words.append(f"--{name}={item}")
    result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return Run(result.exit_code, result.output, Path(out))


def shell_words(command):
    """The words that a program gets from a command, as this system splits it."""
    if sys.platform != "win32":
        return shlex.split(command)
    split, count = ctypes.windll.shell32.CommandLineToArgvW, ctypes.c_int()
    split.restype = ctypes.POINTER(ctypes.c_wchar_p)
    return split(command.strip(), ctypes.byref(count))[: count.value]


def link(path, target):
    """Make a symbolic link, or skip the test."""
    with contextlib.suppress(OSError if sys.platform == "win32" else ()):
        path.symlink_to(target)
    if not path.is_symlink():
        pytest.skip("Windows lets only administrators and developers make links")


def write_images(folder, images, **tiff_options):
    """Write ``{name: array}`` as TIFF files, and return the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, image in images.items():
        tifffile.imwrite(folder / f"{name}.tif", image, **tiff_options)
    return folder


def boxes(*regions, shape=(32, 32), dtype=np.uint16):
    """A label image with one object for each index, such as ``np.s_[4:14, 4:14]``."""
    image = np.zeros(shape, dtype)
    for label, region in enumerate(regions, 1):
        image[region] = label
    return image


def random_pair(seed, shape=(48, 60), count=14):
    """Seeded labels of crowded balls, and a prediction that moves, resizes, drops and invents some."""
    rng = np.random.default_rng(seed)
    grid = np.indices(shape).reshape(len(shape), -1).T
    truth, prediction = np.zeros((2, len(grid)), np.uint16)
    for label in range(1, count + 1):
        centre, radii = rng.random(len(shape)) * shape, rng.uniform(0.8, 8, len(shape))
        moved, resized = centre + rng.normal(0, 1.5, len(shape)), radii * rng.uniform(0.6, 1.4, len(shape))
        if rng.random() < 0.9:
            truth[(((grid - centre) / radii) ** 2).sum(axis=1) < 1] = label
        if rng.random() < 0.9:
            prediction[(((grid - moved) / resized) ** 2).sum(axis=1) < 1] = count + 1 - label
    return truth.reshape(shape), prediction.reshape(shape)


def use_small_windows(monkeypatch, pixels):
    """Make every image span many windows."""
    monkeypatch.setattr(importlib.import_module("segassess_common.images.windows"), "WINDOW_PIXELS", pixels)
