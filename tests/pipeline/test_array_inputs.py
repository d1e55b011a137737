"""Batches, generators and lazy arrays, and the options that arrays cannot use."""

import numpy as np
import pytest
import tifffile
import zarr

import segassess
from segassess import InputError
from segassess_common.images import windows
from tests.pipeline.scenes import X, Y, batches, cells, lesion
from tests.support import DATA, needs_data

TRUTH, PREDICTED = batches()
CALLS = {
    "pixel_metrics": lambda mask, **options: segassess.pixel_metrics(mask, mask, **options),
    "region_metrics": lambda mask, **options: segassess.region_metrics(mask, mask, **options),
    "cleanup": segassess.cleanup,
    "measure": segassess.measure,
    "staple": lambda mask, **options: segassess.staple([mask] * 3, **options),
    "fuse": lambda mask, **options: segassess.fuse([mask] * 3, **options),
    "parseg": lambda mask, **options: segassess.parseg(mask, {"a": mask}, repeats=2, **options),
}
COLLECTIONS = {
    "evaluate": lambda mask, **options: segassess.evaluate(mask, mask, **options),
    "review": lambda mask, **options: segassess.review(mask, {"a": mask > 0, "b": mask > 0}, **options),
}
RNG = np.random.default_rng(0)
STACKS = {
    "cells": TRUTH,
    "two": TRUTH[:2],
    "binary": TRUTH > 0,
    "centred": np.array([lesion(RNG) for _ in range(8)]),
    "B1HW": np.stack([TRUTH[0]] * 2)[:, None],
    "BHW1": TRUTH[..., None],
    "BCHW": np.stack([TRUTH == 0, TRUTH > 0], axis=1),
}


@pytest.mark.parametrize("call", (CALLS | COLLECTIONS).values(), ids=CALLS | COLLECTIONS)
@pytest.mark.parametrize("stack", STACKS.values(), ids=STACKS)
def test_a_batch_is_not_a_volume(call, stack):
    with pytest.raises(InputError, match=r"[Bb]atch"):
        call(stack)


def photographed(masks):
    """With noise, and light that falls off towards the corners."""
    return 80 * (masks > 0) + 100 - np.hypot(Y - 32, X - 32) + np.random.default_rng(1).normal(0, 5, masks.shape)


WITHOUT_MASKS = {
    "threshold": segassess.threshold,
    "evaluate": lambda image, **options: segassess.evaluate(intensity=image, algorithm="otsu,mean", **options),
}


@pytest.mark.parametrize("call", WITHOUT_MASKS.values(), ids=WITHOUT_MASKS)
@pytest.mark.parametrize("colour", [False, True])
def test_a_batch_of_images_is_not_cut_at_one_threshold(call, colour):
    batch = np.stack([photographed(TRUTH)] * 3, axis=-1) if colour else photographed(TRUTH)
    with pytest.raises(InputError, match="batch"):
        call(batch)
    call(batch, axes="ZYXC" if colour else "ZYX", channel=0)


def test_a_volume_of_intensities_needs_no_axes():
    balls = np.sqrt(np.arange(-9, 10, 2)[:, None, None] ** 2 + (Y % 16 - 8) ** 2 + (X % 16 - 8) ** 2) < 6.5
    assert (segassess.threshold(photographed(balls), foreground="bright") == balls).mean() > 0.99
    assert not segassess.threshold(np.zeros((4, 64, 64))).any()


@needs_data
def test_an_electron_micrograph_is_a_volume():
    assert segassess.threshold(tifffile.imread(DATA / "em-volume" / "image.tif")[::2]).shape == (25, 100, 200)


@pytest.mark.parametrize("call", [*CALLS.values(), segassess.threshold], ids=[*CALLS, "threshold"])
def test_a_list_is_one_image_only_with_its_axes(call):
    planes = [TRUTH[0], TRUTH[0]]
    for batch in (planes, tuple(planes), np.array(planes).tolist(), iter(planes)):
        with pytest.raises(InputError, match="Accumulator"):
            call(batch)
    call(planes, axes="ZYX")


@pytest.mark.parametrize("said", [{"axes": "ZYX"}, {"spacing": (5, 1, 1), "boundary": True}])
def test_the_caller_may_say_that_it_is_a_volume(said):
    assert segassess.region_metrics(STACKS["centred"], STACKS["centred"], **said)["tp"] == 1


@pytest.mark.parametrize("planes", [2, 3, 5, 9])
@pytest.mark.parametrize("binary", [False, True])
def test_a_thin_volume_of_balls_is_a_volume(planes, binary):
    z = np.linspace(-4, 4, planes)[:, None, None]
    inside = np.sqrt((z - Y // 16 + 1.5) ** 2 + (Y % 16 - 8) ** 2 + (X % 16 - 8) ** 2) < 6.5
    volume = inside if binary else inside * (Y // 16 * 4 + X // 16 + 1)
    assert segassess.region_metrics(volume, volume)["tp"] == 16


@needs_data
@pytest.mark.parametrize("planes", [np.s_[:], np.s_[::3], np.s_[20:23]])
def test_neurites_are_a_volume_in_thick_sections_too(planes):
    volume = tifffile.imread(DATA / "em-volume" / "gt.tif")[planes]
    assert segassess.pixel_metrics(volume, volume, mask_type="labels")["f1"] == 1


def test_a_poor_prediction_does_not_make_a_volume_a_batch():
    assert segassess.region_metrics(np.stack([TRUTH[0]] * 8), PREDICTED > 0)["n_gt"] == 5


def test_evaluate_takes_generators_that_fill_one_array_again():
    def stream(masks):
        buffer = np.empty_like(masks[0])
        for buffer[:] in masks:
            yield buffer

    found = segassess.evaluate(stream(TRUTH), {"a": stream(PREDICTED)}, intensity=map(np.sqrt, TRUTH))
    assert found.pixel["tp"].to_list() == ((TRUTH > 0) & (PREDICTED > 0)).sum(axis=(1, 2)).tolist()
    assert segassess.compare_distributions(iter(range(9)), iter(range(9)))["intersection"] == 1


class Counted:
    """A lazy array that notes how many pixels each read takes."""

    def __init__(self, array):
        self._array, self.reads = array, []
        self.shape, self.ndim, self.dtype, self.chunks = array.shape, array.ndim, array.dtype, array.chunks

    def __getitem__(self, slices):
        self.reads.append((part := self._array[slices]).size)
        return part


def lazy(library, array):
    if library == "dask":
        return Counted(pytest.importorskip("dask.array").from_array(array, chunks=64))
    return Counted(zarr.array(array, chunks=(64, 64)))


SLIDE = np.block([[cells(RNG) for _ in range(4)] for _ in range(4)]) > 0
RESULTS = {
    "pixel_metrics": lambda mask: segassess.pixel_metrics(mask, SLIDE.T),
    "region_metrics": lambda mask: segassess.region_metrics(SLIDE.T, mask, boundary=True),
    "measure": lambda mask: segassess.measure(mask, mask, "area,mean_intensity").rows(),
    "cleanup": lambda mask: segassess.cleanup(mask, remove_below=40),
    "evaluate": lambda mask: segassess.evaluate(mask, {"a": SLIDE.T}, workers=1).region_total.rows(),
}


@pytest.mark.parametrize("library", ["zarr", "dask"])
@pytest.mark.parametrize("result", RESULTS.values(), ids=RESULTS)
def test_a_lazy_array_is_read_in_windows(library, result, monkeypatch):
    monkeypatch.setattr(windows, "WINDOW_PIXELS", 64 * 64)
    np.testing.assert_equal(result(array := lazy(library, SLIDE)), result(SLIDE))
    assert max(array.reads) <= SLIDE.size / 4


@pytest.mark.parametrize("make", [segassess.threshold, lambda mask: segassess.staple([mask] * 3).mask])
def test_masks_are_made_of_a_lazy_array_in_windows(make):
    slide = np.tile(SLIDE, (1, 32))
    array = Counted(zarr.array(slide, chunks=(256, 1024)))
    np.testing.assert_array_equal(make(array), slide)
    assert max(array.reads) < slide.size


IDLE = [{"axes": "ZYX"}, {"mask_channel": 1}, {"mask_type": "cellpose=binary"}, {"background_label": "ilastik=2"}]


@pytest.mark.parametrize("call", (CALLS | COLLECTIONS).values(), ids=CALLS | COLLECTIONS)
@pytest.mark.parametrize("option", IDLE, ids=lambda option: next(iter(option)))
def test_an_option_without_effect_is_refused(call, option):
    with pytest.raises(InputError, match=r"no effect|names|only one channel"):
        call(TRUTH[0], **option)


@pytest.mark.parametrize("call", COLLECTIONS.values(), ids=COLLECTIONS)
@pytest.mark.parametrize("name", ["file_pattern", "gt_pattern", "pred_pattern", "int_pattern", "class_pattern"])
def test_arrays_have_no_file_names(call, name):
    with pytest.raises(InputError, match="no effect"):
        call(TRUTH[0], **{name: "*.tif"})


def test_a_channel_needs_an_image():
    with pytest.raises(InputError, match="no effect"):
        segassess.measure(TRUTH[0], channel=1)
