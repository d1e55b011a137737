"""Writes each window's crop and draft, and for each flat image its boxes and outlines for QuPath."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from segassess_common.collection.dataset import Case, Dataset
from segassess_common.drawn import crops
from segassess_common.drawn.names import CROPS, LABELS, QUPATH, UNCHECKED, DrawnWindow
from segassess_common.images.geojson import REGION
from segassess_common.images.kinds import KINDS
from segassess_common.images.tracing import Json, annotation, feature_collection, rectangle, trace_labels
from segassess_common.images.windows import extent
from segassess_common.overlap.objects import Objects
from segassess_common.overlap.scan import find_objects
from segassess_review.sampled_images import sampled_images

TAB = 16  # a window's side, over that of its tab


class Draft(NamedTuple):
    window: DrawnWindow
    case: Case
    method: str  # whose objects it shows
    objects: Objects | None  # those, if they were kept from the scan


def draft_files(drafts: list[Draft]) -> list[str]:
    names = [f"{folder}/{draft.window.name}.tif" for folder in (CROPS, LABELS) for draft in drafts]
    return names + sorted({_qupath_file(draft.case, drafts) for draft in drafts if _suits_qupath(draft.case)})


def _qupath_file(case: Case, drafts: list[Draft]) -> str:
    """A later round's lies beside the first one's."""
    first = drafts[0].window.number
    return f"{QUPATH}/{case.name}{f'_from{first:03}' if first > 1 else ''}.geojson"


def _suits_qupath(case: Case) -> bool:
    """Outlines are read only for one plane and time point."""
    return case.shape[0] == 1 and not case.series


def write_drafts(drafts: list[Draft], dataset: Dataset, min_area: int, folder: Path) -> None:
    """Only images that have a window are read."""
    by_image = defaultdict(list)
    for draft in drafts:
        by_image[draft.case.name].append(draft)

    def work(case: Case, threads: int) -> None:
        assert case.intensity
        read, features = case.intensity.reader(), []
        scanned = {draft.method: draft.objects for draft in by_image[case.name]}
        for window, _, method, _ in by_image[case.name]:
            objects = scanned[method] = scanned[method] or find_objects(case.predictions[method], threads)
            labels, classes = _labels(objects, window, min_area)
            crops.write_image(folder / CROPS / f"{window.name}.tif", read(window.box), colour=case.intensity.colour)
            crops.write_draft(folder / LABELS / f"{window.name}.tif", labels if classes is None else classes[labels])
            if _suits_qupath(case):
                features += [*_marks(window), *_outlines(labels[0], classes, window, dataset)]
        if features:
            (folder / QUPATH).mkdir(exist_ok=True)
            (folder / _qupath_file(case, drafts)).write_bytes(feature_collection(features))

    sampled_images(dataset, by_image).map(work, "Drafting")


def _labels(objects: Objects, window: DrawnWindow, min_area: int) -> tuple[np.ndarray, np.ndarray | None]:
    """Numbered from 1 by position, which betrays no method; and for a class map, the value of each number."""
    ids = objects.ids(window.box, objects.counted(min_area))
    present = np.union1d(ids, np.zeros(1, ids.dtype))
    classes = np.append(0, objects.value[present[1:] - 1]) if KINDS[objects.mask.meaning.kind].holds_classes else None
    return present.searchsorted(ids), classes


def _marks(window: DrawnWindow) -> list[Json]:
    """The box, locked so that it is not dragged by mistake; and the tab in its corner."""
    _, rows, columns = window.box
    side = max(min(extent(window.box)[1:]) // TAB, 1)
    box = rectangle(rows.start, columns.start, rows.stop, columns.stop)
    tab = rectangle(rows.start, columns.start, rows.start + side, columns.start + side)
    return [
        annotation(box, REGION, name=window.name, isLocked=True),
        annotation(tab, UNCHECKED, name=f"Window {window.number:03}: delete me when it is right", color=[255, 0, 255]),
    ]


def _outlines(labels: np.ndarray, classes: np.ndarray | None, window: DrawnWindow, dataset: Dataset) -> Iterator[Json]:
    for label, geometry in trace_labels(labels, window.box[1].start, window.box[2].start):
        value = None if classes is None else int(classes[label])
        yield annotation(geometry, "" if value is None else dataset.class_names.get(value, str(value)))
