"""Runs the plugins as WIPP and the CWL runners do, and compares what they write."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
import tifffile
from polars.testing import assert_frame_equal

from segassess_common.tables.files import read_table
from tests.support import METHODS, NUCLEI, ROOT, segassess

EXAMPLE = ROOT / "workflows" / "example"
PLUGINS = sorted(path.parent.name for path in ROOT.glob("plugins/*/plugin.json"))
CWLTOOL = [sys.executable, "-m", "cwltool.main", "--disable-color"]  # the package itself exits with 0 on failure

needs_cwltool = pytest.mark.skipif(sys.platform == "win32", reason="cwltool does not run on Windows")
needs_images = pytest.mark.skipif("SEGASSESS_IMAGES" not in os.environ, reason="run tools/check-platforms.sh")


class Scene(NamedTuple):
    gt: Path
    images: Path
    methods: dict[str, Path]

    def options(self, *, truth=True, masks=True):
        """Its folders, under the names of their options."""
        given = {"intDir": self.images} | ({"gtDir": self.gt} if truth else {})
        return given | ({"predDir": list(self.methods.values()), "method": list(self.methods)} if masks else {})


# A shell, a path, a CWL expression or an option would each make something else of these names.
AWKWARD = Scene(EXAMPLE / "gt", EXAMPLE / "images", {"../$(a) 'b'; ü": EXAMPLE / "shrunk", "--c,d": EXAMPLE / "patchy"})
REAL = Scene(NUCLEI / "gt", NUCLEI / "images", {method: NUCLEI / method for method in METHODS})


def manifest(plugin):
    return json.loads((ROOT / "plugins" / plugin / "plugin.json").read_bytes())


def environment(**variables):
    """Ours, in which a runner finds this Python's `segassess`."""
    return os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"} | variables


def execute(command, status=0, **settings):
    settings.setdefault("env", environment())
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **settings)
    assert done.returncode == status, done.stdout[-3000:] + done.stderr[-6000:]
    return done


def cwltest(runner, option, **settings):
    suite = ["--test", ROOT / "cwl" / "tests.yml", "--tool", runner, "--timeout", 3600]
    return execute([sys.executable, "-m", "cwltest", *suite, "--", option], **settings).stderr


def write_job(path, options):
    def described(folder):
        return {"class": "Directory" if folder.is_dir() else "File", "location": folder.as_uri()}

    path.write_text(json.dumps(options, default=described))
    return path


def run_workflow(runner, name, folder, options, **settings):
    """The output folder and the runner's log."""
    job = write_job(folder / "job.json", options)
    out = folder / "workflow"
    log = execute([*runner, "--outdir", out, ROOT / "workflows" / f"{name}.cwl", job], **settings).stderr
    for table in out.glob("candidates/*.csv"):  # `run` has it at the top
        table.rename(out / table.name)
    return out, log


def run_directly(folder, options):
    return segassess(
        "run", folder / "direct", **{name: value for name, value in options.items() if name != "shards"}
    ).out


def assert_same_tables(found, expected):
    """But for floats' last digits: a runner's steps and an image may get other BLAS kernels than this process."""
    names = {path.name for path in expected.glob("*.csv")}
    assert {path.name for path in found.glob("*.csv")} == names
    for name in names:
        assert_frame_equal(read_table(found / name), read_table(expected / name), rel_tol=1e-9, abs_tol=1e-10)
    return names


def assert_same_masks(found, expected):
    names = sorted(path.relative_to(expected) for path in expected.rglob("*.tif"))
    assert sorted(path.relative_to(found) for path in found.rglob("*.tif")) == names
    for name in names:
        assert np.array_equal(tifffile.imread(found / name), tifffile.imread(expected / name)), name
    return names
