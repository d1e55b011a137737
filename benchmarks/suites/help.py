"""What ``--help`` costs."""

import sys
from pathlib import Path

from benchmarks.harness import Bench

PROGRAMS = Path(sys.executable).parent


def bench_help(bench: Bench) -> None:
    commands = {"import typer, rich": [sys.executable, "-c", "import typer, rich"]}
    for words in (["--help"], ["run", "--help"], ["region", "--help"]):
        commands[" ".join(words)] = [PROGRAMS / "segassess", *words]
    bench.race("Help", commands)
