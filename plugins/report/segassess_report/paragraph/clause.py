"""A part of the paragraph: the options that it answers for, and their wording."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from markupsafe import Markup, escape

from segassess_report.paragraph.sources import STAGES, Source
from segassess_report.reading.study import Study
from segassess_report.words import listed, quoted, say

Wording = Callable[[Study, Source], Iterable[str]]
JointWording = Callable[[Study, list[Source]], Iterable[str]]
MOST_METHODS = 12
ANY_FILE = ".+"  # the pattern that workflows pass for none


class Clause(NamedTuple):
    stages: Sequence[str]  # it is said if any of them ran
    keys: Sequence[str]
    wording: JointWording

    def covers(self, source: Source) -> bool:
        return not source.stages.isdisjoint(self.stages)

    def sentences(self, study: Study, sources: list[Source]) -> Iterable[str]:
        own = [each._replace(stages=each.stages & {*self.stages}) for each in sources if self.covers(each)]
        offering = [each for each in own if each.options.keys() & {*self.keys}]
        return self.wording(study, offering or own) if own else ()


def by_source(wording: Wording) -> JointWording:
    """Each sentence once. One that does not hold for all methods and stages says for which."""

    def joint(study: Study, sources: list[Source]) -> Iterator[str]:
        said: dict[Markup, list[Source]] = {}
        for source in sources:
            for sentence in wording(study, source):
                said.setdefault(escape(sentence), []).append(source)
        for sentence, own in said.items():
            scope = _scope(study, own, sources)
            yield say("{} ({}).", sentence.removesuffix("."), scope) if scope else sentence

    return joint


def when_set(stages: Sequence[str], key: str, sentence: str) -> Clause:
    """For an option that needs no mention until it is given. Its value fills any ``{}``."""

    def wording(study: Study, source: Source) -> Iterator[str]:
        value = source.get(key)
        if value is not None and value is not False and value not in ("", [], (), ANY_FILE):
            yield say(sentence, names(value) if isinstance(value, list | tuple) else quoted(value))

    return Clause(stages, [key], by_source(wording))


def names(items: Iterable[object]) -> Markup:
    """All of them, since each decides the result."""
    parts = list(map(quoted, items))
    return listed(parts, len(parts))


def _scope(study: Study, own: list[Source], everyone: list[Source]) -> Markup:
    methods = [name for name in study.methods if any(name in source.methods for source in own)]
    peers = [source for source in everyone if not (methods and source.methods) or source.methods & {*methods}]
    stages, all_stages = ({stage for source in side for stage in source.stages} for side in (own, peers))
    parts = []
    if 0 < len(methods) < len(study.methods):
        parts.append(say("for {}", listed(map(quoted, methods), MOST_METHODS)))
    if stages < all_stages:
        parts.append(say("in {}", listed(words for stage, words in STAGES.items() if stage in stages)))
    return Markup(", ").join(parts)
