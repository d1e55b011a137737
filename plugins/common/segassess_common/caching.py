"""A cached property without a lock."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class cached(Generic[Value]):  # noqa: N801
    """Like `functools.cached_property`, which before Python 3.12 makes all instances' threads take turns."""

    def __init__(self, function: Callable[[Any], Value]) -> None:
        self._function = function

    def __get__(self, instance: Any, owner: type | None = None) -> Value:
        value = vars(instance)[self._function.__name__] = self._function(instance)
        return value
