"""The GeoJSON of one method and image.

napari-geojson opens no MultiPolygon and may fail on a second hole. It needs the same properties in every feature, and
takes measurements only as a list of names and values. QuPath takes that list too, and drops properties not its own.
"""

import json
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from PIL import ImageColor

from segassess_common.images.tracing import trace_runs
from segassess_common.overlap import runs as run
from segassess_report.export.spool import Spool
from segassess_report.reading.fates import COLOURS, NAMES

OUTCOMES = ("fn", "fp", "tp")
LABELS = ("gt_label", "pred_label", "merged_into", "fragment_of")  # 0 for none
ROW = np.dtype([("outcome", "u1"), ("fate", "u1"), ("iou", "f8"), *((n, "i8") for n in ("class", "area", *LABELS))])
# Named apart from the properties, since napari puts both into one table.
MEASUREMENTS = ("IoU", "True label", "Predicted label", "Merged into", "Fragment of")
FEATURE = (
    b'{"type":"Feature","geometry":{"type":"Polygon","coordinates":%b%b},"properties":{"objectType":"detection",%b,%b,'
    + b",".join(b'"%b":%%b' % name.encode() for name in ("iou", *LABELS))
    + b',"measurements":['
    + b",".join(b'{"name":"%b","value":%%b}' % name.encode() for name in MEASUREMENTS)
    + b"]}}"
)


def _members(**values: object) -> bytes:
    return json.dumps(values, separators=(",", ":"))[1:-1].encode()


FATES = {
    (number, fate): _members(
        classification={"name": name, "color": ImageColor.getrgb(COLOURS[fate])},
        outcome=outcome,
        fate=name,
        colour=COLOURS[fate],
    )
    for number, outcome in enumerate(OUTCOMES)
    for fate, name in NAMES.items()
}


class FeatureFile:
    """Takes the objects of `rows` in any order, and writes them in that of the rows."""

    def __init__(self, rows: np.ndarray, spool: Spool, titles: Mapping[int, str], *, volume: bool, time: int) -> None:
        self._rows, self._spool, self._volume, self._time = rows, spool, volume, time
        self._places = np.zeros((len(rows), 2), np.int64)
        self._classes = {
            cls: _members(**{"class": cls}, **({"name": titles[cls]} if cls in titles else {}))
            for cls in np.unique(rows["class"]).tolist()
        }

    def add(self, runs: np.ndarray) -> None:
        """All the runs of some objects, with the row as their OBJECT."""
        numbers = np.unique(runs[:, run.OBJECT])
        rows = dict(zip(numbers.tolist(), self._rows[numbers].tolist(), strict=True))
        features = defaultdict(list)
        for number, z, (polygon,) in trace_runs(runs, joined=True, heights=self._volume):
            features[number].append(self._feature(polygon, z, *rows[number]))
        for number, planes in features.items():
            self._places[number] = self._spool.add(b",\n".join(planes))

    def _feature(
        self, polygon: bytes, z: int, outcome: int, fate: int, iou: float, cls: int, _: int, *labels: int
    ) -> bytes:
        plane = b',"plane":{"c":-1,"z":%d,"t":%d}' % (z, self._time) if z or self._time else b""
        values = [b"%r" % value if value else None for value in (iou, *labels)]
        numbers = [value or b"null" for value in values] + [value or b'"NaN"' for value in values]
        return FEATURE % (polygon, plane, FATES[outcome, fate], self._classes[cls], *numbers)

    def save(self, path: Path) -> None:
        with path.open("wb") as file:
            file.write(b'{"type":"FeatureCollection","features":[')
            for number, place in enumerate(self._places):
                file.write((b",\n" if number else b"\n") + self._spool.read(*place.tolist()))
            file.write(b"\n]}\n")
