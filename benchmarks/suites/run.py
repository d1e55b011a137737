"""The whole run, beside the stages that it cannot do without."""

import sys

from benchmarks.harness import Bench


def bench_without_truth(bench: Bench) -> None:
    images = bench.workloads / "plate200" / "images"
    bench.race("plate200, no ground truth", {s: bench.ours(s, "--intDir", images) for s in ("threshold", "run")})


def bench_without_forks(bench: Bench) -> None:
    folder = bench.workloads / "plate3k"
    run = bench.ours("run", "--gtDir", folder / "gt", "--predDir", folder / "unet", "--intDir", folder / "images")
    bench.race(
        "run on plate3k", {"forks": run, "no forks": [sys.executable, "-m", "benchmarks.without_forks", *run[1:]]}
    )


def bench_noise(bench: Bench) -> None:
    truth, noise, images = (bench.workloads / "noise" / layer for layer in ("gt", "unet", "images"))
    commands = {
        "run": bench.ours("run", "--gtDir", truth, "--predDir", noise, "--intDir", images),
        "region": bench.ours("region", "--gtDir", truth, "--predDir", noise),
        "features": bench.ours("features", "--segDir", noise, "--intDir", images),
    }
    run, *stages = (timing.seconds for timing in bench.race("30% noise on 4096²", commands).values())
    print(f"  run takes {run / sum(stages):.2f} × the other two together")
