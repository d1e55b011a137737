"""PARSEG for the masks of one image: partition, search, generalise."""

import functools
import math
from collections.abc import Iterator
from statistics import fmean, median_high
from typing import NamedTuple

from segassess_common.collection.dataset import Case
from segassess_common.errors import InputError
from segassess_common.parallel import map_threads
from segassess_common.progress import tracked
from segassess_parseg.options import Options
from segassess_parseg.randomness import derive_seed
from segassess_parseg.samples import Strata, make_sample, stratify
from segassess_parseg.scoring import Score, score_sample, score_threshold
from segassess_parseg.search import Point, is_enough, sample_sizes, search
from segassess_parseg.shuffling import Colours, ShuffledPixels

SUBSET_PIXELS = 320_000  # as in the paper
LEAST_SHARED_SIZE = 4000  # smaller samples rank too noisily
LEAST_SHARE = 0.001  # of the rarer class
CHANCE = 0.55  # guessing has a balanced accuracy of 0.5
LARGEST_SUBSET = 1 << 24  # pixels of three channels
LARGEST_PART = 1 << 22  # the same, for the samples that one pass over the image collects


class Result(NamedTuple):
    """What is known of one mask. A mask with a note gets no rank."""

    foreground: float
    subsets: int
    note: str | None = None
    score: float | None = None
    balanced_accuracy: float | None = None
    sample_size: int | None = None
    shared_size: int | None = None
    pixels_used: int = 0
    curve: tuple[Point, ...] = ()


def validate_sampled(case: Case, options: Options, threads: int) -> dict[str, Result]:
    """Each mask's result from a small share of the pixels."""
    total = math.prod(case.shape)
    subsets = options.subsets or max(1, round(total / SUBSET_PIXELS))
    if total > subsets * LARGEST_SUBSET:
        least = math.ceil(total / LARGEST_SUBSET)
        raise InputError(f"The subsets of {case.name} would not fit in memory. Give --subsets {least} or more.")
    likely = min(2 * subsets * LEAST_SHARED_SIZE, _pixels_that_fit(LARGEST_PART, case))
    return _Validation(case, options, threads, subsets, likely).run(sampling=subsets > 1)


def validate_all(case: Case, options: Options, threads: int) -> dict[str, Result]:
    """Each mask's result from every pixel: as one subset if that fits in memory, or else in as few as do."""
    subsets = math.ceil(math.prod(case.shape) / _pixels_that_fit(LARGEST_SUBSET, case))
    return _Validation(case, options, threads, subsets, 0).run(sampling=False)


def _pixels_that_fit(pixels: int, case: Case) -> int:
    assert case.intensity
    return max(pixels * 3 // max(len(case.intensity.channels), 3), SUBSET_PIXELS)


class _Validation:
    def __init__(self, case: Case, options: Options, threads: int, subsets: int, likely_samples: int) -> None:
        self.name, self.options, self.threads, self.subsets = case.name, options, threads, subsets
        at_once = math.ceil(1.1 * math.prod(case.shape) / subsets) + likely_samples
        self.pixels = ShuffledPixels(case, options, derive_seed(options.seed, case.name), at_once, threads)
        self.strata = {  # of one subset
            method: (background // subsets, foreground // subsets)
            for method, (background, foreground) in self.pixels.strata.items()
        }

    def run(self, *, sampling: bool) -> dict[str, Result]:
        results = {method: self._check_classes(method) for method in sorted(self.strata)}
        usable = [method for method, result in results.items() if not result.note]
        self.pixels.keep_only(usable)
        jobs = ((results[method], self.pixels.peek(method, self.strata[method])) for method in usable)
        searched = map_threads(lambda job: self._search(*job, sampling), jobs, self.threads)
        results |= zip(usable, tracked(searched, len(usable), f"Sizing samples of {self.name}"), strict=True)
        ranked = {method: result for method, result in results.items() if not result.note}
        if ranked and self.subsets > 1:
            results |= self._generalise(ranked)
        return results

    def _check_classes(self, method: str) -> Result:
        background, foreground = self.pixels.strata[method]
        share, note = foreground / max(background + foreground, 1), None
        if not background or not foreground:
            note = "all foreground" if foreground else "all background"
        elif min(background, foreground) <= LEAST_SHARE * (background + foreground):
            note = "nearly all foreground" if share > 0.5 else "nearly all background"
        elif not is_enough(self.strata[method]):
            note = f"too few {'background' if share > 0.5 else 'foreground'} pixels to hold any out"
        return Result(share, self.subsets, note)

    def _search(self, result: Result, colours: Colours, sampling: bool) -> Result:
        """The score of the whole first subset and, when sampling, the mask's own s*."""
        strata = len(colours[0]), len(colours[1])
        sample, n = functools.cache(lambda: make_sample(*colours)), sum(strata)
        seed = functools.partial(derive_seed, self.options.seed, self.name, "search")

        def score(size: int) -> Score:
            return score_sample(sample(), size, seed(size), self.options)

        full = score_threshold(*colours, seed(n), self.options) or score(n)
        note = "the colours predict it no better than chance" if full.balanced_accuracy < CHANCE else None
        size, curve = search(sample_sizes(strata) if sampling and not note else [n], full, score)
        return result._replace(
            note=note,
            score=full.mean,
            balanced_accuracy=full.balanced_accuracy,
            sample_size=size,
            shared_size=n,
            pixels_used=n,
            curve=tuple(curve),
        )

    def _generalise(self, results: dict[str, Result]) -> dict[str, Result]:
        """Score every subset at one size, since a larger sample would favour its mask."""
        size = self._shared_size(results)
        drawn = {method: stratify(min(size, sum(self.strata[method])), self.strata[method]) for method in results}

        def score(job: tuple[str, int, Colours]) -> tuple[str, Score]:
            method, subset, colours = job
            seed = derive_seed(self.options.seed, self.name, "subset", subset)
            return method, score_sample(make_sample(*colours), sum(drawn[method]), seed, self.options)

        scores: dict[str, list[Score]] = {method: [] for method in results}
        scored = map_threads(score, self._draw_samples(drawn), self.threads)
        for method, found in tracked(scored, self.subsets * len(drawn), f"Scoring samples of {self.name}"):
            scores[method].append(found)
        return {
            method: result._replace(
                score=fmean(found.mean for found in scores[method]),
                balanced_accuracy=fmean(found.balanced_accuracy for found in scores[method]),
                shared_size=sum(drawn[method]),
                pixels_used=result.pixels_used + (self.subsets - 1) * sum(drawn[method]),
            )
            for method, result in results.items()
        }

    def _shared_size(self, results: dict[str, Result]) -> int:
        """The median s*, if all masks can be scored at it. The largest would let one erratic mask cost every pixel."""
        typical = median_high(result.sample_size or 0 for result in results.values())
        return max(LEAST_SHARED_SIZE, typical, *(result.curve[0].size for result in results.values()))

    def _draw_samples(self, drawn: dict[str, Strata]) -> Iterator[tuple[str, int, Colours]]:
        """One sample of each subset for each mask. Of the later subsets, nothing else needs to be read."""
        self.pixels.keep_only(drawn)
        for subset in range(self.subsets):
            for method, strata in drawn.items():
                yield method, subset, self.pixels.peek(method, strata)
                self.pixels.discard(method, strata if subset else self.strata[method])
