"""Which image segmentation is best, how sure that is, and where each one fails."""

import importlib
from typing import TYPE_CHECKING, Any

from segassess_common import __version__ as __version__
from segassess_common import forks as _forks  # noqa: F401  it must be loaded before a fork, to notice it
from segassess_common.errors import InputError as InputError

# Each name is imported when it is first used, so that the command starts without numpy.
_HOMES = {
    "evaluate": "segassess.evaluation",
    "review": "segassess_review.arrays",
    "Results": "segassess.results",
    "Accumulator": "segassess.accumulator",
    "pixel_metrics": "segassess_pixel.arrays",
    "region_metrics": "segassess_region.arrays",
    "measure": "segassess_features.arrays",
    "compare_distributions": "segassess_histogram.arrays",
    "threshold": "segassess_threshold.arrays",
    "cleanup": "segassess_cleanup.arrays",
    "staple": "segassess_consensus.arrays",
    "fuse": "segassess_consensus.arrays",
    "parseg": "segassess_parseg.arrays",
    "metric": "segassess_common.metrics",
    "ratio": "segassess_common.metrics",
    "Counts": "segassess_common.counts",
    "PixelCounts": "segassess_pixel.metrics",
    "RegionCounts": "segassess_region.metrics",
    "Histograms": "segassess_histogram.metrics",
    "feature": "segassess_features.custom",
}
__all__ = ["InputError", "__version__", *_HOMES]

if TYPE_CHECKING:
    from segassess.accumulator import Accumulator as Accumulator
    from segassess.evaluation import evaluate as evaluate
    from segassess.results import Results as Results
    from segassess_cleanup.arrays import cleanup as cleanup
    from segassess_common.counts import Counts as Counts
    from segassess_common.metrics import metric as metric
    from segassess_common.metrics import ratio as ratio
    from segassess_consensus.arrays import fuse as fuse
    from segassess_consensus.arrays import staple as staple
    from segassess_features.arrays import measure as measure
    from segassess_features.custom import feature as feature
    from segassess_histogram.arrays import compare_distributions as compare_distributions
    from segassess_histogram.metrics import Histograms as Histograms
    from segassess_parseg.arrays import parseg as parseg
    from segassess_pixel.arrays import pixel_metrics as pixel_metrics
    from segassess_pixel.metrics import PixelCounts as PixelCounts
    from segassess_region.arrays import region_metrics as region_metrics
    from segassess_region.metrics import RegionCounts as RegionCounts
    from segassess_review.arrays import review as review
    from segassess_threshold.arrays import threshold as threshold


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'segassess' has no attribute {name!r}")
    globals()[name] = found = getattr(importlib.import_module(_HOMES[name]), name)
    return found


def __dir__() -> list[str]:
    return sorted(__all__)
