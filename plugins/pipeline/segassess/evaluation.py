"""The whole pipeline as one Python call."""

import logging
import os
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from segassess import pipeline
from segassess.inputs import open_inputs
from segassess.options import Options
from segassess.results import Assessed, Results
from segassess.steps import Pages
from segassess_common.collection.dataset import Dataset
from segassess_common.collection.listing import Source
from segassess_common.collection.methods import GROUND_TRUTH, name_annotators, name_methods
from segassess_common.declare import input_paths, options_of, record_options
from segassess_common.forks import fork_safe
from segassess_common.images.formats import split_extension
from segassess_common.messages import listening
from segassess_common.parallel import at_work
from segassess_common.tables import Tables
from segassess_common.tables.class_names import with_class_names
from segassess_common.wildcards import expand_wildcards
from segassess_threshold.options import Backgrounds

ONLY_METHOD = "prediction"
IN_PYTHON = "(given in Python)"


def evaluate(
    gt: Mapping[str, Source] | Source | None = None,
    predictions: Mapping[str, Source] | Source | None = None,
    *,
    intensity: Source | None = None,
    background: Source | None = None,
    region_dir: Source | None = None,
    **options: Any,
) -> Results:
    """Do what ``segassess run`` does, and return its tables.

    Each source of images is a folder, a file, an array, a list of arrays, or a dict of arrays by image name.
    None of them is changed.

    Parameters
    ----------
    gt
        The ground truth. For several annotators, a list of folders, a pattern such as ``"expert*"``, or a dict by
        their names of folders or of dicts of arrays. Without it, the masks are ranked by `intensity` alone.
    predictions
        A dict of sources by method name, a list of folders, a pattern such as ``"runs/*"``, or one method's source.
        Without it and `gt`, twelve thresholds of `intensity` are ranked.
    intensity, background
        The images, and for thresholding the same scenes on another backdrop.
    region_dir
        Masks or outlines that say where the ground truth is complete. Only those regions are scored.
    **options
        Those of ``segassess run`` in snake case, such as ``match="iou"`` or ``features="all"``.

    Raises
    ------
    InputError
        For bad input, with the file, the cause and the way out.

    Examples
    --------
    >>> truth = [[1, 1, 1, 0, 2, 2, 2]]
    >>> results = evaluate(truth, {"exact": truth, "half": [[1, 1, 1, 0, 0, 0, 0]]})
    >>> results.region.select("method", "tp", "fn").rows()
    [('exact', 2, 0), ('half', 1, 1)]
    """
    chosen = Options.from_values(**options, region_dir=next(iter(_paths([region_dir])), None))
    others = _paths([intensity, background]) + input_paths(chosen)
    references = _by_annotator(gt, others + _paths(_members(predictions)))
    others += _paths(references.values())
    methods = _by_method(predictions, others)
    record = _record(chosen, background, region_dir)
    sources, paths = (references, methods, intensity, background, region_dir), others + _paths(methods.values())
    masks = Path(tempfile.mkdtemp(prefix="segassess-"))
    try:
        with at_work(), listening() as messages:
            dataset, tables, named, pages = _assess(chosen, sources, masks)
    except BaseException:
        shutil.rmtree(masks, ignore_errors=True)
        raise
    record["warnings"] = list(dict.fromkeys(m.getMessage() for m in messages if m.levelno >= logging.WARNING))
    return Results(named, Assessed(dataset, tables, pages, chosen, record, masks, paths))


@fork_safe
def _assess(options: Options, sources: tuple, masks: Path) -> tuple[Dataset, Tables, Tables, Pages]:
    """The tables come without and with the names of classes."""
    dataset, tables, pages = pipeline.assess(open_inputs(options, *sources), options, masks)
    return dataset, tables, with_class_names(tables, dataset.class_names), pages


def _record(options: Options, background: Source | None, regions: Source | None) -> dict[str, Any]:
    """The options as the command records them. Sources that have no one path are noted as given."""
    sources = {"background_dir": background, "region_dir": regions}
    given = {name: source if source is None else (*_paths([source]), IN_PYTHON)[0] for name, source in sources.items()}
    record: dict[str, Any] = {}
    record_options(record, (*options_of(Backgrounds), *options_of(Options)), options.values() | given)
    return record


def _by_annotator(gt: Any, others: list[Path]) -> Mapping[str, Source]:
    """A list or dict of arrays or of image files is one ground truth."""
    if gt is None:
        return {}
    if isinstance(gt, str | os.PathLike):
        return name_annotators(expand_wildcards(Path(gt), others, masks=True))
    if isinstance(gt, Mapping):
        if gt and all(isinstance(source, Mapping) or _holds_images(source) for source in gt.values()):
            return {str(name) if len(gt) > 1 else GROUND_TRUTH: source for name, source in gt.items()}
    elif isinstance(gt, list | tuple) and 0 < len(_paths(gt)) == len(gt):
        folders = [match for path in _paths(gt) for match in expand_wildcards(path, others, masks=True)]
        if all(map(_holds_images, folders)):
            return name_annotators(folders)
    return {GROUND_TRUTH: gt}


def _holds_images(source: object) -> bool:
    """A Zarr is a folder too, but is one image."""
    return isinstance(source, str | os.PathLike) and Path(source).is_dir() and not split_extension(Path(source).name)[1]


def _members(sources: object) -> Iterable[object]:
    if isinstance(sources, Mapping):
        return sources.values()
    return sources if isinstance(sources, list | tuple) else [sources]


def _by_method(predictions: Any, others: list[Path]) -> Mapping[str, Source]:
    if predictions is None:
        return {}
    if isinstance(predictions, Mapping):
        return {str(name): source for name, source in predictions.items()}
    if isinstance(predictions, str | os.PathLike):
        return name_methods(expand_wildcards(Path(predictions), others))
    if isinstance(predictions, list | tuple) and 0 < len(_paths(predictions)) == len(predictions):
        folders = [match for path in _paths(predictions) for match in expand_wildcards(path, others)]
        if all(folder.is_dir() for folder in folders):
            return name_methods(folders)
    return {ONLY_METHOD: predictions}


def _paths(sources: Iterable[object]) -> list[Path]:
    return [Path(source) for source in sources if isinstance(source, str | os.PathLike)]
