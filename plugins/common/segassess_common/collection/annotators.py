"""Several ground truths. Each is opened as if it were the only one, and then their cases are joined by image."""

import contextlib
import dataclasses
import os
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

from segassess_common.collection.dataset import Case, Dataset
from segassess_common.collection.listing import Source
from segassess_common.collection.methods import GROUND_TRUTH
from segassess_common.collection.opening import open_dataset
from segassess_common.collection.roles import UNPARTNERED
from segassess_common.collection.shared_images import Cases, check_alike, under_shared_names
from segassess_common.collection.tracking_challenge import is_challenge_truth
from segassess_common.errors import InputError, first_few, log
from segassess_common.messages import listening
from segassess_common.options import ScanOptions, by_folder

Options = TypeVar("Options", bound=ScanOptions)
BY_FOLDER = ("mask_type", "background_label", "class_pattern")


@dataclasses.dataclass
class Annotated(Dataset):
    """Each case has as references the annotators who did that image, by name."""

    alone: dict[str, Cases] = dataclasses.field(default_factory=dict)  # as each annotator's were opened

    def case_of(self, annotator: str, case: Case) -> Case:
        """With that one ground truth, and its ignored areas. Masks that were emptied or added since stay so."""
        own = self.alone[annotator][case.name]
        same = {m: mask for m, mask in own.predictions.items() if mask.image.source == case.predictions[m].image.source}
        return own._replace(predictions=case.predictions | same, scored=case.scored | own.scored)

    def of(self, annotator: str) -> Dataset:
        cases = [self.case_of(annotator, case) for case in self.cases if annotator in case.references]
        return Dataset(**_fields(self, cases=cases))

    def record(self) -> dict[str, Any]:
        return super().record() | {"references": list(self.alone)}


def _fields(dataset: Dataset, **changes: Any) -> dict[str, Any]:
    return {field.name: getattr(dataset, field.name) for field in dataclasses.fields(Dataset)} | changes


def open_references(options: ScanOptions, references: Mapping[str, Source], **sources: Any) -> Dataset:
    """`open_dataset` for any number of ground truths, whose order does not matter."""
    if len(references) < 2:
        return open_dataset(options, truth=next(iter(references.values()), None), **sources)
    _refuse_double_roles(references, sources.get("predictions") or {})
    said: dict[str, dict[str, int]] = {}

    def open_all(options: ScanOptions) -> dict[str, Dataset]:
        opened = {}
        for name, truth in sorted(references.items()):
            with _speaking_of(name) as said[name]:
                opened[name] = open_dataset(_options_for(name, options), truth=truth, **sources)
        return opened

    opened = _with_the_same_classes(open_all, options)
    _refuse_partial(opened, options)
    joined = _joined(opened, options)
    _repeat(said, joined)
    mine = set(sorted({case.image for case in joined.cases})[options.shard_slice()])
    joined.cases = [case for case in joined.cases if case.image in mine]
    return joined


def _refuse_double_roles(references: Mapping[str, Source], methods: Mapping[str, Source]) -> None:
    """Masks that are scored against themselves would get a perfect score for free."""
    if taken := sorted(references.keys() & {*methods, GROUND_TRUTH, "images"}):
        way = "Give an annotator either as --gtDir or as --predDir" if taken[0] in methods else "That name is reserved"
        raise InputError(f"An annotator cannot be called {taken[0]} here. {way}; or rename it with --annotator.")
    places: dict[Path, str] = {}
    for name, source in (*methods.items(), *references.items()):
        if not isinstance(source, str | os.PathLike):
            continue
        if (other := places.setdefault(Path(source).resolve(), name)) != name and name in references:
            raise InputError(
                f"{source} is given as both {other} and {name}, and would be scored against itself. Give it once: "
                "every annotator is scored against the others anyway."
            )


def _options_for(annotator: str, options: Options) -> Options:
    """What is said of this annotator's folder is said of the ground truth. Shards are cut once all are joined."""
    changes: dict[str, Any] = {"shard": None}
    for name in BY_FOLDER:
        if own := by_folder(text := getattr(options, name)).get(annotator):
            values = by_folder(text) | {GROUND_TRUTH: own}
            changes[name] = ",".join(f"{folder}={value}" if folder else value for folder, value in values.items())
    return dataclasses.replace(options, **changes)


@contextlib.contextmanager
def _speaking_of(annotator: str) -> Iterator[dict[str, int]]:
    """Names the annotator in an error, and holds back the messages, most of which the others would repeat."""
    held: dict[str, int] = {}  # the level of each
    try:
        with listening(hold=True) as records:
            yield held
    except InputError as error:
        raise InputError(_with(annotator, str(error))) from error
    held |= {record.getMessage(): record.levelno for record in records}


def _repeat(said: Mapping[str, dict[str, int]], joined: Annotated) -> None:
    for name, messages in said.items():
        if (done := sum(name in case.references for case in joined.cases)) < len(joined.cases):
            log.info("%s annotated %d of the %d images.", name, done, len(joined.cases))
            for text in [text for text in messages if UNPARTNERED in text]:  # another annotator has their partners
                del messages[text]
    levels = {text: level for messages in said.values() for text, level in messages.items()}
    for text, line in _attributed(said).items():
        log.log(levels[text], "%s", line)


def _attributed(said: Mapping[str, Collection[str]]) -> dict[str, str]:
    """Each message once, and with the annotators' names unless it holds for all."""
    lines = {}
    for text in dict.fromkeys(text for texts in said.values() for text in texts):
        names = [name for name, texts in said.items() if text in texts]
        lines[text] = text if len(names) == len(said) else _with(" or ".join(names), text)
    return lines


def _with(annotator: str, text: str) -> str:
    return f"With {annotator} as the ground truth: {text}"


def _with_the_same_classes(open_all: Callable[[Options], dict[str, Dataset]], options: Options) -> dict[str, Dataset]:
    """A class that one annotator never drew is still a class."""
    opened = open_all(options)
    if len({own.classes for own in opened.values()}) > 1 and not any(own.types for own in opened.values()):
        classes = tuple(sorted({cls for own in opened.values() for cls in own.classes}))
        opened = open_all(dataclasses.replace(options, classes=classes, input_classes=1))
    (first, ours), *others = opened.items()
    for name, own in others:
        if (own.classes, own.types, own.class_names) != (ours.classes, ours.types, ours.class_names):
            types = [first_few([each.class_names.get(t, t) for t in each.types], 10) or "none" for each in (ours, own)]
            raise InputError(
                f"The annotators give their objects different types: {first} has {types[0]}, and {name} has "
                f"{types[1]}. Name them alike, choose numbered types with --classes, or give --ignoreTypes."
            )
    return opened


def _refuse_partial(opened: Mapping[str, Dataset], options: ScanOptions) -> None:
    challenge = any(is_challenge_truth(case.name for case in own.cases) for own in opened.values())
    if options.gt_coverage == "partial" or (options.gt_coverage == "auto" and challenge):
        raise InputError(
            "Annotators who each outlined only some objects of an image cannot be scored against each other. Give one "
            "--gtDir at a time, or, if they outlined every object, --gtCoverage complete."
        )


def _joined(opened: Mapping[str, Dataset], options: ScanOptions) -> Annotated:
    alone, renamed = under_shared_names(opened)
    first = next(iter(opened.values()))
    rules = list(_attributed({name: own.pairing for name, own in opened.items()}).values())
    joined = Annotated(
        **_fields(first, options=options, pairing=rules, skipped={}, faults={}, emptied={}, readings={}), alone=alone
    )
    for name, own in opened.items():
        shared = renamed[name]
        joined.readings |= {name: own.readings[GROUND_TRUTH]}
        for image, reason in own.skipped.items():
            joined.skipped.setdefault(shared.get(image, image), reason)
        for image, owners in own.faults.items():
            joined.faults.setdefault(shared.get(image, image), [name if o == GROUND_TRUTH else o for o in owners])
        for method, reasons in own.emptied.items():
            joined.emptied.setdefault(method, {}).update({shared.get(i, i): why for i, why in reasons.items()})
    joined.readings |= {name: reading for name, reading in first.readings.items() if name != GROUND_TRUTH}
    check_alike(alone, joined.emptied)
    joined.cases = []
    for image in sorted({image for cases in alone.values() for image in cases} - joined.skipped.keys()):
        views = {name: cases[image] for name, cases in alone.items() if image in cases}
        case = next(iter(views.values()))
        if case.image not in joined.skipped and case.series not in joined.skipped:
            truths = {name: view.references[GROUND_TRUTH] for name, view in views.items()}
            joined.cases.append(case._replace(references=truths))
    if not any(len(case.references) > 1 for case in joined.cases):
        raise InputError(
            f"No two of the annotators ({first_few(list(opened))}) have an image in common. If they do, name their "
            "files alike; if these are parts of one ground truth, give one folder that holds them all."
        )
    return joined
