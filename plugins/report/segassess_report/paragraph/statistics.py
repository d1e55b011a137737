"""How metrics were selected, and methods ranked and tested."""

from collections.abc import Iterator

from segassess_common.tables.scores import FEWEST_FOR_BOOTSTRAP, REGION, RESAMPLES, WINDOW
from segassess_report.paragraph.clause import Clause, by_source, names, when_set
from segassess_report.paragraph.sources import STAGES, Source
from segassess_report.reading.headlines import too_few_to_select
from segassess_report.reading.standings import Standings, overall_standings, primary_standings
from segassess_report.reading.study import Study
from segassess_report.sections import annotators
from segassess_report.sentences.annotating import METHODS
from segassess_report.sentences.verdict import LEVEL_WORDS, metric_name, significance_level
from segassess_report.words import plural, quoted, say


def _selection(study: Study, sources: list[Source]) -> Iterator[str]:
    if study.has("selection") and not too_few_to_select(study):
        ranking = ", and ranked with CatBoost" if study.tables["selection"]["ranked_by"][0] == "catboost" else ""
        yield f"Metrics were selected by principal component analysis{ranking}."


def _without_tests(study: Study, sources: list[Source]) -> Iterator[str]:
    """There are still means, and a primary metric to order them by."""
    if not any("compare" in source.stages for source in sources):
        yield from _comparison(study, [Source("compare", frozenset(), options={"primary": ()})])


def _comparison(study: Study, sources: list[Source]) -> Iterator[str]:
    board = next(filter(None, (primary_standings(study, cls) for cls in study.classes)), None)
    if not board or not board.n_units:
        return
    if board.tested:
        board = overall_standings(study) or board
    source = sources[0]  # of the one ranking that the page shows
    yield from _primary(board, by_default="primary" in source.options and not source.get("primary"))
    if board.unit != WINDOW:
        yield from _means(study, board)
    yield from _tests(study, source, board)
    yield from _intervals(board)
    if strata := source.get("stratifyBy"):
        yield say("The analysis was repeated for each {}.", names(strata))


def _primary(board: Standings, *, by_default: bool) -> Iterator[str]:
    if board.level:
        meaning = " (F1 at an IoU of at least 0.5)" if board.metric == "f1_iou50" else ""
        why = ", the default for such data" if by_default else ""
        yield say("The primary metric was the {}-level {}{}{}.", LEVEL_WORDS[board.level], board.metric, meaning, why)
    else:
        yield say("Methods were ranked on each image, and compared on {}.", metric_name(board))
    if board.n_classes > 1:
        yield "In the overall ranking every class had the same weight."


def _means(study: Study, board: Standings) -> Iterator[str]:
    yield (
        "A prediction that found no true object, or whose errors left a score undefined, was given the metric’s worst "
        "value (for a distance, the image’s diagonal). In an image without true objects, a false alarm counted "
        "likewise, and an empty prediction had no score."
    )
    groups = study.setting("groupBy")
    if study.unit == "group":
        yield say("Scores were averaged within each {} (n = {}).", names(groups or ["group"]), board.n_averaged)
    elif study.wholes and study.unit == "image":
        yield f"Scores were averaged over the regions of each image (n = {board.n_averaged})."
    elif study.unit not in ("image", REGION):
        yield f"Scores were averaged over the frames of each time series (n = {board.n_averaged})."
    elif groups:
        yield "Each image or frame counted as an independent unit."


def _tests(study: Study, source: Source, board: Standings) -> Iterator[str]:
    level = significance_level(source.get("alpha"))
    if board.by_parts:
        yield METHODS[board.unit]
    if board.too_few:
        yield f"There were too few {plural(study.unit)} to test differences between the methods at {level}."
    elif board.by_holm:
        yield f"Methods were compared with Wilcoxon’s two-sided signed-rank test and Holm’s correction, at {level}."
    elif board.tested:
        yield (
            "The leader was called best if it was ahead of each other method in a two-sided paired permutation test "
            f"of the means, guarded against skewness, at {level}. Intervals of differences and ranks come from the "
            "same tests, the latter with Hochberg’s correction."
        )


def _intervals(board: Standings) -> Iterator[str]:
    if board.leader.mean_low is None:
        return
    if board.by_parts:
        yield "The 95% intervals of scores span the t intervals on the plain and on the logit scale."
    elif board.n_units < FEWEST_FOR_BOOTSTRAP:
        yield "The 95% intervals of means are t intervals."
    else:
        yield f"The 95% intervals of means come from {RESAMPLES:,} bootstrap resamples."


def _variables(study: Study, source: Source) -> Iterator[str]:
    if source.command == "compare" and (pattern := source.get("filePattern")):  # elsewhere it chooses the files
        yield say("The images’ groups were read from their names, as {}.", quoted(pattern))


def _other_metrics(study: Study, source: Source) -> Iterator[str]:
    asked = list(source.get("metrics") or ["default"])
    if asked != ["default"]:
        yield say("Methods were also ranked on {}.", names("the usual metrics" if m == "default" else m for m in asked))


def _seed(study: Study, sources: list[Source]) -> Iterator[str]:
    def said(study: Study, source: Source) -> Iterator[str]:
        if source.get("seed") is not None:
            yield f"The random seed was {source.get('seed')}."

    random = [each for each in sources if each.stages != {"selection"} or each.get("importance") == "catboost"]
    yield from by_source(said)(study, random)


CLAUSES = (
    Clause(["selection"], ["importance"], _selection),
    Clause(list(STAGES), [], _without_tests),
    Clause(["compare"], ["primary", "alpha", "groupBy", "stratifyBy"], _comparison),
    Clause(["compare"], ["filePattern"], by_source(_variables)),
    when_set(["compare"], "metadata", "The images’ groups came from a table of metadata."),
    when_set(["compare"], "margin", "Each method was also tested for being within a margin of {} of the leader."),
    Clause(["compare"], ["metrics"], by_source(_other_metrics)),
    Clause(list(STAGES), [], lambda study, sources: annotators.for_a_paper(study)),
)
SEED = Clause(("selection", "compare", "parseg", "review"), ["seed"], _seed)
