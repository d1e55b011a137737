"""Opens the inputs of a run, and refuses what cannot work before the long work starts."""

from collections.abc import Mapping

from segassess.options import Options, idle_options
from segassess_common.collection.dataset import Dataset
from segassess_common.collection.listing import Source
from segassess_common.collection.methods import GROUND_TRUTH
from segassess_common.collection.opening import open_dataset
from segassess_common.declare import options_of
from segassess_common.errors import InputError, raise_all
from segassess_common.warm_up import warm_up

NO_EFFECT = "{} would have no effect. Leave it out, or {}."


def open_inputs(
    options: Options,
    truth: Source | None,
    predictions: Mapping[str, Source],
    intensity: Source | None,
    background: Source | None,
) -> Dataset:
    if truth is not None and not predictions:
        raise InputError("There is ground truth but nothing to score. Give each method's masks with --predDir.")
    if truth is None and intensity is None:
        raise InputError("Give the ground truth with --gtDir, or, to rank masks without it, the images with --intDir.")
    if options.parseg and intensity is None:
        raise InputError("--parseg predicts each mask from its image. Give the images with --intDir.")
    if GROUND_TRUTH in predictions:
        raise InputError(f"A method cannot be called {GROUND_TRUTH}. Give it another name with --method.")
    if predictions and background is not None:
        raise InputError(NO_EFFECT.format("--backgroundDir", "leave out --predDir"))
    _refuse_idle_options(options, truth=truth is not None, predictions=bool(predictions))
    dataset = open_dataset(
        options,
        truth=truth,
        predictions=predictions,
        intensity=intensity,
        background=background,
        all_channels=True,
        meanwhile=None if truth is None else warm_up,
    )
    if not dataset.cases:
        raise InputError(f"The shard {options.shard} holds no images. Use fewer shards.")
    return dataset


def _refuse_idle_options(options: Options, *, truth: bool, predictions: bool) -> None:
    ways_out = idle_options(options, truth=truth, predictions=predictions)
    raise_all(
        [
            NO_EFFECT.format(declared.flag, ways_out[declared.name])
            for declared in options_of(Options)
            if declared.name in ways_out and getattr(options, declared.name) not in (declared.default, "")
        ]
    )
