"""The workflows. Only their wiring stands here: `segassess.plan` orders the steps, and the tools give the options."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

from segassess.plan import WITH_TRUTH, WITHOUT_TRUTH
from segassess_cleanup.options import Options as CleanupOptions
from segassess_common.declare import options_of
from segassess_common.options import ScanOptions
from tools.generate.cwl import Fields, Process, Workflow, array, derived, first_of, fixed, joined
from tools.generate.scatter import OUTPUTS, scatter_tool

Tools = Mapping[str, Process]

TRUTH = {
    "type": ["Directory", array("Directory")],
    "label": "Ground truth",
    "doc": "Folder of ground-truth masks, or a list with one for each annotator.",
}
MASKS = {"type": "Directory[]", "label": "Predictions", "doc": "A folder of masks for each method."}
NAMES = {"type": "string[]", "label": "Method names", "doc": "A name for each folder of predDir, in their order."}
SHARDS = {"type": "int", "label": "Shards", "doc": "How many parts the images are dealt into."}
# The lists with an item for each method, and for each group of them: the given masks, and any cleaned ones.
BY_METHOD = ("methods", "numbers", "patterns", "thresholds")
BY_GROUP = ("groupMethods", "groupNumbers", "groupPatterns", "groupThresholds")
SIZES = ("regionSpacing", "regionUnit", "featuresUnit")
# `lists` has put filePattern in the place of each pattern that was not given.
IMAGE_PATTERN: Fields = {"filePattern": None, "intPattern": "lists/imagePattern"}
PATTERNS: Fields = IMAGE_PATTERN | {"gtPattern": "lists/truthPattern"}


def workflows(tools: Tools) -> list[Process]:
    parts = {"lists": scatter_tool(tools), "clean-up": clean_up(tools), "measure": measure(tools)}
    tools = {**tools, **parts}
    return [*parts.values(), assess(tools, sharded=False), assess(tools, sharded=True), no_ground_truth(tools)]


def clean_up(tools: Tools) -> Workflow:
    flow = Workflow(
        "cwl/clean-up.cwl",
        "Clean up",
        "Clean each method's masks.",
        predDir=MASKS,
        folderNames={"type": "string[]"},
    )
    flow.step(
        "cleanup", tools["cleanup"], scatter=["segDir", "outDir"], segDir="predDir", outDir="folderNames", shard=None
    )
    flow.output("folders", "Directory[]", "The cleaned masks of each method.", "cleanup/folder")
    return flow


def measure(tools: Tools) -> Workflow:
    flow = Workflow(
        "cwl/measure.cwl",
        "Measure",
        "Measure the ground truth and every method, on all the images or on one shard.",
        gtDir=TRUTH,
        predDir=MASKS,
        groups={"type": array(array("Directory")), "doc": "The folders of predDir, in groups that are read alike."},
        **{name: {"type": OUTPUTS[name]} for name in (*BY_METHOD, *BY_GROUP, *SIZES)},
        shardNumber={"type": "int", "default": 1},
    )
    flow.step(
        "run_truth",
        tools["features"],
        segDir=joined("gtDir") | {"valueFrom": "$(self[0])"},
        method=fixed("ground_truth"),
        outDir=derived("shardNumber", "truth-$(self)"),
        predPattern=None,
        threshold=None,
        distanceUnit=derived("featuresUnit", "$(self)"),
    )
    _scatter(flow, tools, "features", {"segDir": "predDir"}, BY_METHOD, distanceUnit=derived("featuresUnit", "$(self)"))
    # These take several methods, and then read the ground truth only once.
    _scatter(flow, tools, "pixel", {"predDir": "groups"}, BY_GROUP)
    _scatter(
        flow,
        tools,
        "region",
        {"predDir": "groups"},
        BY_GROUP,
        spacing="regionSpacing",
        distanceUnit=derived("regionUnit", "$(self)"),
    )
    folders = joined(*(f"run_{stage}/folder" for stage in ("truth", "pixel", "region", "features")))
    flow.output("parts", "Directory[]", "A folder of tables for each step.", folders)
    return flow


def assess(tools: Tools, *, sharded: bool) -> Workflow:
    flow = Workflow(
        "workflows/assess-sharded.cwl" if sharded else "workflows/assess.cwl",
        "Assess segmentations, in shards" if sharded else "Assess segmentations",
        "Score methods against the ground truth by pixels, objects and features, and say which is best "
        "(Fig. 1 of Goyal et al. 2023, then the statistics and the report).",
        gtDir=TRUTH,
        predDir=MASKS,
        method=NAMES,
        **({"shards": SHARDS} if sharded else {}),
    )
    given = joined("gtDir", "intDir", optional=True) | {"linkMerge": "merge_nested", "valueFrom": "$(self.length)"}
    _lists(
        flow, tools, groundTruth=fixed(True), truthAndImages=given, algorithm=None, shards="shards" if sharded else None
    )
    _clean(flow, tools, predDir="predDir", threshold="threshold")
    masks = joined("predDir", "clean_up/folders", optional=True)
    shards: Fields = {"shard": "lists/shardShares", "shardNumber": "lists/shardNumbers"}
    flow.step(
        "measure",
        tools["measure"],
        scatter=list(shards) if sharded else (),
        predDir=masks,
        groups=joined("predDir", "clean_up/folders", optional=True) | {"linkMerge": "merge_nested"},
        **{name: f"lists/{name}" for name in (*BY_METHOD, *BY_GROUP, *SIZES)},
        **PATTERNS,
        **(shards if sharded else dict.fromkeys(shards)),
    )
    flat, nested = (None, "measure/parts") if sharded else ("measure/parts", None)
    flow.step("gather", tools["gather"], results=flat, resultsByShard=nested)
    # The options left out are about other tools' tables, or mean something else than to the stages before.
    for_tables: Fields = dict.fromkeys(("method", "filePattern", "imageColumn", "missingImages"))
    wiring = {
        "histogram": {"gtDir": "gather/folder", "predDir": joined("gather/folder"), **for_tables},
        "selection": {"seed": "lists/selectionSeed"},
        "compare": {"filePattern": None},
    }
    steps = ["gather"]
    for step in _after("measure", WITH_TRUTH):
        flow.step(step, tools[step], **_earlier_results(tools[step], steps), **wiring.get(step, {}))
        steps.append(step)
    results = joined(*(f"{step}/folder" for step in steps), "clean_up/folders", optional=True)
    # The gallery reads all masks one way. Where that cannot do for the cleaned ones, it shows only the originals.
    report: Fields = {"process": tools["report"], "results": results, "shard": None, **PATTERNS}
    report |= {"predPattern": "lists/patternToClean", "backgroundDir": None}
    flow.step("report", when="lists/readAlike", predDir=masks, method="lists/methods", **report)
    flow.step("report_of_originals", when="lists/readApart", **report)
    _outputs(flow, *steps, "report", "report_of_originals")
    errors = joined("report/errors", "report_of_originals/errors", optional=True)
    flow.output("errors", array(["null", "Directory"]), "With saveErrors, the folder of outlines and images.", errors)
    return flow


def no_ground_truth(tools: Tools) -> Workflow:
    flow = Workflow(
        "workflows/no-ground-truth.cwl",
        "Rank masks without ground truth",
        "Rank the given masks, or twelve automatic thresholds, by PARSEG and consensus, and make a provisional pick.",
        intDir={"type": "Directory", "label": "Images", "doc": "Folder of intensity images."},
        predDir=MASKS | fixed([]) | {"doc": "A folder of masks for each method. Default: make them by thresholds."},
        method=NAMES | fixed([]),
    )
    with_truth = (
        "shards",
        "truthAndImages",
        "gtPattern",
        "boundary",
        "spacing",
        "distanceUnit",
        "physicalUnits",
        "importance",
    )
    _lists(flow, tools, groundTruth=fixed(False), **dict.fromkeys(with_truth))
    flow.step(
        "candidates",
        tools["threshold"],
        when="lists/makesCandidates",
        outDir=fixed("candidates"),
        shard=None,
        **IMAGE_PATTERN,
    )
    _clean(flow, tools, predDir=first_of("candidates/masks", "predDir"), threshold="threshold")
    masks: Fields = {
        "predDir": first_of("clean_up/folders", "candidates/masks", "predDir"),
        "method": "lists/methods",
        "predPattern": derived("lists/patterns", "$(self[0])"),
        "threshold": derived("lists/thresholds", "$(self[0])"),
        "shard": None,
        **IMAGE_PATTERN,
    }
    steps: list[str] = []
    for step in _after("cleanup", WITHOUT_TRUTH):
        flow.step(step, tools[step], **_earlier_results(tools[step], steps), **masks)
        steps.append(step)
    flow.body["inputs"]["ask"]["type"][-1]["symbols"].remove("regions")  # they end in no report, so review runs alone
    # Not the candidates' folder: cwltool does not link a folder, such as a method's, whose parent is an input too.
    results = joined("candidates/files", "clean_up/folders", *(f"{step}/folder" for step in steps), optional=True)
    unused: Fields = dict.fromkeys(("gtDir", "annotator", "gtPattern", "saveErrors", "metrics"))
    flow.step("report", tools["report"], results=results, **unused, **masks)
    _outputs(flow, *steps, "report")
    flow.output("recommendedMasks", "Directory", "The provisional pick of each image.", "recommend/masks")
    flow.output("consensusMasks", "Directory", "The consensus of each image.", "consensus/masks")
    flow.output("candidateMasks", "Directory?", "Without predDir, a subfolder for each algorithm.", "candidates/folder")
    return flow


def _after(step: str, steps: Sequence[str]) -> Sequence[str]:
    return steps[steps.index(step) + 1 :]


def _earlier_results(tool: Process, steps: Sequence[str]) -> Fields:
    return {"results": joined(*(f"{step}/folder" for step in steps))} if "results" in tool.body["inputs"] else {}


def _scatter(flow: Workflow, tools: Tools, stage: str, masks: Fields, lists: tuple[str, ...], **wiring: Any) -> None:
    methods, numbers, patterns, thresholds = lists
    each = masks | {"method": methods, "predPattern": patterns, "threshold": thresholds}
    each["outDir"] = derived(numbers, f"{stage}-$(self)-$(inputs.shardNumber)")
    flow.step(f"run_{stage}", tools[stage], scatter=list(each), shardNumber="shardNumber", **each, **wiring)


def _lists(flow: Workflow, tools: Tools, **wiring: Any) -> None:
    shared = {field.name for field in fields(ScanOptions)}
    switches = [option.key for option in options_of(CleanupOptions) if option.name not in shared]
    flow.step(
        "lists",
        tools["lists"],
        folders=derived("predDir", "$(self.length)"),
        cleanup={"source": switches},
        **wiring,
    )


def _clean(flow: Workflow, tools: Tools, **wiring: Any) -> None:
    names = {"folderNames": "lists/cleanedFolders", "predPattern": "lists/patternToClean"}
    flow.step("clean_up", tools["clean-up"], when="lists/cleans", **names, **IMAGE_PATTERN, **wiring)


def _outputs(flow: Workflow, *steps: str) -> None:
    files = joined(*(f"{step}/files" for step in steps), optional=True)
    flow.output("results", "File[]", "The tables and the report, as `segassess run` writes them.", files)
    flow.output("cleanedMasks", "Directory[]?", "With clean-up, each method's new masks, in order.", "clean_up/folders")
