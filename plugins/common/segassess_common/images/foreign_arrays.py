"""The arrays of other libraries, known by what they can do, so that none of them is imported."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from segassess_common.errors import InputError


def is_lazy(array: object) -> bool:
    """Whether it gives its pixels only when sliced, as those of dask, Zarr and h5py do."""
    return hasattr(array, "chunks") and isinstance(getattr(array, "dtype", None), np.dtype)


def chunk_shape(array: Any, source: str) -> tuple[int, ...] | None:
    if np.isnan(array.shape).any():
        raise InputError(f"{source} does not know its shape. Call its compute_chunk_sizes() first.")
    return tuple(int(np.max(sizes)) for sizes in array.chunks) if array.chunks else None  # dask lists every chunk


def read_slices(array: Any, slices: tuple[slice, ...]) -> np.ndarray:
    part = array[slices]
    # The windows are shared among our workers already, and dask's threads would hang in a forked one.
    return np.asarray(part.compute(scheduler="synchronous") if hasattr(part, "__dask_graph__") else part)


def without_tensor(array: Any) -> Any:
    """A PyTorch tensor as numpy takes it: without its gradient, off the GPU, and in a type that our kernels have."""
    if not hasattr(array, "detach"):
        return array
    array = array.detach().cpu()
    return array.float() if array.is_floating_point() and array.element_size() < 4 else array


def is_stream(source: object) -> bool:
    """A generator, or any other iterable that is no list, dict, text or array of numbers."""
    if isinstance(source, np.ndarray):
        return source.dtype == object and source.ndim == 1
    plain = isinstance(source, str | bytes | list | tuple | Mapping) or hasattr(source, "__array__")
    return isinstance(source, Iterable) and not plain


def unstreamed(source: Any) -> Any:
    """A stream as a list. Its arrays are copied, since a generator may fill the same one again."""
    if not is_stream(source):
        return source
    items = map(without_tensor, source)
    return [np.asarray(item).copy() if hasattr(item, "__array__") and not is_lazy(item) else item for item in items]
