"""A consensus of objects: one label image from several, and the support of each of its objects.

Three passes follow the scan: for the objects' cores, for the vote on each pixel, and to write the labels.
"""

import contextlib
import tempfile
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from segassess_common.collection.dataset import Case
from segassess_common.images.image import Read
from segassess_common.images.masks import Mask
from segassess_common.images.writing import MOST_THREADS, SCRATCH_IN_MEMORY
from segassess_common.overlap.components import FIRST, merge
from segassess_common.overlap.scan import scan_case
from segassess_consensus.cores import find_cores
from segassess_consensus.crumbs import without_crumbs
from segassess_consensus.draft import Draft, Pieces, regrouped
from segassess_consensus.overlay import Overlay
from segassess_consensus.seeds import choose_seeds
from segassess_consensus.support import Support, measure_support
from segassess_consensus.votes import Tally


class Fusion(NamedTuple):
    read: Read  # the labels in one of the writer's windows
    support: Support
    tally: Tally

    @property
    def dtype(self) -> type:
        """Never 8 bits, nor up to the last value, which other programs take for classes or for a marker."""
        return np.uint16 if len(self.support.area) < np.iinfo(np.uint16).max else np.uint32


@contextlib.contextmanager
def fuse_masks(name: str, masks: Sequence[Mask], threads: int, scratch_folder: str | None = None) -> Iterator[Fusion]:
    case = Case(name, masks[0].image.shape, {str(number): mask for number, mask in enumerate(masks)})
    overlay = Overlay(list(scan_case(case, threads=threads).predictions.values()))
    threads = min(threads, len(overlay.windows), MOST_THREADS)
    cores = find_cores(overlay, threads)
    seeds = choose_seeds(cores)
    with tempfile.SpooledTemporaryFile(SCRATCH_IN_MEMORY, dir=scratch_folder) as scratch:
        draft = Draft(overlay, seeds, scratch)
        pieces = draft.pieces(threads)
        owner = without_crumbs(pieces, seeds.objects, cores.area)
        label = _numbered(pieces, owner, len(seeds.objects))
        sums = merge(pieces.sums, label, label.max(initial=0) + 1)[1:]
        overlaps = (regrouped(rows[label[rows[:, 0]] > 0], label - 1) for rows in pieces.overlaps)
        support = measure_support(sums, overlaps, cores.area, overlay)
        of_fragment = label[pieces.of_fragment]
        yield Fusion(lambda window: draft.paint(window, of_fragment), support, cores.tally)


def _numbered(pieces: Pieces, owner: np.ndarray, seeds: int) -> np.ndarray:
    """Each piece's label, from 1 in raster order of the objects' first pixels, or 0."""
    in_order = owner[pieces.sums[:, FIRST].argsort()]
    kept, place = np.unique(in_order[in_order >= 0], return_index=True)
    label = np.zeros(seeds + 1, np.int64)
    label[kept[place.argsort()]] = np.arange(1, len(kept) + 1)
    return label[owner]
