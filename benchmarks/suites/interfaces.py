"""Every stage through every interface: the command, Python, cwltool and containers.

Set SEGASSESS_IMAGES once build-all.sh has built the images, to time those too.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from benchmarks.harness import Bench, Command

PLUGINS = Path(__file__).parents[2] / "plugins"
PROGRAMS = Path(sys.executable).parent
THROUGH_PYTHON = Path(__file__).parents[1] / "through_python.py"
IN_PYTHON = ("pixel", "region", "features", "threshold", "cleanup", "parseg", "consensus", "run")
CANDIDATES = ("otsu", "mean", "triangle")

Job = dict[str, object]  # a stage's options, each with its value or a list of them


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
    subprocess.run(list(map(str, _command("features", truth, done / "truth"))), check=True, capture_output=True)
    for stage, job in _jobs(folder, done).items():
        _every_way(bench, stage, job, folder)


def _every_way(bench: Bench, stage: str, job: Job, folder: Path) -> None:
    ways = {"command": _command, "cwltool": _cwltool}
    if "SEGASSESS_IMAGES" in os.environ:
        ways |= {"docker run": _docker, "cwltool with containers": _cwltool_with_containers}
    outs = {name: bench.scratch / name.replace(" ", "_") / stage for name in ways}
    for out in outs.values():
        out.mkdir(parents=True)
    commands = {name: way(stage, job, outs[name]) for name, way in ways.items()}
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


def _words(job: Job) -> list[object]:
    listed = ((key, value if isinstance(value, list) else [value]) for key, value in job.items())
    return [word for key, values in listed for value in values for word in (f"--{key}", value)]


def _plugin(stage: str) -> Path:
    return PLUGINS / ("pipeline" if stage == "run" else stage)


def _command(stage: str, job: Job, out: Path) -> Command:
    return [PROGRAMS / "segassess", stage, *_words(job), "--outDir", out]


def _docker(stage: str, job: Job, out: Path) -> Command:
    image = json.loads((_plugin(stage) / "plugin.json").read_bytes())["containerId"]
    words = [*_words(job), "--outDir", out]
    mounts = [f"--volume={word}:{word}" for word in words if isinstance(word, Path)]
    return ["docker", "run", "--rm", "--pull=never", "--read-only", f"--user={os.getuid()}", *mounts, image, *words]


def _cwltool(stage: str, job: Job, out: Path, containers: str = "--no-container") -> Command:
    def described(value: object) -> object:
        return {"class": "Directory", "path": str(value)} if isinstance(value, Path) else value

    (tool,) = _plugin(stage).glob("*.cwl")
    (job_file := out.with_suffix(".json")).write_text(json.dumps(job | {"workers": os.cpu_count()}, default=described))
    path = f"PATH={PROGRAMS}{os.pathsep}{os.environ['PATH']}"
    return ["env", path, "cwltool", "--quiet", containers, "--outdir", out, tool, job_file]


def _cwltool_with_containers(stage: str, job: Job, out: Path) -> Command:
    return _cwltool(stage, job, out, "--disable-pull")
