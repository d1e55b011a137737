import json
import shutil

import numpy as np
import pytest

from segassess import InputError
from segassess.__main__ import load_stage
from segassess.scatter import scatter_lists
from segassess_common.tables.files import read_table
from tests.region.test_coco import collection
from tests.shipping.support import (
    AWKWARD,
    CWLTOOL,
    assert_same_masks,
    assert_same_tables,
    cwltest,
    execute,
    needs_cwltool,
    run_directly,
    run_workflow,
    write_job,
)
from tests.support import ROOT, boxes, segassess, write_images

FILES = sorted([*ROOT.glob("plugins/*/*.cwl"), *ROOT.glob("cwl/*.cwl"), *ROOT.glob("workflows/*.cwl")])
RUNNER = [*CWLTOOL, "--no-container"]

pytestmark = needs_cwltool


def loaded(path):
    from cwltool.context import LoadingContext
    from cwltool.load_tool import load_tool
    from cwltool.workflow import default_make_tool

    return load_tool(str(path), LoadingContext({"construct_tool_object": default_make_tool, "strict": True}))


def test_every_file_is_valid_without_javascript():
    for path in FILES:
        assert loaded(path).tool["outputs"]
        assert "InlineJavascript" not in path.read_text("utf-8")
        assert "ShellCommand" not in path.read_text("utf-8")
    assert len(FILES) >= 20


def test_the_cwltest_suite():
    assert "All tests passed" in cwltest("cwltool", "--no-container")


def test_a_tool_passes_every_kind_of_value(tmp_path):
    options = {"match": "iou", "iouScore": 1e-7, "spacing": [0.5, 2], "ignoreLabel": -1, "boundary": True}
    options |= {"dropBorder": False, "classes": 2, "gtDir": AWKWARD.gt, "predDir": [AWKWARD.gt], "method": ["--quiet"]}
    tool = ROOT / "plugins" / "region" / "region.cwl"
    execute([*RUNNER, "--outdir", tmp_path / "cwl", tool, write_job(tmp_path / "job.json", options)])
    segassess("region", tmp_path / "direct", **options | {"spacing": "0.5,2"})
    found, expected = (
        json.loads(next((tmp_path / name).rglob("region.json")).read_text())["options"] for name in ("cwl", "direct")
    )
    assert {key for key in expected if found[key] != expected[key]} <= {"gtDir", "predDir", "outDir", "workers"}


def test_assess_gives_the_tables_of_run(tmp_path):
    options = AWKWARD.options() | {"match": "iou", "ignoreLabel": 2, "dilate": 1, "seed": 3}
    options["features"] = "core,glcm,centroid_x"
    options["filePattern"] = "field_{n:d}.png"  # which the cleaned masks do not fit
    out, _ = run_workflow(RUNNER, "assess", tmp_path, options)
    names = assert_same_tables(out, run_directly(tmp_path, options))
    assert {"pixel.csv", "objects.csv", "histogram.csv", "selection.csv", "pairwise.csv"} <= names
    assert "--c,d+cleanup" in (out / "region.csv").read_text("utf-8")
    assert (out / "report.html").exists()
    assert [len(list((out / f"cleaned-{n}").glob("*.ome.tif"))) for n in (1, 2)] == [3, 3]


def test_the_sharded_workflow_gives_the_tables_of_run_for_several_annotators_in_regions(tmp_path):
    options = AWKWARD.options() | {"shards": 2, "filePattern": "field_{n:d}.png", "groupBy": "n"}
    second = shutil.copytree(options["predDir"][0], tmp_path / "gt", ignore=shutil.ignore_patterns("field_2.*"))
    options |= {"gtDir": [AWKWARD.gt, second], "annotator": ["z $(a)", "--y"]}
    regions = boxes(np.s_[:, :50], np.s_[4:, 52:], shape=(72, 96))
    options["regionDir"] = write_images(tmp_path / "regions", {f"field_{n}": regions for n in (1, 2, 3)})
    out, _ = run_workflow(RUNNER, "assess-sharded", tmp_path, options)
    names = assert_same_tables(out, run_directly(tmp_path, options))
    assert {"image_groups.csv", "annotators.csv", "objects.csv", "features.csv"} <= names
    page = (out / "report.html").read_text(encoding="utf-8")
    assert "Worst regions" in page
    assert "in 6 regions of 3 images" in page


def run_without_truth(folder, options):
    """The workflow's output folder, once it has been compared with that of `run`."""
    out, _ = run_workflow(RUNNER, "no-ground-truth", folder, options)
    expected = run_directly(folder, options)
    assert {"parseg.csv", "consensus.csv", "recommend.csv", "review.csv"} <= assert_same_tables(out, expected)
    for name in ("recommended", "consensus"):
        assert len(assert_same_masks(out / name, expected / name)) == 3
    assert sorted(path.name for path in out.glob("*.html*")) == ["report.html", "review.html"]
    return out


def test_thresholds_without_ground_truth_give_the_tables_and_masks_of_run(tmp_path):
    options = {"algorithm": "otsu,mean,huang", "removeBelow": 4}
    run_without_truth(tmp_path, AWKWARD.options(truth=False, masks=False) | options)


def test_given_masks_and_answers_give_the_ranking_and_pick_of_run(tmp_path):
    options = AWKWARD.options(truth=False) | {"questions": 12}
    options["predDir"] = [shutil.copytree(folder, tmp_path / folder.name) for folder in options["predDir"]]
    for path in list(tmp_path.glob("*/*.png")):  # under other names than their images
        path.rename(path.with_stem(f"{path.stem}_masks"))
    asked = read_table(run_directly(tmp_path / "first", options) / "review.csv").select("question", "kind")
    replies = [f"{question},{2 if kind == 'count' else 'yes'}" for question, kind in asked.rows()]
    options["answers"] = tmp_path / "answers.csv"
    options["answers"].write_text("\n".join(["question,answer", *replies]))
    out = run_without_truth(tmp_path, options)
    assert (out / "review_ranking.csv").exists()
    assert "This rests on 12 answers" in (out / "report.html").read_text(encoding="utf-8")


def test_the_workflows_offer_the_options_of_run():
    offered = set()
    for name in ("assess", "no-ground-truth"):
        process = loaded(ROOT / "workflows" / f"{name}.cwl")
        offered |= {entry["id"].rpartition("#")[2] for entry in process.tool["inputs"]}
    lacking = {option.key for option in load_stage("run").options} - offered
    assert lacking <= {"outDir", "maskDir", "preview", "quiet", "shard", "parseg"}


JOB = {"groundTruth": True, "folders": 2, "method": ["a", "b"], "shards": 1, "cleanup": [None, False, 0]}
JOB |= dict.fromkeys(["algorithm", "filePattern", "predPattern", "threshold"])


def test_cleaned_masks_are_read_as_what_they_are():
    planned = scatter_lists(JOB | {"cleanup": [None, 2], "filePattern": "x_{n:d}.png", "threshold": 128})
    assert planned["methods"] == ["a", "b", "a+cleanup", "b+cleanup"]
    assert planned["patterns"] == ["x_{n:d}.png"] * 2 + ["x_{n:d}.ome.tif"] * 2
    assert planned["thresholds"] == [128, 128, None, None]
    assert planned["groupMethods"] == [["a", "b"], ["a+cleanup", "b+cleanup"]]
    assert (planned["groupPatterns"], planned["groupThresholds"]) == (["x_{n:d}.png", "x_{n:d}.ome.tif"], [128, None])
    assert planned["readApart"]
    assert scatter_lists(JOB | {"cleanup": [True]})["readAlike"]
    assert scatter_lists(JOB)["methods"] == ["a", "b"]


@pytest.mark.parametrize(
    ("job", "message"),
    [
        ({"method": ["a"]}, "2 folders in predDir and 1 names"),
        ({"method": [], "folders": 0}, "0 folders"),
        ({"method": ["a", "a"]}, "both called a"),
        ({"method": ["a", "ground_truth"]}, "cannot be called ground_truth"),
        ({"method": ["a", "a+cleanup"], "cleanup": [True]}, r"a\+cleanup is needed"),
        ({"shards": 0}, "at least 1"),
        ({"groundTruth": False, "folders": 0, "method": [], "algorithm": "otsu"}, "two or more"),
    ],
)
def test_a_bad_job_stops_before_any_work(job, message):
    with pytest.raises(InputError, match=message):
        scatter_lists(JOB | job)


def test_coco_files_go_through_the_sharded_workflow(tmp_path):
    truth, results = collection(0)
    for name, content in (("gt", truth), ("model", results)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "instances.json").write_text(json.dumps(content))
    options = {"gtDir": tmp_path / "gt", "predDir": [tmp_path / "model"], "method": ["model"], "maxDetections": 3}
    out, _ = run_workflow(RUNNER, "assess-sharded", tmp_path, options | {"shards": 2})
    assert {"coco.csv", "coco_curves.csv"} <= assert_same_tables(out, run_directly(tmp_path, options))
