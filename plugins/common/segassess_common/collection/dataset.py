"""A checked collection of images, and the way to work through it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from segassess_common.class_definitions import Classes, Unions
from segassess_common.collection.patterns import Variables
from segassess_common.collection.readings import Reading, with_line
from segassess_common.collection.regions import Region
from segassess_common.errors import InputError, UnreadableError, first_few, log
from segassess_common.images.image import Image, Shape
from segassess_common.images.intensity import Intensity
from segassess_common.images.masks import Mask, empty_mask
from segassess_common.options import ImageOptions
from segassess_common.parallel import map_processes, worker_count
from segassess_common.pixel_size import CollectionUnit
from segassess_common.progress import tracked

Result = TypeVar("Result")

IMAGES = "images"  # the owner of the intensity images
LARGE_PIXELS = 1 << 24  # from here on, an image has enough windows to keep every worker busy


class Case(NamedTuple):
    """One scene: its masks and images, all of one shape."""

    name: str
    shape: Shape
    predictions: dict[str, Mask]  # by method
    references: dict[str, Mask] = {}  # noqa: RUF012  by name; the first is the ground truth
    intensity: Intensity | None = None
    background: Intensity | None = None
    ignore: Mask | None = None
    mask_names: dict[str, str] = {}  # noqa: RUF012  each prediction's own name, by method
    variables: Variables = {}  # noqa: RUF012
    series: str | None = None  # the time series that it is a frame of
    time: int = 0
    unit: CollectionUnit = CollectionUnit()
    scored: dict[str, tuple[int, ...]] = {}  # noqa: RUF012  the methods that give scores, and the types if they give any
    region: Region | None = None  # if it is a part of an image
    whole: "Case | None" = None  # that image, as it was opened

    @property
    def truth(self) -> Mask | None:
        return next(iter(self.references.values()), None)

    @property
    def image(self) -> str:
        """The name of the whole image."""
        return self.region.image if self.region else self.name

    @property
    def origin(self) -> Shape:
        """The place of its first pixel in the whole image, whose coordinates are those that users see."""
        return self.region.origin if self.region else (0, 0, 0)

    @property
    def images(self) -> list[Image]:
        parts = (*self.references.values(), *self.predictions.values(), self.intensity, self.background, self.ignore)
        return [part.image for part in parts if part]


class Fault(NamedTuple):
    """What is wrong with one file of a case."""

    owner: str  # a method, a reference or IMAGES; empty if no one file is to blame
    reason: str
    can_be_emptied: bool = False  # a prediction that is missing or unreadable

    @property
    def advised(self) -> str:
        return (
            f"{self.reason} Or give --onError empty, to score it as an empty mask."
            if self.can_be_emptied
            else self.reason
        )


def _blame(case: Case, error: InputError) -> Fault:
    """Every message about a file names it. Of names that hold one another, the longest is meant."""
    files: list[tuple[str, Any]] = [*case.references.items(), *case.predictions.items(), (IMAGES, case.intensity)]
    named = [(owner, file) for owner, file in files if file and file.image.source in str(error)]
    owner, file = max(named, key=lambda entry: len(entry[1].image.source), default=("", None))
    is_prediction = file is not None and file is case.predictions.get(owner)
    return Fault(owner, str(error), is_prediction and isinstance(error, UnreadableError))


def _emptied(case: Case, faults: list[Fault]) -> Case:
    return case._replace(predictions=case.predictions | {fault.owner: empty_mask(case.shape) for fault in faults})


@dataclass
class Dataset:
    """The cases of this run (of this shard, if it is sharded), sorted by name."""

    cases: list[Case]
    methods: tuple[str, ...]
    options: ImageOptions
    classes: tuple[int, ...] = ()  # empty unless the masks hold classes, or all their objects have types
    types: tuple[int, ...] = ()  # of the true objects, if some method gives types too
    unions: Unions = field(default_factory=dict)
    class_names: dict[int, str] = field(default_factory=dict)
    pairing: list[str] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)  # the reason, by image
    faults: dict[str, list[str]] = field(default_factory=dict)  # for each skipped image, whose files were the cause
    emptied: dict[str, dict[str, str]] = field(default_factory=dict)  # by method and image, why it is scored as empty
    readings: dict[str, Reading] = field(default_factory=dict)  # how each folder of masks was read

    @property
    def defined(self) -> Classes:
        return Classes({cls: self.unions.get(cls, (cls,)) for cls in self.classes}, self.class_names)

    def map(self, work: Callable[[Case, int], Result], task: str) -> dict[str, Result]:
        """``work(case, threads)`` for every case, by name. `work` must not use polars.

        Small images share the workers; a large one gets them all, as threads for its windows. Under
        ``--onError skip`` a case that raises `InputError` leaves the dataset, and under ``empty`` an unreadable
        prediction becomes an empty mask.
        """
        workers = worker_count(self.options.workers)
        small = [case for case in self.cases if math.prod(case.shape) < LARGE_PIXELS]
        shared = small if len(small) > workers else []
        taken = {case.name for case in shared}
        alone = [case for case in self.cases if case.name not in taken]

        def outcomes() -> Any:
            yield from map_processes(lambda case: self._attempt(work, case, 1), shared, workers, may_spawn=True)
            yield from (self._attempt(work, case, workers) for case in alone)

        results, faults = {}, {}
        for name, result, found in tracked(outcomes(), len(self.cases), task):
            results[name] = result
            if found:
                faults[name] = found
        self.handle(faults)
        return {case.name: results[case.name] for case in self.cases}

    def _attempt(self, work: Callable[[Case, int], Result], case: Case, threads: int) -> tuple[str, Any, list[Fault]]:
        faults: list[Fault] = []
        while True:
            try:
                return case.name, work(case, threads), faults
            except InputError as error:
                fault = _blame(case, error)
                if self.options.on_error == "skip":
                    return case.name, None, [fault]
                if not fault.can_be_emptied:
                    raise
                if self.options.on_error == "stop":
                    raise InputError(fault.advised) from error
                faults.append(fault)
                case = _emptied(case, [fault])

    def handle(self, faults: dict[str, list[Fault]]) -> None:
        """Do with these images what ``--onError`` says."""
        if faults:
            (self._score_as_empty if self.options.on_error == "empty" else self._skip)(faults)

    def _skip(self, faults: dict[str, list[Fault]]) -> None:
        hit: dict[str, list[str]] = {}
        for name, found in faults.items():
            self.skipped[name] = " ".join(fault.reason for fault in found)
            self.faults[name] = [fault.owner for fault in found if fault.owner]
            hit.setdefault(self.skipped[name], []).append(name)
        for reason, names in hit.items():
            log.warning("Skipped %s: %s", first_few(names), reason)
        self.cases = [case for case in self.cases if case.name not in faults]
        if not self.cases and not self.options.shard:
            raise InputError(f"Every image was skipped. The first: {next(iter(self.skipped.values()))}")

    def _score_as_empty(self, faults: dict[str, list[Fault]]) -> None:
        hit: dict[Fault, list[str]] = {}  # one file's fault is that of all its regions and frames
        for name, found in faults.items():
            for fault in found:
                self.emptied.setdefault(fault.owner, {})[name] = fault.reason
                hit.setdefault(fault, []).append(name)
        for fault, names in hit.items():
            log.warning("Scored as empty, for %s on %s: %s", fault.owner, first_few(names), fault.reason)
        self.cases = [_emptied(case, faults[case.name]) if case.name in faults else case for case in self.cases]
        for method, reasons in self.emptied.items():
            if len(reasons) == len(self.cases) and not self.options.shard:  # the wrong folder, rather than a failure
                raise InputError(f"No mask of {method} can be scored. The first: {next(iter(reasons.values()))}")

    def log_readings(self) -> None:
        """Say how each folder was read, unless that has been said."""
        for name, reading in self.readings.items():
            if "line" not in reading:
                self.readings[name] = with_line(reading)
                log.info("Read %s as %s.", name, self.readings[name]["line"])

    def report_to(self, record: dict[str, Any]) -> None:
        """Tell the user, and a stage's `record`, about the inputs."""
        self.log_readings()
        record |= self.record()

    def record(self) -> dict[str, Any]:
        """What ``<stage>.json`` says about the inputs."""
        record = {
            "images": len(self.cases),
            "methods": self.methods,
            "pairing": self.pairing,
            "skipped": self.skipped,
        }
        variables = {case.name: case.variables for case in self.cases if case.variables}
        series = {case.name: case.series for case in self.cases if case.series}
        details = {
            "classes": list(self.classes),
            "types": list(self.types),
            "class_names": {str(cls): name for cls, name in self.class_names.items()},
            "readings": {name: with_line(reading) for name, reading in self.readings.items()},
            "variables": variables,
            "series": series,
            "regions": {case.name: case.region.record() for case in self.cases if case.region},
            "faults": self.faults,
            "emptied": self.emptied,
        }
        return record | {key: found for key, found in details.items() if found}
