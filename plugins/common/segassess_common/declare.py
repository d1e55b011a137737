"""How an option is declared: once, as a field of an `OptionSet`.

The command line, the Python keywords, ``plugin.json``, the CWL tool and the README's table all come from
that field. Nothing here may import numpy, or ``--help`` slows down.
"""

import contextlib
import dataclasses
import fnmatch
import functools
import inspect
import itertools
import numbers
import os
import types
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import MISSING
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple, Self, Union, dataclass_transform, get_args, get_origin

from segassess_common.entries import entry_of, split_entries, text_of
from segassess_common.errors import InputError, raise_all
from segassess_common.wildcards import expand_wildcards

SLOTS = 12  # WIPP gives an input one value, so a repeated option also answers to name2 ... name12.


class Option(NamedTuple):
    """One option, as the generators and the command line see it."""

    title: str
    help: str
    low: float | None = None
    high: float | None = None
    wipp: str | None = None  # the WIPP type of a path, such as "collection"
    slots: bool = False  # repeated, never split at commas; other tuples take "a,b,c"
    ordered: bool = False  # a tuple that is one value, such as y,x, and so cannot be repeated
    env: str | None = None
    # It has no effect unless one of the options named in `needs` is set: to anything, or else to one of the globs in
    # `set_to`, whose first is a plain example. Without that only its default is accepted, and a stage that has none
    # of those options does not offer it.
    needs: Set[str] = frozenset()
    set_to: Sequence[str] = ()
    alias: str = ""  # a clearer name, which the command line shows; the field's own works there too
    # For the stages that read its record. no_effect: it changes no result. one_method: it says how one method's masks
    # are read. by_folder: it may name methods, as in a=1,b=2. matching: it changes the region scores, and no column
    # shows it. comparison: it belongs to a ranking, and goes with it.
    tag: Literal["no_effect", "one_method", "by_folder", "matching", "comparison"] | None = None
    # The rest is read off the field.
    name: str = ""
    section: str = ""
    default: Any = MISSING
    kind: type = str
    number: type | None = None  # of ``str | int`` or ``str | float``: text is a number, or entries of name=value
    many: bool = False
    choices: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        """The name in camel case, as in the Polus plugins."""
        return camel_case(self.name)

    @property
    def flag(self) -> str:
        return f"--{camel_case(self.alias or self.name)}"

    @property
    def required(self) -> bool:
        return self.default is MISSING

    @property
    def is_path(self) -> bool:
        return self.kind is Path

    @property
    def is_output(self) -> bool:
        return self.name in ("out_dir", "mask_dir")

    @property
    def default_text(self) -> str:
        """The default as one would type it; empty if there is none to show."""
        if self.required or self.default is None or self.default is False:
            return ""
        return ",".join(map(str, self.default)) if self.many else str(self.default)

    @property
    def usage(self) -> str:
        """The flag, and what stands for its value."""
        one = f"{self.flag} {'|'.join(self.choices) or _PLACEHOLDERS[self.kind]}".strip()
        return f"{one},..." if self.many and not self.slots else one


def camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


def option(default: Any = MISSING, *, title: str, help: str, **details: Any) -> Any:
    """Declare a field as an option; `details` are those of `Option`. A boolean defaults to False."""
    return dataclasses.field(default=default, metadata={"option": Option(title, help, **details)})


@dataclass_transform(kw_only_default=True, frozen_default=True)
class OptionSet:
    """Base of all options. A subclass is a frozen dataclass, and needs no decorator.

    The first line of its docstring heads its fields in ``--help``. A field is an `option`, or another whole set, whose
    options then count among this one's.
    """

    __dataclass_fields__: ClassVar[dict[str, dataclasses.Field]]

    def __init_subclass__(cls) -> None:
        dataclasses.dataclass(cls, frozen=True, kw_only=True)

    def __post_init__(self) -> None:
        options = options_of(type(self))  # type: ignore[arg-type]
        own = _own_names(type(self))
        given = [o for o in options if o.name in own and getattr(self, o.name) is not o.default]
        for declared in given:
            object.__setattr__(self, declared.name, _checked(declared, getattr(self, declared.name)))
        values = self.values()
        for declared in given:
            if declared.is_path and declared.many:
                others = [path for name, own in self.values().items() if name != declared.name for path in _paths(own)]
                matches = (
                    expand_wildcards(path, others, masks=declared.wipp == "collection")
                    for path in values[declared.name]
                )
                object.__setattr__(self, declared.name, tuple(itertools.chain(*matches)))
        refuse_idle_options(options, values, self.idle_options())

    def idle_options(self) -> dict[str, str]:
        """Those without effect for a reason that `Option.needs` cannot state, each with the way to give it one."""
        return {}

    @classmethod
    def from_values(cls, **values: Any) -> Self:
        """Takes the options of the sets within, too, and hands each set those that it declares."""
        options = options_of(cls)  # type: ignore[arg-type]
        known = {name: declared for declared in options for name in (declared.name, declared.alias)}
        if unknown := sorted(values.keys() - known.keys()):
            raise TypeError(f"There is no option {unknown[0]!r}.")
        if twice := [o for o in options if {o.name, o.alias} <= values.keys()]:
            raise InputError(f"{twice[0].alias} is given twice, also as {twice[0].name}. Give it once.")
        given = {known[name].name: _checked(known[name], value) for name, value in values.items()}
        whole = {declared.name: declared.default for declared in options} | given
        parts = {name: part.from_values(**_share(part, given, whole)) for name, part in _parts(cls).items()}
        return cls(**{name: given[name] for name in given.keys() & _own_names(cls)}, **parts)

    def values(self) -> dict[str, Any]:
        """Every option's value by its name, with those of the sets within."""
        values: dict[str, Any] = {}
        for name, value in vars(self).items():
            own = value.values() if isinstance(value, OptionSet) else {name: value}
            values |= {key: found for key, found in own.items() if found is not None or key not in values}
        return values


@functools.cache
def options_of(cls: type) -> tuple[Option, ...]:
    """The options of a dataclass: the paths, then each base's in the order that they are listed."""
    fields, parts = {field.name: field for field in dataclasses.fields(cls)}, _parts(cls)
    found: dict[str, Option] = {}
    for owner in cls.__mro__:
        section = (owner.__doc__ or "").partition("\n")[0].rstrip(".")
        for name in [name for name in inspect.get_annotations(owner) if name in fields]:
            for declared in options_of(parts[name]) if name in parts else [_describe(fields[name], section)]:
                found.setdefault(declared.name, declared)
    return tuple(sorted(found.values(), key=lambda declared: declared.wipp is None))


def refuse_idle_options(
    options: Iterable[Option], values: Mapping[str, Any], unused: Mapping[str, str] | None = None
) -> None:
    """Refuse the options that would have no effect. `unused` names more of them, each with the way out."""
    problems = []
    for declared in options:
        # Platforms pass defaults in full, so only another value shows that the user expects an effect.
        if values[declared.name] in (declared.default, ""):
            continue
        if way_out := (unused or {}).get(declared.name) or _unmet_need(declared, values):
            problems.append(f"{declared.flag} would have no effect. Leave it out, or {way_out}.")
    raise_all(problems)


def has_effect(declared: Option, values: Mapping[str, Any]) -> bool:
    """Whether what the option `needs` is met by these values, of a stage or of its record."""
    return not _unmet_need(declared, values)


def record_options(record: dict[str, Any], options: Iterable[Option], values: Mapping[str, Any]) -> None:
    """Add the options that a stage's `record` lacks, with their tags, so that its readers need no list of names."""
    recorded, tags = record.setdefault("options", {}), record.setdefault("option_tags", {})
    for declared in options:
        if declared.key not in recorded:
            recorded[declared.key] = values[declared.name]
            if tag := "no_effect" if declared.is_output else declared.tag:
                tags.setdefault(tag, []).append(declared.key)
            if declared.is_path:
                tags.setdefault("path", []).append(declared.key)


def input_paths(arguments: OptionSet) -> list[Path]:
    """The files and folders that a stage reads. Not folders of results, in which it may replace its own files."""
    paths, values = [], arguments.values()
    for declared in options_of(type(arguments)):  # type: ignore[arg-type]
        if declared.is_path and not declared.is_output and (value := values[declared.name]):
            given = value if declared.many else [value]
            paths += [path for path in given if declared.name != "results" or not path.is_dir()]
    return paths


def _paths(value: Any) -> list[Path]:
    return [item for item in (value if isinstance(value, tuple) else [value]) if isinstance(item, Path)]


def _share(part: type, given: Mapping[str, Any], whole: Mapping[str, Any]) -> dict[str, Any]:
    """The `given` options that `part` declares, less those that only another part has a use for."""
    options = options_of(part)
    own = {declared.name: whole[declared.name] for declared in options}
    offered = (declared for declared in options if declared.name in given)
    return {o.name: given[o.name] for o in offered if not _unmet_need(o, own) or _unmet_need(o, whole)}


def _own_names(cls: type) -> list[str]:
    return [field.name for field in dataclasses.fields(cls) if "option" in field.metadata]


def _parts(cls: type) -> dict[str, Any]:
    return {field.name: field.type for field in dataclasses.fields(cls) if "option" not in field.metadata}


def _unmet_need(declared: Option, values: Mapping[str, Any]) -> str | None:
    needed = sorted(declared.needs & set(values))
    for value in (values[name] for name in needed if values[name]):
        words = [str(word).lower() for word in (value if isinstance(value, tuple | list) else [value])]
        if any(fnmatch.filter(words, pattern) for pattern in declared.set_to or ["*"]):
            return None
    ways = [" ".join([f"--{camel_case(name)}", *declared.set_to[:1]]) for name in needed]
    return f"give {' or '.join(ways)}" if ways else None


def _describe(field: dataclasses.Field, section: str) -> Option:
    kind: Any = field.type
    many = get_origin(kind) is tuple
    if many:
        kind = get_args(kind)[0]
    others: list[type] = []
    if get_origin(kind) in (Union, types.UnionType):
        kind, *others = get_args(kind)
    choices = get_args(kind) if get_origin(kind) is Literal else ()
    return field.metadata["option"]._replace(
        name=field.name,
        section=section,
        default=field.default,
        kind=str if choices else kind,
        number=next((other for other in others if other in (int, float)), None),
        many=many,
        choices=choices,
    )


def _checked(declared: Option, value: Any) -> Any:
    if value is declared.default or (value is None and declared.default == ()):
        return declared.default
    if declared.number and isinstance(value, Mapping):
        value = ",".join(itertools.starmap(entry_of, value.items()))
    if not declared.many:
        return _checked_item(declared, value)
    items = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    if declared.number:
        items = [entry for item in items for entry in split_entries(text_of(item))]
    elif not declared.slots:
        items = [part.strip() for item in items for part in str(item).split(",") if part.strip()]
    return tuple(_checked_item(declared, item) for item in items)


def _checked_item(declared: Option, value: Any) -> Any:
    value = _converted(declared, value)
    if declared.choices and value not in declared.choices:
        raise InputError(f"{declared.flag} must be one of {', '.join(declared.choices)}, not {value!r}.")
    if declared.low is not None and not value >= declared.low:
        raise InputError(f"{declared.flag} must be at least {declared.low}, not {value}.")
    if declared.high is not None and not value <= declared.high:
        raise InputError(f"{declared.flag} must be at most {declared.high}, not {value}.")
    return value


def _converted(declared: Option, value: Any) -> Any:
    accepted, wanted = _ACCEPTED[declared.kind]
    if declared.number and isinstance(value, _ACCEPTED[declared.number][0]):
        with contextlib.suppress(ValueError):
            return declared.number(value)
    try:
        if isinstance(value, accepted):
            return declared.kind(value)
    except ValueError:
        pass
    raise InputError(f"{declared.flag} takes {wanted}, not {value!r}.")


_PLACEHOLDERS = {bool: "", int: "N", float: "X", str: "TEXT", Path: "PATH"}
_ACCEPTED: dict[type, tuple[Any, str]] = {
    bool: (numbers.Integral, "True or False"),
    int: ((numbers.Integral, str), "a whole number"),
    float: ((numbers.Real, str), "a number"),
    str: ((str, numbers.Integral), "text"),
    Path: ((str, os.PathLike), "a path"),
}
