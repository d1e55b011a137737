"""How masks were judged without ground truth."""

from collections.abc import Iterator

from segassess_report.paragraph.clause import Clause, by_source, when_set
from segassess_report.paragraph.sources import Source
from segassess_report.reading.study import Study
from segassess_report.sections.answered import followed, methods_paragraph
from segassess_report.sentences.verdict import significance_level
from segassess_report.words import counted

CLASSIFIERS = {
    "cart": "a classification tree",
    "random_forest": "a random forest",
    "logistic": "logistic regression",
    "naive_bayes": "naive Bayes",
}


def _parseg(study: Study, source: Source) -> Iterator[str]:
    method = "Masks were ranked with PARSEG (Frigau, Conversano and Antoch, 2024)"
    if not (classifier := source.get("classifier")):
        yield f"{method}."
        return
    pixels = "all pixels" if source.get("allPixels") else "samples of the pixels"
    subsets = f" in {counted(source.get('subsets'), 'subset')}" if source.get("subsets") else ""
    yield (
        f"{method}, on {pixels}{subsets}, by the {source.get('metric').replace('_', ' ').replace('f1', 'F1')} of "
        f"{CLASSIFIERS.get(classifier, classifier)} over {source.get('repeats')} splits into training and test pixels."
    )


def _consensus(study: Study, sources: list[Source]) -> Iterator[str]:
    if study.has("consensus_objects"):
        yield "A consensus was formed by fusing the methods’ masks object by object."
    else:
        yield "A consensus was estimated with STAPLE (Warfield, Zou and Wells, 2004)."


def _pick(study: Study, sources: list[Source]) -> Iterator[str]:
    if not followed(study):
        yield "One mask for each image was picked provisionally, from the image’s edges and the methods’ agreement."


def _questions(study: Study, source: Source) -> Iterator[str]:
    if source.get("alpha") is not None:
        yield f"The answers were tested at {significance_level(source.get('alpha'))}."
    if source.get("questions"):
        yield f"A round was set to {counted(source.get('questions'), 'question')}."


CLAUSES = (
    when_set(["parseg"], "parseg", "The masks were also assessed without the ground truth."),
    Clause(["parseg"], ["classifier", "metric", "allPixels", "subsets", "repeats"], by_source(_parseg)),
    Clause(["consensus"], [], _consensus),
    Clause(["recommend"], [], _pick),
    Clause(["review"], ["answers", "ask"], lambda study, sources: methods_paragraph(study)),
    Clause(["review"], ["alpha", "questions"], by_source(_questions)),
)
