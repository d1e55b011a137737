"""Time and memory on the longest and the largest inputs."""

import json

from benchmarks.harness import Bench, Command


def _region(bench: Bench, workload: str, *options: object) -> Command:
    folder = bench.workloads / workload
    return bench.ours("region", "--gtDir", folder / "gt", "--predDir", folder / "unet", *options)


def bench_series(bench: Bench) -> None:
    bench.race("region on .nii.gz, by frames", {name: _region(bench, name) for name in ("series500", "series5000")})


def bench_pieces(bench: Bench) -> None:
    def refused(_: dict[str, str]) -> None:
        assert "separate pieces" in json.loads((bench.scratch / "region.json").read_bytes())["skipped"]["slide"]

    command = _region(bench, "pieces", "--predDir", bench.workloads / "pieces" / "images", "--onError", "skip")
    bench.race("refusing three masks of 26 million pieces", {"region": command}, refused)


def bench_boundary(bench: Bench) -> None:
    commands = {"region": _region(bench, "slide16k"), "region --boundary": _region(bench, "slide16k", "--boundary")}
    bench.race("slide16k", commands)
