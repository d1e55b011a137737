import graphlib
import tomllib

import grimp
import pytest

from tests.support import ROOT


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions and for type checkers count too."""
    packages = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["importlinter"]["root_packages"]
    graph = grimp.build_graph(*packages, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "segassess_common.jit" in imports["segassess_common.overlap.runs"]
    try:
        graphlib.TopologicalSorter(imports).prepare()
    except graphlib.CycleError as error:
        pytest.fail("Each is imported by the next: " + ", ".join(error.args[1]))
