"""Texture against MIRP's recorded answers, scikit-image, Nyxus and closed forms."""

import json
from pathlib import Path

import numpy as np
import pytest
from skimage.feature import graycomatrix, graycoprops

from segassess_features.families import GROUPS
from tests.features.checks import agree, objects, only
from tests.features.scenes import ragged, textured

MIRP = json.loads(Path(__file__).with_name("mirp.json").read_text())
# MIRP's names, in the order in which each family declares its features.
IN_MIRP = {
    "glcm": "cm: joint_max energy joint_entr joint_avg joint_var corr auto_corr info_corr1 info_corr2 contrast "
    "diff_avg diff_var diff_entr inv_diff inv_diff_norm inv_diff_mom inv_diff_mom_norm inv_var clust_tend clust_shade "
    "clust_prom sum_entr",
    "glrlm": "rlm: sre lre lgre hgre srlge srhge lrlge lrhge glnu glnu_norm rlnu rlnu_norm "
    "r_perc gl_var rl_var rl_entr",
    "glszm": "szm: sze lze lgze hgze szlge szhge lzlge lzhge glnu glnu_norm zsnu zsnu_norm "
    "z_perc gl_var zs_var zs_entr",
    "gldzm": "dzm: sde lde sdlge sdhge ldlge ldhge zdnu zdnu_norm zd_var zd_entr",
    "ngldm": "ngl: lde hde lgce hgce ldlge ldhge hdlge hdhge glnu dcnu dcnu_norm dc_var dc_entr dc_energy",
    "ngtdm": "ngt: coarseness contrast busyness complexity strength",
}
LEVELS_IN_MIRP = {
    **{name: name for name in ("mean", "median", "p10", "p90", "mode", "iqr", "entropy", "uniformity")},
    **{"variance": "var", "skewness": "skew", "kurtosis": "kurt", "cv": "cov", "quartile_dispersion": "qcod"},
    **{"mean_deviation": "mad", "robust_deviation": "rmad", "median_deviation": "medad"},
    **{"max_gradient": "max_grad", "max_gradient_level": "max_grad_g"},
    **{"min_gradient": "min_grad", "min_gradient_level": "min_grad_g"},
}


def beside_mirp(features):
    rows = {
        f"{row['label']:.0f}": row for row, _ in objects(ragged(1), textured(1), features, grey_levels=MIRP["levels"])
    }
    return [(rows[label], answers) for label, answers in MIRP["objects"].items()]


@pytest.mark.parametrize("family", IN_MIRP)
def test_texture_is_mirps(family):
    prefix, *theirs = IN_MIRP[family].replace(":", "").split()
    for row, answers in beside_mirp(family):
        ours = [name for name in row if not name.endswith(("label", "_0", "_45", "_90", "_135", "_mean"))]
        agree(row, {own: answers[f"{prefix}_{other}"] for own, other in zip(ours, theirs, strict=True)})


def test_level_histogram_is_mirps():
    for row, answers in beside_mirp("levels"):
        agree(row, {f"level_{own}": answers[f"ih_{other}"] for own, other in LEVELS_IN_MIRP.items()})


def test_the_ibsi_features_that_are_left_out_repeat_others():
    for row, answers in beside_mirp("all"):
        repeats = {
            "glcm_difference_average": answers["cm_dissimilarity"],
            "glcm_cluster_tendency": answers["cm_sum_var"],
            "glcm_joint_average": answers["cm_sum_avg"] / 2,
            "glszm_level_variance": answers["dzm_gl_var"],
            "glszm_zone_percentage": answers["dzm_z_perc"],
            "level_variance": answers["ngl_gl_var"],
            "level_uniformity": answers["ngl_glnu_norm"],
        }
        agree(row, repeats)


@pytest.mark.parametrize("levels", [2, 32, 256])
def test_each_direction_is_scikit_images(levels):
    names = {"contrast": "contrast", "correlation": "correlation", "angular_second_moment": "ASM"}
    for row, region in objects(ragged(2), textured(2), "glcm", grey_levels=levels):
        values = region.image_intensity[region.image].astype(int)
        grid = np.zeros(region.image.shape, np.uint16)
        grid[region.image] = np.minimum(levels * (values - values.min()) // np.ptp(values) + 1, levels)
        # scikit-image turns clockwise as an image is shown.
        matrix = graycomatrix(grid, [1], np.radians([0, -45, -90, -135]), levels + 1, symmetric=True)[1:, 1:]
        for own, other in names.items():
            found = graycoprops(matrix, other)[0]
            agree(row, {f"glcm_{own}_{angle}": value for angle, value in zip((0, 45, 90, 135), found, strict=True)})


def test_stripes():
    row = only(np.ones((60, 70)), np.indices((60, 70))[0] % 2)
    agree(row, {"glrlm_long_run_emphasis_0": 4900, "glrlm_long_run_emphasis_90": 1, "glrlm_run_percentage_45": 1})
    agree(row, {"glcm_joint_entropy_0": 1, "glcm_correlation_0": 1, "glcm_correlation_90": -1, "level_entropy": 1})
    agree(row, {"glszm_zone_percentage": 1 / 70, "gldzm_distance_mean": 1})
    rising = only(np.ones((8, 8)), np.indices((8, 8)).sum(axis=0) % 3)
    assert rising["glrlm_long_run_emphasis_45"] > rising["glrlm_long_run_emphasis_135"] == 1


def test_a_line_is_averaged_over_the_one_direction_that_has_pairs():
    row = only(np.ones((1, 4)), np.array([[0, 1, 0, 1]]), grey_levels=2)
    agree(row, {"glcm_contrast": 1, "glcm_contrast_0": 1, "glcm_contrast_90": np.nan})


def test_the_nyxus_names_are_nyxuses_and_agree_where_it_follows_the_same_definition():
    nyxus = pytest.importorskip("nyxus")
    labels = np.zeros((56, 64), np.uint32)
    labels[5:40, 8:50] = 1
    labels[5:15, 8:20] = 0
    image = np.clip(textured(3) // 18 - 1, 1, 8).astype(np.uint32)  # levels 1 to 8, which both take as they are
    theirs = nyxus.Nyxus(["*ALL*"], ibsi=True, n_feature_calc_threads=1).featurize(image, labels).iloc[0]
    row = only(labels, image, grey_levels=8)
    assert (row["min_intensity"], row["max_intensity"]) == (1, 8)
    named = [(group.family, feature) for group in GROUPS for feature in group.features if feature.nyxus]
    assert not [name for _, feature in named for name in feature.nyxus.split() if name not in theirs]
    same = ("glcm", "glrlm", "ngldm", "ngtdm")  # its zones are not MIRP's
    plain = ("area", "euler_number", "mean_intensity", "std_intensity", "intensity_median", "intensity_energy")
    for family, feature in named:
        if family in same or feature.name in plain or feature.name.startswith("moment_hu"):
            close = 0.05 if "entropy" in feature.name or "information" in feature.name else 1e-6
            expected = abs(theirs[feature.nyxus.split()[0]])
            assert abs(row[feature.name]) == pytest.approx(expected, rel=close), feature.name


def test_of_equal_gradients_the_first_level_counts():
    # The levels hold 3, 1, 1, 3, 1, 1, 3 and 1 pixels, so the gradient is −2 at both ends and 1 at levels 3 and 6.
    image = np.repeat(np.arange(8), (3, 1, 1, 3, 1, 1, 3, 1))[None]
    row = only(np.ones(image.shape), image, "levels", grey_levels=8)
    agree(row, {"level_min_gradient": -2, "level_min_gradient_level": 1, "level_max_gradient_level": 3})
