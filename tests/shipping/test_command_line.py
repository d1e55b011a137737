import re
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from segassess.__main__ import COMMANDS, app, load_stage
from segassess_common.cli import polus
from segassess_common.cli.arguments import read_arguments
from tests.support import ROOT, random_pair, segassess, write_images

RUN = load_stage("run").options


@pytest.fixture
def masks(tmp_path):
    truth, prediction = random_pair(0)
    return write_images(tmp_path / "gt", {"a": truth}), write_images(tmp_path / "pred", {"a": prediction})


@pytest.mark.parametrize(
    ("given", "parsed"),
    [
        ("--dropBorder", {"drop_border": True}),
        ("--dropBorder true", {"drop_border": True}),
        ("--dropBorder=True --quiet false", {"drop_border": True, "quiet": False}),
        ("--dropBorder=false", {"drop_border": False}),
        (
            "--predDir10 c --predDir2 b --method=--quiet --predDir a",
            {"method": ["--quiet"], "pred_dir": ["a", "b", "c"]},
        ),
        ("--predDir runs/a runs/b=2 --quiet", {"pred_dir": ["runs/a", "runs/b=2"], "quiet": True}),
        ("--ignoreLabel -1 --method true", {"ignore_label": "-1", "method": ["true"]}),
        ("--parsegMetric f1", {"metric": "f1"}),
        ("--metric f1", {"metric": "f1"}),
    ],
)
def test_every_form_of_an_option(given, parsed):
    assert read_arguments(["--outDir", "out", *given.split()], RUN) == {"out_dir": "out", **parsed}


def test_the_help_of_run_opens_with_a_dozen_options_and_lists_each_once():
    sections = CliRunner().invoke(app, ["run", "--help"]).output.split("\n\n")
    flags = [re.findall(r"^  (--\w+)", section, re.MULTILINE) for section in sections[2:]]
    assert len(flags[0]) == 12
    assert {"--gtDir", "--predDir", "--intDir", "--outDir", "--primary"} <= set(flags[0])
    listed = [flag for section in flags for flag in section]
    assert sorted(listed) == sorted([*(option.flag for option in RUN), "--help", "--version"])
    assert "--metric" not in listed


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--dropBorder=yes"], "takes true or false"),
        (["--predDir13", "x"], "No such option: --predDir13"),
        (["--intDir2", "x"], "Did you mean --intDir?"),
        (["--method", "my", "model"], "No such option: model"),
        (["--method"], "needs a value"),
        (["--method", "--quiet"], "needs a value"),
        (["--ignoreDir", ""], "the path is empty"),
        (["--combineLabels"], "bins come from the ground truth alone"),
        (["--fileExtension", ".hdf5"], "must be one of csv"),
    ],
)
def test_bad_command_lines(masks, tmp_path, words, message):
    gt, pred = masks
    assert message in segassess("region", tmp_path / "out", "--gtDir", gt, "--predDir", pred, *words, status=2).text


@pytest.mark.parametrize(
    ("stage", "words"),
    [
        ("pixel", "--GTDir GT --PredDir PRED --inputClasses 1 --individualStats True --totalStats False"),
        ("pixel", "--gtDir GT --predDir PRED --filePattern .+ --individualStats --totalStats --fileExtension .csv"),
        (
            "region",
            "--gtDir GT --predDir PRED --inputClasses 1 --individualData --individualSummary --totalStats "
            "--totalSummary --radiusFactor 1 --iouScore 0.0 --filePattern .+",
        ),
    ],
)
def test_polus_command_lines_give_the_same_tables(masks, tmp_path, stage, words):
    gt, pred = masks
    theirs = segassess(stage, tmp_path / "theirs", *({"GT": gt, "PRED": pred}.get(w, w) for w in words.split()))
    ours = segassess(stage, tmp_path / "ours", gtDir=gt, predDir=pred)
    assert theirs.table(stage).equals(ours.table(stage))


def test_polus_command_lines_for_features(masks, tmp_path):
    nyxus = "--intPattern .+ --segPattern .+ --fileExtension arrowipc --neighborDist 5 --singleRoi false".split()  # noqa: SIM905
    gt, pred = (segassess("features", tmp_path / f"of-{m.name}", *nyxus, inpDir=masks[0], segDir=m).out for m in masks)
    assert (gt / "features.arrow").exists()
    words = "--filePattern .* --singleOutFile --combineLabels false".split()  # noqa: SIM905
    run = segassess("histogram", tmp_path / "out", *words, GTDir=gt, PredDir=pred)
    assert "mean_intensity" in run.table("histogram")["feature"]


def test_the_environment_sets_the_table_format_unless_an_option_does(masks, tmp_path, monkeypatch):
    monkeypatch.setenv("POLUS_TAB_EXT", ".feather")
    gt, pred = masks
    assert (segassess("pixel", tmp_path / "a", gtDir=gt, predDir=pred).out / "pixel.arrow").exists()
    assert (segassess("pixel", tmp_path / "b", gtDir=gt, predDir=pred, tableFormat="csv").out / "pixel.csv").exists()


def test_a_missing_option_is_named_and_a_misspelt_one_corrected(masks, tmp_path):
    assert "Missing option '--predDir'" in segassess("pixel", tmp_path, gtDir=masks[0], status=2).text
    assert "--predDir" in segassess("pixel", tmp_path, gtDir=masks[0], preddir=masks[1], status=2).text


def test_help_imports_nothing_heavy():
    script = f"""
import contextlib, sys
from segassess.__main__ import main
for words in [[], *([name] for name in {list(COMMANDS)})]:
    sys.argv[1:] = [*words, "--help"]
    with contextlib.suppress(SystemExit):
        main()
print(*sorted({{name.partition(".")[0] for name in sys.modules}} - sys.stdlib_module_names), file=sys.stderr)
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert run.stdout.count("Usage:") == 1 + len(COMMANDS)
    imported = {name for name in run.stderr.split() if not name.startswith(("segassess", "_"))}
    assert imported <= {"typer", "annotated_doc", "shellingham", "typing_extensions", "lazy_loader", "sitecustomize"}


def test_the_column_map_names_every_metric_and_no_stranger(masks, tmp_path):
    page = (ROOT / "docs" / "reference" / "from-polus.md").read_text("utf-8")
    run = segassess("run", tmp_path / "out", gtDir=masks[0], predDir=masks[1])
    columns = {name: set(run.table(name).columns) for name in ("pixel", "region", "objects", "histogram")}
    mapped = set(re.findall(r"`(\w+)`", page[page.index("## Columns") : page.index("## Why")]))
    assert mapped <= set().union(*columns.values())
    assert (columns["pixel"] | columns["histogram"]) - mapped == {"n_gt", "n_pred", "bins"}
    assert all(f"`{flag}" in page for flag in (*polus.RENAMED, *polus.IGNORED, *polus.REFUSED))
