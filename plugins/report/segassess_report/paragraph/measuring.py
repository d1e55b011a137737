"""How objects were matched and measured."""

from collections.abc import Iterator

from segassess_common.entries import name_and_value, split_entries
from segassess_common.tables.scores import FEWEST_OBJECTS
from segassess_common.units import unit_symbol
from segassess_region.rules import RULES
from segassess_report.paragraph.clause import Clause, by_source, names, when_set
from segassess_report.paragraph.sources import Source
from segassess_report.reading.matches import at_iou50
from segassess_report.reading.study import Study
from segassess_report.words import counted, listed, say

OBJECTS = ("region", "features")
FEATURE_SETS = {"core": "the core set", "all": "all that segassess offers"}


def _smallest(study: Study, source: Source) -> Iterator[str]:
    if smallest := source.get("minArea"):
        yield f"Objects of fewer than {counted(smallest, 'pixel')} were disregarded."


def _matching(study: Study, source: Source) -> Iterator[str]:
    if rule := RULES.get(source.get("match")):
        asked = rule.requirement(source.get)
        headline = "an IoU of at least 0.5" if at_iou50(study) else asked
        yield f"Objects were matched one to one; a match required {headline}."
        if asked != headline:
            yield f"For the metrics of Goyal et al., it required {asked}."


def _pixel_size(study: Study, source: Source) -> Iterator[str]:
    unit = unit_symbol(source.get("distanceUnit"))
    if sizes := source.get("spacing"):
        axes = {2: " (y, x)", 3: " (z, y, x)"}.get(len(sizes), "")
        yield f"The pixel size was set to {' × '.join(f'{size:.10g}' for size in sizes)}{unit and ' '}{unit}{axes}."
    elif unit:
        yield f"Lengths were converted to {unit}."


def _boundaries(study: Study, source: Source) -> Iterator[str]:
    unit = study.distance_unit("region")
    if source.options.get("boundary", unit):
        tolerances = _tolerances(study, source.get("tolerance"))
        yield say("Distances were measured in {}, with a boundary tolerance of {}.", unit or "pixels", tolerances)


def _tolerances(study: Study, given: float | str | None) -> str:
    values = dict(map(name_and_value, split_entries("" if given is None else str(given))))
    usual = f"{float(values.pop(None)):g}" if None in values else "two pixels"
    titles = {str(cls): study.class_names.get(cls, f"class {cls}") for cls in study.classes}
    titles |= {name: name for name in study.class_names.values()}
    own = [say("{} for {}", value, titles.get(name or "", name)) for name, value in values.items()]
    if len(own) < len(study.classes) or not own:
        own.append(say("{} for the other classes" if own else "{}", usual))
    return listed(own, len(own))


def _features(study: Study, source: Source) -> Iterator[str]:
    if asked := source.get("features"):
        unit = "by the pixel size" if source.get("physicalUnits") or source.get("spacing") else "in pixels"
        chosen = names(FEATURE_SETS.get(name.lower(), name) for name in asked)
        yield say("Object features ({}) were measured {}.", chosen, unit)


def _histograms(study: Study, source: Source) -> Iterator[str]:
    yield (
        "Feature distributions were compared in Freedman–Diaconis bins set by the ground truth; images with fewer "
        f"than {FEWEST_OBJECTS} true objects entered only the pooled histograms."
    )
    columns = source.get("features")
    if columns and list(columns) != list(study.setting("features", beside="physicalUnits") or ()):
        yield say("This was done for the features {}.", names(columns))  # else for all that were measured


def _missing_images(study: Study, source: Source) -> Iterator[str]:
    if source.get("missingImages") == "empty":
        yield "Where a method’s tables lacked an image, it was taken to have found nothing there."


CLAUSES = (
    Clause((*OBJECTS, "review"), ["minArea"], by_source(_smallest)),
    when_set(OBJECTS, "dropBorder", "Objects cut by the edge of the image were excluded."),
    Clause(["region"], ["match", "iouScore", "radiusFactor"], by_source(_matching)),
    when_set(["region"], "maxDetections", "Average precision took at most {} detections per image and class."),
    Clause(OBJECTS, ["spacing", "distanceUnit"], by_source(_pixel_size)),
    Clause(["region"], ["boundary", "tolerance"], by_source(_boundaries)),
    Clause(["features"], ["features", "physicalUnits"], by_source(_features)),
    when_set(["features"], "greyLevels", "Textures used {} grey levels."),
    when_set(["features"], "gaborWavelength", "The Gabor filters had a wavelength of {} pixels."),
    when_set(["features"], "neighbourDistance", "Objects at most {} pixels apart were neighbours."),
    when_set(["histogram"], "imageColumn", "In the feature tables, images were identified by {}."),
    Clause(["histogram"], ["missingImages"], by_source(_missing_images)),
    Clause(["histogram"], ["features"], by_source(_histograms)),
)
