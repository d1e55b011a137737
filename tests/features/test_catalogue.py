"""Choosing features, adding one's own, and the page that lists them."""

import doctest
import functools
import os
import subprocess
import sys

import numpy as np
import pytest
from scipy import ndimage

from segassess_common.errors import InputError
from segassess_features import arrays, catalogue
from segassess_features.arrays import measure
from segassess_features.catalogue import CORE
from segassess_features.custom import feature
from tests.features.scenes import textured
from tests.support import ROOT, boxes, random_pair, write_images
from tools.feature_page import with_reference

LABELS, IMAGE = boxes(np.s_[2:6, 2:7], np.s_[10:20, 10:20]), textured(0, (32, 32))


@pytest.fixture(autouse=True)
def forget_custom_features():
    before = dict(catalogue.custom_groups)
    yield
    catalogue.custom_groups.clear()
    catalogue.custom_groups.update(before)


def test_the_default_is_the_core_less_intensity_where_there_is_none():
    assert measure(LABELS, IMAGE).columns == ["label", *CORE]
    assert measure(LABELS).columns == ["label", *(name for name in CORE if "intensity" not in name)]


def test_families_and_names_mix_without_repeats():
    columns = measure(LABELS, IMAGE, "ngtdm_strength, area,ngtdm").columns
    assert columns[:3] == ["label", "ngtdm_strength", "area"]
    assert len(columns) == 7


def test_no_feature_is_a_constant_or_a_multiple_of_another():
    labels = np.vstack([np.where(mask, mask + 20 * seed, 0) for seed in range(12) for mask in random_pair(seed)[:1]])
    labels = ndimage.zoom(labels, 2, order=0)
    rng = np.random.default_rng(0)
    labels[rng.random(labels.shape) < 0.01] = 0
    image = textured(0, labels.shape) + 4 * rng.standard_t(2, labels.shape).round() + 100
    table = measure(labels, image, "all", mask_type="labels").drop("label")
    values = table.fill_null(strategy="mean").to_numpy()
    assert table.width >= 367
    assert [name for name, spread in zip(table.columns, values.std(axis=0), strict=True) if not spread > 0] == []
    alike = np.argwhere(np.triu(np.abs(np.corrcoef(values.T)) > 1 - 1e-13, 1))
    assert [(table.columns[a], table.columns[b]) for a, b in alike] == []


@pytest.mark.parametrize(
    ("features", "shape", "message"),
    [
        ("aera", (8, 8), "no feature named aera. Did you mean area"),
        ("STAT_FERET_DIAM_MAX", (8, 8), "Did you mean feret_max"),
        ("glcm", (8, 8), "glcm needs intensity images"),
        ("feret_max", (8, 8, 8), "not defined for volumes"),
        ("sphericity", (8, 8), "not defined for flat images"),
        ("", (8, 8), "names nothing"),
    ],
)
def test_what_cannot_be_measured_is_refused(features, shape, message):
    with pytest.raises(InputError, match=message):
        measure(np.ones(shape, int), features=features)


def test_arrays_are_checked():
    with pytest.raises(InputError, match="same size"):
        measure(LABELS, IMAGE[1:])
    with pytest.raises(InputError, match="in one unit"):
        measure(LABELS, spacing=(1e-7, 1))


def test_features_of_ones_own():
    @feature
    def filled(mask):
        return mask.mean()

    @feature(unit="intensity", volumes=True)
    def last_pixel(mask, intensity):
        assert not intensity[~mask].any()
        return intensity[mask][-1]

    labels = LABELS.copy()
    labels[2, 2] = 0
    assert measure(labels, IMAGE, "custom").rows() == [(1, 0.95, IMAGE[5, 6]), (2, 1, IMAGE[19, 19])]
    assert measure(labels, features="all").columns[-1] == "filled"
    assert measure(np.stack([labels] * 2), np.stack([IMAGE, IMAGE + 1]), "custom").row(0) == (1, IMAGE[5, 6] + 1)


@pytest.mark.parametrize("name", ["area", "glcm", "all", "custom", "label", "mean_intensity_c0"])
def test_a_feature_cannot_take_a_name_that_is_in_use(name):
    def function(mask):
        return 0

    function.__name__ = name
    with pytest.raises(InputError, match=f"{name} is taken"):
        feature()(function)
    assert measure(LABELS, features="area")["area"].to_list() == [20, 100]


@pytest.mark.parametrize("function", [lambda mask: 1, functools.partial(np.sum, axis=None)])
def test_a_feature_needs_a_name(function):
    with pytest.raises(InputError, match="define it with def"):
        feature()(function)


def test_a_unit_without_its_keyword_is_explained():
    with pytest.raises(InputError, match=r"@feature\(unit='pixels'\)"):
        feature("pixels")


def test_an_installed_extension_reaches_the_command_and_only_its_kernels_load(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import atexit\nfrom segassess_features.custom import feature\n"
        "from segassess_features.families.texture.glcm import _glcm\n"
        "atexit.register(lambda: print('loaded', len(_glcm.signatures)))\n"
        "@feature()\ndef rows(mask):\n    return len(mask)\n"
    )
    (tmp_path / "mine-1.dist-info").mkdir()
    (tmp_path / "mine-1.dist-info" / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (tmp_path / "mine-1.dist-info" / "entry_points.txt").write_text("[segassess.extensions]\nmine = mine\n")
    masks = write_images(tmp_path / "masks", {"a": LABELS})
    command = ["-m", "segassess_features", "--segDir", masks, "--intDir", masks, "--outDir", tmp_path]
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run([sys.executable, *command, "--features=rows,ngtdm"], env=environment, capture_output=True)
    assert done.stdout.splitlines()[-1] == b"loaded 0", done.stderr
    lines = (tmp_path / "features.csv").read_text("utf-8").splitlines()
    assert [line.split(",")[4] for line in lines] == ["rows", "4.0", "10.0"]


def test_the_docstrings_example_runs():
    assert doctest.testmod(arrays)[:2] == (0, 4)


def test_the_docs_page_is_up_to_date():
    page = (ROOT / "docs" / "reference" / "features.md").read_text(encoding="utf-8")
    assert page == with_reference(page), "Run: python -m tools.feature_page"
