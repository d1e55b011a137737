"""The decorator with which users add features of their own."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, overload

import numpy as np

from segassess_common.errors import InputError
from segassess_common.forks import remember
from segassess_features.catalogue import CUSTOM, custom_groups, is_taken
from segassess_features.declare import BOTH, FLAT, Feature, Group

Function = TypeVar("Function", bound=Callable[..., Any])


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
        rows[name] = [function(*arrays) for arrays in batch.box_arrays()]

    custom_groups[name] = Group(CUSTOM, (declared,), measure, "pixels", len(required) == 2)
    remember(feature, {"unit": unit, "volumes": volumes}, function)
    return function
