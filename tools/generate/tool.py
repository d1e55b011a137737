"""A plugin's CWL CommandLineTool."""

from typing import Any

from segassess_common.declare import Option
from segassess_consensus.options import SUBFOLDER as CONSENSUS
from segassess_recommend.options import SUBFOLDER as RECOMMENDED
from segassess_threshold.options import ALGORITHMS
from tools.generate.cwl import Fields, Process, array
from tools.generate.plugins import Plugin, platform_help

TYPES = {bool: "boolean", int: "long", float: "double", str: "string"}
FOLDER = "$(inputs.outDir)"
# The subfolders of masks that a stage writes.
MASKS = {
    "threshold": ("Directory[]", ALGORITHMS),
    "consensus": ("Directory", [CONSENSUS]),
    "recommend": ("Directory", [RECOMMENDED]),
}
WORKERS = {"type": "int", "label": "Workers", "doc": "Cores that a step asks for.", "default": 1}


def tool(plugin: Plugin) -> Process:
    inputs = _inputs(plugin)
    parallel = "workers" in inputs
    return Process(
        plugin.folder / f"{plugin.name}.cwl",
        "CommandLineTool",
        plugin.stage.title,
        plugin.stage.description,
        hints={
            "DockerRequirement": {"dockerPull": plugin.image},
            "ResourceRequirement": {"coresMin": "$(inputs.workers)" if parallel else 1, "ramMin": plugin.stage.ram_mib},
        },
        baseCommand=["segassess", plugin.stage.name],
        arguments=["--workers=$(runtime.cores)"] if parallel else [],
        inputs=inputs,
        outputs=_outputs(plugin),
    )


def _inputs(plugin: Plugin) -> Fields:
    inputs: Fields = {option.key: WORKERS if option.name == "workers" else _input(option) for option in plugin.inputs}
    if plugin.name == "gather":
        # A step scattered over shards gives a list of lists, which only JavaScript could flatten.
        flat = inputs["results"]
        inputs["results"] = flat | {"type": ["null", flat["type"]]}
        inputs["resultsByShard"] = flat | {"type": ["null", array(flat["type"])], "doc": "The results of each shard."}
    if plugin.name == "report":
        inputs["results"]["type"]["items"] = ["File", "Directory"]
    name = {"type": "string", "doc": "Name of the output folder.", "default": plugin.name}
    return inputs | {"outDir": name | {"inputBinding": _binding("--outDir")}}


def _outputs(plugin: Plugin) -> Fields:
    globs: dict[str, tuple[str, Any]] = {"folder": ("Directory", FOLDER), "files": ("File[]", f"{FOLDER}/*.*")}
    if plugin.name == "review":  # a workflow has a fuller report of its own
        globs["files"] = "File[]", f"{FOLDER}/review*.*"
        globs["report"] = "File?", f"{FOLDER}/report.html"
    if plugin.name == "report":
        globs["errors"] = "Directory?", f"{FOLDER}/errors"
    if plugin.name in MASKS:
        kind, subfolders = MASKS[plugin.name]
        globs["masks"] = kind, [f"{FOLDER}/{name}" for name in subfolders]
    return {name: {"type": kind, "outputBinding": {"glob": glob}} for name, (kind, glob) in globs.items()}


def _binding(flag: str) -> Fields:
    """One word, so that a value that starts with a dash stays a value."""
    return {"prefix": f"{flag}=", "separate": False}


def _input(option: Option) -> Fields:
    one, binding = _type(option), _binding(option.flag)
    kinds: list[Any]
    if option.name == "gt_dir" and option.slots:  # most jobs have one, and need no list
        kinds, binding = [one, array(one)], {"prefix": option.flag}
    elif option.slots:
        kinds, binding = [array(one) | {"inputBinding": binding}], {}
    elif option.many:
        kinds, binding = [one, array(one)], binding | {"itemSeparator": ","}
    else:
        kinds = [one]
    if option.number:
        number = TYPES[option.number]
        kinds = [number, one, array([number, one])] if option.many else [number, one]
    if option.kind is bool:
        binding = {"valueFrom": f"{option.flag}=$(self)"}
    kinds = kinds if option.required else ["null", *kinds]
    doc = platform_help(option) + (option.default_text and f" Default: {option.default_text}.")
    return {"type": _shortest(kinds), "label": option.title, "doc": doc, "inputBinding": binding}


def _type(option: Option) -> Any:
    if option.is_path:
        return "Directory" if option.key.endswith("Dir") or option.slots else "File"
    if option.choices and not option.many:
        return {"type": "enum", "symbols": list(option.choices)}
    return TYPES[option.kind]


def _shortest(kinds: list[Any]) -> Any:
    if len(kinds) == 2 and kinds[0] == "null" and isinstance(kinds[1], str):
        return f"{kinds[1]}?"
    return kinds[0] if len(kinds) == 1 else kinds
