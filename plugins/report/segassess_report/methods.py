"""How a method looks wherever it appears: its name, colour and marker."""

import itertools
import re
from collections.abc import Iterable
from dataclasses import dataclass

from markupsafe import Markup

from segassess_report.plots.sheet import shortened, text_width

# Okabe and Ito's colours less yellow and black, then others; all show on white and on black. No twelve colours
# stay apart for every reader, so a colour never stands without a name or a marker.
LEADING_COLOURS = "#0072B2", "#E69F00", "#009E73", "#CC79A7"
OTHER_COLOURS = "#8468D0", "#D55E00", "#56B4E9", "#A0703C", "#999933", "#B5446E", "#44AA99", "#AA4499"
LABEL_WIDTH = 160  # points
LONGEST_IN_PROSE = 36  # letters
FAMILY = 10  # letters that names share at their start
WORD = re.compile(r"[^\W_]+[\W_]*|[\W_]+")


@dataclass(frozen=True)
class Method:
    name: str
    label: str  # short enough for a figure, and unlike every other method's
    colour: str
    marker: int = 0

    def __html__(self) -> Markup:
        if len(self.name) <= LONGEST_IN_PROSE:
            return self.in_full()
        return Markup('<span title="{}">{}</span>').format(self.name, self._chip(self.label))

    def in_full(self) -> Markup:
        return self._chip(self.name)

    def _chip(self, text: str) -> Markup:
        return Markup('<span class="method" style="--colour:{}"><bdi>{}</bdi></span>').format(self.colour, text)


TRUTH = Method("ground truth", "ground truth", "#6B7280")


def style_methods(names: Iterable[str], best_first: Iterable[str] = ()) -> dict[str, Method]:
    """By name, with numbers in numerical order.

    The four leaders have four hues to themselves. These too go by name, so that a change of lead changes no colour.
    """
    ordered = sorted(set(names), key=natural_order)
    leaders = [name for name in dict.fromkeys([*best_first, *ordered]) if name in ordered][: len(LEADING_COLOURS)]
    leading, others = iter(LEADING_COLOURS), itertools.cycle(OTHER_COLOURS)
    return {
        name: Method(name, label, next(leading if name in leaders else others), index)
        for index, (name, label) in enumerate(zip(ordered, _labels(ordered), strict=True))
    }


def natural_order(name: str) -> tuple[list[str], str]:
    return [part.zfill(30) if index % 2 else part for index, part in enumerate(re.split(r"([0-9]+)", name))], name


def _labels(names: list[str]) -> list[str]:
    for shorten in (lambda name: _telling_part(name, names), lambda name: name):
        labels = [shortened(shorten(name), LABEL_WIDTH) for name in names]
        if len(set(labels)) == len(labels):
            return labels
    return [shortened(f"({number}) {name}", LABEL_WIDTH) for number, name in enumerate(names, 1)]


def _telling_part(name: str, names: list[str]) -> str:
    """A long name's first word, and then as much as fits from the word where it parts from those that begin alike."""
    if text_width(name) <= LABEL_WIDTH:
        return name
    family = [WORD.findall(other) for other in names if other[:FAMILY] == name[:FAMILY]]
    shared = sum(1 for _ in itertools.takewhile(lambda words: len(set(words)) == 1, zip(*family, strict=False)))
    words = WORD.findall(name)
    text = words[0][:FAMILY] + "…" + "".join(words[shared:]) if len(family) > 1 and shared > 1 else name
    if text_width(text) <= LABEL_WIDTH:
        return text
    fitting = itertools.takewhile(lambda start: text_width(start + "…") <= LABEL_WIDTH, itertools.accumulate(text))
    return [*fitting][-1] + "…"
