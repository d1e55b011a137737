"""Labels traced as GeoJSON are valid polygons, and read back to the same pixels."""

import json

import numpy as np
import pytest
from skimage.measure import points_in_poly

from segassess_common.images.formats import open_file
from segassess_common.images.masks import empty_mask
from segassess_common.images.tracing import annotation, feature_collection, trace_labels, trace_runs
from segassess_common.images.windows import whole
from segassess_common.overlap import runs as run


def polygons(geometry):
    return [geometry["coordinates"]] if geometry["type"] == "Polygon" else geometry["coordinates"]


def noise(seed):
    """Full of holes, islands in them, and pixels that meet at a corner."""
    return np.random.default_rng(seed).choice([0, 7, 2**40], (17, 23), p=[0.2, 0.65, 0.15])


def test_a_frame_is_two_rings_of_four_corners():
    frame = np.pad(np.zeros((1, 2), bool), 1, constant_values=True)
    outer, hole = dict(trace_labels(frame, top=10, left=20))[1]["coordinates"]
    assert outer == [[20, 10], [24, 10], [24, 13], [20, 13], [20, 10]]
    assert sorted(hole[1:]) == [[21, 11], [21, 12], [23, 11], [23, 12]]


def joined(labels):
    runs = run.encode(labels[None], whole((1, *labels.shape)), lambda values: values)
    runs[:, run.OBJECT] = runs[:, run.VALUE]
    for label, _, (polygon,) in trace_runs(runs, joined=True):
        yield label, {"type": "Polygon", "coordinates": json.loads(polygon)}


@pytest.mark.parametrize("trace", [trace_labels, joined])
@pytest.mark.parametrize("seed", range(10))
def test_rings_never_touch_themselves_and_hold_the_pixels(seed, trace):
    labels = noise(seed)
    centres = np.indices(labels.shape)[::-1].reshape(2, -1).T + 0.5
    for label, geometry in trace(labels):
        covered = np.zeros(labels.size, int)
        for outer, *holes in polygons(geometry):
            assert all(ring[0] == ring[-1] and len(set(map(tuple, ring))) == len(ring) - 1 for ring in (outer, *holes))
            covered += points_in_poly(centres, outer).astype(int) - sum(points_in_poly(centres, hole) for hole in holes)
        assert (covered == (labels == label).ravel()).all()


@pytest.mark.parametrize("seed", range(10))
def test_the_file_reads_back_to_the_same_pixels(seed, tmp_path):
    labels, shape = noise(seed), (1, 20, 28)
    path = tmp_path / "a.geojson"
    path.write_bytes(feature_collection(annotation(geometry) for _, geometry in trace_labels(labels, 3, 5)))
    read = open_file(path)[0].fitted_to(empty_mask(shape).image).reader((0,))(whole(shape))[0, ..., 0]
    assert (np.array([0, 7, 2**40])[read] == np.pad(labels, ((3, 0), (5, 0)))).all()
