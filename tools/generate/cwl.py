"""CWL documents, and workflows that pass on to their users every option that they do not wire themselves."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from tools.generate.plugins import NOTICE

Fields = dict[str, Any]

FEATURES: Fields = {
    "ScatterFeatureRequirement": {},
    "SubworkflowFeatureRequirement": {},
    "MultipleInputFeatureRequirement": {},
    "StepInputExpressionRequirement": {},
}


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


class Process:
    """A tool or a workflow, and its place in the repository."""

    def __init__(self, path: str | Path, kind: str, label: str, doc: str, **fields: Any) -> None:
        self.path = Path(path)
        self.body: Fields = {"cwlVersion": "v1.2", "class": kind, "label": label, "doc": doc, **fields}

    def text(self) -> str:
        body = yaml.dump(
            self.body, None, _Dumper, default_flow_style=None, sort_keys=False, allow_unicode=True, width=120
        )
        return f"# {NOTICE}\n{body}"


class Workflow(Process):
    def __init__(self, path: str, label: str, doc: str, **inputs: Fields) -> None:
        super().__init__(path, "Workflow", label, doc, requirements=FEATURES, inputs=inputs, outputs={}, steps={})

    def step(self, name: str, process: Process, *, scatter: Sequence[str] = (), when: str = "", **wiring: Any) -> None:
        """Add a step. `when` is the source of a boolean that switches it on.

        An input is wired to a source's name, to a link such as `joined` makes, or to None to leave it out. One that
        is not wired becomes the workflow's own input.
        """
        inputs: Fields = {key: source for key, source in wiring.items() if source is not None}
        for key, declared in process.body["inputs"].items():
            if key not in wiring and key != "outDir":
                self._expose(key, declared)
                inputs[key] = key
        step: Fields = {"run": Path(os.path.relpath(process.path, self.path.parent)).as_posix()}
        if scatter:
            step |= {"scatter": list(scatter)} | ({"scatterMethod": "dotproduct"} if len(scatter) > 1 else {})
        if when:
            step["when"], inputs["enabled"] = "$(inputs.enabled)", when
        self.body["steps"][name] = step | {"in": inputs, "out": list(process.body["outputs"])}

    def output(self, name: str, kind: Any, doc: str, source: str | Fields) -> None:
        link = {"source": source} if isinstance(source, str) else dict(source)
        self.body["outputs"][name] = {"type": kind, "doc": doc, "outputSource": link.pop("source"), **link}

    def _expose(self, key: str, declared: Fields) -> None:
        self.body["inputs"].setdefault(key, unbound(declared))


def unbound(declared: Any) -> Any:
    """An input of a tool, without its place on the command line, or that of its items."""
    if isinstance(declared, dict):
        return {name: unbound(value) for name, value in declared.items() if name != "inputBinding"}
    return list(map(unbound, declared)) if isinstance(declared, list) else declared


def joined(*sources: str, optional: bool = False) -> Fields:
    """One list of what several sources give; with `optional`, some of their steps may have been switched off."""
    return {"source": list(sources), "linkMerge": "merge_flattened"} | (
        {"pickValue": "all_non_null"} if optional else {}
    )


def first_of(*sources: str) -> Fields:
    """What the first source gives whose step was switched on."""
    return {"source": list(sources), "pickValue": "first_non_null"}


def derived(source: str, expression: str) -> Fields:
    return {"source": source, "valueFrom": expression}


def fixed(value: Any) -> Fields:
    return {"default": value}


def array(items: Any) -> Fields:
    return {"type": "array", "items": items}
