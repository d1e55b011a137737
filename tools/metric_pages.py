"""``python -m tools.metric_pages`` fills the generated parts of the metric pages, and draws their pictures."""

import importlib
import math
import re
from pathlib import Path

import numpy as np

import segassess
from segassess_common.metrics import Metric, metrics_of

DOCS = Path(__file__).parent.parent / "docs"
REFERENCE = DOCS / "reference"
LEVELS = ("pixel", "region", "histogram")
SHAPE = (32, 56)
S = np.s_
LEFT, RIGHT, SPECK = S[4:24, 4:20], S[4:24, 20:36], S[5:9, 45:49]
TRUTH = (LEFT, RIGHT, SPECK)
ERRORS = {
    "None": TRUTH,
    "Small object missed": (LEFT, RIGHT),
    "Object invented": (*TRUTH, S[20:28, 43:51]),
    "Split": (S[4:13, 4:20], S[13:24, 4:20], RIGHT, SPECK),
    "Merged": (S[4:24, 4:36], SPECK),
    "Too wide": (S[1:27, 1:20], S[1:27, 20:39], S[4:10, 44:50]),
    "Only dots": (S[12:16, 10:14], S[12:16, 26:30], S[6:8, 46:48]),
}
PIXEL_COLUMNS = ("f1",)
REGION_COLUMNS = ("f1", "f1_iou50", "pq", "seg", "vi_split", "vi_merge", "count_error", "hausdorff")
FILLS = ("#56b4e9", "#e69f00", "#009e73", "#cc79a7")


def generated_files() -> dict[Path, str]:
    references = {level: _reference(level) for level in LEVELS}
    pictures = {DOCS / _picture_name(name): _picture(boxes) for name, boxes in ERRORS.items()}
    return pictures | _filled("metrics.md", references) | _filled("choosing-metrics.md", {"errors": _error_table()})


def _filled(name: str, parts: dict[str, str]) -> dict[Path, str]:
    text = (REFERENCE / name).read_text(encoding="utf-8")
    for marker, part in parts.items():
        before, after = re.split(rf"(?s)(?<=<!-- {marker} -->\n).*(?=<!-- /{marker} -->)", text)
        text = before + part + after
    return {REFERENCE / name: text}


def _table(header: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))


def _reference(level: str) -> str:
    importlib.import_module(f"segassess_{level}.metrics")
    listed = metrics_of("pixel") if level == "region" else {}  # those that both levels have stand once
    ours = [metric for metric in metrics_of(level).values() if metric.built_in and metric.name not in listed]
    rows = [[f"`{m.name}`", m.better or "neither", _range(m), m.meaning.replace("|", r"\|"), m.reference] for m in ours]
    return _table(["Column", "Better", "Range", "Meaning", "Reference"], rows)


def _range(metric: Metric) -> str:
    low, high = (f"{bound:.3g}".replace("-", "−") for bound in metric.bounds)
    return "any" if math.isinf(metric.bounds[0]) else f"{low} up" if high == "inf" else f"{low} to {high}"


def _labels(boxes: tuple) -> np.ndarray:
    labels = np.zeros(SHAPE, np.uint8)
    for label, box in enumerate(boxes, 1):
        labels[box] = label
    return labels


def _scores(boxes: tuple) -> list[float]:
    masks = _labels(TRUTH), _labels(boxes)
    pixel, region = segassess.pixel_metrics(*masks), segassess.region_metrics(*masks, boundary=True)
    return [*(pixel[name] for name in PIXEL_COLUMNS), *(region[name] for name in REGION_COLUMNS)]


def _error_table() -> str:
    rows = []
    for name, boxes in ERRORS.items():
        cells = [
            f"{value:.2g}" if abs(value - perfect) < 0.05 else f"**{value:.2g}**"
            for value, perfect in zip(_scores(boxes), _scores(TRUTH), strict=True)
        ]
        rows.append([name, f"![{name}](../{_picture_name(name)})", *cells])
    return _table(["Error", "", *(f"pixel `{c}`" for c in PIXEL_COLUMNS), *(f"`{c}`" for c in REGION_COLUMNS)], rows)


def _picture_name(error: str) -> str:
    return f"images/error-{error.lower().replace(' ', '-')}.svg"


def _picture(boxes: tuple) -> str:
    def rectangle(box: tuple[slice, slice], style: str) -> str:
        rows, columns = box
        size = f'width="{columns.stop - columns.start}" height="{rows.stop - rows.start}"'
        return f'<rect x="{columns.start}" y="{rows.start}" {size} {style}/>'

    height, width = SHAPE
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{2 * width}">',
        rectangle(S[0:height, 0:width], 'fill="white"'),
        *(rectangle(box, f'fill="{fill}"') for box, fill in zip(boxes, FILLS, strict=False)),
        *(rectangle(box, 'fill="none" stroke="black" stroke-width="0.6"') for box in TRUTH),
        "</svg>\n",
    ]
    return "\n".join(lines)


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.write_text(text, encoding="utf-8")
