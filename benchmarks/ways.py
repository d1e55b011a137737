"""One job as a command line for each interface."""

import json
import os
import sys
from pathlib import Path

from benchmarks.harness import Command

PLUGINS = Path(__file__).parents[1] / "plugins"
PROGRAMS = Path(sys.executable).parent

Job = dict[str, object]  # a stage's options, each with its value or a list of them


def _words(job: Job) -> list[object]:
    listed = ((key, value if isinstance(value, list) else [value]) for key, value in job.items())
    pairs = ((f"--{key}", value) for key, values in listed for value in values)
    return [word for pair in pairs for word in pair if word is not True]


def _plugin(stage: str) -> Path:
    return PLUGINS / ("pipeline" if stage == "run" else stage)


def command(stage: str, job: Job, out: Path) -> Command:
    return [PROGRAMS / "segassess", stage, *_words(job), "--outDir", out]


def docker(stage: str, job: Job, out: Path) -> Command:
    image = json.loads((_plugin(stage) / "plugin.json").read_bytes())["containerId"]
    words = [*_words(job), "--outDir", out]
    mounts = [f"--volume={word}:{word}" for word in words if isinstance(word, Path)]
    return ["docker", "run", "--rm", "--pull=never", "--read-only", f"--user={os.getuid()}", *mounts, image, *words]


def cwltool(stage: str, job: Job, out: Path, containers: str = "--no-container") -> Command:
    def described(value: object) -> object:
        return {"class": "Directory", "path": str(value)} if isinstance(value, Path) else value

    (tool,) = _plugin(stage).glob("*.cwl")
    (job_file := out.with_suffix(".json")).write_text(json.dumps(job | {"workers": os.cpu_count()}, default=described))
    path = f"PATH={PROGRAMS}{os.pathsep}{os.environ['PATH']}"
    return ["env", path, "cwltool", "--quiet", containers, "--outdir", out, tool, job_file]


def cwltool_with_containers(stage: str, job: Job, out: Path) -> Command:
    return cwltool(stage, job, out, "--disable-pull")
