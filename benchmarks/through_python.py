"""``through_python.py STAGE WORKLOAD CANDIDATES OUT`` does a stage's job as a script would, an image at a time."""

import sys
from pathlib import Path

import tifffile

import segassess

stage, workload, candidates, out = sys.argv[1], *map(Path, sys.argv[2:])


def read(folder, name):
    return tifffile.imread(workload / folder / name)


def masks(name):
    return [read(folder, name) for folder in candidates.iterdir() if folder.is_dir()]


CALLS = {
    "pixel": lambda name: segassess.pixel_metrics(read("gt", name), read("unet", name)),
    "region": lambda name: segassess.region_metrics(read("gt", name), read("unet", name)),
    "features": lambda name: segassess.measure(read("unet", name), read("images", name)),
    "threshold": lambda name: [
        segassess.threshold(image, algorithm)
        for image in [read("images", name)]
        for algorithm in ("otsu", "mean", "triangle")
    ],
    "cleanup": lambda name: segassess.cleanup(read("unet", name), dilate=1),
    "parseg": lambda name: segassess.parseg(read("images", name), masks(name)),
    "consensus": lambda name: segassess.staple(masks(name)),
}

if stage == "run":
    segassess.evaluate(workload / "gt", workload / "unet", intensity=workload / "images").write(out)
else:
    for path in sorted((workload / "gt").iterdir()):
        CALLS[stage](path.name)
