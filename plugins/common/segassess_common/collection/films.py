"""Time series. Their masks are written as a file for each time point, which pair with the stack again."""

import re
from collections import defaultdict
from collections.abc import Sequence

from segassess_common.collection.listing import Listing
from segassess_common.collection.pairing import pair_names

FRAME = re.compile(r"(.+)_t\d+")


def time_endings(times: int) -> list[str]:
    """What the name of each time point ends in."""
    return [f"_t{time:0{len(str(times - 1))}}" for time in range(times)] if times > 1 else [""]


def join_frames(listing: Listing, others: Sequence[Listing]) -> Listing:
    """`listing` with film_t0, film_t1, ... as one entry, if that is how one of `others` has the film."""
    if not (films := _films(listing)):
        return listing
    frames = {name for names in films.values() for name in names}
    entries = {name: entry for name, entry in listing.entries.items() if name not in frames}
    for film, (first, *later) in films.items():
        entries[film] = listing.entries[first]._replace(later=tuple(listing.entries[name].content for name in later))
    joined = listing._replace(entries=dict(sorted(entries.items())))
    for other in others:
        if films.keys() & _paired(other, joined) and not frames & _paired(other, listing):
            return joined
    return listing


def _films(listing: Listing) -> dict[str, list[str]]:
    """The names of the frames, for each film that has them all."""
    films = defaultdict(list)
    for name, entry in listing.entries.items():
        if not entry.variables and (frame := FRAME.fullmatch(name)):
            films[frame[1]].append(name)
    return {
        film: names
        for film, names in films.items()
        if film not in listing.entries and names == [film + ending for ending in time_endings(len(names))]
    }


def _paired(other: Listing, listing: Listing) -> set[str]:
    return set(pair_names(list(other.entries), list(listing.entries), listing.where, lenient=True).partners.values())
