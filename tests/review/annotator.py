"""The ground truth in place of the annotator. It sees only the table of windows and the files."""

import json
import uuid

import numpy as np
import tifffile

from segassess_common.images.tracing import annotation, trace_labels


def box_of(row):
    return tuple(slice(row[f"{axis}_start"], row[f"{axis}_stop"]) for axis in "zyx" if f"{axis}_start" in row)


def correct_crops(out, table, truth):
    """Saves the true labels over each draft. `truth` is by image."""
    for row in table.iter_rows(named=True):
        labels = np.asarray(truth[row["image"]][box_of(row)])
        tifffile.imwrite(out / "regions" / "labels" / f"{row['name']}.tif", labels, photometric="minisblack")


def correct_in_qupath(out, table, truth, folder, change=lambda features: features):
    """Exports each image's objects as QuPath would: with ids, in another order, and without anything of our own."""
    folder.mkdir(exist_ok=True)
    for path in (out / "regions" / "qupath").iterdir():
        rows = {row["name"]: row for row in table.iter_rows(named=True)}
        features, row = [], None
        for feature in json.loads(path.read_text())["features"]:
            if feature["properties"].get("classification") == {"name": "Region*"}:
                features.append(feature)
                if row := rows.get(feature["properties"]["name"]):
                    traced = trace_labels(np.asarray(truth[row["image"]][box_of(row)]), row["y_start"], row["x_start"])
                    features += [annotation(geometry) for _, geometry in traced]
            elif not row:
                features.append(feature)
        features = [feature | {"id": str(uuid.uuid4())} for feature in change(features)[::-1]]
        text = json.dumps({"type": "FeatureCollection", "features": features}, indent=1)
        (folder / f"{path.stem}.ome.tif.geojson").write_text(text)
    return folder
