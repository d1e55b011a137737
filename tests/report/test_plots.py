"""Marks lie where the ticks beside them say, and numbers are not rounded into something else."""

import io
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from segassess_report.methods import TRUTH
from segassess_report.plots.agreement import Agreement, agreement_sheet
from segassess_report.plots.curves import Chart, Curve, curve_sheet
from segassess_report.plots.panels import linear_axis, log_axis
from segassess_report.plots.saving import figure_files
from segassess_report.plots.sheet import BEHIND, ON_TOP, Inset, Sheet, Style, Text
from segassess_report.plots.violins import Violins, violin_sheet
from segassess_report.words import number, percent


def tick(sheet, label, align):
    return next(text for text in sheet.texts if (text.text, text.align) == (label, align))


def paths(sheet, **style):
    return next(found for own, found in sheet.paths.items() if style.items() <= own._asdict().items())


def test_a_curve_passes_through_its_ticks():
    curve = Curve(np.array([10, 100]), np.array([0.25, 1]), "#123456")
    sheet = curve_sheet([Chart("title", None, "x", log_axis(10, 100), [curve], linear_axis(0, 1))])
    (line,) = paths(sheet, stroke="#123456", fill=None)
    assert line[:, 0] == pytest.approx([tick(sheet, label, "center").x for label in ("10", "100")])
    assert line[:, 1] == pytest.approx([tick(sheet, label, "right").y for label in ("0.25", "1")])
    assert line[1, 1] < line[0, 1]  # sheets count downwards
    assert tick(sheet, "20", "center").x == pytest.approx(np.interp(np.log10(2), [0, 1], line[:, 0]))


def test_a_violin_is_widest_at_the_mode_and_ends_with_the_values():
    values = np.concatenate([np.linspace(0, 1, 21), np.full(40, 0.75)])
    sheet = violin_sheet([TRUTH], [Violins("f1", "", [values])])
    (outline,), (median,) = paths(sheet, fill=TRUTH.colour), paths(sheet, layer=ON_TOP)
    low, mode, high = (tick(sheet, label, "center").x for label in ("0", "0.75", "1"))
    assert (outline[:, 0].min(), median[0, 0], outline[:, 0].max()) == pytest.approx((low, mode, high))
    assert outline[outline[:, 1].argmin(), 0] == pytest.approx(mode, abs=(high - low) / 40)


def test_a_method_that_overestimates_is_drawn_above_zero():
    true = np.arange(10.0, 20)
    sheet = agreement_sheet([TRUTH], {"area": [Agreement(true, true + 2)]}, slice(0, 1))
    assert np.array(paths(sheet, stroke=TRUTH.colour))[..., 1] == pytest.approx(tick(sheet, "2", "right").y)


def test_both_formats_put_marks_where_the_sheet_has_them():
    sheet = Sheet(100)
    sheet.box(10, 20, 30, 40, Style(fill="#FF0000"))
    sheet.box(20, 20, 50, 40, Style(BEHIND, "#0000FF"))
    sheet.path([0, 100], 90, Style(stroke="#000000", width=4, opacity=0.5))
    sheet.insets.append(Inset(Image.new("RGBA", (30, 60), "#00FF00"), 200, 10))
    sheet.write(Text(400, 50, "a<b", "right", size=10))
    files = figure_files({"x": sheet}, 1, None)

    image, blue, red, line, text = ElementTree.fromstring(files["figure-x.svg"])
    assert [image.get(key) for key in ("x", "y", "width", "height")] == ["200", "10", "10", "20"]
    assert (blue.get("fill"), red.get("d")) == ("#0000FF", "M10 20 30 20 30 40 10 40Z")
    assert [line.get(key) for key in ("d", "fill", "stroke-width", "stroke-opacity")] == [
        "M0 90 100 90",
        "none",
        "4",
        "0.5",
    ]
    assert (text.text, text.get("text-anchor"), text.get("x"), text.get("y")) == ("a<b", "end", "400.0", "53.5")

    pixels = np.asarray(Image.open(io.BytesIO(files["figure-x.png"])))[::3, ::3].astype(int)  # one for each point
    assert pixels[[30, 30, 20], [25, 45, 205]].tolist() == [[255, 0, 0], [0, 0, 255], [0, 255, 0]]
    assert pixels[90, 50] == pytest.approx([127] * 3, abs=1)
    rows, columns = np.nonzero(pixels[:, 300:, 0] < 128)
    assert (rows.max(), 300 + columns.max()) == pytest.approx((53, 399), abs=1)


def test_an_axis_holds_its_values():
    rng = np.random.default_rng(0)
    for low, high in np.sort(rng.normal(size=(300, 2)) * 10.0 ** rng.integers(-9, 14, (300, 1))):
        axis = linear_axis(low, high)
        assert axis.low <= low < high <= axis.high
        assert len(set(axis.ticks.values())) == len(axis.ticks) >= 2


def test_rounding_keeps_something_apart_from_nothing():
    assert [percent(share) for share in (0, 0.0001, 0.996, 0.9999, 1)] == ["0%", "<0.1%", "99.6%", ">99.9%", "100%"]
    assert [number(value) for value in (-0.0, 0.0002, -0.25, 1234.5, None)] == [
        "0.000",
        "0.0002",
        "−0.250",
        "1,234",
        "–",
    ]
