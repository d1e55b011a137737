"""Turns the words of ``--features`` into a plan: the columns, and the groups that fill them."""

import difflib
import functools
import re
from typing import NamedTuple

import numpy as np

from segassess_common.errors import InputError, raise_all
from segassess_common.metrics import load_extensions
from segassess_features.declare import Feature, Group
from segassess_features.families import GROUPS

CORE = (
    *("area", "perimeter", "solidity", "mean_intensity", "eccentricity"),
    *("major_axis_length", "minor_axis_length", "integrated_intensity", "std_intensity"),
)
KEYS = ("method", "image", "class", "label")
OF_CHANNEL = re.compile(r".+_c\d+")  # a column, where an image has several channels
CUSTOM = "custom"  # the family of users' own features

Entry = tuple[Group, Feature]

custom_groups: dict[str, Group] = {}  # by the feature's name


class Step(NamedTuple):
    """One call of a group, and where its results go."""

    group: Group
    channel: int  # 0 for shape
    fields: np.ndarray  # of the group's record
    columns: np.ndarray  # of the plan


class Plan(NamedTuple):
    columns: tuple[tuple[str, int | None], ...]  # a feature, and its channel if it measures intensity
    steps: tuple[Step, ...]
    channels: int  # that have to be read
    needs: frozenset[str]


def plan(words: tuple[str, ...], dimensions: int, channels: int) -> Plan:
    """What `words` ask of an image with 2 or 3 dimensions and this many intensity channels."""
    load_extensions()
    return _plan(words, dimensions, channels, tuple(custom_groups.values()))


@functools.lru_cache(64)
def _plan(words: tuple[str, ...], dimensions: int, channels: int, custom: tuple[Group, ...]) -> Plan:
    chosen = _choose(words, _by_word(custom), dimensions, channels)
    columns: list[tuple[str, int | None]] = []
    places: dict[tuple[Group, int], list[tuple[int, int]]] = {}
    for group, feature in chosen:
        for channel in range(channels if group.intensity else 1):
            places.setdefault((group, channel), []).append((group.features.index(feature), len(columns)))
            columns.append((feature.name, channel if group.intensity else None))
    steps = tuple(Step(*call, *np.array(pairs).T.copy()) for call, pairs in places.items())
    read = channels if any(group.intensity for group, _ in chosen) else 0
    return Plan(tuple(columns), steps, read, frozenset(group.needs for group, _ in chosen))


def is_taken(name: str) -> bool:
    """Whether a user's feature of this name would be mistaken for something of ours."""
    return name in (*KEYS, CUSTOM) or name in _by_word(()) or bool(OF_CHANNEL.fullmatch(name))


@functools.cache
def _ours() -> dict[str, Feature]:
    return {feature.name: feature for group in GROUPS for feature in group.features}


def feature_named(name: str) -> Feature | None:
    load_extensions()
    return custom_groups[name].features[0] if name in custom_groups else _ours().get(name)


def _by_word(custom: tuple[Group, ...]) -> dict[str, list[Entry]]:
    """The features that each word stands for."""
    entries = [(group, feature) for group in (*GROUPS, *custom) for feature in group.features]
    families: dict[str, list[Entry]] = {}
    for entry in entries:
        families.setdefault(entry[0].family, []).append(entry)
    named = {entry[1].name: [entry] for entry in entries}
    return {"core": [named[name][0] for name in CORE], "all": entries} | families | named


def _choose(words: tuple[str, ...], known: dict[str, list[Entry]], dimensions: int, channels: int) -> list[Entry]:
    if not words:
        raise InputError("--features names nothing. Give core, all, or families and features by name.")
    chosen, problems = [], []
    for word in words:
        fitting = [entry for entry in known.get(word, ()) if dimensions in entry[1].dimensions]
        possible = [entry for entry in fitting if channels or not entry[0].intensity]
        chosen += possible
        if word not in known:
            problems.append(_unknown(word, known))
        elif not fitting:
            kind = "volumes. If the stack holds time points, give --axes TYX" if dimensions == 3 else "flat images"
            problems.append(f"--features {word} is not defined for {kind}.")
        elif not possible:
            problems.append(f"--features {word} needs intensity images. Give them with --intDir.")
    raise_all(problems)
    return list(dict.fromkeys(chosen))


def _unknown(word: str, known: dict[str, list[Entry]]) -> str:
    families = ", ".join(dict.fromkeys(group.family for group, _ in known["all"]))
    in_nyxus = [feature.name for _, feature in known["all"] if word.upper() in feature.nyxus.split()]
    close = in_nyxus or difflib.get_close_matches(word.lower(), known, 3)
    hint = f" Did you mean {' or '.join(close)}?" if close else ""
    return f"There is no feature named {word}.{hint} --features takes core, all, a feature, or a family: {families}."
