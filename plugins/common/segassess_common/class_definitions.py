"""``--classes``: which values or types make up each class, what it is called, and its number in the tables."""

import functools
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from segassess_common.entries import QUOTED, name_and_value, unquoted
from segassess_common.errors import InputError, first_few

ClassesArgument = Sequence[Any] | Mapping[str, Any] | str  # what the Python functions take
Unions = Mapping[int, tuple[int, ...]]  # the values of each class that is not simply one non-zero value
OTHER = -1  # in a confusion matrix, the pixels of no class, where 0 is taken
LARGEST = 2**62


class Definition(NamedTuple):
    name: str | None
    members: tuple[int | str, ...]  # values, or the names of types
    text: str  # the members as they were typed, since one type may be called CD3+CD8+


class TypeNames(dict[int, str]):
    """The names of types that are not the classes: class 1 is then all objects, and not the first type."""


def of_classes(names: Mapping[int, str]) -> Mapping[int, str]:
    return {} if isinstance(names, TypeNames) else names


class Classes(NamedTuple):
    members: dict[int, tuple[int, ...]]  # by the number of each class, in rising order
    names: dict[int, str]

    @property
    def values(self) -> tuple[int, ...]:
        return tuple(sorted({value for own in self.members.values() for value in own}))

    @property
    def unions(self) -> Unions:
        return {cls: own for cls, own in self.members.items() if len(own) > 1 or own == (0,)}

    def apart(self) -> Unions:
        """The classes that share no value with another."""
        uses = Counter(value for own in self.members.values() for value in own)
        return {cls: own for cls, own in self.members.items() if all(uses[value] == 1 for value in own)}


@functools.lru_cache(64)
def definitions_of(entries: tuple[str | int, ...]) -> tuple[Definition, ...]:
    found = tuple(dict.fromkeys(_definition(str(entry)) for entry in entries))
    names = Counter(each.name.casefold() for each in found if each.name)
    if twice := [each.name for each in found if each.name and names[each.name.casefold()] > 1]:
        raise InputError(f"--classes has two classes called {twice[0]}. To unite values, join them: core=1+3.")
    return found


def _definition(entry: str) -> Definition:
    name, text = name_and_value(entry)
    # A plus that ends a type's name, as in CD3++CD8+, joins nothing.
    parts = [part.strip() for part in re.findall(rf"\s*({QUOTED}\s*|[^+]*(?:\+(?=\s*(?:\+|$)))*)\+?", text)[:-1]]
    if not (parts and all(parts)) or (name is not None and not name.strip()):
        raise InputError(f"--classes takes entries such as 2, liver=1 or core=1+3, not {entry!r}.")
    members = tuple(dict.fromkeys(int(part) if re.fullmatch(r"-?\d{1,99}", part) else unquoted(part) for part in parts))
    if not all(0 <= member < LARGEST for member in members if isinstance(member, int)):
        raise InputError(f"The values in --classes must be at least 0 and below 2^62, not {text}.")
    return Definition(name and name.strip(), members, text)


def numbered_classes(definitions: Sequence[Definition], types: Mapping[int, str] = {}, highest: int = 0) -> Classes:
    """A class of one value has that number. Unions follow the `highest` number in use, in the order given."""
    resolved = [(each, _values(each, types)) for each in definitions]
    last = max([highest, *types, *(value for _, values in resolved for value in values)])
    members: dict[int, tuple[int, ...]] = {}
    names = {}
    for definition, values in resolved:
        last += len(values) > 1
        cls = last if len(values) > 1 else values[0]
        if cls in members:
            raise InputError(f"--classes has two classes that are just the value {cls}. Keep one.")
        members[cls] = values
        if definition.name or len(values) > 1:
            names[cls] = definition.name or definition.text
    return Classes(dict(sorted(members.items())), names)


def _values(definition: Definition, types: Mapping[int, str]) -> tuple[int, ...]:
    numbers = {name.strip().casefold(): number for number, name in types.items()}
    if len(definition.members) > 1 and definition.text.casefold() in numbers:
        return (numbers[definition.text.casefold()],)
    for member in definition.members:
        if isinstance(member, str) and member.casefold() not in numbers:
            known = (
                f"one of the types ({first_few(list(types.values()), 10)})" if types else "a type that has a name here"
            )
            raise InputError(
                f"--classes has {member!r}, which is neither a whole number nor {known}. "
                "Give entries such as 2, liver=1 or core=1+3."
            )
    return tuple(sorted({each if isinstance(each, int) else numbers[each.casefold()] for each in definition.members}))
