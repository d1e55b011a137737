"""The consensus of objects."""

import json

import numpy as np
import polars as pl
import pytest
import tifffile
from polars.testing import assert_frame_equal
from scipy import ndimage, spatial

from segassess import fuse, region_metrics, staple
from segassess_common.images.writing import written_mask
from segassess_consensus import overlay
from tests.consensus import oracle
from tests.support import boxes, random_pair, segassess, use_small_windows, write_images

LEFT, RIGHT, BOTH, APART = np.s_[4:14, 4:14], np.s_[4:14, 14:22], np.s_[4:14, 4:22], np.s_[20:28, 4:12]


def annotations(seed, count, shape=(36, 44), cells=14):
    """Touching cells, which each annotator shifts, frays, merges, splits and misses."""
    rng = np.random.default_rng(seed)
    centres, grid = rng.random((cells, len(shape))) * shape, np.moveaxis(np.indices(shape), 0, -1)
    masks = []
    for _ in range(count):
        own = np.vstack([centres + rng.normal(0, 1, centres.shape), centres[rng.integers(cells)] + 2])
        distance, cell = spatial.KDTree(own).query(grid + rng.normal(0, 0.4, grid.shape))
        label = rng.permutation(cells + 1) + 1
        label[rng.integers(cells, size=2)] = 0, label[rng.integers(cells)]
        masks.append(np.where(distance < rng.uniform(5, 9), label[cell], 0).astype(np.uint16))
    return masks


@pytest.mark.parametrize("count", [1, 2, 3, 4, 5, 6])
@pytest.mark.parametrize("shape", [(36, 44), (9, 12, 14)])
def test_labels_and_support_equal_the_oracle(count, shape):
    masks = annotations(count, count, shape)
    labels, objects = fuse(masks, mask_type="labels")
    np.testing.assert_array_equal(labels, oracle.fused(masks))
    assert objects["label"].to_list() == list(range(1, labels.max() + 1))
    for row in objects.iter_rows(named=True):
        own = labels == row["label"]
        iou = [
            max(((own & (m == v)).sum() / (own | (m == v)).sum() for v in set(m[own]) - {0}), default=0) for m in masks
        ]
        having = [str(number) for number in range(count) if iou[number] > 0.5]
        assert (row["support"], row["methods"], row["area"]) == (len(having), "; ".join(having) or None, own.sum())
        assert row["mean_iou"] == pytest.approx(np.mean(iou))
        assert (row["centroid_y"], row["centroid_x"]) == pytest.approx(ndimage.center_of_mass(own)[-2:])


@pytest.mark.parametrize("count", [1, 2, 3])
def test_identical_masks_come_back_with_their_specks_and_pieces(count):
    mask = annotations(0, 1)[0]
    mask[0, 0], mask[-1, -1] = 99, mask[18, 22]
    labels, objects = fuse([mask * (number + 1) for number in range(count)], mask_type="labels")
    np.testing.assert_array_equal(labels, oracle.in_reading_order(mask))
    assert set(objects.select("support", "mean_iou").rows()) == {(count, 1)}


@pytest.mark.parametrize(("apart", "together"), [(2, 1), (1, 2), (3, 2), (2, 3), (1, 1), (2, 2)])
def test_a_majority_joins_and_a_tie_keeps_apart(apart, together):
    split, merged = boxes(LEFT, RIGHT, APART), boxes(BOTH, APART)
    labels = fuse([split] * apart + [merged] * together).labels
    np.testing.assert_array_equal(labels, merged if together > apart else split)


@pytest.mark.parametrize(("having", "lacking"), [(1, 1), (2, 2), (2, 1), (1, 2), (2, 3)])
def test_half_of_the_masks_keep_an_object(having, lacking):
    objects = fuse([boxes(LEFT, APART)] * having + [boxes(LEFT)] * lacking).objects
    assert objects["support"].to_list() == [having + lacking, having][: 1 + (having >= lacking)]


def test_a_cell_that_two_masks_merge_with_different_neighbours_survives():
    third = np.s_[4:14, 22:32]
    masks = [boxes(LEFT, RIGHT, third), boxes(BOTH, third), boxes(LEFT, np.s_[4:14, 14:32])]
    np.testing.assert_array_equal(fuse(masks).labels, masks[0])


def test_the_sliver_between_different_objects_is_none():
    labels, objects = fuse([boxes(LEFT), boxes(np.s_[4:14, 12:22]), boxes()])
    assert (labels.any(), len(objects)) == (False, 0)


def test_a_small_outline_in_a_large_one_is_one_object():
    np.testing.assert_array_equal(fuse([boxes(LEFT), boxes(np.s_[7:11, 7:11])]).labels, boxes(LEFT))


def test_a_mask_that_covers_everything_does_not_blow_up_the_cells_of_the_other():
    cells = boxes(*(np.s_[y : y + 3, x : x + 3] for y in range(0, 32, 4) for x in range(0, 32, 4)))
    np.testing.assert_array_equal(fuse([cells, np.ones_like(cells)]).labels, cells)


def test_a_sheet_of_cells_has_no_gaps():
    masks = [ndimage.distance_transform_edt(mask == 0, return_indices=True)[1] for mask in annotations(1, 4)]
    filled = [mask[tuple(nearest)] for mask, nearest in zip(annotations(1, 4), masks, strict=True)]
    assert fuse(filled, mask_type="labels").labels.all()


@pytest.mark.parametrize(("shape", "count"), [((60, 70), 4), ((60, 70), 2), ((20, 24, 26), 3)])
def test_order_labels_windows_and_workers_change_nothing(monkeypatch, shape, count):
    masks = annotations(7, count, shape, cells=30)
    expected = fuse(masks, mask_type="labels")
    use_small_windows(monkeypatch, 256)
    monkeypatch.setattr(overlay, "KEPT_PIXELS", 0)
    found = fuse([np.where(mask, 500 - mask, 0) for mask in masks[::-1]], mask_type="labels", workers=3)
    np.testing.assert_array_equal(found.labels, expected.labels)
    assert_frame_equal(found.objects.drop("methods"), expected.objects.drop("methods"), check_exact=True)


def folders(root, scenes, **options):
    count = len(next(iter(scenes.values())))
    return [
        write_images(root / f"m{number}", {name: masks[number] for name, masks in scenes.items()}, **options)
        for number in range(count)
    ]


def test_the_command_and_its_shards_write_what_the_functions_find(tmp_path):
    cells, others = random_pair(0)
    scenes = {
        "001": [cells, others, cells > 0],
        "002": [boxes()] * 3,
        "003": [boxes(LEFT, RIGHT)] * 2 + [boxes(BOTH) > 0],
    }
    scenes["004"] = [np.pad(mask, ((1000, 0), (990, 0))) for mask in scenes["001"]]  # across the writer's tiles
    masks = folders(tmp_path, scenes)
    run = segassess("consensus", tmp_path / "out", predDir=masks[::-1])
    for name, own in scenes.items():
        labels, objects = fuse({f"m{number}": mask for number, mask in enumerate(own)})
        np.testing.assert_array_equal(tifffile.imread(run.out / f"consensus/{name}.ome.tif"), labels)
        assert_frame_equal(run.table("consensus_objects").filter(image=name).drop("image"), objects, check_dtypes=False)
        rated = run.table("consensus").filter(image=name)[:, 2:].to_numpy().T
        np.testing.assert_allclose(rated, staple(own)[2:])
    parts = [segassess("consensus", tmp_path / f"part{i}", predDir=masks, shard=f"{i}/5").out for i in range(1, 6)]
    joined = segassess("gather", tmp_path / "joined", results=parts).out
    for table in ("consensus.csv", "consensus_objects.csv"):
        assert (joined / table).read_text("utf-8") == (run.out / table).read_text("utf-8")


def test_binary_masks_keep_staple_unless_their_pieces_are_asked_for(tmp_path):
    masks = folders(tmp_path, {"a": [boxes(LEFT, APART) > 0] * 3})
    for kind, highest in (("auto", 255), ("components", 2)):
        out = segassess("consensus", tmp_path / kind, predDir=masks, maskType=kind).out
        assert tifffile.imread(out / "consensus/a.ome.tif").max() == highest
        assert (out / "consensus_objects.csv").exists() == (kind == "components")


ODD = {
    "one object in pieces": np.minimum(boxes(np.s_[2:5, 2:5], np.s_[10:13, 10:13], np.s_[24:27, 24:27]), 1),
    "no background": boxes(np.s_[:], LEFT),
    "255 objects": np.arange(256, dtype=np.uint16).reshape(16, 16).repeat(2, 0).repeat(2, 1),
    "like classes": (np.indices((32, 32)) // 4).sum(axis=0).astype(np.uint16) % 3,
}


@pytest.mark.parametrize("name", ODD)
def test_the_result_is_ground_truth_with_no_option(tmp_path, name):
    masks = folders(tmp_path, {"a": [ODD[name]] * 3, "b": [boxes(LEFT, RIGHT)] * 3})
    truth = segassess("consensus", tmp_path / "out", predDir=masks, maskType="labels").out / "consensus"
    (truth / "b.ome.tif").unlink()  # no other file may show what this one is
    found = write_images(tmp_path / "found", {"a": boxes(LEFT, APART)})
    row = segassess("region", tmp_path / "scores", gtDir=truth, predDir=found).table("region").row(0, named=True)
    assert row["tp_iou50"] + row["fn_iou50"] == ODD[name].max()


def test_outlines_that_overlap_are_fused_and_vote_on_their_types(tmp_path):
    def square(left, right, kind):
        ring = [[left, 4], [right, 4], [right, 14], [left, 14], [left, 4]]
        geometry = {"type": "Polygon", "coordinates": [ring]}
        return {"type": "Feature", "geometry": geometry, "properties": {"classification": {"name": kind}}}

    for name, kinds in {"a": ("Tumor", "Stroma"), "b": ("Stroma", "Stroma"), "c": ("Tumor", "Tumor")}.items():
        (tmp_path / name).mkdir()
        features = [square(4, 16, kinds[0]), square(14, 22, kinds[1])]
        (tmp_path / name / "x.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    images = write_images(tmp_path / "images", {"x": boxes()})
    run = segassess("consensus", tmp_path / "out", predDir=[tmp_path / name for name in "abc"], intDir=images)
    path = run.out / "consensus/x.ome.tif"
    np.testing.assert_array_equal(tifffile.imread(path), boxes(LEFT, RIGHT))
    assert pl.read_csv(run.out / "consensus_objects.csv")["class_name"].to_list() == ["Tumor", "Stroma"]
    attributes = written_mask(path).image.attributes()
    assert [attributes.names[kind] for kind in attributes.types] == ["Tumor", "Stroma"]
    chosen = segassess(
        "consensus", tmp_path / "one", predDir=[tmp_path / n for n in "abc"], intDir=images, classes="Stroma"
    )
    np.testing.assert_array_equal(tifffile.imread(chosen.out / "consensus/x.ome.tif"), boxes(RIGHT))
    scores = segassess("region", tmp_path / "scores", gtDir=path.parent, predDir=tmp_path / "a").table("region_total")
    assert scores.select("class", "tp_iou50").rows() == [(1, 1), (2, 1)]


def test_fusing_beats_every_annotator():
    rng, truth = np.random.default_rng(0), np.kron(np.arange(1, 65).reshape(8, 8), np.ones((8, 8), int))
    masks = []
    for _ in range(5):
        label = np.arange(65)
        label[rng.choice(np.arange(2, 65, 2), 4)] -= 1
        masks.append(ndimage.shift(label[truth], rng.integers(-1, 2, 2), order=0, mode="nearest"))
    scores = [region_metrics(truth, mask)["f1_iou50"] for mask in (fuse(masks).labels, *masks)]
    assert scores[0] > max(scores[1:])
