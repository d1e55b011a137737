"""How a feature is declared: once, with its definition and unit, in a group that one function measures."""

import functools
import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeVar, overload

import numpy as np

from segassess_common.errors import InputError

Function = TypeVar("Function", bound=Callable[..., Any])
Needs = Literal["runs", "pixels", "scene"]

FLAT, VOLUME, BOTH = (2,), (3,), (2, 3)
CUSTOM = "custom"  # the family of users' own features


class Feature(NamedTuple):
    """A column of the feature table."""

    name: str
    definition: str
    unit: str = ""
    nyxus: str = ""  # Nyxus's name for the same idea
    dimensions: tuple[int, ...] = FLAT


@dataclass(frozen=True, eq=False)
class Group:
    """Features that are measured together: ``measure(batch, rows)`` fills a record for each object.

    `needs` says what the function looks at: the objects' runs and sums, which any object has; their pixels,
    which only objects that fit in memory have; or the runs of all the objects of a mask at once. With
    `intensity` it is given a `Channel` instead of a `Batch`.
    """

    family: str
    features: tuple[Feature, ...]
    measure: Callable[[Any, np.ndarray], None]
    needs: Needs
    intensity: bool

    @functools.cached_property
    def record(self) -> np.dtype:
        return np.dtype([(declared.name, np.float64) for declared in self.features])


def group(
    family: str, features: Iterable[Feature], *, needs: Needs = "pixels", intensity: bool = False
) -> Callable[[Callable[[Any, np.ndarray], None]], Group]:
    """Make a `Group` of the function that measures `features`."""
    return lambda measure: Group(family, tuple(features), measure, needs, intensity)


def columns(rows: np.ndarray) -> np.ndarray:
    """Records as a plain table, for features that are filled by position."""
    return rows.view(np.float64).reshape(len(rows), -1)


custom_groups: dict[str, Group] = {}


@overload
def feature(function: Function, /) -> Function: ...
@overload
def feature(*, unit: str = "", volumes: bool = False) -> Callable[[Function], Function]: ...
def feature(function: Any = None, /, *, unit: str = "", volumes: bool = False) -> Any:
    """Declare a feature of your own. Its name is the function's, and its definition the docstring.

    The function takes ``mask``, a boolean array of one object's bounding box, and returns a number. If it takes a
    second argument, that is the intensity in the same box, as floats with 0 outside the object. Ask for the
    feature by its name, by the family ``custom``, or with ``all``. Without options the decorator needs no brackets.

    Parameters
    ----------
    unit
        The unit of its values.
    volumes
        Whether it can also measure the objects of a volume, given as (z, y, x) arrays.

    Examples
    --------
    >>> @feature(unit="pixels")  # doctest: +SKIP
    ... def saturated_area(mask, intensity):
    ...     "Pixels at the top of the camera's range."
    ...     return (intensity[mask] >= 4095).sum()
    """
    from segassess_features.catalogue import is_taken  # the built-in families import this module

    if function is None:
        return functools.partial(feature, unit=unit, volumes=volumes)
    if not callable(function):
        raise InputError(f"@feature takes its options by name, such as @feature(unit={function!r}).")
    name = getattr(function, "__name__", "")
    if not name.isidentifier():
        raise InputError("A feature takes its function's name, so define it with def, not as a lambda or partial.")
    required = [p for p in inspect.signature(function).parameters.values() if p.default is p.empty]
    if len(required) not in (1, 2):
        raise InputError(f"The feature {name} must take (mask) or (mask, intensity).")
    declared = Feature(name, " ".join((function.__doc__ or "").split()), unit, "", BOTH if volumes else FLAT)
    old = custom_groups.get(name)
    if is_taken(name) or (old and old.measure.__module__ != function.__module__):
        raise InputError(f"The name {name} is taken: rename the new feature.")

    @functools.wraps(function)
    def measure(batch: Any, rows: np.ndarray) -> None:
        rows[name] = [function(*crops) for crops in batch.crops()]

    custom_groups[name] = Group(CUSTOM, (declared,), measure, "pixels", len(required) == 2)
    return function
