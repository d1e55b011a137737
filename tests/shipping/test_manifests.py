import json
import re
import shutil

import jsonschema
import pytest

from segassess.__main__ import STAGES, load_stage
from segassess_common import __version__
from tests.shipping.support import AWKWARD, PLUGINS, assert_same_tables, manifest, run_directly
from tests.shipping.wipp import Wipp, submit_every_plugin
from tests.support import DATA, ROOT
from tools.generate import __main__ as generator

SCHEMA = DATA.parent / "wipp" / "manifest.schema.json"


def test_generated_files_are_current():
    generator.main(["--check"])
    assert sorted([*STAGES, "pipeline"]) == PLUGINS


def test_the_check_names_what_has_drifted_and_generating_mends_it(tmp_path, monkeypatch):
    for path in generator.generated_files():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / path, tmp_path / path)
    monkeypatch.setattr(generator, "ROOT", tmp_path)
    generator.main([])
    (tmp_path / "plugins/pixel/pixel.cwl").write_text("edited")
    (tmp_path / "plugins/region/plugin.json").unlink()
    with pytest.raises(SystemExit) as stopped:
        generator.main(["--check"])
    assert re.findall(r"\w+\.(?:cwl|json)", str(stopped.value)) == ["pixel.cwl", "plugin.json"]
    generator.main(["--prefix", "registry.example/lab/"])
    for name in ("plugin.json", "pixel.cwl"):
        assert f"registry.example/lab/pixel:{__version__}" in (tmp_path / "plugins/pixel" / name).read_text("utf-8")


@pytest.mark.skipif(not SCHEMA.exists(), reason="NIST's schema is not here")
@pytest.mark.parametrize("plugin", PLUGINS)
def test_manifests_fit_nists_schema(plugin):
    jsonschema.validate(manifest(plugin), json.loads(SCHEMA.read_bytes()))


@pytest.mark.parametrize("plugin", PLUGINS)
def test_wipp_can_draw_the_form(plugin):
    content = manifest(plugin)
    inputs = {entry["name"]: entry for entry in content["inputs"]}
    *fields, sections = content["ui"]
    assert len(inputs) == len(content["inputs"])
    assert all(re.fullmatch(r"[a-zA-Z0-9]+", name) for name in inputs)
    assert [field["key"] for field in fields] == [f"inputs.{name}" for name in inputs]
    assert sorted(name for section in sections["fieldsets"] for name in section["fields"]) == sorted(inputs)
    for field, entry in zip(fields, inputs.values(), strict=True):
        assert field["title"]
        assert field["description"]
        if entry["type"] == "enum":
            assert entry["options"]["values"][0] == field["default"]
        if "condition" in field:
            name, value = re.fullmatch(r"model\.inputs\.(\w+)=='?(\w+)'?", field["condition"]).groups()
            assert value in (["true"] if inputs[name]["type"] == "boolean" else inputs[name]["options"]["values"])


@pytest.mark.parametrize("plugin", sorted(set(PLUGINS) - {"threshold"}))  # whose form takes one algorithm
def test_the_forms_defaults_are_the_commands(plugin):
    content = manifest(plugin)
    defaults = {o.key: o for o in load_stage(content["baseCommand"][1]).options}
    for field in (field for field in content["ui"] if "default" in field):
        option = defaults[field["key"].removeprefix("inputs.")]
        assert option.default == (
            tuple(map(option.kind, field["default"].split(","))) if option.many else field["default"]
        )


def test_every_manifests_command_line_runs_and_the_chain_gives_the_tables_of_run(tmp_path):
    scene = AWKWARD._replace(methods=dict(zip(["a b", "c,d"], AWKWARD.methods.values(), strict=True)))
    wipp = Wipp(tmp_path / "jobs")
    submit_every_plugin(wipp, scene)
    assert {job.partition("-")[2] for job, _ in wipp.outputs} == set(PLUGINS)

    chained = tmp_path / "chained"
    for plugin in ("gather", "histogram", "selection", "compare"):
        shutil.copytree(wipp.output(plugin), chained, dirs_exist_ok=True)
    expected = run_directly(tmp_path, scene.options())
    assert "ranking.csv" in assert_same_tables(chained, expected)
    assert_same_tables(wipp.output("pipeline"), expected)
    assert (wipp.output("report") / "report.html").exists()
    for plugin, name in [
        ("threshold", "outDir"),
        ("cleanup", "outDir"),
        ("consensus", "maskDir"),
        ("recommend", "maskDir"),
    ]:
        assert len(list(wipp.output(plugin, name).glob("*.ome.tif"))) == 3, plugin
