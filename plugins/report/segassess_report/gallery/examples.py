"""Draws methods against the ground truth, each window for all of them."""

import itertools
import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from segassess_common.collection.dataset import Dataset
from segassess_common.errors import log
from segassess_common.images.image import Window
from segassess_common.images.windows import extent
from segassess_common.overlap.label_reader import LabelReader
from segassess_common.parallel import map_threads, worker_count
from segassess_report.gallery import choosing
from segassess_report.gallery.notes import packed_outcomes
from segassess_report.gallery.objects import BACKGROUND
from segassess_report.gallery.outcomes import Layer, fit_their_rows, object_layers, pixel_layers
from segassess_report.gallery.painting import backdrop, outcome_overlay
from segassess_report.gallery.scenes import Drawing, Scene, in_colour, packed_region, scale_of
from segassess_report.gallery.worst import Subject, with_rows
from segassess_report.reading.fates import NOT_COUNTED
from segassess_report.reading.study import Study
from segassess_report.reading.titles import metric_title
from segassess_report.words import number

LEAST_COST = 1 << 18  # in pixels, of drawing one more method in a scene
SCANNED_PER_DRAWN = 8  # a mask's pixels are scanned about this much faster than they are drawn


class Example(NamedTuple):
    """One picture of the gallery."""

    subject: Subject
    scene: Scene
    overlay: bytes


class View(NamedTuple):
    """A subject in one window."""

    subject: Subject
    window: Window

    @property
    def place(self) -> tuple[str, str]:
        return self.subject.case.name, str(self.window)


class ExampleDrawer:
    """Draws the subjects of one class, and the other methods in the same windows."""

    def __init__(self, study: Study, dataset: Dataset, level: str, metric: str, cls: int) -> None:
        self._study, self._level, self._metric, self._cls = study, level, metric, cls
        self._workers = worker_count(dataset.options.workers)
        self._readers: dict[tuple[str, str | None], LabelReader] = {}  # by image and method; None is the ground truth

    def draw(self, subjects: list[Subject], methods: Sequence[str], most_rivals: int) -> list[Example]:
        """`methods` are in their order of merit."""
        shown = [view for views in map_threads(self._views, subjects, self._workers) for view in views]
        title = metric_title(self._study, self._level, self._metric)
        places = {view.place: view for view in shown}
        rivals = self._rivals(shown, _affordable(shown, methods, most_rivals))
        scenes = dict(zip(places, map_threads(self._scene, list(places.values()), self._workers), strict=True))

        def draw_one(view: View) -> tuple[View, Drawing, bytes] | None:
            if not (layers := self._checked_layers(view)):
                return None
            (scene, region), subject = scenes[view.place], view.subject
            caption = f"{title}: {number(subject.score)}" + (" overall" if scene.place else "")
            overlay = outcome_overlay(layers[0], layers[1], region) if (view.place, subject.method) in on_page else b""
            return (
                view,
                Drawing(caption, packed_outcomes(layers, subject.rows, may_overlap=subject.may_overlap)),
                overlay,
            )

        on_page = {(view.place, view.subject.method) for view in shown}
        drawn = [each for each in map_threads(draw_one, shown + rivals, self._workers) if each]
        for view, drawing, _ in sorted(drawn, key=lambda each: methods.index(each[0].subject.method)):
            scenes[view.place][0].drawings[view.subject.method] = drawing
        return [Example(view.subject, scenes[view.place][0], overlay) for view, _, overlay in drawn if overlay]

    def _rivals(self, shown: list[View], wanted: list[tuple[View, str]]) -> list[View]:
        subjects = {(view.subject.case.name, view.subject.method): view.subject for view in shown}
        scores, added = self._study.scores(self._level, self._cls, self._metric), {}
        for (subject, _), method in wanted:
            if (key := (subject.case.name, method)) not in subjects and scores and method in scores.methods:
                at = scores.place(self._metric), scores.methods.index(method), scores.images.index(subject.case.name)
                added[key] = subject._replace(method=method, score=scores.values[at], rows=None)
        subjects |= dict(zip(added, with_rows(self._study, list(added.values())), strict=True))
        found = ((subjects.get((view.subject.case.name, method)), view.window) for view, method in wanted)
        return [View(subject, window) for subject, window in found if subject]

    def _views(self, subject: Subject) -> list[View]:
        def wrong_pixels(window: Window) -> int:
            wrong = self._layers(View(subject, window))[0]
            return int(((wrong.objects != BACKGROUND) & (wrong.outcomes != NOT_COUNTED)).sum())

        if subject.rows is None:
            windows = choosing.probed_windows(subject.case.shape, subject.windows, wrong_pixels)
        else:
            # An image that the user asked for is shown whole, or as much of it as a picture can hold.
            side = choosing.SIDES[1] if self._study.asked else choosing.window_side(subject.rows)
            windows = choosing.worst_windows(subject.case.shape, subject.rows, subject.windows, side)
        return [View(subject, window) for window in windows]

    def _scene(self, view: View) -> tuple[Scene, np.ndarray | None]:
        """Still without drawings; and which of its pixels are in the region, if the case is one."""
        case, window = view.subject.case, view.window
        pixels = in_colour(case.intensity).reader()(window)[0] if case.intensity else _blank(window)
        region = case.ignore.reader()(window)[0] == 0 if case.region and case.ignore else None
        scale = scale_of(self._study, case, window)
        return Scene(case.name, choosing.describe(window, case), scale, backdrop(pixels), packed_region(region)), region

    def _layers(self, view: View) -> list[Layer]:
        (case, method, cls, _, rows, _), window = view
        if rows is None:
            return pixel_layers(case, method, cls, window)
        assert case.truth
        true, predicted = (
            self._readers.setdefault((case.name, owner), LabelReader(mask))(window, cls)[0]
            for owner, mask in ((None, case.truth), (method, case.predictions[method]))
        )
        return object_layers(true, predicted, rows)

    def _checked_layers(self, view: View) -> list[Layer]:
        (case, method, _, _, rows, _), layers = view.subject, self._layers(view)
        if rows is None or view.subject.may_overlap or fit_their_rows(layers, rows, view.window, case.shape):
            return layers
        log.warning(
            "The gallery leaves out %s of %s: these masks are not the ones that were measured. Check --gtDir, "
            "--predDir and --method.",
            *(case.name, method),
        )
        return []


def _affordable(shown: list[View], methods: Sequence[str], most: int) -> list[tuple[View, str]]:
    """The methods to add to each place: the leader to all, and then the others, first where most pictures are.

    There are `most` if the windows are small, and else fewer.
    """
    places, counts = {view.place: view for view in shown}, Counter(view.place for view in shown)
    drawn = {(view.place, view.subject.method) for view in shown}
    scanned = {(view.subject.case.name, view.subject.method) for view in shown}
    room, wanted = most * LEAST_COST, []
    for group in (methods[:1], methods[1:]):
        for (place, _), method in itertools.product(counts.most_common(), group):
            case = places[place].subject.case
            if (place, method) in drawn or method not in case.predictions:
                continue
            to_scan = 0 if (case.name, method) in scanned else LabelReader(case.predictions[method]).pixels_scanned
            cost = max(math.prod(extent(places[place].window)) + to_scan // SCANNED_PER_DRAWN, LEAST_COST)
            if cost <= room:
                room -= cost
                scanned.add((case.name, method))
                wanted.append((places[place], method))
    return wanted


def _blank(window: Window) -> np.ndarray:
    return np.zeros((window[1].stop - window[1].start, window[2].stop - window[2].start, 1), np.uint8)
