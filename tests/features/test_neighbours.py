"""Neighbours against brute force and a grid of squares."""

import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from segassess_common.errors import InputError
from segassess_features.arrays import measure
from tests.features.checks import agree, objects
from tests.features.scenes import ragged
from tests.support import boxes, random_pair

GRID = np.arange(1, 10).reshape(3, 3).repeat(10, axis=0).repeat(10, axis=1)


@pytest.mark.parametrize(("distance", "spacing"), [(1, (1, 1)), (3.7, (0.7, 1.9)), (5, (1, 1))])
@pytest.mark.parametrize("labels", [ragged(0), random_pair(3, count=25)[0]])
def test_against_brute_force(labels, distance, spacing):
    found = objects(labels, features="neighbours", neighbour_distance=distance, spacing=spacing)
    for row, region in found:
        others = [other for _, other in found if other.label != region.label]
        down, across = (np.array([other.centroid for other in others]) - region.centroid).T
        distances, angles = np.hypot(down, across), np.degrees(np.arctan2(-down, across)) % 360
        near = [cdist(region.coords, other.coords).min() <= distance for other in others]
        steps = ((0, 1), (2, 1), (1, 0), (1, 2))
        beside = np.concatenate([np.pad(labels, 1)[tuple((region.coords + step).T)] for step in steps])
        agree(
            row, {"neighbour_count": sum(near), "percent_touching": 100 * (beside[beside != region.label] > 0).mean()}
        )
        for name, other in zip(("nearest", "second_nearest"), distances.argsort(), strict=False):
            agree(row, {f"{name}_distance": distances[other], f"{name}_angle": angles[other]})
        ordered = np.sort(angles[near])
        gaps = np.diff(ordered, append=ordered[0] + 360) if sum(near) > 1 else np.array([np.nan])
        agree(row, {"neighbour_gap_max": gaps.max(), "neighbour_gap_std": gaps.std()})


@pytest.mark.parametrize("shape", [(200, 200), (3, 9000), (9000, 3)])
def test_the_nearest_of_many_are_a_trees(shape):
    dots = np.random.default_rng(0).random(shape) < 0.03 * np.linspace(0, 1, shape[0])[:, None] ** 2
    labels = dots * dots.cumsum().reshape(shape)
    table = measure(labels, features="nearest_distance,second_nearest_distance", min_area=0, mask_type="labels")
    points = np.argwhere(dots)
    assert np.allclose(table.drop("label").to_numpy(), KDTree(points).query(points, (2, 3))[0])


def test_the_middle_of_a_grid():
    rows = [row for row, _ in objects(GRID, features="neighbours", neighbour_distance=1)]
    agree(rows[4], {"neighbour_count": 4, "percent_touching": 100, "neighbour_gap_max": 90, "neighbour_gap_std": 0})
    agree(rows[4], {"nearest_distance": 10, "nearest_angle": 0, "second_nearest_angle": 90})
    agree(rows[4], {"polygonality": 9, "hexagonality": 10 * 36 / np.sqrt(800 * np.sqrt(3))})
    agree(rows[0], {"neighbour_count": 2, "percent_touching": 50, "polygonality": np.nan})


def test_dropped_border_objects_are_still_neighbours():
    assert measure(GRID, features="neighbour_count", drop_border=True).rows() == [(5, 8)]


def test_specks_and_stray_classes_are_not_neighbours():
    labels = boxes(np.s_[4:10, 4:10], np.s_[4:10, 10:14], np.s_[11, 5])
    assert measure(labels, features="neighbour_count").rows() == [(1, 1), (2, 1)]
    assert measure(labels, features="neighbour_count,nearest_distance", classes=[1]).rows() == [(1, 1, 0, None)]


def test_the_distance_is_refused_for_touching_which_does_not_use_it():
    with pytest.raises(InputError, match="--neighbourDistance would have no effect"):
        measure(np.eye(4, dtype=int), features="percent_touching", neighbour_distance=9)
