"""Turns the command's folders into the ground truth, the methods, and what of them to compare."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from segassess_common.collection.methods import GROUND_TRUTH, name_methods
from segassess_common.errors import InputError, first_few, log
from segassess_common.tables.user_files import spelled_like
from segassess_common.units import unit_in_words
from segassess_histogram.columns import EVERYTHING, chosen, numeric_columns, refuse_unknown
from segassess_histogram.options import TableOptions
from segassess_histogram.pairing import Paired, pair_images
from segassess_histogram.segmentation import UNNAMED, Segmentation
from segassess_histogram.sources.folders import read_source


class Inputs(NamedTuple):
    truth: Segmentation
    methods: dict[str, Segmentation]
    paired: Paired
    features: list[str]


def inputs_record(each: Sequence[Inputs]) -> dict[str, Any]:
    """What ``histogram.json`` says about the inputs, of which each annotator has one."""
    images = {image: inputs.truth.variables.get(image) for inputs in each for image in inputs.paired.images}
    record = {
        "images": len(images),
        "methods": list(each[0].methods),
        "pairing": list(dict.fromkeys(rule for inputs in each for rule in inputs.paired.rules)),
        "skipped": {image: reason for inputs in each for image, reason in inputs.paired.skipped.items()},
    }
    variables = {image: found for image, found in images.items() if found is not None}
    return record | ({"variables": variables} if variables else {})


def read_inputs(
    gt_dir: Path, pred_dirs: Sequence[Path], names: Sequence[str], options: TableOptions, reference: str = ""
) -> Inputs:
    read = functools.cache(lambda path: read_source(path, options, reference))  # one folder may hold both sides
    truth = _truth(read(gt_dir), gt_dir)
    methods = _methods({path: read(path) for path in pred_dirs}, pred_dirs, names)
    columns = truth.objects.columns
    methods = {name: replace(own, objects=spelled_like(own.objects, columns)) for name, own in methods.items()}
    _check_classes([truth, *methods.values()])
    _check_units(truth, list(methods.values()))
    paired = pair_images(truth, methods, absent_is_empty=options.missing_images == "empty")
    for rule in paired.rules:
        log.info(rule)
    for image, reason in paired.skipped.items():
        log.warning("Skipped %s for every method: %s", image, reason)
    methods = {name: own.renamed(paired.partners[name]) for name, own in methods.items()}
    return Inputs(truth, methods, paired, _features(truth, methods, options.features))


def _truth(found: dict[str, Segmentation], path: Path) -> Segmentation:
    if GROUND_TRUTH not in found and len(found) > 1:
        raise InputError(
            f"{path} holds the methods {first_few(list(found))}, and none is called {GROUND_TRUTH}. Give --gtDir the "
            "features of the ground truth alone."
        )
    return found.get(GROUND_TRUTH) or next(iter(found.values()))


def _methods(
    sources: dict[Path, dict[str, Segmentation]], paths: Sequence[Path], names: Sequence[str]
) -> dict[str, Segmentation]:
    bare = [path if path.is_dir() else path.with_suffix("") for path in paths]
    methods: dict[str, Segmentation] = {}
    for path, default in zip(paths, name_methods(bare, names), strict=True):
        found = {name: own for name, own in sources[path].items() if name != GROUND_TRUTH} or sources[path]
        if names and len(found) > 1:
            raise InputError(f"{path} holds several methods ({first_few(list(found))}), so --method cannot name it.")
        for carried, own in found.items():
            name = default if names or carried == UNNAMED else carried
            if methods.setdefault(name, own) is not own:
                raise InputError(
                    f"{methods[name].where} and {own.where} are both called {name}. If they are different methods, "
                    "name them apart with --method; if they are shards, join them with `segassess gather`."
                )
    return methods


def _check_classes(sides: list[Segmentation]) -> None:
    classless = next((side for side in sides if side.classless and len(side.objects)), None)
    classed = next((side for side in sides if side.classes - {1}), None)
    if classless and classed:
        raise InputError(
            f"{classed.where} has the classes {first_few(sorted(classed.classes))}, but {classless.where} has none. "
            "Measure both with --inputClasses, or give both a column named class, or neither. If only one gives its "
            "objects types, measure both with --ignoreTypes."
        )


def _check_units(truth: Segmentation, methods: list[Segmentation]) -> None:
    for own in methods:
        if truth.units and (unlike := own.units - truth.units):
            raise InputError(
                f"{own.where} was measured in {unit_in_words(min(unlike))}, but {truth.where} in "
                f"{unit_in_words(min(truth.units))}. Measure both with --physicalUnits and the same --distanceUnit."
            )


def _features(truth: Segmentation, methods: dict[str, Segmentation], named: Sequence[str]) -> list[str]:
    if not truth.images:  # an empty shard
        return []
    columns = numeric_columns(truth.objects)
    if truth.requested and truth.requested.issubset(named):
        # As in `segassess run`: the words that chose the table's features, such as core, stand for all of them.
        refuse_unknown(columns, [word for word in named if word not in truth.requested], truth.where)
        named = [EVERYTHING, *named]
    else:
        refuse_unknown(columns, named, truth.where)
    features = chosen(columns, named or [EVERYTHING])
    if not features:
        raise InputError(
            f"{truth.where} has no column of numbers but identifiers and positions. Check that its cells are set "
            "apart by commas, semicolons or tabs, or name the columns to compare with --features."
        )
    for own in methods.values():
        offered = set(numeric_columns(own.objects))
        lacking = [name for name in features if name not in offered and len(own.objects)]
        if lacking and (named or lacking == features):
            raise InputError(
                f"{own.where} has no numbers for {first_few(lacking)}, which {truth.where} has. "
                "Measure both sides with "
                "the same tool and settings."
            )
        if lacking:
            log.warning("Left out %s for every method: %s has no such numbers.", first_few(lacking), own.where)
            features = [name for name in features if name in offered]
    return features
