"""Shape against scikit-image, scipy, brute force and closed forms."""

import itertools

import numpy as np
import pytest
import tifffile
from scipy import ndimage
from scipy.optimize import brentq, minimize
from scipy.spatial import ConvexHull
from scipy.spatial.distance import pdist
from skimage.io import imread
from skimage.measure import find_contours

from tests.features.checks import agree, five, objects, only
from tests.features.scenes import disc, ragged, textured
from tests.support import DATA, NUCLEI, needs_data, random_pair

SPACINGS = [(1.0, 1.0), (0.7, 1.9)]
ANGLES = np.radians(np.arange(0, 180, 10))


def core_of(region):
    return {
        "area": region.area,
        "solidity": region.solidity,
        "major_axis_length": region.axis_major_length,
        "minor_axis_length": region.axis_minor_length,
        "mean_intensity": region.intensity_mean,
        "std_intensity": region.intensity_std,
        "integrated_intensity": region.image_intensity.sum(),
    }


def corners(region, spacing):
    return (region.coords[:, None] + list(itertools.product((-0.5, 0.5), repeat=2))).reshape(-1, 2) * spacing


@pytest.mark.parametrize("seed", range(6))
def test_core_features_are_scikit_images(seed):
    labels = ragged(seed) if seed % 2 else random_pair(seed, (56, 64))[0]
    for row, region in objects(labels, textured(seed), "core"):
        agree(row, core_of(region) | {"perimeter": region.perimeter, "eccentricity": region.eccentricity}, abs=1e-6)


def test_every_small_shape_has_scikit_images_outline():
    shapes = (np.arange(1, 512)[:, None] >> np.arange(9) & 1).reshape(-1, 3, 3)
    labels = np.vstack([shape * label for label, shape in enumerate(shapes, 1)])
    for row, region in objects(labels, features="perimeter,convex_area,euler_number"):
        agree(
            row, {"perimeter": region.perimeter, "convex_area": region.area_convex, "euler_number": region.euler_number}
        )


@needs_data
def test_core_features_of_real_nuclei():
    for path in sorted((NUCLEI / "unet").iterdir())[:6]:
        image = imread(NUCLEI / "images" / path.name)[..., :3].mean(axis=-1)
        for row, region in objects(imread(path), image, "core"):
            agree(row, core_of(region) | {"perimeter": region.perimeter}, abs=1e-6)


@pytest.mark.parametrize("spacing", SPACINGS)
def test_size_and_ellipse(spacing):
    for row, region in objects(ragged(0), spacing=spacing):
        height, width = np.multiply(region.image.shape, spacing)
        major, minor = region.axis_major_length, region.axis_minor_length
        agree(row, dict(zip(("bbox_min_y", "bbox_min_x"), region.bbox[:2], strict=True)))
        agree(row, {"bbox_max_y": region.bbox[2] - 1, "bbox_max_x": region.bbox[3] - 1})
        agree(row, {"centroid_y": region.coords[:, 0].mean(), "centroid_x": region.coords[:, 1].mean()})
        agree(row, {"box_height": height, "box_width": width, "aspect_ratio": width / height, "extent": region.extent})
        agree(row, {"area": region.area, "convex_area": region.area_convex, "euler_number": region.euler_number})
        agree(row, {"equivalent_diameter": region.equivalent_diameter_area, "eccentricity": region.eccentricity})
        agree(
            row,
            {"major_axis_length": major, "elongation": minor / major, "roundness": 4 * region.area / np.pi / major**2},
        )
        agree(row, {"orientation": (np.degrees(region.orientation) + 90) % 180})


def test_perimeter_with_oblong_pixels():
    assert only(np.ones((5, 9)), spacing=(3, 0.5))["perimeter"] == pytest.approx(2 * (4 * 3 + 8 * 0.5))
    diamond = np.abs(np.indices((9, 9)) - 4).sum(axis=0) <= 4
    assert only(diamond, spacing=(3, 4))["perimeter"] == pytest.approx(16 * 5)


def test_what_follows_from_the_perimeter():
    row = only(np.ones((3, 40)))
    assert row["circularity"] == pytest.approx(4 * np.pi * 120 / 82**2)
    assert row["geodesic_length"] * row["thickness"] == pytest.approx(120)
    assert row["geodesic_length"] + row["thickness"] == pytest.approx(41)
    assert row["geodesic_length"] > row["thickness"]
    agree(only(np.ones((5, 5))), {"geodesic_length": 4, "thickness": 4, "orientation": np.nan})


@pytest.mark.parametrize("spacing", SPACINGS)
def test_feret_diameters(spacing):
    for row, region in objects(ragged(2), spacing=spacing):
        points = corners(region, spacing)
        hull = ConvexHull(points)

        def width(degrees, points=points):
            return np.ptp(points @ (-np.sin(np.radians(degrees)), np.cos(np.radians(degrees))))

        widths = [width(angle) for angle in range(0, 180, 10)]
        least, most = np.ptp(points @ hull.equations[:, :2].T, axis=0).min(), pdist(points[hull.vertices]).max()
        agree(row, {"feret_min": least, "feret_max": most, "feret_mean": hull.area / np.pi})
        agree(row, {"feret_median": np.median(widths), "feret_std": np.std(widths)})
        assert (width(row["feret_min_angle"]), width(row["feret_max_angle"])) == pytest.approx((least, most))


def test_equal_diameters_give_the_first_angle():
    agree(only(np.ones((6, 6))), {"feret_min_angle": 0, "feret_max_angle": 45})
    tee = np.zeros((12, 9))
    tee[0], tee[:, 4] = 1, 1  # its hull is narrowest across either slanting side
    agree(only(tee), {"feret_min_angle": np.degrees(np.arctan2(4, 11))})
    agree(only(np.ones((3, 4))), {"feret_min": 3, "feret_min_angle": 90, "feret_max": 5})


@pytest.mark.parametrize("spacing", SPACINGS)
def test_circles(spacing):
    labels = random_pair(4)[0]
    for row, region in objects(labels, spacing=spacing):
        points = corners(region, spacing)
        points, centre = points[ConvexHull(points).vertices], np.array(region.centroid)
        holds = {"type": "ineq", "fun": lambda v, points=points: v[2] - np.hypot(*(points - v[:2]).T)}
        smallest = minimize(lambda v: v[2], [*centre, 50], constraints=holds, tol=1e-12).fun
        outside = np.argwhere(np.pad(labels, 1) != region.label) - 1
        gaps = np.maximum(np.abs(outside - centre / spacing) - 0.5, 0) * spacing
        agree(row, {"enclosing_diameter": 2 * smallest}, rel=1e-6)
        agree(row, {"circumscribed_diameter": 2 * np.hypot(*(points - centre).T).max()})
        agree(row, {"inscribed_diameter": 2 * np.hypot(*gaps.T).min()})
    assert only(disc(9) - disc(4, 23))["inscribed_diameter"] == 0


def chords_by_line(mask, angle, spacing):
    """The ends of each line's chords, on scikit-image's contours, in a direction anticlockwise from x."""
    contours = find_contours(np.pad(mask, 1), 0.5, fully_connected="high")
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    a, b = (np.vstack([c[part] for c in contours]) * spacing @ turn for part in (np.s_[:-1], np.s_[1:]))
    count = max(int(np.ptp(a[:, 0]) / np.hypot(*(turn[:, 0] * spacing)) + 0.5 + 1e-9), 1)
    for line in a[:, 0].min() + (np.arange(count) + 0.5) * np.ptp(a[:, 0]) / count:
        met = (a[:, 0] < line) != (b[:, 0] < line)
        p, q = a[met], b[met]
        yield np.sort(p[:, 1] + (line - p[:, 0]) / (q[:, 0] - p[:, 0]) * (q[:, 1] - p[:, 1])).reshape(-1, 2)


@pytest.mark.parametrize("spacing", SPACINGS)
def test_chords(spacing):
    for row, region in objects(ragged(3), spacing=spacing)[:4]:
        martin, nassenstein, longest, every = [], [], [], []
        for angle in ANGLES:
            lines = list(chords_by_line(region.image, angle, spacing))
            sums, ends = np.array([np.diff(line).sum() for line in lines]), np.vstack(lines)
            lengths, edges = np.diff(ends)[:, 0], np.arange(len(lines) + 1)
            below = np.append(0, sums.cumsum()) - sums.sum() / 2
            martin.append(np.interp(brentq(np.interp, 0, len(lines), (edges, below)), edges[1:] - 0.5, sums))
            nassenstein += [lengths[reach > reach.max() - 1e-8].max() for reach in (-ends[:, 0], ends[:, 1])]
            longest.append(lengths.max())
            every += lengths.tolist()
        agree(row, five("martin", martin) | five("nassenstein", nassenstein) | five("longest_chord", longest))
        agree(row, {"chord_mean": np.mean(every), "chord_std": np.std(every)})
        agree(
            row,
            {"longest_chord_min_angle": 10 * np.argmin(longest), "longest_chord_max_angle": 10 * np.argmax(longest)},
        )


def test_the_line_that_halves_two_equal_pieces_misses_both():
    assert only([[1, 0, 0, 0, 1]])["martin_min"] == 0


def test_chords_of_a_disc_and_a_rectangle():
    row = only(disc(100))
    agree(row, {f"{name}_mean": 200 for name in ("martin", "nassenstein", "longest_chord", "feret")}, rel=0.01)
    outline = np.hypot(*np.diff(find_contours(disc(100), 0.5)[0], axis=0).T).sum()
    agree(row, {"chord_mean": np.pi * row["area"] / outline}, rel=0.015)  # Cauchy's formula
    agree(only(np.ones((10, 30))), {"martin_min": 10, "longest_chord_min": 10, "longest_chord_min_angle": 90})


@pytest.mark.parametrize("spacing", SPACINGS)
def test_depth_and_erosions(spacing):
    for row, region in objects(ragged(4, smoothness=4), spacing=spacing):
        mask = np.pad(region.image, 1)
        depth = ndimage.distance_transform_edt(mask, spacing)[mask]
        agree(row, {"depth_mean": depth.mean(), "depth_median": np.median(depth), "depth_max": depth.max()})
        for name, left in (("erosions", region.image), ("concavity_erosions", region.image_convex & ~region.image)):
            count = 0
            while left.any():
                left, count = ndimage.binary_erosion(left), count + 1
            assert row[name] == count


@pytest.mark.parametrize("spacing", [(1.0, 1.0), (5.0, 1.0), (1.0, 5.0)])
def test_depth_of_a_thick_object(spacing):
    mask = np.pad(disc(60) - disc(3, 125), 1)[::2]
    depth = ndimage.distance_transform_edt(mask, spacing)[mask > 0]
    agree(
        only(mask, features="depth_mean,depth_max", spacing=spacing),
        {"depth_mean": depth.mean(), "depth_max": depth.max()},
    )


def test_fractal_dimensions():
    y, x = np.indices((64, 64))
    agree(only(y & x == 0), {"fractal_dimension": np.log2(3)})  # Sierpinski's triangle
    agree(only(np.ones((64, 64))), {"fractal_dimension": 2})
    agree(only(np.ones((1, 64))), {"fractal_dimension": 1, "edge_fractal_dimension": 1})
    for row, region in objects(ragged(5, smoothness=4)):
        edge = np.argwhere(region.image & ~ndimage.binary_erosion(region.image))
        sizes = [size for size in (1, 2, 4, 8, 16, 32) if 2 * size <= max(region.image.shape)]
        corners = itertools.product(*((0, length - 1) for length in region.image.shape))
        counts = [[len(np.unique(abs(edge - corner) // size, axis=0)) for size in sizes] for corner in corners]
        agree(row, {"edge_fractal_dimension": -np.polyfit(np.log(sizes), np.log(counts).T, 1)[0].mean()})


def test_extrema():
    for row, region in objects(random_pair(1)[0]):
        y, x = region.coords.T
        for side, columns in (("top", x[y == y.min()]), ("bottom", x[y == y.max()])):
            agree(row, {f"extrema_{side}_left_x": columns.min(), f"extrema_{side}_right_x": columns.max()})
        for side, rows in (("left", y[x == x.min()]), ("right", y[x == x.max()])):
            agree(row, {f"extrema_{side}_top_y": rows.min(), f"extrema_{side}_bottom_y": rows.max()})


@pytest.mark.parametrize("spacing", [(1.0, 1.0, 1.0), (2.5, 0.5, 0.8)])
def test_volumes_are_scikit_images(spacing):
    shape = (9, 20, 24)
    for row, region in objects(ragged(0, shape), textured(0, shape), spacing=spacing):
        agree(row, core_of(region) | {"extent": region.extent, "equivalent_diameter": region.equivalent_diameter_area})
        agree(row, {"centroid_z": region.coords[:, 0].mean(), "box_depth": len(region.image) * spacing[0]})
        agree(row, {"bbox_min_z": region.bbox[0], "bbox_max_z": region.bbox[3] - 1})
        agree(row, {"intensity_median": np.median(region.image_intensity[region.image])})


@needs_data
def test_core_features_of_a_real_volume():
    labels, image = (tifffile.imread(DATA / "em-volume" / f"{name}.tif")[:16, :40, :50] for name in ("gt", "image"))
    for row, region in objects(labels, image, "core"):
        if min(region.image.shape) > 2:  # scikit-image has no hull for flat objects
            agree(row, core_of(region))


@pytest.mark.parametrize(("spacing", "error"), [((1, 1, 1), 0.01), ((2, 1, 0.8), 0.05)])
def test_surface_of_a_ball_and_a_spheroid(spacing, error):
    z, y, x = (np.indices((45, 45, 55)).T - (22, 22, 27)).T * np.reshape(spacing, (3, 1, 1, 1))
    ball = only(z**2 + y**2 + x**2 <= 400, spacing=spacing)
    agree(ball, {"perimeter": 4 * np.pi * 400, "sphericity": 1}, rel=0.01)
    e = np.sqrt(0.75)
    spheroid = {"perimeter": 200 * np.pi * (1 + 2 * np.arcsin(e) / e), "eccentricity": e}
    agree(only(z**2 + 4 * (y**2 + x**2) <= 400, spacing=spacing), spheroid, rel=error)


def test_surface_of_ragged_objects():
    # The shares of the sphere nearest to an axis, a face diagonal and a body diagonal of a cubic lattice.
    shares = {1: 0.0457779, 2: 0.0369806, 3: 0.0351956}
    for row, region in objects(ragged(1, (9, 20, 24)), features="perimeter"):
        mask, area = np.pad(region.image, 1), 0
        for step in filter(any, itertools.product((-1, 0, 1), repeat=3)):
            axes = np.count_nonzero(step)
            area += 4 * shares[axes] / np.sqrt(axes) * (mask & ~np.roll(mask, step, (0, 1, 2))).sum()
        agree(row, {"perimeter": area}, rel=1e-5)


@pytest.mark.parametrize("share", [0.004, 0.05, 0.9])
def test_hulls_in_volumes_are_qhulls(share):
    rng = np.random.default_rng(0)
    grid = np.indices((15, 17, 19)).reshape(3, -1).T
    ball = np.linalg.norm((grid - (7, 8, 9)) / (7, 8, 9), axis=1) < 1
    labels = np.vstack([(n * ball * (rng.random(len(grid)) < share)).reshape(15, 17, 19) for n in range(1, 9)])
    for row, region in objects(labels, features="convex_area"):
        faces = (region.coords[:, None] % (15, 17, 19) + np.vstack([np.eye(3), -np.eye(3)]) / 2).reshape(-1, 3)
        planes = ConvexHull(faces).equations
        assert row["convex_area"] == (grid @ planes[:, :3].T + planes[:, 3] < 1e-9).all(axis=1).sum()


def test_flat_objects_in_a_volume_have_a_hull():
    sheet = np.zeros((5, 6, 7))
    sheet[2, 1:5, 1:6] = 1
    sheet[2, 2, 3] = 0
    agree(only(sheet), {"solidity": 19 / 20, "minor_axis_length": 0})
