"""Decides by majority which cores are one object, and gives every foreground pixel to one of those."""

from typing import NamedTuple

import numpy as np

from segassess_common.images.image import Window
from segassess_common.images.windows import corner, extent
from segassess_common.jit import kernel
from segassess_consensus.cores import Cores
from segassess_consensus.overlay import Segments

CLUMP = 32  # an object that spans more seeds than this claims no pixel for them, though its vote counts


class Seeds(NamedTuple):
    """A seed is the core that founded a fused object."""

    objects: np.ndarray  # [seed, mask]
    centre: np.ndarray  # z, y, x
    sole: np.ndarray  # for each object of the masks, the seed that it votes for; -1 unless there is just one
    # For each object of the masks, a linked list of the seeds that it votes for.
    listed: np.ndarray  # how many
    head: np.ndarray  # the first entry, or -1
    entries: np.ndarray  # rows of (seed, next entry or -1)


def choose_seeds(cores: Cores) -> Seeds:
    parts = cores.parts
    founders, listed, head, entries = _found(parts.objects, cores.of_object)
    sole = np.full_like(head, -1)
    sole[listed == 1] = entries[head[listed == 1], 0]
    centre = parts.sums[founders, 1:] / parts.sums[founders, :1]
    return Seeds(parts.objects[founders], centre, sole, listed, head, entries)


def vote(seeds: Seeds, segments: Segments, quorum: int, window: Window) -> np.ndarray:
    """`window` with each pixel's seed, from 1."""
    pixels = np.zeros(extent(window), np.int32)
    _vote(pixels.ravel(), corner(window), extent(window), quorum, *segments, *seeds)
    return pixels


@kernel
def _found(cores: np.ndarray, core_of: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each core in turn joins an earlier seed or becomes one. An object that is in no seed follows its core."""
    listed, head = np.zeros(len(core_of), np.int32), np.full(len(core_of), -1, np.int32)
    entries = np.empty((cores.size + len(core_of), 2), np.int32)
    founders, seed_of = np.empty(len(cores), np.int64), np.empty(len(cores), np.int64)
    seeds = used = 0
    for core in range(len(cores)):
        seed_of[core], is_new = _seed_to_join(cores, core, founders, listed, head, entries)
        if is_new:
            founders[seeds], seed_of[core] = core, seeds
            for own in cores[core]:
                if own:
                    used = _list(own, seeds, listed, head, entries, used)
            seeds += 1
    for own in range(len(core_of)):
        if not listed[own] and core_of[own] >= 0 and seed_of[core_of[own]] >= 0:
            used = _list(own, seed_of[core_of[own]], listed, head, entries, used)
    return founders[:seeds], listed, head, entries[:used].copy()


@kernel
def _list(own: int, seed: int, listed: np.ndarray, head: np.ndarray, entries: np.ndarray, used: int) -> int:
    entries[used, 0], entries[used, 1] = seed, head[own]
    head[own] = used
    listed[own] += 1
    return used + 1


@kernel
def _seed_to_join(
    cores: np.ndarray, core: int, founders: np.ndarray, listed: np.ndarray, head: np.ndarray, entries: np.ndarray
) -> tuple[int, bool]:
    """The seed that is one object with `core` in most masks, or in all that have the core; and whether to found one."""
    masks, votes = cores.shape[1], np.count_nonzero(cores[core])
    best, most, claims = -1, 0, False
    for own in cores[core]:
        if own and listed[own] <= CLUMP:
            claims, entry = True, head[own]
            while entry >= 0:
                seed, entry, together = entries[entry, 0], entries[entry, 1], 0
                for mask in range(masks):
                    together += cores[core, mask] > 0 and cores[core, mask] == cores[founders[seed], mask]
                if (2 * together > masks or together == votes) and (together, -seed) > (most, -best):
                    best, most = seed, together
    return best, claims and best < 0


@kernel
def _vote(
    pixels: np.ndarray,
    origin: tuple,
    shape: tuple,
    quorum: int,
    start: np.ndarray,
    length: np.ndarray,
    objects: np.ndarray,
    votes: np.ndarray,
    members: np.ndarray,
    centre: np.ndarray,
    sole: np.ndarray,
    listed: np.ndarray,
    head: np.ndarray,
    entries: np.ndarray,
) -> None:
    leaders = np.empty(objects.shape[1] * CLUMP, np.int64)
    for segment in range(len(start)):
        if votes[segment] < quorum:
            continue
        first, stop = start[segment], start[segment] + length[segment]
        leaders[0], tied = _clear_leader(objects, segment, votes[segment], sole), 1
        if leaders[0] < 0:
            tied = _leaders(objects[segment], members, listed, head, entries, leaders)
        if tied == 1:
            for pixel in range(first, stop):
                pixels[pixel] = leaders[0] + 1
        elif tied:
            z, y = origin[0] + first // (shape[1] * shape[2]), origin[1] + first // shape[2] % shape[1]
            for pixel in range(first, stop):
                pixels[pixel] = _nearest(leaders[:tied], centre, z, y, origin[2] + pixel % shape[2]) + 1


@kernel
def _clear_leader(objects: np.ndarray, segment: int, votes: int, sole: np.ndarray) -> int:
    """The seed for which alone most objects vote, as they nearly always do; or -1. This spares the lists."""
    for mask in range(objects.shape[1]):
        seed, backers = sole[objects[segment, mask]], 0
        for other in range(objects.shape[1]):
            backers += sole[objects[segment, other]] == seed
        if seed >= 0 and 2 * backers > votes:
            return seed
    return -1


@kernel
def _leaders(
    objects: np.ndarray,
    members: np.ndarray,
    listed: np.ndarray,
    head: np.ndarray,
    entries: np.ndarray,
    leaders: np.ndarray,
) -> int:
    """Write the seeds for which most of a pixel's `objects` vote into `leaders`, and return how many they are."""
    most = tied = 0
    for own in objects:
        entry = head[own] if listed[own] <= CLUMP else -1
        while entry >= 0:
            seed, entry, score = entries[entry, 0], entries[entry, 1], 0
            if tied and leaders[tied - 1] == seed:
                continue
            for mask, other in enumerate(objects):
                score += other > 0 and (other == members[seed, mask] or _follows(other, seed, head, entries))
            if score > most:
                most, tied = score, 0
            if score == most:
                leaders[tied] = seed
                tied += 1
    return tied


@kernel
def _follows(own: int, seed: int, head: np.ndarray, entries: np.ndarray) -> bool:
    return head[own] >= 0 and entries[head[own], 0] == seed


@kernel
def _nearest(seeds: np.ndarray, centre: np.ndarray, z: int, y: int, x: int) -> int:
    nearest, least = 0, np.inf
    for seed in seeds:
        squared = (centre[seed, 0] - z) ** 2 + (centre[seed, 1] - y) ** 2 + (centre[seed, 2] - x) ** 2
        if (squared, seed) < (least, nearest):
            nearest, least = seed, squared
    return nearest
