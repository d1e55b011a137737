"""Settings for a process that is ours alone: the command, or a worker that it started."""

import gc
import logging
import os

from segassess_common.allocator import keep_freed_memory

_ours = False


def become_the_program() -> None:
    global _ours
    _ours = True
    # Imports make a million lasting objects; searching them for cycles, then and at exit, costs 0.3 s.
    gc.set_threshold(200_000)
    # Work is already spread over the cores, and starting OpenBLAS's own threads slows the import of numpy.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    logging.root.addHandler(logging.NullHandler())  # libraries log what is wrong with a file, which we then raise
    keep_freed_memory()


def is_the_program() -> bool:
    return _ours
