"""The greatest eigenvalues of a matrix times its transpose, in time that grows only as the matrix does.

With all features the product has 9,200 rows, and neither forming nor decomposing it is affordable. scipy's truncated
solvers read the whole matrix for each vector that they try; block Lanczos reads it once for many.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh

LARGEST_PRODUCT = 1000  # rows; up to here it is quicker to decompose the product itself
TOLERANCE = 1e-13  # of each vector's residual, as a share of the greatest eigenvalue


class Spectrum(NamedTuple):
    eigenvalues: np.ndarray  # falling
    eigenvectors: np.ndarray  # a row for each


def top_spectrum(factor: np.ndarray, count: int) -> Spectrum:
    """The `count` greatest of ``factor @ factor.T``, or all if it has fewer."""
    return _decomposed(factor @ factor.T, count) if len(factor) <= LARGEST_PRODUCT else _lanczos(factor, count)


def _decomposed(product: np.ndarray, count: int) -> Spectrum:
    """Reads only the lower triangle."""
    eigenvalues, columns = eigh(product, subset_by_index=(max(len(product) - count, 0), len(product) - 1))
    return Spectrum(eigenvalues[::-1], columns.T[::-1])


def _lanczos(factor: np.ndarray, count: int) -> Spectrum:
    """Grow an orthonormal basis by applying the product to its last block, until it holds the vectors sought."""
    size = len(factor)
    basis, projected = np.empty((0, size)), np.empty((0, 0))  # the product, as that basis sees it
    block = np.random.default_rng(0).normal(size=(count, size))  # enough for equal eigenvalues; any start will do
    while True:
        block = _orthonormal(block[: size - len(basis)], basis)
        basis, projected = np.vstack([basis, block]), np.pad(projected, (0, len(block)))
        block = block @ factor @ factor.T
        projected[-len(block) :] = block @ basis.T
        block -= projected[-len(block) :] @ basis
        eigenvalues, weights = _decomposed(projected, count)
        residuals = np.linalg.norm(weights[:, -len(block) :] @ block, axis=1)
        if len(basis) == size or residuals.max() <= TOLERANCE * eigenvalues[0]:
            return Spectrum(eigenvalues, weights @ basis)


def _orthonormal(block: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """Twice, since a block that has little new in it is mostly rounding, which lies partly in the basis."""
    for _ in range(2):
        block = np.linalg.qr((block - block @ basis.T @ basis).T)[0].T
    return block
