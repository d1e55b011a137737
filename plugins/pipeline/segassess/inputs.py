"""Opens the inputs of a run, and refuses what cannot work before the long work starts."""

from collections.abc import Collection, Mapping

from segassess.options import Options
from segassess.plan import plan
from segassess_common.array_sources import refuse_batches_in, refuse_file_options
from segassess_common.collection.annotators import open_references
from segassess_common.collection.dataset import Dataset
from segassess_common.collection.listing import Source
from segassess_common.collection.methods import GROUND_TRUTH
from segassess_common.declare import options_of, refuse_idle_options
from segassess_common.errors import InputError
from segassess_common.folder_names import check_folder_names
from segassess_common.images.foreign_arrays import unstreamed
from segassess_common.options import replaced_file_pattern
from segassess_common.warm_up import warm_up
from segassess_report.reading.asked import asked_images
from segassess_threshold.options import Backgrounds


def open_inputs(
    options: Options,
    references: Mapping[str, Source],
    predictions: Mapping[str, Source],
    intensity: Source | None,
    background: Source | None,
    regions: Source | None = None,
) -> Dataset:
    """`regions` stands for ``--regionDir``, and may be arrays."""
    if references and not predictions:
        raise InputError("There is ground truth but nothing to score. Give each method's masks with --predDir.")
    if not references and intensity is None:
        raise InputError("Give the ground truth with --gtDir, or, to rank masks without it, the images with --intDir.")
    if options.switches.parseg and intensity is None:
        raise InputError("--parseg judges each mask by its image. Give the images with --intDir.")
    refuse_reserved_names(predictions)
    check_folder_names(options.reading, {*predictions, *references, GROUND_TRUTH} if references else set(predictions))
    sources = {
        "gt_dir": references or None,
        "pred_dir": predictions or None,
        "int_dir": intensity,
        "background_dir": background,
        "region_dir": options.reading.region_dir if regions is None else regions,
    }
    _check_effects(options, {name: None if source is None else True for name, source in sources.items()})
    references, predictions = ({name: unstreamed(own) for name, own in by.items()} for by in (references, predictions))
    intensity, background, regions = map(unstreamed, (intensity, background, regions))
    refuse_file_options(options.reading, references, predictions, intensity, background, regions)
    dataset = open_references(
        options.reading,
        references,
        predictions=predictions,
        intensity=intensity,
        background=background,
        regions=regions,
        all_channels=True,
        meanwhile=warm_up if references else None,
    )
    if not dataset.cases:
        raise InputError(f"The shard {options.reading.shard} holds no images. Use fewer shards.")
    if len(options.values()["spacing"]) != 3:  # three sizes are a volume's
        refuse_batches_in(dataset, references, predictions, intensity)
    images = {case.name: case.image for case in dataset.cases}
    asked_images(options.report.show, images, sharded=bool(options.reading.shard))
    return dataset


def refuse_reserved_names(methods: Collection[str]) -> None:
    if GROUND_TRUTH in methods:
        raise InputError(f"A method cannot be called {GROUND_TRUTH}. Give it another name with --method.")


def _check_effects(options: Options, given: dict[str, bool | None]) -> None:
    """`given` stands in for the options that name the inputs, since Python callers may give arrays."""
    unused = plan(options, truth=bool(given["gt_dir"]), predictions=bool(given["pred_dir"])).unused_options(options)
    unused |= {"background_dir": "leave out --predDir"} if given["pred_dir"] else {"threshold": "give --predDir"}
    unused |= {} if given["gt_dir"] else {"save_errors": "give --gtDir"}
    unused |= replaced_file_pattern(options.values() | given)
    refuse_idle_options((*options_of(Options), *options_of(Backgrounds)), options.values() | given, unused)
