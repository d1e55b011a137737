"""Pairs two lists of names. Never by their order."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from segassess_common.collection.patterns import Variables
from segassess_common.errors import InputError

SEPARATOR = r"[_\-. ]"
WORD = re.compile(rf"{SEPARATOR}*[^_\-. ]+|{SEPARATOR}+")
ROLES = (
    "man_seg|man_track|ground_?truth|truth|gt|mask of|masks?|labels?|lbl|annotations?|seg|segmentations?|"
    "pred|predictions?|predicted|images?|img|raw"
)
# A role is a whole word, or is followed by the image's number as in the Cell Tracking Challenge.
LEADING_ROLE = re.compile(rf"(?:{ROLES})(?:{SEPARATOR}+(?=.)|(?=\d))|t(?=\d+$)", re.IGNORECASE)
TRAILING_ROLE = re.compile(rf"{SEPARATOR}(?:{ROLES}|copy|flows|outlines|rois)(?![a-z])", re.IGNORECASE)
WELL = re.compile(r"[A-P]\d\d")
ASK_FOR_PATTERN = "Say which files to use with --filePattern, or --gtPattern, --predPattern and --intPattern."


class Pairing(NamedTuple):
    partners: dict[str, str]  # a name that found no partner is absent
    rule: str


class _Trim(NamedTuple):
    """One way to shorten all the names of a folder."""

    names: dict[str, str]  # by shortened name
    ending: tuple[str, ...]
    role: bool


def pair_names(
    names: Sequence[str],
    others: Sequence[str],
    where: str,
    variables: tuple[Mapping[str, Variables], Mapping[str, Variables]] | None = None,
    *,
    lenient: bool = False,
) -> Pairing:
    """Find a partner among `others`, which are from `where`, for as many of `names` as one rule can.

    With `lenient`, those of `others` that are left over are no reason to doubt the pairs.
    """
    offered = set(others)
    best = Pairing({name: name for name in names if name in offered}, "equal names")
    if len(best.partners) < len(names):
        by_variables = _by_variables(*variables) if variables else None
        if by_variables is not None:
            return by_variables
        best = _by_trimming(names, others, where, best)
    if not lenient:
        refuse_second_files(set(best.partners.values()), offered, where)
        if not best.partners:
            _refuse_several_endings(set(names), offered, where)
    return best


def _by_variables(ours: Mapping[str, Variables], theirs: Mapping[str, Variables]) -> Pairing | None:
    shared = [v for v in next(iter(ours.values()), {}) if v in next(iter(theirs.values()), {})]
    own, other = ({tuple(found[v] for v in shared): name for name, found in side.items()} for side in (ours, theirs))
    if not shared or len(own) < len(ours) or len(other) < len(theirs):
        return None
    return Pairing(
        {name: other[key] for key, name in own.items() if key in other}, f"the variables {', '.join(shared)}"
    )


def _by_trimming(names: Sequence[str], others: Sequence[str], where: str, best: Pairing) -> Pairing:
    """The rule that pairs the most names; among equals, the one that drops the least."""
    trims = itertools.product(_trims(names), _trims(others))
    chosen = None
    for ours, theirs in sorted(trims, key=lambda pair: sum(len(trim.ending) + trim.role for trim in pair)):
        partners = {name: theirs.names[key] for key, name in ours.names.items() if key in theirs.names}
        if len(partners) > len(best.partners):
            dropped = [*filter(None, ("".join(trim.ending) for trim in (ours, theirs)))]
            dropped += ["a leading role word"] * (ours.role or theirs.role)
            best, chosen = Pairing(partners, f"names without {' and '.join(dropped)}"), (ours, theirs)
    if chosen:
        _refuse_numbered_endings(chosen[0].ending, chosen[1].ending, where)
    return best


def _trims(names: Sequence[str]) -> Iterator[_Trim]:
    backwards = [WORD.findall(name)[:0:-1] for name in names]  # the first word always stays
    columns = itertools.takewhile(lambda words: len(set(words)) == 1, zip(*backwards, strict=False))
    shared = [words[0] for words in columns]
    for count in range(len(shared) + 1):
        ending = tuple(shared[:count][::-1])
        short = {name.removesuffix("".join(ending)): name for name in names}
        yield _Trim(short, ending, role=False)
        roles = [LEADING_ROLE.match(key) for key in short]
        if all(roles) and len({role[0] for role in roles if role}) == 1:
            yield _Trim({LEADING_ROLE.sub("", key, count=1): name for key, name in short.items()}, ending, role=True)


def _refuse_numbered_endings(ours: tuple[str, ...], theirs: tuple[str, ...], where: str) -> None:
    def kind(word: str) -> str:
        return re.sub(r"\d+", "0", re.sub(SEPARATOR, "", word))

    for own, other in itertools.product(set(ours) - set(theirs), set(theirs) - set(ours)):
        wells = {re.sub(SEPARATOR, "", word) for word in (own, other)}
        numbered = kind(own) == kind(other) and re.findall(r"\d+", own) != re.findall(r"\d+", other)
        if numbered or (len(wells) == 2 and all(map(WELL.fullmatch, wells))):
            raise InputError(
                f"Names in {where} end in {''.join(theirs)}, and their partners in {''.join(ours)}, so they may be "
                "different time points, channels or wells. If they belong together, give a --filePattern whose "
                "variables pair them."
            )


def refuse_second_files(paired: set[str], offered: set[str], where: str, *, leading: bool = False) -> None:
    """Stop where x stands beside x_cp_masks, or img_1 beside mask_1: either could be the file that was meant.

    In the `leading` folder an unpaired name may be an image of its own, so its ending must hold a role word.
    """
    if len(paired) == len(offered):
        return
    by_core = {LEADING_ROLE.sub("", name, count=1): name for name in paired if LEADING_ROLE.match(name)}
    for extra in sorted(offered - paired):
        twins = [by_core.get(LEADING_ROLE.sub("", extra, count=1))] if LEADING_ROLE.match(extra) else []
        for separator in re.finditer(SEPARATOR, extra):
            stem, ending = extra[: separator.start()], extra[separator.start() :]
            if stem in paired and (TRAILING_ROLE.search(ending) if leading else any(map(str.isalpha, ending))):
                twins.append(stem)
        if twin := next(filter(None, twins), None):
            raise InputError(f"{where} offers two files for one image: {twin} and {extra}. {ASK_FOR_PATTERN}")


def _refuse_several_endings(names: set[str], offered: set[str], where: str) -> None:
    """Nothing paired. If that is because x has both x_cp_masks and x_flows, say so."""
    first: dict[str, str] = {}
    for other in sorted(offered):
        for stem in names.intersection(other[: separator.start()] for separator in re.finditer(SEPARATOR, other)):
            if first.setdefault(stem, other) == other:
                continue
            if all(re.fullmatch(r"_t\d+", name.removeprefix(stem)) for name in (first[stem], other)):
                raise InputError(
                    f"{where} has a file for each time point of {stem} ({first[stem]}, {other}), but their partner is "
                    "one file. To pair with it, all must be there, numbered from 0 with equally many digits."
                )
            raise InputError(f"{where} offers two files for one image: {first[stem]} and {other}. {ASK_FOR_PATTERN}")
