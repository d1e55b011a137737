"""The methods paragraph answers for every option that can change a result."""

import functools
import json
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from segassess.__main__ import COMMANDS, load_stage
from segassess_common.declare import record_options
from segassess_report.paragraph import THE_DATA, option_rows, paragraph, unworded
from segassess_report.paragraph.sources import STAGES, sources_of
from segassess_report.reading.folders import read_results
from segassess_report.reading.study import Study
from tests.report.pages import write_collection
from tests.support import ROOT, random_pair, segassess, write_images

# Two values of each option that takes free text, or whose type alone gives no valid one.
VALUES = {
    **dict.fromkeys(("filePattern", "gtPattern", "predPattern", "intPattern", "classPattern"), ("a*.tif", "b*.tif")),
    **{key: (["well"], ["plate"]) for key in ("groupBy", "stratifyBy", "imageColumn")},
    **{key: (["pixel:f1"], ["region:pq"]) for key in ("primary", "metrics")},
    "axes": ("TYX", "CYX"),
    "maskType": ("binary", "labels", "a=components"),
    "backgroundLabel": ("255", "a=2"),
    "classes": (["1", "2"], ["core=1+2"], ["core=1+3"]),
    "tolerance": (1.5, 3.0),
    "spacing": ([0.5], [0.5, 0.25]),
    "features": (["area"], ["area", "glcm"]),
    "algorithm": (["otsu"], ["otsu", "mean"]),
}
# What else must be set for an option to have an effect.
BESIDE = {
    **{key: {"features": ["all"]} for key in ("greyLevels", "gaborWavelength", "neighbourDistance")},
    "tolerance": {"boundary": True},
}
# The paragraph takes these from the tables, which say what was really done: the table, its column, and the cells.
IN_TABLES = {
    "importance": ("selection", "ranked_by", {"pca": "pca", "catboost": "catboost"}),
    "ask": ("review_ranking", "metric", {"outlines": "f1_iou50", "points": "dice"}),
}
BY_REAL_RUNS = {"primary", "answers"}  # so do these, and tests below change them


def text_of(study):
    return paragraph(study).striptags()


def study_of(*folders):
    tables = read_results(folders)
    return Study(tables, tables.records)


def flags_of(study):
    return {row[0].striptags() for row in option_rows(study)}


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return write_collection(tmp_path_factory.mktemp("data"), ["a", "b"], images=8, shape=(32, 40)) | {"workers": 1}


@pytest.fixture(scope="module")
def with_truth(folders, tmp_path_factory):
    return segassess("run", tmp_path_factory.mktemp("truth"), features="area", **folders).out


@pytest.fixture(scope="module")
def without_truth(folders, tmp_path_factory):
    options = {"intDir": folders["intDir"], "algorithm": "otsu,mean", "questions": 12, "repeats": 2, "workers": 1}
    first = segassess("run", tmp_path_factory.mktemp("first"), **options)
    replies = [f"{q},{2 if kind == 'count' else 'yes'}" for q, kind in first.table("review")["question", "kind"].rows()]
    (answers := first.out / "answers.csv").write_text("\n".join(["question,answer", *replies]))
    return first.out, segassess("run", tmp_path_factory.mktemp("second"), answers=answers, **options).out


@pytest.fixture(scope="module")
def all_tables(with_truth, without_truth):
    """Those of every stage, for the methods a and b."""
    renamed = pl.col("method").replace({"otsu": "a", "mean": "b"})
    tables = {
        name: own.with_columns(renamed) if "method" in own else own
        for name, own in read_results(without_truth[1:]).items()
    }
    return tables | dict(read_results([with_truth]))


def values_of(declared):
    if declared.key in IN_TABLES:
        return list(IN_TABLES[declared.key][2])
    if declared.key in VALUES:
        return [declared.default, *VALUES[declared.key]]
    if declared.choices:
        return list(declared.choices)
    others = {bool: [True], int: [7, 8], float: [0.125, 0.25], Path: [Path("/secret/place")]}[declared.kind]
    return [declared.default, *others]


def record_of(command, changes):
    options, record = load_stage(command).options, {"stage": command, "version": "1", "methods": ["a", "b"]}
    record_options(record, options, {each.name: None if each.required else each.default for each in options})
    record["options"] |= changes
    return json.loads(json.dumps(record, default=str))


def deciding_options(command):
    idle = record_of(command, {})["option_tags"]["no_effect"]
    return [each for each in load_stage(command).options if each.key not in {*idle, *THE_DATA}]


def test_only_the_commands_that_change_no_result_are_unknown():
    assert COMMANDS.keys() - STAGES.keys() == {"run", "demo", "gather", "report"}
    assert not deciding_options("gather")


@pytest.mark.parametrize("command", ["run", *STAGES])
def test_every_option_has_its_wording_and_changes_the_paragraph(command, all_tables):
    shared = Study(all_tables, [])

    def text(declared, value):
        beside = BESIDE.get(declared.key, {}) | ({"importance": "catboost"} if declared.key == "seed" else {})
        beside = {key: found for key, found in beside.items() if key in record_of(command, {})["options"]}
        study = shared
        if declared.key in IN_TABLES:
            name, column, cells = IN_TABLES[declared.key]
            study = Study(all_tables | {name: all_tables[name].with_columns(**{column: pl.lit(cells[value])})}, [])
        study.records = [record_of(command, beside | {declared.key: value})]
        vars(study).pop("unit", None)
        assert not any(map(unworded, sources_of(study))), "Give it a clause, or the tag no_effect."
        return text_of(study) + str(option_rows(study) if declared.is_path else "")

    for declared in deciding_options(command):
        texts = list(map(functools.partial(text, declared), values_of(declared)))
        assert "secret" not in "".join(texts)
        assert len(set(texts)) == len(texts) or declared.key in BY_REAL_RUNS, declared.key


def test_an_option_without_wording_is_still_named(all_tables):
    record = record_of("region", {"leeway": 3, "notes": "/secret/place"})
    record["option_tags"]["path"].append("notes")
    study = Study(all_tables, [record])
    assert text_of(study).endswith("Further options were --leeway 3 and --notes (given).")
    assert "--leeway" in flags_of(study)
    assert "--notes" not in flags_of(study)


def test_what_was_settled_automatically_is_said(with_truth, tmp_path):
    text = text_of(study_of(with_truth))
    assert "All masks were read as label images (recognised automatically)." in text
    assert "f1_iou50 (F1 at an IoU of at least 0.5), the default for such data." in text
    chosen = segassess("compare", tmp_path, results=with_truth, primary="region:pq", metrics="pixel:f1").out
    assert "object-level pq. " in text_of(study_of(with_truth, chosen))


def test_the_files_pixel_size_is_said_unless_it_is_overruled(tmp_path):
    metadata = {"axes": "YX", **{f"PhysicalSize{axis}": 0.65 for axis in "XY"}}
    gt, a = (
        write_images(tmp_path / name, {"x": mask}, ome=True, metadata=metadata)
        for name, mask in zip("ga", random_pair(0), strict=True)
    )
    options = {"gtDir": gt, "predDir": a, "boundary": True, "workers": 1}
    assert "All masks had 0.65 µm pixels" in text_of(study_of(segassess("region", tmp_path / "1", **options).out))
    text = text_of(study_of(segassess("region", tmp_path / "2", spacing="2,3", distanceUnit="mm", **options).out))
    assert "The pixel size was set to 2 × 3 mm (y, x)." in text
    assert "0.65" not in text


def test_stages_that_did_not_run_are_not_listed(with_truth, without_truth):
    scoring, picking = {"--match", "--features", "--importance", "--gtCoverage"}, {"--algorithm", "--classifier"}
    asking, never = {"--ask", "--questions"}, {"--erode", "--greyLevels", "--sauvolaK"}
    every = scoring | picking | asking | never
    assert flags_of(study_of(with_truth)) & every == scoring
    unanswered, answered = map(study_of, without_truth)
    assert flags_of(unanswered) & every == picking
    assert flags_of(answered) & every == picking | asking
    assert "12 answers" in text_of(answered)
    assert "answers" not in text_of(unanswered)
    assert "thresholding with mean and otsu." in text_of(unanswered)


def test_gathered_shards_of_separate_stages_read_like_one_run(folders, tmp_path):
    reading = {"maskType": "b=binary", "ignoreLabel": 3, "workers": 1}
    masks = {key: folders[key] for key in ("gtDir", "predDir", "method")}
    matching = {"boundary": True, "tolerance": 1.5, "match": "iou", "iouScore": 0.3}
    whole = segassess("run", tmp_path / "run", features="area", alpha=0.1, **reading, **masks, **matching).out
    parts = []
    for shard in ("1/2", "2/2"):
        common = reading | {"shard": shard}
        jobs = [("pixel", masks), ("region", masks | matching)]
        for method, folder in zip(["ground_truth", "a", "b"], [masks["gtDir"], *masks["predDir"]], strict=True):
            jobs.append(("features", {"gtDir": masks["gtDir"], "segDir": folder, "method": method, "features": "area"}))
        for stage, own in jobs:
            kind = {"maskType": "auto"} if own.get("method") in ("a", "ground_truth") else {}
            parts.append(segassess(stage, tmp_path / str(len(parts)), **common | own | kind).out)
    out = segassess("gather", tmp_path / "out", results=parts).out
    segassess("histogram", out, gtDir=out, predDir=out)
    segassess("selection", out, results=out)
    segassess("compare", out, results=out, alpha=0.1)
    assert text_of(study_of(out)) == text_of(study_of(whole))
    assert str(tmp_path) not in str(option_rows(study_of(out)))


def test_methods_that_were_read_differently_are_named(folders, tmp_path):
    maps = {f"img{seed}": np.random.default_rng(seed).random((32, 40), np.float32) for seed in range(8)}
    options = {"gtDir": folders["gtDir"], "predDir": write_images(tmp_path / "maps", maps), "workers": 1}
    parts = [
        segassess("pixel", tmp_path / str(cut), method=name, threshold=cut, **options).out
        for name, cut in (("low", 0.3), ("<b>", 0.7))
    ]
    for study in (study_of(*parts), study_of(segassess("gather", tmp_path / "out", results=parts).out)):
        assert "above 0.3 were taken as foreground (for low)." in text_of(study)
        assert "above 0.7 were taken as foreground (for <b>)." in text_of(study)
        assert "<b>" not in paragraph(study)


def test_a_stage_that_never_saw_a_method_is_no_exception(all_tables):
    own = {"a": ("cleanup", "pixel"), "b": ("pixel",)}
    records = [
        record_of(stage, {"predPattern": f"{method}*"}) | {"methods": [method]}
        for method in own
        for stage in own[method]
    ]
    assert "named like b* (for b)." in text_of(Study({"pixel": all_tables["pixel"]}, records))


def test_stages_that_differ_are_named(folders, tmp_path):
    masks = {key: folders[key] for key in ("gtDir", "predDir", "workers")}
    parts = (
        segassess("pixel", tmp_path / "p", ignoreLabel=2, **masks).out,
        segassess("region", tmp_path / "r", **masks).out,
    )
    assert "value 2 in the ground truth were excluded (in the pixel metrics)." in text_of(study_of(*parts))


def test_a_folder_of_cleaned_masks_tells_how_they_were_made(folders, tmp_path):
    tidy = segassess("cleanup", tmp_path / "tidy", segDir=folders["predDir"][0], erode=1, workers=1).out
    out = segassess("pixel", tmp_path / "out", gtDir=folders["gtDir"], predDir=[folders["predDir"][0], tidy]).out
    assert "Masks were cleaned by eroding by 1 px (for tidy)." in text_of(study_of(out, tidy))


def test_a_record_of_format_1(tmp_path):
    old = shutil.copytree(ROOT / "tests" / "format1" / "results", tmp_path / "old")
    record = json.loads((old / "run.json").read_text())
    record["options"] |= {"tolerance": 1.5, "spacing": [0.5, 0.5], "ignoreDir": "/secret/place"}
    (old / "run.json").write_text(json.dumps(record))
    text = text_of(study_of(old))
    for part in ("classes were 1 and 2", "tolerance of 1.5", "0.5 × 0.5 (y, x)", "unannotated", "Holm’s correction"):
        assert part in text
    assert not any(part in text for part in ("secret", "Further options", "PARSEG"))
    assert not flags_of(study_of(old)) & {"--classifier", "--algorithm", "--ignoreDir"}
