"""What was assessed, and how its files were read, made and cleaned."""

from collections.abc import Iterator

from segassess_common.class_definitions import definitions_of
from segassess_common.collection.methods import GROUND_TRUTH
from segassess_common.collection.readings import OUTLINES, details, in_which_files
from segassess_common.options import by_folder
from segassess_common.tables.scores import REGION, WINDOW
from segassess_report.paragraph.clause import MOST_METHODS, Clause, by_source, names, when_set
from segassess_report.paragraph.sources import (
    PIPELINES,
    READING,
    READING_MASKS,
    SCORING,
    STAGES,
    Source,
    has_cleaned_twins,
)
from segassess_report.reading.candidates import judged_images
from segassess_report.reading.records import skipped_images, version
from segassess_report.reading.study import WITH_TRUTH, WITHOUT_TRUTH, Study
from segassess_report.words import counted, listed, quoted, say
from segassess_threshold.options import ALGORITHMS

KINDS = {
    "labels": "label images",
    "binary": "binary images, each connected component being an object",
    "classes": "class maps",
    "components": "images in which each connected piece of one value is an object",
}
CLEANING = {
    "fillHoles": "filling holes",
    "erode": "eroding by {} px",
    "dilate": "dilating by {} px",
    "removeBelow": "removing objects under {} px",
    "removeAbove": "removing objects over {} px",
    "clearBorder": "removing objects at the border",
}


def _opening(study: Study, sources: list[Source]) -> Iterator[str]:
    if study.has(*WITH_TRUTH):
        images = f" on {counted(len(study.images), 'image')}" if study.images else ""
        if study.wholes:
            parts = counted(len(study.wholes), WINDOW if study.unit == WINDOW else REGION)
            images = f" in {parts} of {counted(len(set(study.wholes.values())), 'image')}"
        yield (
            f"Segmentations by {counted(len(study.methods), 'method')} were compared with the ground truth{images} "
            f"using segassess {version(study)}, which implements the metrics of Goyal et al. (BMC Bioinformatics 24, "
            "388, 2023)."
        )
    else:
        images = f" of {counted(len(judged_images(study)), 'image')}" if study.has(*WITHOUT_TRUTH) else ""
        yield f"Candidate masks{images} were assessed without ground truth using segassess {version(study)}."


def _thresholds(study: Study, source: Source) -> Iterator[str]:
    asked = {name.lower() for name in source.get("algorithm") or study.rows("threshold")["method"].unique()}
    chosen = [name for name in ALGORITHMS if asked & {name, "all"}]
    radius, k = source.get("sauvolaRadius"), source.get("sauvolaK")
    details = {"sauvola": f"sauvola (radius {radius} px, k = {k})"} if radius else {}
    yield say("Masks were made by automatic thresholding with {}.", names(details.get(name, name) for name in chosen))
    if (side := source.get("foreground")) in ("bright", "dark"):
        yield f"Objects were taken to be {side}."
    elif side:
        found = sorted(study.rows("threshold")["foreground"].drop_nulls().unique())
        outcome = f" (always {found[0]})" if len(found) == 1 else ""
        yield f"Whether objects were bright or dark was determined from each image{outcome}."


def _reading(source: Source, folder: str) -> str | None:
    """How a folder's values were understood, but for what other clauses say."""
    reading = source.record.get("readings", {}).get(folder, {}) | {"ignore_label": None, "partial": False}
    kind, given, notes = reading.get("kind"), _for_folder(source, "maskType", folder), []
    if given not in (None, "auto") and kind != OUTLINES:
        kind = given
    elif kind not in (None, OUTLINES, "classes"):
        notes.append("recognised automatically")
    if background := _for_folder(source, "backgroundLabel", folder):
        reading["background"] = background
    if source.get("threshold") is not None and folder in source.methods:
        reading["threshold"] = None
    notes += details(reading)
    if not kind and not notes:
        return None
    return KINDS.get(kind, kind or "images") + (f" ({'; '.join(notes)})" if notes else "")


def _for_folder(source: Source, key: str, folder: str) -> str | None:
    values = by_folder(source.get(key))
    return values.get(folder) or values.get("")


def _folders(source: Source) -> list[str]:
    """Those that it read. Records of format 1 have no readings."""
    truth = [GROUND_TRUTH] if source.stages & {*SCORING} else []
    return list(source.record.get("readings") or [*truth, *sorted(source.methods)])


def _by_folders(study: Study, found: dict[str, dict[str, None]], sentence: str) -> Iterator[str]:
    """`found` holds the folders under what is true of them. The largest group comes last, as "the others"."""
    everyone = {folder for folders in found.values() for folder in folders}
    ordered = sorted(found, key=lambda text: (len(found[text]), text))
    for text in ordered:
        folders = sorted(found[text], key=lambda folder: (folder in study.methods, folder))
        whole = everyone >= study.methods.keys() and sum(map(len, found.values())) == len(everyone)
        if whole and text == ordered[-1] and (len(found) == 1 or len(folders) > 2):
            subject = "All masks" if len(found) == 1 else "All other masks"
        else:
            titles = ("the ground truth" if name == GROUND_TRUTH else quoted(name) for name in folders)
            subject = say("The masks of {}", listed(titles, MOST_METHODS))
        yield say(sentence, subject, text)


def _readings(study: Study, sources: list[Source]) -> Iterator[str]:
    found: dict[str, dict[str, None]] = {}
    for source in sources:
        for folder in _folders(source):
            apart = folder in study.methods and folder not in source.methods  # it has a source of its own
            if source.command != "cleanup" and not apart and (text := _reading(source, folder)):
                found.setdefault(text, {})[folder] = None
    uncleaned = (_reading(each, folder) for each in sources if each.command == "cleanup" for folder in _folders(each))
    for text in sorted({text for text in uncleaned if text and {text} != found.keys()}):
        yield say("For the clean-up, masks were read as {}.", text)
    yield from _by_folders(study, found, "{} were read as {}.")


def _grids(study: Study, sources: list[Source]) -> Iterator[str]:
    """The files' pixel size, and what was done to lay one grid on another."""
    sizes: dict[str, dict[str, None]] = {}
    steps: dict[str, dict[str, None]] = {}
    for source in (each for each in sources if each.command != "cleanup"):
        for folder, reading in source.record.get("readings", {}).items():
            where = in_which_files(reading)
            for step in reading["regridding"]:
                steps.setdefault(step.replace("its partners'", "the other files’") + where, {})[folder] = None
            if reading["pixel_size"] and not any(each.get("spacing") for each in sources):
                sizes.setdefault(reading["pixel_size"] + where, {})[folder] = None
    yield from _by_folders(study, sizes, "{} had {}, according to their files.")
    yield from _by_folders(study, steps, "{} were {}.")


def _class_maps(study: Study, source: Source) -> Iterator[str]:
    for folder, pattern in by_folder(source.get("classPattern")).items():
        whose = say(" of {}", "the ground truth" if folder == GROUND_TRUTH else quoted(folder)) if folder else ""
        yield say("The types of the objects{} came from the class maps {}.", whose, quoted(pattern))


def _classes(study: Study, source: Source) -> Iterator[str]:
    defined = [
        f"{each.name} ({' + '.join(map(str, each.members))})"
        if each.name and [each.name] != [*map(str, each.members)]
        else " + ".join(map(str, each.members))
        for each in definitions_of(tuple(source.get("classes") or ()))
    ]
    if defined:
        yield say("The {} {}.", "classes were" if len(defined) > 1 else "only class was", names(defined))
    elif (most := source.get("inputClasses") or 1) > 1:
        yield f"The masks’ non-zero values were taken as classes, of which there could be {most}."


def _separately(study: Study, sources: list[Source]) -> Iterator[str]:
    if len(study.classes) > 1:
        yield f"Each of {len(study.classes)} classes was assessed separately."


def _cleaning(study: Study, source: Source) -> Iterator[str]:
    if done := [step.format(source.get(key)) for key, step in CLEANING.items() if source.get(key)]:
        twins = has_cleaned_twins(study) or (study.has(*WITH_TRUTH) and source.command in PIPELINES)
        yield say(
            "{} cleaned by {}.", "Each method was also assessed with its masks" if twins else "Masks were", listed(done)
        )


def _coverage(study: Study, source: Source) -> Iterator[str]:
    found = any(reading.get("partial") for reading in source.record.get("readings", {}).values())
    if source.get("gtCoverage") == "partial" or found:
        yield "As only some objects were annotated, predictions that lay on none of them were not counted."
    elif source.get("gtCoverage") == "complete":
        yield "The ground truth was taken to be complete."


def _channels(study: Study, source: Source) -> Iterator[str]:
    given = source.get("channel")
    numbers = sorted({given} if isinstance(given, int) else {*(given or ())})  # 0.1 recorded one number
    if numbers:
        wording = "Channels {} of the images were used" if len(numbers) > 1 else "Channel {} of the images was used"
        yield say(wording + ", counting from 0.", names(numbers))


def _regions(study: Study, sources: list[Source]) -> Iterator[str]:
    if any(source.get("regionDir") for source in sources):
        yield "Only the regions marked as completely annotated were scored."
    if study.wholes and study.has("region"):
        yield "Objects cut by the edge of a region were not counted, unless they made up most of a map of classes."


def _bad_files(study: Study, sources: list[Source]) -> Iterator[str]:
    policies = {source.get("onError") for source in sources}
    if "empty" in policies:
        emptied = {(m, i) for source in sources for m, own in source.record.get("emptied", {}).items() for i in own}
        yield f"Missing or unreadable predictions were scored as empty masks (n = {len(emptied):,})."
    if skipped := len(skipped_images(study)):
        verb = "was" if skipped == 1 else "were"
        yield f"{counted(skipped, 'image')} could not be used, and {verb} excluded for all methods."
    elif "skip" in policies:
        yield "Images with a faulty file would have been excluded, but there were none."


CLAUSES = (
    Clause(list(STAGES), [], _opening),
    when_set((*READING, "histogram"), "filePattern", "Only files named like {} were used."),
    when_set(SCORING, "gtPattern", "The ground truth was in the files named like {}."),
    when_set(READING_MASKS, "predPattern", "The predictions were in the files named like {}."),
    when_set(READING, "intPattern", "The images were the files named like {}."),
    when_set(READING, "axes", "Stacks that did not name their axes were read as {}."),
    Clause(READING, ["channel"], by_source(_channels)),
    when_set(READING_MASKS, "maskChannel", "Channel {} of the masks was used, counting from 0."),
    when_set(["threshold"], "backgroundDir", "Each image was replaced by its difference from a second backdrop."),
    Clause(["threshold"], ["algorithm", "sauvolaRadius", "sauvolaK", "foreground"], by_source(_thresholds)),
    when_set(READING, "threshold", "Predicted probabilities above {} were taken as foreground."),
    Clause(READING_MASKS, ["maskType", "backgroundLabel"], _readings),
    Clause(READING_MASKS, [], _grids),
    Clause(READING_MASKS, ["classPattern"], by_source(_class_maps)),
    when_set((*SCORING, "consensus"), "ignoreTypes", "The objects’ types were ignored."),
    Clause(READING_MASKS, ["classes", "inputClasses"], by_source(_classes)),
    Clause(list(STAGES), [], _separately),
    Clause(["cleanup"], list(CLEANING), by_source(_cleaning)),
    when_set(SCORING, "ignoreLabel", "Pixels with the value {} in the ground truth were excluded."),
    when_set(SCORING, "ignoreDir", "Areas marked as unannotated were excluded."),
    Clause(SCORING, ["gtCoverage"], by_source(_coverage)),
    Clause(SCORING, ["regionDir"], _regions),
    Clause(READING, ["onError"], _bad_files),
)
