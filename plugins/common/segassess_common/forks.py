"""Lets the public functions work in a forked process, such as a worker of a pool or of a data loader.

A fork keeps none of its parent's threads, and polars then waits for ever for those of its pool. It cannot start new
ones, so there a function that needs them runs in a fresh interpreter.
"""

import functools
import os
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

# The user's metrics and features, which a fresh interpreter has to declare again: a decorator and its function.
declarations: dict[tuple, tuple[Callable[..., Any], dict[str, Any], Callable[..., Any]]] = {}


def fork_safe(function: Function) -> Function:
    """For a function or method of a module's top level, whose arguments and result can be pickled."""

    @functools.wraps(function)
    def safe(*args: Any, **kwargs: Any) -> Any:
        if not _inherited_polars:
            return function(*args, **kwargs)
        from segassess_common.fresh_process import call_afresh

        return call_afresh(safe, args, kwargs, list(declarations.values()))

    return cast(Function, safe)


def remember(decorator: Callable[..., Any], options: dict[str, Any], function: Callable[..., Any]) -> None:
    """Note that the user called ``decorator(**options)(function)``."""
    if not function.__module__.startswith("segassess_"):
        declarations[decorator, function.__name__, options.get("level")] = decorator, options, function


def _in_forked_worker() -> bool:
    processes = sys.modules.get("multiprocessing")
    return bool(processes and processes.parent_process() and processes.get_start_method().startswith("fork"))


def _after_fork() -> None:
    global _inherited_polars
    _inherited_polars = "polars" in sys.modules  # polars does not tell whether its pool has started


_inherited_polars = "polars" in sys.modules and _in_forked_worker()  # the worker may be the first to import us
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
