"""The histogram metrics of two arrays of values."""

import numpy as np
from numpy.typing import ArrayLike

from segassess_common.errors import InputError
from segassess_common.images.foreign_arrays import unstreamed, without_tensor
from segassess_histogram.samples import Grouping, Samples
from segassess_histogram.scoring import COUNT_COLUMNS, Reference, column_names


def compare_distributions(gt_values: ArrayLike, pred_values: ArrayLike) -> dict[str, float]:
    """Compare the values of one feature in a prediction's objects with those in the ground truth's.

    Parameters
    ----------
    gt_values
        One number for each true object, such as its area. The bins come from these alone.
    pred_values
        One number for each predicted object. On both sides, values that are missing, masked or not finite are
        left out.

    Returns
    -------
    dict
        `n_gt`, `n_pred`, `bins` and the 38 histogram metrics; nan where one is undefined.

    References
    ----------
    Freedman and Diaconis, "On the histogram as a density estimator: L2 theory", 1981, for the width of the bins.

    Examples
    --------
    >>> scores = compare_distributions(np.linspace(100, 200, 101), np.linspace(190, 200, 101))
    >>> scores["bins"], round(scores["intersection"], 3), round(scores["wasserstein"], 3)
    (7, 0.208, 45.0)
    """
    values = Reference(_sample(gt_values, "gt_values")).compare(_sample(pred_values, "pred_values"))
    return {
        name: int(value) if name in COUNT_COLUMNS and not np.isnan(value) else value
        for name, value in zip(column_names(), values[:, 0].tolist(), strict=True)
    }


def _sample(given: ArrayLike, name: str) -> Samples:
    try:
        values = np.asarray(without_tensor(unstreamed(given)))
        if values.dtype.kind not in "biufO":
            raise TypeError(f"its type is {values.dtype}")
        values = values.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold real numbers: {error}.") from error
    if values.size != max(values.shape, default=1) and values.size:
        raise InputError(f"{name} has the shape {values.shape}. Give the values of one feature, one for each object.")
    if isinstance(given, np.ma.MaskedArray):
        values[np.ma.getmaskarray(given)] = np.nan
    return Grouping(np.zeros(values.size, np.int64), 1).samples(values.reshape(1, -1))
