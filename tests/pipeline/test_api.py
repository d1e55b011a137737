import doctest
import importlib

import numpy as np
import pytest

import segassess
from tests.support import segassess as command


def test_folders_and_arrays_give_the_tables_of_the_command(tmp_path, data, scenes, folders):
    run = command("run", tmp_path / "run", match="iou", **folders)
    from_folders = segassess.evaluate(data / "gt", folders["predDir"], intensity=str(data / "images"), match="iou")
    methods = {name: scenes[name] for name in ("careful", "merges")}
    from_arrays = segassess.evaluate(scenes["gt"], methods, intensity=scenes["images"], match="iou")
    assert all(table.equals(from_folders.tables[name]) for name, table in from_arrays.tables.items())
    from_arrays.write(tmp_path / "api")
    assert sorted(p.name for p in (tmp_path / "api").iterdir()) == sorted(p.name for p in run.out.iterdir())
    for path in run.out.glob("*.csv"):
        assert (tmp_path / "api" / path.name).read_bytes() == path.read_bytes(), path.name


def test_lists_of_arrays_pair_by_position_and_are_not_changed(scenes):
    truth, prediction = ([image.copy() for image in scenes[name].values()] for name in ("gt", "merges"))
    results = segassess.evaluate(truth, prediction)
    assert results.region["tp"].to_list() == [
        segassess.region_metrics(*p)["tp"] for p in zip(truth, prediction, strict=True)
    ]
    np.testing.assert_array_equal(prediction, list(scenes["merges"].values()))


def test_without_ground_truth_the_masks_are_written_on_request(tmp_path, scenes):
    results = segassess.evaluate(intensity=scenes["images"], algorithm=["otsu", "mean", "huang"])
    results.write(tmp_path, table_format="parquet")
    assert len(list((tmp_path / "recommended").iterdir())) == results.recommend["recommended"].sum() == 6
    assert (tmp_path / "parseg.parquet").exists()


def test_warnings_reach_the_results_and_the_report(tmp_path, scenes):
    results = segassess.evaluate(scenes["gt"], {"m": scenes["careful"] | {"stray": scenes["gt"]["field01"]}})
    results.write(tmp_path)
    assert "stray" in results.warnings[0]
    assert "stray" in (tmp_path / "report.html").read_text("utf-8")


def test_bad_input_raises_our_error(scenes):
    mask = scenes["gt"]["field01"]
    for call in (segassess.evaluate, segassess.pixel_metrics, segassess.region_metrics):
        with pytest.raises(segassess.InputError, match="224 × 100"):
            call(mask, mask[:, :100])
        with pytest.raises(segassess.InputError, match="inputClasses"):
            call(mask, mask, input_classes=-1)
        with pytest.raises(TypeError, match="min_aera"):
            call(mask, mask, min_aera=1)


@pytest.mark.parametrize("name", sorted(set(segassess.__all__) - {"__version__"}))
def test_every_public_name_is_documented_and_its_example_runs(name):
    public = getattr(segassess, name)
    assert public.__doc__
    runner = doctest.DocTestRunner()
    for example in doctest.DocTestFinder().find(public, globs=vars(importlib.import_module(public.__module__))):
        assert runner.run(example).failed == 0
