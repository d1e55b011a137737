"""The options of the pixel stage."""

from dataclasses import dataclass

from segassess_common.options import ScanOptions


@dataclass(frozen=True, kw_only=True)
class Options(ScanOptions):
    pass


def table_names(options: Options) -> list[str]:
    by_class = ["pixel_average", "confusion", "confusion_total"] if options.has_classes else []
    return ["pixel", "pixel_total", *by_class]
