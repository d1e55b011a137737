import json
import shutil

import numpy as np
import pytest

from tests.support import boxes, random_pair, segassess, write_images

STAGES = ("pixel", "region", "features")
NAMES = ("001", "1e5", "=1+1", "b", "ä")


@pytest.fixture
def folders(tmp_path):
    """Five images and two methods; `late` finds nothing in the first image and is exact in the second."""
    pairs = {name: random_pair(seed) for seed, name in enumerate(NAMES)}
    truth = {name: pair[0] for name, pair in pairs.items()}
    late = {name: np.roll(pair[1], 2, 0) for name, pair in pairs.items()} | {
        "001": truth["001"] * 0,
        "1e5": truth["1e5"],
    }
    masks = {"gt": truth, "late": late, "early": {name: pair[1] for name, pair in pairs.items()}}
    return {name: write_images(tmp_path / name, images) for name, images in masks.items()}


def measure(out, folders, stage, method, **options):
    masks = {"segDir" if stage == "features" else "predDir": folders[method]}
    return segassess(stage, out, gtDir=folders["gt"], **masks, **options).out


def scatter(folders, shards, stages=STAGES, **options):
    return [
        measure(
            folders["gt"].with_name(f"{stage}-{method}-{i}"), folders, stage, method, shard=f"{i}/{shards}", **options
        )
        for i in range(shards, 0, -1)
        for method in ("late", "early")
        for stage in stages
    ]


def gather(parts, **options):
    return segassess("gather", parts[0].with_name("joined"), results=parts, **options)


def whole(folders, stage, **options):
    predictions = [folders["late"], folders["early"]]
    return segassess(stage, folders["gt"].with_name("whole"), gtDir=folders["gt"], predDir=predictions, **options).out


def tables(folder):
    return {path.name: path.read_text("utf-8") for path in folder.glob("*.csv")}


def record(folder, stage):
    return json.loads((folder / f"{stage}.json").read_text())


@pytest.mark.parametrize("shards", [1, 2, 7])
def test_tables_equal_an_unsharded_runs(folders, shards):
    joined = gather(scatter(folders, shards, ("pixel", "region"))).out
    whole(folders, "pixel")
    assert tables(joined) == tables(whole(folders, "region"))
    assert len(tables(joined)) >= 7


@pytest.mark.parametrize("table_format", ["csv", "parquet", "arrow"])
def test_boundaries_survive_every_table_format(folders, table_format):
    joined = gather(scatter(folders, 6, ["region"], boundary=True, tableFormat=table_format)).out
    assert tables(joined) == tables(whole(folders, "region", boundary=True))


def test_classes_that_a_shard_lacks(folders):
    for name, shift in (("gt", 0), ("late", 2), ("early", 1)):
        masks = {
            image: boxes(*(np.s_[shift + 8 * c : 8 * c + 6, 3:20] for c in range(1 + i % 3)))
            for i, image in enumerate(NAMES)
        }
        write_images(folders[name], masks)
    joined = gather(scatter(folders, 6, ("pixel", "region"), inputClasses=3)).out
    whole(folders, "pixel", inputClasses=3)
    assert tables(joined) == tables(whole(folders, "region", inputClasses=3))
    assert {"confusion_total.csv", "region_average.csv"} <= tables(joined).keys()


def test_a_volume_among_planes(folders):
    for folder in folders.values():
        write_images(folder, {"b": boxes(np.s_[1:4, 2:9, 2:9], shape=(5, 16, 16))}, photometric="minisblack")
    assert tables(gather(scatter(folders, 2, ["region"])).out) == tables(whole(folders, "region"))


def test_features_equal_an_unsharded_runs(folders, tmp_path):
    parts = [measure(tmp_path / f"part{i}", folders, "features", "late", shard=f"{i}/6") for i in range(1, 7)]
    assert tables(gather(parts).out) == tables(measure(tmp_path / "whole", folders, "features", "late"))


def test_gathered_folders_can_be_gathered(folders, tmp_path):
    parts = scatter(folders, 2, ["region"])
    halves = [segassess("gather", tmp_path / f"half{i}", results=parts[i::2]).out for i in (0, 1)]
    assert tables(gather(halves).out) == tables(whole(folders, "region"))


def test_an_image_that_one_part_skipped_leaves_every_table(folders):
    (folders["late"] / "b.tif").unlink()
    for path in list(folders["early"].iterdir()):
        path.rename(path.with_stem(f"{path.stem}_masks"))
    joined = gather(scatter(folders, 2, onError="skip"))
    whole(folders, "pixel", onError="skip")
    assert tables(whole(folders, "region", onError="skip")).items() <= tables(joined.out).items()
    kept = [name for name in NAMES if name != "b"]
    assert joined.table("features_images")["image"].to_list() == kept + kept
    assert set(joined.table("features")["image"]).isdisjoint({"b", "b_masks"})
    for stage in STAGES:
        merged = record(joined.out, stage)
        assert (list(merged["skipped"]), merged["images"]) == (["b"], 4)
        assert sum("Skipped b" in warning for warning in merged["warnings"]) == 1


def test_a_skipped_time_series_leaves_with_all_its_time_points(folders):
    for name in ("gt", "early"):
        write_images(folders[name], {"b": np.stack(random_pair(9))}, imagej=True, metadata={"axes": "TYX"})
    joined = gather(scatter(folders, 1, ["pixel"], onError="skip"))
    assert tables(joined.out) == tables(whole(folders, "pixel", onError="skip"))
    assert len(joined.table("pixel")) == 2 * 4


def test_records_are_those_of_one_run(folders):
    for folder in folders.values():
        for index, name in enumerate(NAMES):
            (folder / f"{name}.tif").rename(folder / f"well{index % 2}_{index}.tif")
    (folders["early"] / "well0_2.tif").unlink()
    options = {"filePattern": "well{well:d}_{field:d}.tif", "minArea": 5, "onError": "skip"}
    options |= {"boundary": True, "spacing": "2,2"}
    merged = record(gather(scatter(folders, 3, ["region"], **options)).out, "region")
    expected = record(whole(folders, "region", **options), "region")
    del expected["checksums"]
    for found in (merged, expected):
        del found["pairing"], found["options"]["outDir"]
    assert merged == expected
    assert merged["variables"]["well1_3"] == {"well": 1, "field": 3}


def test_preview_names_the_files(folders):
    parts = scatter(folders, 2, ["pixel"])
    promised = record(gather(parts, preview=True).out, "preview")["outDir"]
    assert sorted([*promised, "preview.json"]) == sorted(path.name for path in gather(parts).out.iterdir())


def refusal(parts):
    run = gather(parts, status=2)
    assert not tables(run.out)
    return run.text


def test_a_missing_shard_is_refused(folders):
    parts = [part for part in scatter(folders, 3, ["pixel"]) if part.name != "pixel-early-2"]
    assert "pixel of early lacks 1 of its 3 shards, such as 2/3" in refusal(parts)


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("late", {"shard": "2/3"}, "cut into 2 shards and into 3"),
        ("late", {"shard": "2/2", "minArea": 9}, "--minArea"),
        ("late", {"shard": "2/2", "threshold": 0.5}, "--threshold"),
        ("early", {"match": "iou"}, "--match"),
        ("early", {"filePattern": "1.+", "gtPattern": "1.+"}, "--filePattern"),
        ("early", {"gtPattern": "1.+"}, "001 was measured for late but not for early"),
    ],
)
def test_parts_of_different_runs_are_refused(folders, tmp_path, method, options, message):
    parts = [measure(tmp_path / f"late{i}", folders, "region", "late", shard=f"{i}/2") for i in (1, 2)]
    assert message in refusal([*parts, measure(tmp_path / "other", folders, "region", method, **options)])


def test_methods_may_differ_in_how_their_masks_are_read(folders, tmp_path):
    late = measure(tmp_path / "a", folders, "pixel", "late", threshold=0.5, predPattern=".+.tif", workers=1)
    joined = gather([measure(tmp_path / "b", folders, "pixel", "early"), late])
    assert tables(joined.out) == tables(whole(folders, "pixel"))
    assert record(joined.out, "pixel")["options"]["threshold"] == 0.5


def test_a_mask_type_for_one_method_concerns_no_other(folders, tmp_path):
    early = measure(tmp_path / "a", folders, "pixel", "early")
    late = measure(tmp_path / "b", folders, "pixel", "late", maskType="late=binary")
    other_truth = measure(tmp_path / "c", folders, "pixel", "late", maskType="ground_truth=binary")
    assert "--maskType" in refusal([early, other_truth])
    joined = gather([early, late]).out
    assert tables(joined) == tables(whole(folders, "pixel", maskType="late=binary"))
    assert record(joined, "pixel")["options"]["maskType"] == "late=binary"


def test_the_same_shard_twice_counts_once(folders, tmp_path):
    parts = scatter(folders, 2, ["region"])
    joined = gather([*parts, parts[0], shutil.copytree(parts[1], tmp_path / "copy")])
    assert tables(joined.out) == tables(whole(folders, "region"))


def test_damaged_parts_are_refused(folders):
    parts = scatter(folders, 1, ["region"])
    (parts[0] / "objects.csv").unlink()
    (parts[1] / "region.json").write_text(json.dumps(record(parts[1], "region") | {"version": "0.0.1"}))
    message = refusal(parts)
    assert "objects.csv is missing" in message
    assert "different versions" in message
    (parts[1] / "region.json").unlink()
    assert "holds no record" in refusal(parts)
    assert "is a file" in refusal([parts[0], parts[1] / "region.csv"])


def test_a_part_is_never_overwritten(folders):
    parts = scatter(folders, 2, ["pixel"])
    before = tables(parts[0])
    assert "would be overwritten" in segassess("gather", parts[0], results=parts, status=2).text
    assert tables(parts[0]) == before


def test_shards_of_whole_runs_are_joined_without_their_analysis(folders, tmp_path):
    (folders["late"] / "b.tif").unlink()
    options = {"gtDir": folders["gt"], "predDir": [folders["late"], folders["early"]], "onError": "skip"}
    joined = gather([segassess("run", tmp_path / f"part{i}", shard=f"{i}/2", **options).out for i in (1, 2)])
    assert tables(joined.out).items() <= tables(segassess("run", tmp_path / "whole", **options).out).items()
    assert "features.csv" in tables(joined.out)
    assert "ranking.csv" not in tables(joined.out)
    assert "Left out bias, histogram" in joined.text


@pytest.mark.parametrize("stage", ["threshold", "parseg"])
def test_stages_without_ground_truth(folders, tmp_path, stage):
    options = {"intDir": folders["gt"]}
    options |= {"algorithm": "otsu,mean"} if stage == "threshold" else {"predDir": [folders["late"], folders["early"]]}
    parts = [segassess(stage, tmp_path / f"part{i}", shard=f"{i}/6", **options).out for i in range(1, 7)]
    assert tables(gather(parts).out) == tables(segassess(stage, tmp_path / "whole", **options).out)


def test_consensus_joins_over_images_but_not_over_methods(folders, tmp_path):
    masks = list(folders.values())
    parts = [segassess("consensus", tmp_path / f"part{i}", predDir=masks, shard=f"{i}/2").out for i in (1, 2)]
    assert tables(gather(parts).out) == tables(segassess("consensus", tmp_path / "whole", predDir=masks).out)
    shutil.rmtree(tmp_path / "joined")
    others = segassess("consensus", tmp_path / "others", predDir=masks, method=["x", "y", "z"]).out
    assert "Give every shard all the methods" in refusal([*parts, others])
