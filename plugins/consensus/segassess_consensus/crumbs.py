"""Gives the crumbs that a vote on pixels leaves to the objects beside them."""

import numpy as np

from segassess_common.overlap.components import AREA, FIRST, VALUE
from segassess_consensus.draft import Pieces, regrouped

CRUMB = 10  # a piece is one if its object's largest is over this many times its size
FEWEST = (
    3  # one mask in this many must have an object. Half would lose a cell that two merge with different neighbours.
)


def without_crumbs(pieces: Pieces, members: np.ndarray, area: np.ndarray) -> np.ndarray:
    """The seed that each piece ends up with, or -1. `members` are the seeds' objects, and `area` is each object's."""
    seed = pieces.sums[:, VALUE] - 1
    supported = FEWEST * _support(pieces, seed, area, len(members)) >= members.shape[1]
    owner = np.where(supported[seed] & ~_is_stray(pieces, seed, members), seed, -1)
    crumb, other = np.concatenate([pieces.neighbours, pieces.neighbours[:, ::-1]]).T
    while True:  # a crumb may touch only other crumbs
        crumb, other = crumb[owner[crumb] < 0], other[owner[crumb] < 0]
        taken, taker = crumb[owner[other] >= 0], other[owner[other] >= 0]
        if not len(taken):
            return owner
        own = members[seed[taken]]
        together = np.count_nonzero((own == members[owner[taker]]) & (own > 0), axis=1)
        best = first_of_each(taken, pieces.sums[taker, FIRST], -pieces.sums[taker, AREA], -together)
        owner[taken[best]] = owner[taker[best]]


def first_of_each(group: np.ndarray, *keys: np.ndarray) -> np.ndarray:
    """The row of each group that sorts first by `keys`, of which the last counts most."""
    order = np.lexsort((*keys, group))
    return order[np.diff(group[order], prepend=-1) > 0]


def _support(pieces: Pieces, seed: np.ndarray, area: np.ndarray, seeds: int) -> np.ndarray:
    """How many masks have each seed's object, at an IoU above 0.5."""
    size, support = np.bincount(seed, pieces.sums[:, AREA], seeds), np.zeros(seeds, np.int64)
    for overlap in pieces.overlaps:
        fused, drawn, shared = regrouped(overlap, seed).T
        support[fused[3 * shared > area[drawn] + size[fused]]] += 1
    return support


def _is_stray(pieces: Pieces, seed: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Small beside its object's largest piece, unless every mask has all of it in that object."""
    size, largest = pieces.sums[:, AREA], np.zeros(len(members), np.int64)
    np.maximum.at(largest, seed, size)
    agreeing = np.zeros(len(size), np.int64)
    for mask, overlap in enumerate(pieces.overlaps):
        piece, drawn, shared = overlap.T
        agreeing[piece[(shared == size[piece]) & (members[seed[piece], mask] == drawn)]] += 1
    return (CRUMB * size < largest[seed]) & (agreeing < members.shape[1])
