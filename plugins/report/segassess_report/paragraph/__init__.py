"""The methods paragraph, and the list of options beside it. Both come from the options that the stages recorded.

``sources`` says which stages ran with which options, and each `Clause` of the other modules puts some into words.
"""

from collections.abc import Iterator

from markupsafe import Markup

from segassess_report.paragraph import inputs, measuring, no_truth, statistics
from segassess_report.paragraph.sources import PIPELINES, Source, sources_of
from segassess_report.reading.study import Study
from segassess_report.words import code, listed, prose, quoted, say

CLAUSES = (*inputs.CLAUSES, *measuring.CLAUSES, *statistics.CLAUSES, *no_truth.CLAUSES, statistics.SEED)
THE_DATA = {"gtDir", "predDir", "segDir", "intDir", "results"}  # described by what they hold


def paragraph(study: Study) -> Markup:
    sources = sources_of(study)
    sentences = [sentence for clause in CLAUSES for sentence in clause.sentences(study, sources)]
    return prose(*sentences, *_further_options(sources))


def option_rows(study: Study) -> list[list[str]]:
    """The options that had a say in the results, with their values. No paths: the page may be sent away."""
    values: dict[str, dict[str, None]] = {}
    for source in sources_of(study):
        used = {key for clause in CLAUSES if clause.covers(source) for key in clause.keys} | unworded(source)
        for key in used - source.paths:
            if text := _as_typed(source.get(key)):
                values.setdefault(key, {})[text] = None
    return [[code(f"--{key}"), listed(map(quoted, texts), 12)] for key, texts in sorted(values.items())]


def unworded(source: Source) -> set[str]:
    """The options that no clause knows, such as those of a later version."""
    known = (clause for clause in CLAUSES if source.command in (*clause.stages, *PIPELINES))
    return source.options.keys() - THE_DATA - {key for clause in known for key in clause.keys}


def _further_options(sources: list[Source]) -> Iterator[str]:
    given = (
        say("--{} {}", key, "(given)" if key in source.paths else quoted(text))
        for source in sources
        for key in sorted(unworded(source))
        if (text := _as_typed(source.get(key)))
    )
    if options := dict.fromkeys(given):
        yield say("Further options were {}.", listed(options, len(options)))


def _as_typed(value: object) -> str:
    if isinstance(value, list | tuple):
        return ",".join(map(str, value))
    return "" if value is None or value is False else "true" if value is True else str(value)
