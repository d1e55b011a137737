"""An option that would have no effect is refused, unless it has its default."""

import numpy as np
import pytest

from segassess import InputError, evaluate, measure, region_metrics
from segassess.__main__ import COMMANDS, load_stage
from segassess.options import Options
from segassess_common.cli.arguments import read_arguments
from segassess_common.declare import options_of
from segassess_features.options import Options as FeatureOptions
from tests.support import random_pair, segassess, write_images


@pytest.mark.parametrize(
    ("stage", "idle", "way_out", "effective"),
    [
        ("region", {"tolerance": 0}, "--boundary", {"boundary": True}),
        ("region", {"radius_factor": 2, "match": "iou"}, "--match centroid", {"match": "centroid"}),
        ("threshold", {"sauvola_k": 0.5, "algorithm": "otsu"}, "--algorithm sauvola", {"algorithm": "otsu,Sauvola"}),
        ("threshold", {"sauvola_radius": 9, "algorithm": "otsu"}, "--algorithm sauvola", {"algorithm": "all"}),
        ("features", {"grey_levels": 8}, "--features glcm", {"features": "area,ngtdm"}),
        ("features", {"channel": 0}, "--intDir", {"int_dir": "images"}),
        ("region", {"spacing": 2}, "--boundary", {"boundary": True}),
        ("compare", {"file_pattern": "{n:d}"}, "--groupBy or --stratifyBy", {"group_by": "n"}),
        ("report", {"classes": "1,2"}, "--predDir for the gallery", {"pred_dir": "unet"}),
        ("run", {"gt_pattern": "*.png"}, "--gtDir", {"gt_dir": "gt"}),
        ("run", {"pred_pattern": "*.png"}, "--predDir", {"pred_dir": "unet"}),
        ("run", {"metadata": "m.csv"}, "--groupBy or --stratifyBy", {"stratify_by": "tissue"}),
    ],
)
def test_an_idle_option_is_refused_with_the_way_out(stage, idle, way_out, effective):
    loaded = load_stage(stage)
    required = {option.name: "folder" for option in loaded.options if option.required}
    with pytest.raises(InputError, match=rf"would have no effect. Leave it out, or give {way_out}\.$"):
        loaded.arguments.from_values(**required | idle)
    loaded.arguments.from_values(**required | idle | effective)


@pytest.mark.parametrize(
    ("stage", "options", "idle"),
    [
        ("selection", {"seed": 1}, "--seed"),
        ("pixel", {"input_classes": 3, "classes": "1,2"}, "--inputClasses"),
        ("run", {"input_classes": 3, "classes": "1,2"}, "--inputClasses"),
        ("pixel", {"file_pattern": "a*", "gt_pattern": "*", "pred_pattern": "*"}, "--filePattern"),
        ("features", {"gt_pattern": "*"}, "--gtPattern"),
        ("features", {"method": "ground_truth", "threshold": 0.5}, "--threshold"),
        ("features", {"method": "ground_truth", "pred_pattern": "*"}, "--predPattern"),
        ("features", {"method": "ground_truth", "gt_dir": "another"}, "--gtDir"),
        ("features", {"method": "ground_truth", "gt_pattern": "*", "file_pattern": "a*"}, "--filePattern"),
    ],
)
def test_an_option_that_another_overrules_is_refused(tmp_path, stage, options, idle):
    loaded = load_stage(stage)
    required = {option.name: tmp_path / option.name for option in loaded.options if option.required}
    with pytest.raises(InputError, match=f"^{idle} would have no effect"):
        loaded.run(loaded.arguments.from_values(**required | options), [])


def test_a_run_takes_what_any_of_its_stages_uses():
    options = Options.from_values(spacing=2, seed=1)
    assert (options.features.spacing, options.compare.seed) == ((2,), 1)
    for use in ("boundary", "physical_units"):
        assert Options.from_values(distance_unit="mm", **{use: True}).values()["distance_unit"] == "mm"
    with pytest.raises(InputError, match="--distanceUnit would have no effect"):
        Options.from_values(distance_unit="mm")
    with pytest.raises(InputError, match="--spacing would have no effect"):
        region_metrics(*random_pair(0), spacing=2)
    with pytest.raises(InputError, match="--filePattern would have no effect"):
        evaluate(*random_pair(0), file_pattern="a*", gt_pattern="*", pred_pattern="*")


@pytest.mark.parametrize("stage", COMMANDS)
def test_no_option_of_one_value_may_be_given_twice(stage):
    options = load_stage(stage).options
    for option in (option for option in options if not option.many or option.name == "spacing"):
        with pytest.raises(InputError, match=f"{option.flag} is given twice"):
            read_arguments([option.flag, "true", f"--{option.key}=false"], options)


def test_twice_by_another_name_but_not_a_list_or_the_same_switch():
    options = load_stage("run").options
    with pytest.raises(InputError, match=r"--parsegMetric is given twice \(--metric a, and --parsegMetric b\)"):
        read_arguments(["--metric", "a", "--parsegMetric", "b"], options)
    assert read_arguments(["--outDir", "o", "--gtDir2", "b", "--GTDir", "a"], options)["gt_dir"] == ["a", "b"]
    with pytest.raises(InputError, match="given twice"):
        Options.from_values(metric="f1", parseg_metric="accuracy")
    values = read_arguments(
        ["--outDir", "o", "--quiet", "--quiet", "true", "--classes", "1", "--classes", "2"], options
    )
    assert (values["quiet"], values["classes"]) == (True, ["1", "2"])


def test_a_default_may_always_be_passed_and_python_is_told_too(tmp_path):
    truth, prediction = random_pair(0)
    folder = write_images(tmp_path / "gt", {"a": truth})
    segassess("region", tmp_path / "out", gtDir=folder, predDir=folder, match="iou", radiusFactor="1")
    with pytest.raises(InputError, match="--tolerance would have no effect"):
        region_metrics(truth, prediction, tolerance=3)


def test_a_stage_offers_no_option_that_it_could_never_use():
    assert {"--channel", "--minArea"}.isdisjoint(option.flag for option in load_stage("pixel").options)
    assert {"--channel", "--gtPattern"}.isdisjoint(option.flag for option in load_stage("cleanup").options)
    assert {"--channel", "--intPattern"} <= {option.flag for option in load_stage("parseg").options}


def test_every_need_names_real_options():
    options = [option for name in COMMANDS for option in options_of(load_stage(name).arguments)]
    named = {word for option in options for word in option.needs}
    assert "boundary" in named
    assert named <= {option.name for option in options}


@pytest.mark.parametrize("changed", [{"grey_levels": 5}, {"neighbour_distance": 20}, {"gabor_wavelength": 9}])
def test_every_feature_that_an_option_changes_accepts_it(changed):
    labels = random_pair(1, count=20)[0]
    image = np.random.default_rng(1).integers(1000, size=labels.shape)
    before, after = (measure(labels, image, features="all", **options) for options in ({}, changed))
    affected = [name for name in before.columns if not before[name].equals(after[name])]
    assert affected
    for name in affected:
        FeatureOptions(features=name, **changed)


def test_evaluate_refuses_an_option_of_an_input_that_it_lacks():
    with pytest.raises(InputError, match=r"--channel would have no effect. Leave it out, or give --intDir"):
        evaluate(*random_pair(0), channel=1)


def test_a_run_hands_each_stage_its_own_options():
    options = Options.from_values(classes=iter([1, 2]), match="iou", parseg_metric="f1")
    assert options.region.classes == options.parseg.classes == (1, 2)
    assert (options.region.match, options.parseg.metric) == ("iou", "f1")
    assert not hasattr(options.features, "match")
    with pytest.raises(TypeError, match="mach"):
        Options.from_values(mach="iou")


def test_no_two_stages_of_a_run_mean_different_things_by_one_name():
    declared = {option.name: option for option in options_of(Options)}
    for stage in vars(Options.from_values()).values():
        assert [option for option in options_of(type(stage)) if option != declared[option.name]] == []
