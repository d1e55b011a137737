"""The manual's examples run, its links lead somewhere, and its generated parts are current."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from segassess_common.tables.files import read_table
from tests.support import ROOT, segassess
from tools.metric_pages import generated_files

PAGES = sorted(
    [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("plugins/*/README.md"), *ROOT.glob("*/README.md")]
)


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(encoding="utf-8"))


def run_in(folder, *command, **variables):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path} | variables
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def beside_demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    segassess("demo", folder / "segassess-demo")
    return folder


def test_the_python_examples_run(beside_demo):
    run_in(beside_demo, sys.executable, "-c", "\n".join(blocks("python.md", "python")), PYTHONIOENCODING="utf-8")
    assert (beside_demo / "out" / "report.html").exists()


def test_an_installed_extension_reaches_the_command_and_its_workers(beside_demo, tmp_path):
    declarations = [block.split("\n\n\nassert")[0] for block in blocks("python.md", "python") if block.startswith("@")]
    (tmp_path / "lab_metrics.py").write_text("\n\n".join(["import segassess", *declarations]))
    (tmp_path / "lab-1.dist-info").mkdir()
    (tmp_path / "lab-1.dist-info" / "METADATA").write_text("Name: lab\nVersion: 1\n")
    (tmp_path / "lab-1.dist-info" / "entry_points.txt").write_text("[segassess.extensions]\nlab = lab_metrics\n")
    words = "run --gtDir gt --predDir careful --predDir splits --intDir images --features bright_area --workers 2"
    command = [
        sys.executable,
        "-m",
        "segassess",
        *words.split(),
        "--primary",
        "region:f2",
        "--outDir",
        tmp_path / "out",
    ]
    run_in(beside_demo / "segassess-demo" / "data", *command, PYTHONPATH=str(tmp_path))
    ranking = read_table(tmp_path / "out" / "ranking.csv")
    assert ranking.filter("primary").select("metric", "method", "rank").rows() == [
        ("f2", "careful", 1),
        ("f2", "splits", 2),
    ]
    assert set(read_table(tmp_path / "out" / "histogram.csv")["feature"]) == {"bright_area"}
    assert "F-beta with beta 2" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")


@pytest.mark.skipif(sys.platform == "win32", reason="the guides are run by a POSIX shell")
@pytest.mark.parametrize("guide", ["ground-truth", "little-ground-truth", "no-ground-truth", "typed-objects"])
def test_a_guide_prints_what_it_shows(tmp_path, guide):
    page = f"guides/{guide}.md"
    steps = re.findall(r"(?ms)^```(sh|python)\n(.*?)^```", (ROOT / "docs" / page).read_text(encoding="utf-8"))
    script = "".join(code if language == "sh" else f"python - <<'END'\n{code}END\n" for language, code in steps)
    printed = run_in(tmp_path, "sh", "-ec", script).split()
    assert blocks(page, "text")
    for shown in blocks(page, "text"):
        assert " ".join(shown.split()) in " ".join(printed)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_metric_pages_are_current():
    stale = [path.name for path, text in generated_files().items() if path.read_text(encoding="utf-8") != text]
    assert not stale, "run `python -m tools.metric_pages`"
