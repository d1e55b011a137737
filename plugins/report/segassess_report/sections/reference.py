"""What every metric means, and how the results were made."""

import math
from collections.abc import Iterator

from markupsafe import Markup

from segassess_common import __version__
from segassess_common.class_definitions import definitions_of
from segassess_common.entries import name_and_value, split_entries
from segassess_common.metrics import Metric, metrics_of
from segassess_common.tables.results import tagged_options
from segassess_common.tables.scores import FEWEST_FOR_BOOTSTRAP, FEWEST_OBJECTS, LEVELS, REGION, RESAMPLES, WINDOW
from segassess_report.blocks import Block, Folded, Heading, Paragraph, Table
from segassess_report.reading.candidates import judged_images
from segassess_report.reading.headlines import too_few_to_select
from segassess_report.reading.matches import headline_rule, option_rule
from segassess_report.reading.standings import Standings, overall_standings, primary_standings
from segassess_report.reading.study import WITH_TRUTH, WITHOUT_TRUTH, Study
from segassess_report.sections import annotators
from segassess_report.sections.annotating import METHODS
from segassess_report.sections.answered import followed, methods_paragraph
from segassess_report.sections.scores import TITLES
from segassess_report.sections.verdict import LEVEL_WORDS, metric_name, significance_level
from segassess_report.words import code, counted, listed, plural, prose, quoted, say

HISTOGRAM_SYMBOLS = "p is the histogram of a feature in the ground truth, and q in the prediction."


def blocks(study: Study) -> Iterator[Block]:
    yield Heading("For your paper")
    yield Paragraph(prose(*_with_truth(study), *_without_truth(study), *methods_paragraph(study)), "quotable")
    if settings := _settings(study):
        yield Folded("All options", [Table(["Option", "Value"], settings, "", 2)])
    levels = {level: metrics for level in LEVELS if (metrics := _metrics(study, level))}
    if levels:
        yield Heading("What the metrics mean")
    for level, metrics in levels.items():
        rows = [[code(each.name), each.meaning, each.better or "neither", _bounds(each)] for each in metrics]
        caption = HISTOGRAM_SYMBOLS if level == "histogram" else ""
        table = Table(["Metric", "Meaning", "Better", "Range"], rows, caption, 2)
        yield Folded(f"{TITLES[level]}: {counted(len(metrics), 'metric')}", [table])


def version(study: Study) -> str:
    """Of the stages that made the tables."""
    return " and ".join(sorted({str(record["version"]) for record in study.records}) or [__version__])


def _metrics(study: Study, level: str) -> list[Metric]:
    name = next(filter(study.has, (f"{level}_total", level)), None)
    if name:
        present = set(study.tables[name].columns)
    else:
        ranked = study.rows("ranking", level=level)
        present = {metric.rpartition(":")[2] for metric in ranked["metric"]} if len(ranked) else set()
    return [metric for metric in metrics_of(level).values() if metric.name in present]


def _bounds(metric: Metric) -> str:
    low, high = (f"{bound:.3g}".replace("-", "−") for bound in metric.bounds)
    return f"{low} to {high}".replace("inf", "∞") if any(map(math.isfinite, metric.bounds)) else "any"


def _settings(study: Study) -> list[list[str]]:
    values: dict[str, dict[str, None]] = {}
    for record in study.records:
        unlisted = tagged_options(record, "no_effect", "path")  # the page may be sent away from this machine
        for key, value in record.get("options", {}).items():
            text = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
            if key not in unlisted and value is not None and text:
                values.setdefault(key, {})[text.lower() if isinstance(value, bool) else text] = None
    return [[code(f"--{key}"), listed(map(quoted, texts), 12)] for key, texts in sorted(values.items())]


def _with_truth(study: Study) -> Iterator[str]:
    if not study.has(*WITH_TRUTH):
        return
    images = f" on {counted(len(study.images), 'image')}" if study.images else ""
    if study.wholes:
        parts = counted(len(study.wholes), WINDOW if study.unit == WINDOW else REGION)
        images = f" in {parts} of {counted(len(set(study.wholes.values())), 'image')}"
    yield (
        f"Segmentations by {counted(len(study.methods), 'method')} were compared with the ground truth{images} using "
        f"segassess {version(study)}, which implements the metrics of Goyal et al. (BMC Bioinformatics 24, 388, 2023)."
    )
    yield from _preparation(study)
    if study.has("region", "region_total") and study.setting("match"):
        yield from _matching(study)
    if study.has("histogram_total", "histogram"):
        yield (
            "Feature distributions were compared in Freedman–Diaconis bins set by the ground truth; images with fewer "
            f"than {FEWEST_OBJECTS} true objects entered only the pooled histograms."
        )
    if study.has("selection") and not too_few_to_select(study):
        ranking = ", and ranked with CatBoost" if study.tables["selection"]["ranked_by"][0] == "catboost" else ""
        yield f"Metrics were selected by principal component analysis{ranking}."
    yield from _statistics(study)
    yield from annotators.for_a_paper(study)


def _matching(study: Study) -> Iterator[str]:
    if smallest := study.setting("minArea"):
        yield f"Objects of fewer than {counted(smallest, 'pixel')} were disregarded."
    yield f"Objects were matched one to one; a match required {headline_rule(study)}."
    if option_rule(study) != headline_rule(study):
        yield f"For the metrics of Goyal et al., it required {option_rule(study)}."
    if unit := study.distance_unit("region"):
        tolerance = study.setting("tolerance")
        yield say(
            "Distances were measured in {}, with a boundary tolerance of {}.", unit, _tolerances(study, tolerance)
        )


def _tolerances(study: Study, given: float | str | None) -> str:
    values = dict(map(name_and_value, split_entries("" if given is None else str(given))))
    usual = f"{float(values.pop(None)):g}" if None in values else "two pixels"
    titles = {str(cls): study.class_names.get(cls, f"class {cls}") for cls in study.classes}
    titles |= {name: name for name in study.class_names.values()}
    own = [say("{} for {}", value, titles.get(name or "", name)) for name, value in values.items()]
    if len(own) < len(study.classes) or not own:
        own.append(say("{} for the other classes" if own else "{}", usual))
    return listed(own)


def _preparation(study: Study) -> Iterator[str]:
    if len(study.classes) > 1:
        yield f"Each of {len(study.classes)} classes was assessed separately."
    for each in definitions_of(tuple(study.setting("classes") or ())):
        if each.name and len(each.members) > 1:
            yield say("The class {} comprised {}.", quoted(each.name), listed(each.members, most=20))
    if (threshold := study.setting("threshold")) is not None:
        yield f"Predicted probabilities above {threshold:g} were taken as foreground."
    steps = {
        "fillHoles": "filling holes",
        "erode": "eroding by {} px",
        "dilate": "dilating by {} px",
        "removeBelow": "removing objects under {} px",
        "removeAbove": "removing objects over {} px",
        "clearBorder": "removing objects at the border",
    }
    if done := [step.format(study.setting(key)) for key, step in steps.items() if study.setting(key)]:
        twins = study.has(*WITH_TRUTH) and any(record["stage"] == "run" for record in study.records)
        yield say(
            "{} cleaned by {}.", "Each method was also assessed with its masks" if twins else "Masks were", listed(done)
        )
    if study.setting("ignoreLabel") is not None or study.setting("ignoreDir"):
        yield "Areas marked as unannotated were excluded."
    if study.wholes and study.has("region"):
        yield "Objects cut by the edge of a region were not counted, unless they made up most of a map of classes."
    if study.setting("dropBorder"):
        yield "Objects cut by the edge of the image were excluded."
    if skipped := skipped_images(study):
        verb = "was" if len(skipped) == 1 else "were"
        yield f"{counted(len(skipped), 'image')} could not be used, and {verb} excluded for all methods."


def skipped_images(study: Study) -> dict[str, str]:
    return dict(sorted(item for record in study.records for item in record.get("skipped", {}).items()))


def _statistics(study: Study) -> Iterator[str]:
    board = next(filter(None, (primary_standings(study, cls) for cls in study.classes)), None)
    if not board or not board.n_units:
        return
    if board.tested:
        board = overall_standings(study) or board
    if board.level:
        meaning = " (F1 at an IoU of at least 0.5)" if board.metric == "f1_iou50" else ""
        yield say("The primary metric was the {}-level {}{}.", LEVEL_WORDS[board.level], board.metric, meaning)
    else:
        yield say("Methods were ranked on each image, and compared on {}.", metric_name(board))
    if board.n_classes > 1:
        yield "In the overall ranking every class had the same weight."
    if board.unit == WINDOW:
        yield from _tests(study, board)
        return
    yield (
        "A prediction that found no true object, or whose errors left a score undefined, was given the metric’s worst "
        "value (for a distance, the image’s diagonal). In an image without true objects, a false alarm counted "
        "likewise, and an empty prediction had no score."
    )
    if study.unit == "group":
        yield say("Scores were averaged within each {} (n = {}).", _names(study, "groupBy", "group"), board.n_averaged)
    elif study.wholes and study.unit == "image":
        yield f"Scores were averaged over the regions of each image (n = {board.n_averaged})."
    elif study.unit not in ("image", REGION):
        yield f"Scores were averaged over the frames of each time series (n = {board.n_averaged})."
    yield from _tests(study, board)


def _tests(study: Study, board: Standings) -> Iterator[str]:
    level = significance_level(study.setting("alpha"))
    if board.by_parts:
        yield METHODS[board.unit]
    if board.too_few:
        yield f"There were too few {plural(study.unit)} to test differences between the methods."
    elif board.by_holm:
        yield f"Methods were compared with Wilcoxon’s two-sided signed-rank test and Holm’s correction, at {level}."
    elif board.tested:
        yield (
            "The leader was called best if it was ahead of each other method in a two-sided paired permutation test "
            f"of the means, guarded against skewness, at {level}. Intervals of differences and ranks come from the "
            "same tests, the latter with Hochberg’s correction."
        )
    if board.leader.mean_low is not None and board.by_parts:
        yield "The 95% intervals of scores span the t intervals on the plain and on the logit scale."
    elif board.leader.mean_low is not None and board.n_units < FEWEST_FOR_BOOTSTRAP:
        yield "The 95% intervals of means are t intervals."
    elif board.leader.mean_low is not None:
        seed = study.setting("seed", beside="alpha")
        seeded = "" if seed is None else f" (seed {seed})"
        yield f"The 95% intervals of means come from {RESAMPLES:,} bootstrap resamples{seeded}."
    if study.setting("stratifyBy"):
        yield say("The analysis was repeated for each {}.", _names(study, "stratifyBy", "stratum"))


def _names(study: Study, key: str, fallback: str) -> Markup:
    return listed(map(quoted, study.setting(key) or [fallback]))


def _without_truth(study: Study) -> Iterator[str]:
    if not study.has(*WITHOUT_TRUTH):
        return
    yield (
        f"Candidate masks of {counted(len(judged_images(study)), 'image')} were assessed without ground truth using "
        f"segassess {version(study)}."
    )
    if not study.has(*WITH_TRUTH):
        yield from _preparation(study)
    if study.has("parseg"):
        values = {key: study.setting(key, beside="classifier") for key in ("classifier", "metric", "seed")}
        settings = (f"{key} {value}" for key, value in values.items() if value is not None)
        details = "; ".join(filter(None, ["Frigau, Conversano and Antoch, 2024", ", ".join(settings)]))
        pixels = " on all pixels" if study.setting("allPixels") else ""
        yield f"They were ranked with PARSEG ({details}){pixels}."
    if study.has("consensus"):
        yield "A consensus was estimated with STAPLE (Warfield, Zou and Wells, 2004)."
    if study.has("recommend") and not followed(study):
        yield "One mask for each image was picked provisionally, from the image’s edges and the methods’ agreement."
