"""The consensus of objects, pixel by pixel and with sets, for small images whose objects span few others."""

from collections import Counter, defaultdict

import numpy as np
from scipy import ndimage


def fused(masks):
    stack, count = np.stack(masks, axis=-1), len(masks)
    parts = defaultdict(list)  # the pixels of each set of (mask, label)
    for pixel in np.ndindex(stack.shape[:-1]):
        objects = frozenset((mask, label) for mask, label in enumerate(stack[pixel]) if label)
        if 2 * len(objects) >= count:
            parts[objects].append(pixel)
    seeds, votes_for = _seeds(parts, count)
    draft = np.zeros(stack.shape[:-1], int)
    for objects, pixels in parts.items():
        votes = Counter(seed for own in objects for seed in votes_for[own])
        for pixel in pixels:
            distance = {seed: ((np.mean(parts[seeds[seed]], axis=0) - pixel) ** 2).sum() for seed in votes}
            draft[pixel] = 1 + min(votes, key=lambda seed: (-votes[seed], distance[seed], seed))
    return in_reading_order(_without_crumbs(draft, masks, seeds))


def in_reading_order(labels):
    numbers = {label: number for number, label in enumerate(dict.fromkeys([0, *labels.ravel()]))}
    return np.vectorize(numbers.get)(labels)


def _seeds(parts, count):
    core = {}
    for part in sorted(parts, key=lambda part: (-len(part) * len(parts[part]), parts[part][0])):
        core = dict.fromkeys(part, part) | core
    seeds, joined = [], {}
    for part in sorted(set(core.values()), key=lambda part: (-len(part), -len(parts[part]), parts[part][0])):
        alike = [seed for seed in seeds if 2 * len(seed & part) > count or part <= seed]
        if not alike:
            seeds.append(part)
        joined[part] = seeds.index(max(alike or [part], key=lambda seed: len(seed & part)))
    return seeds, {own: [n for n, seed in enumerate(seeds) if own in seed] or [joined[core[own]]] for own in core}


def _without_crumbs(draft, masks, seeds):
    around, result, crumbs, pieces = np.ones((3,) * draft.ndim), np.zeros_like(draft), [], []
    for label, seed in enumerate(seeds, 1):
        whole = draft == label
        drawn = [mask == value for mask in masks for value in set(mask[whole]) - {0}]
        real = sum((whole & own).sum() / (whole | own).sum() > 0.5 for own in drawn) >= len(masks) / 3
        numbered, count = ndimage.label(whole, around)
        own = [numbered == number for number in range(1, count + 1)]
        for piece in own:
            unanimous = sum((masks[mask][piece] == value).all() for mask, value in seed) == len(masks)
            if real and (unanimous or 10 * piece.sum() >= max(map(np.sum, own))):
                result[piece] = label
            else:
                crumbs.append((piece, seed))
        pieces += own
    for _ in crumbs:
        before = result.copy()
        for crumb, seed in crumbs:
            near = ndimage.binary_dilation(crumb, around) & (before > 0)
            takers = [(piece, before[piece][0]) for piece in pieces if (piece & near).any()]
            if takers and not before[crumb].any():
                best = min(takers, key=lambda t: (-len(seed & seeds[t[1] - 1]), -t[0].sum(), t[0].argmax()))
                result[crumb] = best[1]
        if np.array_equal(before, result):
            break
    return result
