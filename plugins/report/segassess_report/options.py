"""The options of the report stage."""

from segassess_common.declare import option
from segassess_common.options import Workers

PAGE = "report.html"
SAVED = ("figure-*.svg", "figure-*.png", "table-*.csv", "table-*.tex")  # what --saveFigures adds


class Options(Workers):
    """Report."""

    show: tuple[str, ...] = option(
        (),
        title="Images to show",
        help="Draw these images in the report: a name, or a pattern such as 'plate1*'; repeat for several. Default: "
        "the worst, or without ground truth three, from the most disputed to the least.",
        tag="no_effect",
    )
    save_errors: bool = option(
        False,
        title="Save errors",
        help="Also write every match, miss and false alarm below errors/, as GeoJSON for QuPath and napari and as an "
        "image for Fiji.",
        tag="no_effect",
    )
    save_figures: bool = option(
        False,
        title="Save figures",
        help="Also write figures and tables for a paper, as figure-NAME.svg and .png, and table-NAME.csv and .tex.",
        tag="no_effect",
    )
