"""Each kind of study through the command, Python and cwltool, as the input grows tenfold."""

import json
import sys
from pathlib import Path

import numpy as np
import tifffile

from benchmarks import ways
from benchmarks.harness import Bench
from benchmarks.make_workloads import FIELD, LAYERS
from benchmarks.ways import Job

IN_PYTHON = Path(__file__).parents[1] / "study_in_python.py"
COPIES = {"gt2": "gt", "unet2": "unet"}  # further annotators and methods


def bench_plates(bench: Bench) -> None:
    for count in (30, 300, 3000):
        folder = _linked(bench, "plate3k", count)
        _write_typed(folder)
        typed = {"gtDir": [folder / "typed_gt"], "predDir": [folder / "typed_unet"]}
        _every_study(bench, f"{count} fields", _studies(folder, FIELD) | {"typed objects": ("run", typed)})


def bench_slides(bench: Bench) -> None:
    for side in (4, 16):
        _every_study(bench, f"slide{side}k", _studies(_linked(bench, f"slide{side}k", 1), 1024 * side))


def _linked(bench: Bench, workload: str, count: int) -> Path:
    """The first `count` images of a workload."""
    folder = bench.scratch / f"{workload}-{count}"
    for name, layer in ({layer: layer for layer in LAYERS} | COPIES).items():
        (folder / name).mkdir(parents=True)
        for path in sorted((bench.workloads / workload / layer).resolve().iterdir())[:count]:
            (folder / name / path.name).symlink_to(path)
    return folder


def _write_typed(folder: Path) -> None:
    """CoNIC's arrays, with six types."""
    for layer in ("gt", "unet"):
        labels = np.array([tifffile.imread(path) for path in sorted((folder / layer).iterdir())], np.uint16)
        (folder / f"typed_{layer}").mkdir()
        np.save(folder / f"typed_{layer}" / "labels.npy", np.stack([labels, (labels % 6 + 1) * (labels > 0)], axis=-1))


def _write_regions(folder: Path, side: int) -> None:
    """Four squares that cover a quarter of each image."""
    corners = [(x, y) for x in (side // 8, side * 5 // 8) for y in (side // 8, side * 5 // 8)]
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]) * side // 4
    outlines = [{"type": "Polygon", "coordinates": [(square + corner).tolist()]} for corner in corners]
    text = json.dumps([{"type": "Feature", "geometry": each} for each in outlines])
    (folder / "regions").mkdir()
    for image in (folder / "gt").iterdir():
        (folder / "regions" / image.name.replace(".ome.tif", ".geojson")).write_text(text)


def _studies(folder: Path, side: int) -> dict[str, tuple[str, Job]]:
    _write_regions(folder, side)
    masks = {"intDir": folder / "images", "predDir": [folder / name for name in ("unet", "unet2", "gt2")]}
    plain = masks | {"gtDir": [folder / "gt"]}
    return {
        "three methods": ("run", plain),
        "two primary metrics": ("run", plain | {"primary": ["pixel:f1", "region:pq"]}),
        "regions": ("run", plain | {"regionDir": folder / "regions"}),
        "three annotators": (
            "run",
            plain | {"gtDir": [folder / name for name in ("gt", "gt2", "unet2")], "predDir": [folder / "unet"]},
        ),
        "saved errors": ("run", plain | {"saveErrors": True}),
        "saved figures": ("run", plain | {"saveFigures": True}),
        "questions": ("review", masks),
        "windows to annotate": ("review", masks | {"ask": "regions"}),
        "fusion of objects": ("consensus", {"predDir": masks["predDir"]}),
    }


def _every_study(bench: Bench, size: str, studies: dict[str, tuple[str, Job]]) -> None:
    for title, (stage, job) in studies.items():
        outs = {way: bench.scratch / size / title / way for way in ("command", "Python", "cwltool")}
        for out in outs.values():
            out.mkdir(parents=True)
        commands = {
            "command": ways.command(stage, job, outs["command"]),
            "Python": [sys.executable, IN_PYTHON, stage, json.dumps(job, default=str), outs["Python"]],
            "cwltool": ways.cwltool(stage, job, outs["cwltool"]),
        }
        bench.race(f"{title}, {size}", commands)
