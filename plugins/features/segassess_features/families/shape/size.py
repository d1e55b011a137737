"""How large an object is, and where."""

import numpy as np

from segassess_common.jit import kernel
from segassess_features.batch import Batch
from segassess_features.declare import BOTH, VOLUME, Feature, group

FEATURES = (
    Feature(
        "area", "Number of pixels, times the size of one. In a volume, the volume.", "area", "AREA_PIXELS_COUNT", BOTH
    ),
    Feature("equivalent_diameter", "Diameter of the disc or ball of that size.", "length", "DIAMETER_EQUAL_AREA", BOTH),
    Feature("box_depth", "Size of the bounding box along z.", "length", "", VOLUME),
    Feature("box_height", "Size of the bounding box along y.", "length", "BBOX_HEIGHT", BOTH),
    Feature("box_width", "Size of the bounding box along x.", "length", "BBOX_WIDTH", BOTH),
    Feature("aspect_ratio", "The box's width over its height.", "", "ASPECT_RATIO", BOTH),
    Feature("extent", "Share of the box that the object fills.", "", "EXTENT", BOTH),
    Feature("centroid_z", "Mean plane of the voxels.", "position", "", VOLUME),
    Feature("centroid_y", "Mean row of the pixels.", "position", "CENTROID_Y", BOTH),
    Feature("centroid_x", "Mean column of the pixels.", "position", "CENTROID_X", BOTH),
    Feature("bbox_min_z", "First plane.", "position", "", VOLUME),
    Feature("bbox_min_y", "First row.", "position", "BBOX_YMIN", BOTH),
    Feature("bbox_min_x", "First column.", "position", "BBOX_XMIN", BOTH),
    Feature("bbox_max_z", "Last plane.", "position", "", VOLUME),
    Feature("bbox_max_y", "Last row.", "position", "EXTREMA_P5_Y", BOTH),
    Feature("bbox_max_x", "Last column.", "position", "EXTREMA_P3_X", BOTH),
)


@group("shape", FEATURES, needs="runs")
def measure(batch: Batch, rows: np.ndarray) -> None:
    rows["area"] = batch.area
    rows["equivalent_diameter"] = np.cbrt(6 / np.pi * batch.area) if batch.volume else np.sqrt(4 / np.pi * batch.area)
    _place(batch.corner, batch.size, batch.moments.centre, batch.pixels, batch.spacing, rows)


@kernel
def _place(
    corners: np.ndarray, sizes: np.ndarray, centres: np.ndarray, pixels: np.ndarray, spacing: tuple, rows: np.ndarray
) -> None:
    for i in range(len(rows)):
        row, (z, y, x), (depth, height, width) = rows[i], corners[i], sizes[i]
        row.box_depth, row.box_height, row.box_width = depth * spacing[0], height * spacing[1], width * spacing[2]
        row.aspect_ratio, row.extent = row.box_width / row.box_height, pixels[i] / (depth * height * width)
        row.centroid_z, row.centroid_y, row.centroid_x = z + centres[i, 0], y + centres[i, 1], x + centres[i, 2]
        row.bbox_min_z, row.bbox_min_y, row.bbox_min_x = z, y, x
        row.bbox_max_z, row.bbox_max_y, row.bbox_max_x = z + depth - 1, y + height - 1, x + width - 1
