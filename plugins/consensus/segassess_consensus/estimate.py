"""STAPLE (Warfield, Zou and Wells, IEEE Trans. Medical Imaging 23, 2004), on counts of patterns of votes.

Pixels with the same votes get the same weight, so an iteration costs nothing like a pass over the image.
"""

from typing import NamedTuple

import numpy as np

from segassess_consensus.votes import Tally

SCORES = ("sensitivity", "specificity", "dice")
TOLERANCE = 1e-7  # of the change in any sensitivity or specificity
MOST_ITERATIONS = 100_000
TIE = 1e-9  # a probability this close to a half is a tie, whatever the order of the masks
TINY = np.finfo(np.float64).tiny
BITS = (np.arange(256)[:, None] >> np.arange(8) & 1).astype(np.float64)  # of each byte
VOTES = np.array([BITS, 1 - BITS])  # [yes or no, byte, bit]


class Estimate(NamedTuple):
    probability: np.ndarray  # for each pattern, that it is truly foreground
    foreground: np.ndarray  # for each pattern: the consensus
    sensitivity: np.ndarray  # these three for each mask
    specificity: np.ndarray
    dice: np.ndarray

    @property
    def scores(self) -> np.ndarray:
        """A row for each mask, of `SCORES`."""
        return np.column_stack([getattr(self, score) for score in SCORES])


class _Patterns:
    """Patterns of votes, taken a byte at a time. A matrix of masks × patterns could fill the memory."""

    def __init__(self, patterns: np.ndarray, masks: int) -> None:
        self.masks = masks
        self._bytes = [(patterns >> shift).astype(np.uint8) for shift in range(0, masks, 8)]

    def by_vote(self, weights: np.ndarray) -> np.ndarray:
        """The sum of the patterns' `weights` for each [yes or no, mask]."""
        by_byte = np.array([np.bincount(byte, weights, len(BITS)) for byte in self._bytes])
        return (by_byte @ VOTES).reshape(2, -1)[:, : self.masks]

    def by_pattern(self, values: np.ndarray) -> np.ndarray:
        """For each pattern, the sum of `values` at its [yes or no, mask]."""
        padded = np.zeros((2, 8 * len(self._bytes)))
        padded[:, : self.masks] = values
        tables = (padded.reshape(2, -1, 8) @ VOTES.mT).sum(axis=0)
        return np.sum([table.take(byte) for table, byte in zip(tables, self._bytes, strict=True)], axis=0)


def estimate(tally: Tally, masks: int) -> Estimate:
    patterns = _Patterns(tally.patterns, masks)
    with np.errstate(invalid="ignore", over="ignore"):
        probability, (sensitivity, specificity) = _iterate(patterns, tally)
        foreground = probability > 0.5 + TIE
        agreed = tally.pixels * foreground
        dice = 2 * patterns.by_vote(agreed)[0] / (patterns.by_vote(tally.pixels)[0] + agreed.sum())
    return Estimate(probability, foreground, sensitivity, specificity, dice)


def _iterate(patterns: _Patterns, tally: Tally) -> tuple[np.ndarray, np.ndarray]:
    """Each pattern's probability, and the sensitivities and specificities, by expectation-maximisation."""
    share = np.bitwise_count(tally.patterns) / patterns.masks
    truth = np.array([share, 1 - share])  # foreground, background: 1 - p would lose a small p's digits
    prior = (truth * tally.pixels).sum(axis=1)  # the overall share of votes
    rates: np.ndarray = np.zeros((2, 2, patterns.masks))
    for _ in range(MOST_ITERATIONS):
        # The chance of each [truth, vote, mask]; nan if no mask has any of that truth.
        before, rates = rates, np.array([patterns.by_vote(weights) / weights.sum() for weights in truth * tally.pixels])
        if not prior.all():
            break
        on_foreground, on_background = np.log(np.maximum(rates, TINY))
        log_odds = np.log(prior[0] / prior[1]) + patterns.by_pattern(on_foreground - on_background)
        truth = 1 / (1 + np.exp([-log_odds, log_odds]))
        if np.abs(rates - before).max() <= TOLERANCE:
            break
    return truth[0], np.minimum([rates[0, 0], rates[1, 1]], 1)
