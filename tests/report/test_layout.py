"""Many methods, classes and strata: the page stays short, and drops no finding."""

import re

import numpy as np
import polars as pl
import pytest

from segassess_pixel.totals import pixel_tables
from segassess_report.methods import LEADING_COLOURS, style_methods
from segassess_report.plots.curves import Chart, Curve, curve_sheet
from segassess_report.plots.heat import heat_sheet
from segassess_report.plots.panels import grid, linear_axis
from segassess_report.plots.sheet import Sheet
from segassess_report.reading.series import find_grids, find_series
from segassess_report.reading.study import Study
from tests.report.pages import Page, compared, page_of, pixel_results

BASE = np.linspace(0.5, 0.7, 12).round(3)
STEPS = np.arange(1, 13) / 1000
WOBBLE = STEPS * (-1) ** np.arange(12)


def in_view(page):
    """The page without its folds."""
    html, count = page.html, 1
    while count:
        html, count = re.subn(r"<details(?:(?!<details).)*?</details>", "", html, flags=re.DOTALL)
    return Page(html.encode())


def by_class(leads):
    """For each class, by how much b is ahead of a."""
    parts = (pixel_results({"a": BASE, "b": BASE + lead}, cls=cls)["pixel"] for cls, lead in enumerate(leads, 1))
    return pixel_tables(pl.concat(parts))


def test_classes_with_one_finding_share_it():
    verdict = in_view(page_of(compared(by_class([STEPS] * 14 + [-STEPS])))).sections["verdict"]
    assert verdict.count("b leads, and is separated") == verdict.count("a leads, and is separated") == 1
    assert "Another method has the best mean in Class 15 (a)." in verdict


def test_a_class_without_figures_has_its_strata():
    variables = {f"i{image:03}": {"tissue": "lung" if image < 6 else "skin"} for image in range(12)}
    opposite = np.where(np.arange(12) < 6, -STEPS, 0.1 + STEPS)
    tables = compared(by_class([0.1 + STEPS] * 4 + [opposite]), variables, stratify_by=("tissue",))
    assert 5 not in Study(tables, []).drawn_classes
    page = page_of(tables, options={"stratifyBy": ["tissue"]})
    assert "Class 5: a in lung; b in skin." in in_view(page).text
    assert "lung a leads, and is separated from every other method." in page.text


def test_the_last_of_many_strata_has_a_say():
    variables = {f"i{image:03}": {"well": f"w{image}"} for image in range(62)}
    scores = {"a": np.full(62, 0.5), "b": np.r_[np.full(61, 0.6), 0.4]}
    page = page_of(compared(pixel_results(scores), variables, stratify_by=("well",)))
    assert "Another method has the best mean in w61." in page.text
    assert "Best mean w61 a leads" in page.text
    assert "These are 60 of 62" in page.text


@pytest.mark.parametrize("tested", [False, True])
def test_no_other_method_has_a_leaders_colour(tested):
    gains = dict(zip("abcdefghijklmn", [0.2, 0, 0, 0, 0.19, 0, 0.17, 0, 0, 0, 0, 0, 0.18, 0], strict=True))
    tables = pixel_results({name: BASE + gain for name, gain in gains.items()})
    methods = Study(compared(tables) if tested else tables, []).methods.values()
    assert {m.name: m.colour for m in methods if m.colour in LEADING_COLOURS} == dict(
        zip("aegm", LEADING_COLOURS, strict=True)
    )


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("d10_f0.4 d10_f-0.25 d30_f0.4 other", {"dM_fN": [(10, -0.25), (10, 0.4), (30, 0.4)]}),
        ("d-1-f-1 d-1-f-2 d-2-f-1 d-2-f--2", {"d-M-f-N": [(1, 1), (1, 2), (2, -2), (2, 1)]}),
        ("v3_p=-1_t1e-3 v3_p=-2_t1e-3 v3_p=-2_t1", {"v3_p=M_tN": [(-2, 0.001), (-2, 1), (-1, 0.001)]}),
        ("-1x2 +1x2 +1x3", {"MxN": [(-1, 2), (1, 2), (1, 3)]}),
        ("d1_f1 d2_f2 d3_f3", {}),
        ("d1_f1 d2_f1 d3_f1", {}),
        ("d1_f1 d01_f1 d1_f2 d2_f1", {}),
    ],
)
def test_grids(names, expected):
    found = find_grids(style_methods(names.split()).values())
    assert {each.pattern: sorted(each.cells) for each in found} == expected


def test_a_dash_is_a_minus_only_where_it_must_be():
    for names, numbers in (("epoch-5 epoch-10", [5, 10]), ("prob-2 prob-1 prob0", [-2, -1, 0])):
        assert find_series(style_methods(names.split()).values())[0].numbers == numbers


def test_a_cell_lies_under_its_numbers_and_in_its_frame():
    values = {(10, -1): 0.3, (10, 0.5): 0.1, (20, -1): 0.15, (30, 0.5): 0.9}
    sheet = heat_sheet(["diam", "flow"], values, best=[(10, 0.5)], close=[(20, -1)])
    at = {text.text: np.array([text.x, text.y]) for text in sheet.texts}
    assert at["0.150"] == pytest.approx([at["−1"][0], at["20"][1]], abs=1)
    frames = {style.dashed: paths for style, paths in sheet.paths.items() if style.stroke}
    assert np.mean(frames[False], axis=(0, 1)) == pytest.approx(at["0.100"])
    assert np.mean(frames[True], axis=(0, 1)) == pytest.approx(at["0.150"])
    fills = sorted(style.fill.lower() for style in sheet.paths if not style.stroke)
    darkest = next(paths for style, paths in sheet.paths.items() if style.fill == fills[0])
    assert np.mean(darkest, axis=(0, 1)) == pytest.approx(at["0.100"])  # here, lower is better


@pytest.mark.parametrize("outsider", [{}, {"other": BASE + 0.2}])
def test_the_map_marks_what_its_best_cell_is_not_separated_from(outsider):
    scores = {"d1_f1": BASE, "d1_f2": BASE + WOBBLE, "d2_f1": BASE - 0.1, "d3_f2": BASE - 0.2} | outsider
    page = page_of(compared(pixel_results(scores)))
    assert "is highest at d1_f1 (0.600). It is not separated from 1 other setting." in page.sections["series"]
    assert "grid-1" in page.figures


def test_of_many_curves_the_leaders_stand_out():
    methods = [*style_methods(f"m{index}" for index in range(40)).values()]
    curves = [Curve(np.array([0, 1]), np.full(2, m.marker), m.colour, m.marker) for m in methods]
    sheet = curve_sheet([Chart("title", None, "x", linear_axis(0, 1), curves)], methods)
    assert [text.text for text in sheet.texts[:5]] == ["m0", "m1", "m2", "m3", "the other 36"]
    assert [len(paths) for style, paths in sheet.paths.items() if style.opacity < 1] == [36]


def test_a_long_title_keeps_its_words():
    sheet, name = Sheet(), "ngldm_high_dependence_high_level_emphasis"
    grid(sheet, 1, 3, 50, left=180)[0].title(name, "")
    assert "".join(text.text for text in sorted(sheet.texts, key=lambda text: text.y)) == name
