"""Intensity, moments, Zernike, radial and Gabor features against their oracles."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import ndimage, signal, stats
from skimage.filters import gabor_kernel
from skimage.measure import moments, moments_central, moments_hu, moments_normalized

from tests.features.checks import agree, objects, only
from tests.features.scenes import disc, ragged, textured


@pytest.mark.parametrize("image", [textured(0), textured(0).astype(np.int16) - 300, np.float32(textured(0) / 7e3)])
def test_statistics_are_scipys(image):
    for row, region in objects(ragged(0), image, "intensity,edge"):
        v = region.image_intensity[region.image].astype(float)
        p = dict(zip((1, 10, 25, 75, 90, 99), np.percentile(v, (1, 10, 25, 75, 90, 99)), strict=True))
        middle, z = v[(v >= p[10]) & (v <= p[90])], stats.zscore(v)
        expected = {f"p{percent:02}": value for percent, value in p.items()} | {
            "range": np.ptp(v),
            "variance": v.var(),
            "standard_error": stats.sem(v),
            "cv": stats.variation(v),
            "energy": v @ v,
            "rms": np.sqrt(v @ v / len(v)),
            "piu": 200 * v.min() / (v.max() + v.min()),
            "median": np.median(v),
            "iqr": stats.iqr(v),
            "quartile_dispersion": stats.iqr(v) / (p[25] + p[75]),
            "skewness": stats.skew(v),
            "kurtosis": stats.kurtosis(v),
            "hyperskewness": (z**5).mean(),
            "hyperflatness": (z**6).mean(),
            "mean_deviation": np.abs(v - v.mean()).mean(),
            "median_deviation": np.abs(v - np.median(v)).mean(),
            "robust_mean": middle.mean(),
            "robust_deviation": np.abs(middle - middle.mean()).mean(),
            "mode": stats.mode(v).mode,
        }
        agree(row, {f"intensity_{name}": value for name, value in expected.items()})
        agree(row, {"min_intensity": v.min(), "max_intensity": v.max(), "std_intensity": v.std()})
        centre = np.average(region.coords, axis=0, weights=v)
        agree(row, {"weighted_centroid_y": centre[0], "weighted_centroid_x": centre[1]})
        edge = region.image_intensity[region.image & ~ndimage.binary_erosion(region.image)].astype(float)
        found = {"mean": edge.mean(), "std": edge.std(), "min": edge.min(), "max": edge.max(), "integrated": edge.sum()}
        agree(row, {f"edge_{name}_intensity": value for name, value in found.items()})


def test_mass_displacement_is_in_physical_units():
    agree(only(np.ones((3, 3)), np.diag([0, 0, 1]), spacing=(3, 4)), {"mass_displacement": 5})


def test_a_bright_even_object_keeps_its_variance():
    image = 1e9 + np.random.default_rng(0).random((20, 20))
    exact = [Fraction(value) for value in image.ravel()]
    variance = sum(v * v for v in exact) / 400 - (sum(exact) / 400) ** 2
    row = only(np.ones((20, 20)), image)
    agree(row, {"intensity_variance": float(variance)}, rel=1e-9, abs=0)
    assert row["integrated_intensity"] == float(sum(exact))


def test_values_that_never_repeat_have_no_mode():
    agree(only(np.ones((2, 2)), np.array([[0.1, 0.2], [0.3, 0.4]])), {"intensity_mode": np.nan})


@pytest.mark.parametrize("spacing", [(1.0, 1.0), (0.7, 1.9)])
def test_moments_are_scikit_images(spacing):
    for row, region in objects(ragged(1), textured(1), "moments", spacing=spacing):
        depth = ndimage.distance_transform_edt(np.pad(region.image, 1), spacing)[1:-1, 1:-1]
        weights = {"": region.image, "depth_": depth, "intensity_": region.image_intensity}
        expected = {}
        for prefix, weight in (weights | {"intensity_depth_": depth * region.image_intensity}).items():
            weight = weight * np.prod(spacing)
            central = moments_central(weight, spacing=spacing)
            tables = {"raw": moments(weight, spacing=spacing), "central": central}
            tables["normalised"] = moments_normalized(central)
            for kind, table in tables.items():
                expected |= {f"{prefix}moment_{kind}_{p}{q}": value for (p, q), value in np.ndenumerate(table)}
            expected |= {f"{prefix}moment_hu_{n}": hu for n, hu in enumerate(moments_hu(tables["normalised"]), 1)}
        agree(row, {name: expected[name] for name in row if name != "label"}, rel=1e-7, abs=0)


def test_zernike_moments_are_mahotas():
    mahotas = pytest.importorskip("mahotas")
    degrees = [f"{n}_{m}" for n in range(10) for m in range(n % 2, n + 1, 2)]
    for row, region in objects(ragged(2), textured(2), "zernike,circumscribed_diameter"):
        for prefix, image, first in (("", region.image, 2), ("intensity_", region.image_intensity, 1)):
            found = mahotas.features.zernike_moments(image, row["circumscribed_diameter"] / 2, 9, region.centroid_local)
            agree(row, {f"{prefix}zernike_{name}": v for name, v in list(zip(degrees, found, strict=True))[first:]})


def test_zernike_moments_of_a_disc():
    # The polynomials are orthogonal on a disc: it has no moments of its own, and 1 + x/r has only 1, 1, of 1/2π.
    mask = disc(150)
    row = only(mask, 1 + (np.indices(mask.shape)[1] - 152) / 150, "zernike")
    agree(row, dict.fromkeys(list(row)[1:], 0) | {"intensity_zernike_1_1": 0.5 / np.pi}, abs=0.03)
    oblong = only(mask[::2], features="zernike", spacing=(2, 1))
    agree(oblong, dict.fromkeys(list(oblong)[1:], 0), abs=0.05)


@pytest.mark.parametrize("spacing", [(1.0, 1.0), (0.7, 1.9)])
def test_radial_distribution(spacing):
    for row, region in objects(ragged(3, smoothness=5), textured(3), "radial", spacing=spacing):
        v = region.image_intensity[region.image].astype(float)
        y, x = ((region.coords - region.coords.mean(axis=0)) * spacing).T
        depth = ndimage.distance_transform_edt(np.pad(region.image, 1), spacing)[1:-1, 1:-1][region.image]
        rings, wedges = np.floor(8 / (1 + depth / np.hypot(y, x))), np.floor(np.arctan2(y, x) / (np.pi / 4))
        for ring in np.unique(rings).astype(int):
            here = rings == ring
            means = [v[here & (wedges == wedge)].mean() for wedge in np.unique(wedges[here])]
            expected = {
                "share": v[here].sum() / v.sum(),
                "mean": v[here].mean() / v.mean(),
                "cv": np.std(means) / np.mean(means),
            }
            agree(row, {f"radial_{name}_{ring}": value for name, value in expected.items()})


def test_a_pixel_between_wedges_is_shared():
    # Ring 4 holds the square's rim. A wedge has half a corner and half a side, so two have the mean 3 and six have 1.
    image = np.ones((3, 3))
    image[0, 0] = 5
    agree(only(np.ones((3, 3)), image, "radial"), {"radial_cv_4": np.sqrt(0.75) / 1.5, "radial_cv_0": 0})
    agree(only(np.ones((3, 3)), image, "radial"), {"radial_share_0": 1 / 13, "radial_mean_0": 9 / 13})


@pytest.mark.parametrize("row", [[1, 1, 0, 1], [1, 0, 1, 1]])
def test_a_pixel_between_rings_is_in_the_outer(row):
    # One pixel has r = 1/3 and d = 1, so 8 r / (r + d) is 2, but for rounding.
    agree(only([row], np.ones((1, 4)), "radial"), {"radial_share_1": 0, "radial_share_2": 1 / 3})


def test_rings_of_an_even_disc_hold_their_share_of_the_area():
    row = only(disc(100), np.ones((205, 205)), "radial")
    agree(row, {f"radial_share_{ring}": (2 * ring + 1) / 64 for ring in range(8)}, abs=0.005)


@pytest.mark.parametrize("wavelength", [4, 9.5])
def test_gabor_responses_are_those_of_scikit_images_filter(wavelength):
    labels = ragged(4)
    labels[20, 5:30], labels[22:24, 8:11] = 100, 101  # thinner than the filter
    reach = gabor_kernel(1 / wavelength).shape[0] // 2
    for row, region in objects(labels, textured(4), "gabor", gabor_wavelength=wavelength):
        centred = (region.image_intensity - region.intensity_mean) * region.image
        for angle in (0, 45, 90, 135):
            wide = gabor_kernel(1 / wavelength, theta=-np.radians(angle), n_stds=6)
            cut = len(wide) // 2 - reach
            magnitude = np.abs(signal.fftconvolve(centred, wide[cut:-cut, cut:-cut], "same"))[region.image]
            agree(row, {f"gabor_mean_{angle}": magnitude.mean(), f"gabor_std_{angle}": magnitude.std()})
