"""Principal components of standardised metrics."""

from typing import NamedTuple

import numpy as np

from segassess_selection.spectrum import top_spectrum

EXPLAINED_PERCENT = 90
DIGITS = 9  # beyond these, metrics that say the same (sensitivity and fnr) differ only by rounding


class Components(NamedTuple):
    percents: np.ndarray  # of the variance, falling, for those that were computed and have any
    leading: int  # how many it takes to explain `EXPLAINED_PERCENT`, or all if they do not
    loadings: np.ndarray  # component × metric, of unit length: the leading ones, and the second in any case

    @property
    def explained(self) -> float:
        return self.percents[: self.leading].sum().round(DIGITS)

    @property
    def importance(self) -> np.ndarray:
        return self.percents[: self.leading] @ abs(self.loadings[: self.leading])


def principal_components(values: np.ndarray) -> Components:
    """`values` is metric × observation. Each component's strongest loading is positive."""
    wide = values.shape[0] > values.shape[1]  # then the observations' products make the smaller matrix
    spectrum = top_spectrum(values.T if wide else values, len(values) * EXPLAINED_PERCENT / 100)
    percents = 100 * spectrum.eigenvalues / len(values)
    percents = percents[percents.round(DIGITS) > 0]
    leading = 1 + int(np.searchsorted(percents[:-1].cumsum().round(DIGITS), EXPLAINED_PERCENT))
    loadings = spectrum.eigenvectors[: min(max(leading, 2), len(percents))]
    if wide:
        loadings = loadings @ values.T
        loadings /= np.linalg.norm(loadings, axis=1, keepdims=True)
    strongest = abs(loadings).round(DIGITS).argmax(axis=1, keepdims=True)
    return Components(percents, leading, loadings * np.sign(np.take_along_axis(loadings, strongest, axis=1)))


def strongest_first(strengths: np.ndarray) -> np.ndarray:
    """The metrics in falling order of strength; equals stay in the order of their declaration."""
    return np.argsort(-abs(strengths).round(DIGITS), kind="stable")
