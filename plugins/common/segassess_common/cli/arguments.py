"""Rewrites the command lines of WIPP, CWL and the Polus plugins into the one form that Typer parses."""

import re
from collections.abc import Iterable

import typer

from segassess_common.cli import polus
from segassess_common.declare import SLOTS, Option

TRUTH = {"true": True, "false": False}


def normalise(words: list[str], options: Iterable[Option]) -> list[str]:
    """Resolve Polus's names, booleans that carry a value, and numbered slots (``--predDir2``)."""
    by_flag = {declared.flag: declared for declared in options}
    switches: dict[str, bool] = {}
    values: list[tuple[int, str]] = []
    others: list[str] = []
    queue = words[::-1]
    while queue:
        word = queue.pop()
        flag, equals, value = word.partition("=")
        declared, slot = _look_up(polus.RENAMED.get(flag, flag), by_flag)
        if flag in polus.IGNORED or flag in polus.REFUSED or (declared and declared.kind is bool):
            if not equals:
                value = queue.pop() if queue and queue[-1].lower() in TRUTH else "true"
            switches[flag] = _truth(flag, value)
        elif declared is None:
            others.append(word)
        elif equals or (queue and queue[-1].partition("=")[0] not in by_flag):
            value = value if equals else queue.pop()
            if declared.is_path and not value:  # an unset shell variable would mean the current folder
                raise typer.BadParameter("the path is empty.", param_hint=flag)
            values.append((slot, f"{declared.flag}={value}"))
        else:
            raise typer.BadParameter("it needs a value.", param_hint=flag)
    values.sort(key=lambda entry: entry[0])
    return [word for _, word in values] + [flag for flag, on in switches.items() if on and flag in by_flag] + others


def _look_up(flag: str, by_flag: dict[str, Option]) -> tuple[Option | None, int]:
    if flag in by_flag:
        return by_flag[flag], 1
    numbered = re.fullmatch(r"(\D+)([1-9]\d?)", flag)
    if numbered and numbered[1] in by_flag and by_flag[numbered[1]].slots and int(numbered[2]) <= SLOTS:
        return by_flag[numbered[1]], int(numbered[2])
    return None, 0


def _truth(flag: str, value: str) -> bool:
    if value.lower() not in TRUTH:
        raise typer.BadParameter(f"it takes true or false, not {value!r}.", param_hint=flag)
    if TRUTH[value.lower()] and flag in polus.REFUSED:
        raise typer.BadParameter(f"{polus.REFUSED[flag]}. Leave it out.", param_hint=flag)
    return TRUTH[value.lower()]
