"""Compiles the kernels into the image, by running every stage on each common kind of input.

Numba compiles a kernel anew for each pixel type. One that is missing here still works, after a wait in every run.
"""

import itertools
import json
import tempfile
from pathlib import Path

import numpy as np
import tifffile
from PIL import Image

from segassess.__main__ import app

MASK_TYPES = (np.uint8, np.uint16, np.int32, np.uint32, np.int64, np.uint64, np.int16, np.float32, np.float64, bool)
IMAGE_TYPES = (np.uint8, np.uint16, np.float32, np.float64, np.int16)
PLANE, VOLUME, SLIDE = (48, 60), (12, 24, 36), (2100, 2300)
CLEAN_UP = ("--fillHoles", "--erode=1", "--dilate=1", "--removeBelow=4", "--clearBorder")


def scene(shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Boxes on a grid, a prediction that splits and merges them, and an image."""
    truth = np.zeros(shape, np.uint8)
    for label, corner in enumerate(itertools.product(*(range(2, size - 8, max(12, size // 4)) for size in shape)), 1):
        truth[tuple(slice(start, start + max(8, size // 5)) for start, size in zip(corner, shape, strict=True))] = label
    prediction = np.roll(truth, 1, -1)
    prediction[prediction == 2] = 1
    prediction[..., 4:6][prediction[..., 4:6] > 0] += 100
    return (
        truth,
        prediction,
        np.random.default_rng(0).integers(10, 60, shape, np.uint8) + 60 * (truth > 0).astype(np.uint8),
    )


def run(arrays: dict[str, np.ndarray], *commands: tuple[str, ...], png: bool = False, **storage: object) -> None:
    """Run each command on `arrays`, which are named by their options."""
    with tempfile.TemporaryDirectory() as scratch:
        files = {name: Path(scratch, name + (".png" if png else ".tif")) for name in arrays}
        for name, array in arrays.items():
            if png:
                Image.fromarray(array).save(files[name])
            else:
                tifffile.imwrite(files[name], array, photometric="minisblack", **storage)
        for index, command in enumerate(commands):
            inputs = [f"--{name}={file}" for name, file in files.items()]
            if app([*command, *inputs, f"--outDir={scratch}/{index}", "--quiet"], standalone_mode=False):
                raise SystemExit(f"segassess {' '.join(command)} failed.")


def masks(truth: np.ndarray, prediction: np.ndarray, **storage: object) -> None:
    pair = {"gtDir": truth, "predDir": prediction}
    run(
        pair,
        ("pixel",),
        ("region", "--boundary"),
        ("region", "--match=iou", "--ignoreLabel=3", "--dropBorder"),
        **storage,
    )
    run({"segDir": truth}, ("features", "--features=all"), ("cleanup", *CLEAN_UP), **storage)
    run({"predDir": truth, "predDir2": prediction, "predDir3": truth}, ("consensus",), **storage)


def images(truth: np.ndarray, image: np.ndarray, **storage: object) -> None:
    run({"segDir": truth, "intDir": image}, ("features", "--features=all"), **storage)
    run({"intDir": image}, ("threshold",), **storage)
    run({"intDir": image, "predDir": truth}, ("parseg",), **storage)
    run({"intDir": image, "predDir": truth, "predDir2": truth}, ("review", "--questions=9"), **storage)


def outlines(prediction: np.ndarray) -> None:
    rings = [[[x, 2], [x + 10, 2], [x + 10, 12], [x, 12]] for x in (2, 11, 16)]  # a shared rim, and an overlap
    polygons = [{"type": "Polygon", "coordinates": [ring]} for ring in rings]
    with tempfile.TemporaryDirectory() as scratch:
        truth = Path(scratch, "truth.geojson")
        truth.write_text(json.dumps(polygons))
        run({"predDir": prediction}, ("region", f"--gtDir={truth}", "--boundary"))


def coco() -> None:
    """Every kind of segmentation, overlapping; in one window and in several."""
    for side in (40, 1100):
        rle = {"size": [side, side], "counts": [0, 5 * side, (side - 5) * side]}
        kinds = [[[2, 2, 12, 2, 12, 12]], rle, *[{"size": [40, 40], "counts": "0X6h[1"}] * (side == 40)]
        found = [{"image_id": 1, "category_id": 1, "segmentation": kind, "score": 1} for kind in kinds]
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch, "truth.json")
            file.write_text(json.dumps({"images": [{"id": 1, "height": side, "width": side}], "annotations": found}))
            run({}, ("run", f"--gtDir={file}", f"--predDir={file}", "--boundary"))


def main() -> None:
    for shape in (PLANE, VOLUME):
        truth, prediction, image = scene(shape)
        for kind in MASK_TYPES:
            masks(truth.astype(kind), prediction.astype(kind))
        for kind in IMAGE_TYPES:
            images(truth.astype(np.uint16), image.astype(kind))
    truth, prediction, image = scene(PLANE)
    for kind in (np.uint8, np.uint16):
        masks(truth.astype(kind), prediction.astype(kind), png=True)
        images(truth.astype(kind), image.astype(kind), png=True)
    outlines(prediction)
    coco()
    images(truth, np.dstack([image, image // 2, 255 - image]), png=True)
    classes = {"gtDir": truth % 3, "predDir": prediction % 3, "intDir": image}
    run(classes, ("run", "--inputClasses=2", "--saveFigures", *CLEAN_UP))  # figures make matplotlib list its fonts
    frayed = truth * (np.random.default_rng(0).random(truth.shape) < 0.9)  # with holes and several parts
    run({"gtDir": truth, "predDir": frayed.astype(truth.dtype)}, ("run", "--saveErrors"))
    truth, prediction, image = scene(SLIDE)
    storage = {"tile": (1024, 1024), "compression": "zlib"}
    run({"gtDir": truth, "predDir": prediction, "intDir": image}, ("run", "--boundary", *CLEAN_UP), **storage)
    run({"intDir": image}, ("run", *CLEAN_UP), **storage)


if __name__ == "__main__":
    main()
