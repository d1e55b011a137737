"""Every stage through every interface: the command, Python, cwltool and containers.

Set SEGASSESS_IMAGES once build-all.sh has built the images, to time those too.
"""

import os
import subprocess
import sys
from pathlib import Path

from benchmarks import ways
from benchmarks.harness import Bench
from benchmarks.ways import Job

THROUGH_PYTHON = Path(__file__).parents[1] / "through_python.py"
IN_PYTHON = ("pixel", "region", "features", "threshold", "cleanup", "parseg", "consensus", "run")
CANDIDATES = ("otsu", "mean", "triangle")


def bench_tiny(bench: Bench) -> None:
    _every_stage(bench, "one_field")


def bench_plate(bench: Bench) -> None:
    _every_stage(bench, "plate1k")


def bench_slide(bench: Bench) -> None:
    _every_stage(bench, "slide4k")


def _jobs(workload: Path, done: Path) -> dict[str, Job]:
    """In an order in which each finds its inputs below `done`."""
    gt, unet, images = (workload / name for name in ("gt", "unet", "images"))
    pair = {"gtDir": gt, "predDir": [unet]}
    results = {"results": [done / stage for stage in ("pixel", "region", "histogram")]}
    candidates = {"intDir": images, "predDir": [done / "threshold" / name for name in CANDIDATES]}
    return {
        "pixel": pair,
        "region": pair,
        "features": {"segDir": unet, "intDir": images},
        "histogram": {"gtDir": done / "truth", "predDir": [done / "features"]},
        "gather": {"results": [done / stage for stage in ("pixel", "region", "features")]},
        "selection": results,
        "compare": results,
        "report": pair | {"intDir": images, "results": [*results["results"], done / "selection", done / "compare"]},
        "threshold": {"intDir": images, "algorithm": ",".join(CANDIDATES)},
        "cleanup": {"segDir": unet, "dilate": 1},
        "parseg": candidates,
        "consensus": candidates,
        "recommend": candidates | {"results": [done / "parseg", done / "consensus"]},
        "run": pair | {"intDir": images},
    }


def _every_stage(bench: Bench, workload: str) -> None:
    folder, done = (bench.workloads / workload).resolve(), bench.scratch / "command"
    truth = {"segDir": folder / "gt", "intDir": folder / "images", "method": "ground_truth"}
    subprocess.run(list(map(str, ways.command("features", truth, done / "truth"))), check=True, capture_output=True)
    for stage, job in _jobs(folder, done).items():
        _every_way(bench, stage, job, folder)


def _every_way(bench: Bench, stage: str, job: Job, folder: Path) -> None:
    tried = {"command": ways.command, "cwltool": ways.cwltool}
    if "SEGASSESS_IMAGES" in os.environ:
        tried |= {"docker run": ways.docker, "cwltool with containers": ways.cwltool_with_containers}
    outs = {name: bench.scratch / name.replace(" ", "_") / stage for name in tried}
    for out in outs.values():
        out.mkdir(parents=True)
    commands = {name: way(stage, job, outs[name]) for name, way in tried.items()}
    if stage in IN_PYTHON:
        candidates = bench.scratch / "command" / "threshold"
        commands["Python"] = [sys.executable, THROUGH_PYTHON, stage, folder, candidates, bench.scratch / "python"]

    def agree(printed: dict[str, str]) -> None:
        first, *others = map(_products, outs.values())
        assert first
        assert all(other == first for other in others), stage

    bench.race(f"{stage} on {folder.name}", commands, agree)


def _products(out: Path) -> list[bytes]:
    """The tables, and the names of the masks and pages, whose bytes hold identifiers and paths."""
    files = (path for path in out.rglob("*") if path.suffix in (".csv", ".tif", ".html"))
    return sorted(path.read_bytes() if path.suffix == ".csv" else path.name.encode() for path in files)
