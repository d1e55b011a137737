"""One call in a new interpreter. Unlike `multiprocessing`, it needs no ``__main__`` guard and serves daemons too."""

import os
import pickle
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable
from pathlib import Path
from types import GeneratorType
from typing import Any

import cloudpickle

from segassess_common.errors import InputError, log
from segassess_common.messages import listening, portable

WAY_OUT = 'Start the workers with multiprocessing.get_context("spawn").'


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, GeneratorType):
            return iter, (list(value),)
        return super().reducer_override(value)


def call_afresh(function: Callable[..., Any], args: tuple, kwargs: dict[str, Any], declarations: list[tuple]) -> Any:
    """Its result, its error and its messages arrive as if it had run here."""
    with tempfile.TemporaryDirectory(prefix="segassess-") as folder:
        call, reply = Path(folder, "call"), Path(folder, "reply")
        try:
            with call.open("wb") as file:
                _Pickler(file).dump((function, args, kwargs, declarations, log.getEffectiveLevel()))
        except (TypeError, pickle.PicklingError) as error:
            raise InputError(f"In a forked process the inputs must be picklable ({error}). {WAY_OUT}") from error
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
        command = [sys.executable, "-P", "-m", __name__, str(call), str(reply)]
        if status := subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, check=False).returncode:
            raise ChildProcessError(f"The process that worked for this forked one ended with {status}. {WAY_OUT}")
        with reply.open("rb") as file:
            result, failure, records = pickle.load(file)
    for record in records:
        log.handle(record)
    if failure:
        raise failure
    return result


def _answer(call: Path, reply: Path) -> None:
    result = failure = None
    with listening(hold=True) as records:
        try:
            with call.open("rb") as file:
                function, args, kwargs, declarations, level = pickle.load(file)
            log.setLevel(level)
            for decorator, options, declared in declarations:
                decorator(**options)(declared)
            result = function(*args, **kwargs)
        except Exception as error:
            error.add_note(f"In a fresh process:\n{''.join(traceback.format_tb(error.__traceback__))}")
            failure = error
    with reply.open("wb") as file:
        cloudpickle.dump((result, failure, [*map(portable, records)]), file)


if __name__ == "__main__":
    _answer(*map(Path, sys.argv[1:]))
