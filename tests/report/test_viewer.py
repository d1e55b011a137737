"""The page's script, driven in both browsers. The `visit` fixture fails on any console message or request."""

import re
import zlib

import numpy as np
import pytest
from PIL import ImageColor

from segassess_report import viewer
from segassess_report.blocks import Folded, Paragraph, Section, Table
from segassess_report.gallery.painting import DETAIL, SIDE
from segassess_report.page import _html
from segassess_report.reading import fates
from segassess_report.reading.study import Study
from tests.browser import DESKTOP, PHONE, browser, firefox, visit  # noqa: F401
from tests.report.pages import pixel_results
from tests.support import MARKUP, boxes, segassess, write_images

# ruff: noqa: F811
ODD = "</script><script>alert(1)</script> \"'\\ \u2028<!-- &amp;"
IMAGE = f"{MARKUP}'"
SHAPE, SPACING = (96, 128), 0.5
FOUND, LOST, EXTRA = np.s_[10:30, 10:30], np.s_[40:56, 56:72], np.s_[70:80, 100:110]  # LOST is in the very middle
# Left, top, right and bottom in the window of what a canvas has in a colour, or of all that it has.
PAINTED = """async ([id, colour]) => {
    await new Promise(requestAnimationFrame);
    const canvas = document.getElementById(id), {width, height, x, y} = canvas.getBoundingClientRect();
    const copy = new OffscreenCanvas(width, height).getContext("2d");
    copy.drawImage(canvas, 0, 0, copy.canvas.width, copy.canvas.height);
    const {data, width: across} = copy.getImageData(0, 0, copy.canvas.width, copy.canvas.height);
    let box = null;
    for (let at = 0; at < data.length; at += 4) {
        if (!data[at + 3] || colour.some((value, channel) => Math.abs(data[at + channel] - value) > 12)) continue;
        const left = x + at / 4 % across, top = y + Math.floor(at / 4 / across);
        box = [Math.min(box?.[0] ?? left, left), box?.[1] ?? top, Math.max(box?.[2] ?? 0, left + 1), top + 1];
    }
    return box;
}"""


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    folder = tmp_path_factory.mktemp("masks")
    truth = boxes(FOUND, LOST, shape=SHAPE)
    picture = np.where(truth[..., None], (255, 0, 0), (0, 0, 255)).astype(np.uint8)
    masks = {"careful": boxes(FOUND, np.s_[40:56, 56:68], shape=SHAPE), "hasty": boxes(FOUND, EXTRA, shape=SHAPE)}
    return {
        "gtDir": write_images(folder / "gt", {IMAGE: truth}),
        "intDir": write_images(folder / "images", {IMAGE: picture}, photometric="rgb"),
        "predDir": [write_images(folder / name, {IMAGE: mask}) for name, mask in masks.items()],
        "method": ["careful", ODD],
    }


@pytest.fixture(scope="module")
def report(tmp_path_factory, folders):
    out = tmp_path_factory.mktemp("out")
    return segassess("run", out, spacing=SPACING, distanceUnit="um", **folders).out / "report.html"


@pytest.fixture(scope="module")
def without_truth(tmp_path_factory, folders):
    return segassess("run", tmp_path_factory.mktemp("out"), **folders | {"gtDir": []}).out / "report.html"


def text(tab, selector):
    return tab.evaluate("selector => document.querySelector(selector).textContent", selector)


def painted(tab, fate):
    return tab.evaluate(PAINTED, ["viewer-outlines", ImageColor.getrgb(fates.COLOURS[fate])])


def centre(box):
    return np.add(box[:2], box[2:]) / 2


def width(box):
    return box[2] - box[0]


def settle(tab):
    tab.wait_for("() => document.querySelector('dialog[open][aria-busy=false]') !== null")


def assert_scale_bar_measures(tab, box):
    length, unit = text(tab, "#viewer-scale").split()
    bar = tab.evaluate("() => document.getElementById('viewer-scale').getBoundingClientRect().width")
    assert (width(box) / bar * float(length), unit) == (pytest.approx(16 * SPACING, rel=0.03), "µm")


@pytest.mark.parametrize(("size", "dark"), [(DESKTOP, False), (PHONE, True)])
def test_a_reader_zooms_pans_asks_and_switches_methods(visit, report, size, dark):
    tab = visit(report, size, dark)
    drag = tab.touch if size == PHONE else tab.drag

    def click(selector):
        drag([tab.middle_of(selector)])

    assert tab.evaluate("() => [innerWidth, matchMedia('(prefers-color-scheme: dark)').matches]") == [size[0], dark]
    click("#gallery figure:nth-child(2) .frame")
    settle(tab)
    assert (text(tab, "#viewer-name"), text(tab, "#viewer option:checked")) == (IMAGE, ODD)
    fitted = painted(tab, fates.MISSED)
    assert_scale_bar_measures(tab, fitted)

    x, y = centre(fitted)
    if size == PHONE:
        tab.touch(*([(x + side * reach, y) for reach in (30, 45, 60)] for side in (-1, 1)))
    else:
        tab.wheel((x, y), -250)
        tab.wait_for("() => document.getElementById('viewer-scale').textContent === '10 µm'")
    zoomed = painted(tab, fates.MISSED)
    assert width(zoomed) == pytest.approx(2 * width(fitted), abs=3)
    assert centre(zoomed) == pytest.approx((x, y), abs=3)
    assert_scale_bar_measures(tab, zoomed)
    drag([(x, y), (x + 20, y - 10), (x + 40, y - 30)])
    moved = painted(tab, fates.MISSED)
    assert centre(moved) - centre(zoomed) == pytest.approx((40, -30), abs=1)

    tab.touch([centre(moved)]) if size == PHONE else tab.point(centre(moved))
    tab.wait_for("() => document.getElementById('viewer-note').textContent")
    assert text(tab, "#viewer-note") == "Missed: true object 2, best IoU 0.000"
    tab.press("n")
    settle(tab)
    assert text(tab, "#viewer-note") == "Matched: true object 2 and prediction 2, IoU 0.750"
    assert painted(tab, fates.MISSED) is None
    click("#viewer-next")
    tab.wait_for("() => document.getElementById('viewer-method').selectedIndex === 1")
    settle(tab)
    assert painted(tab, fates.MISSED) == moved

    click("#viewer-hide")
    tab.wait_for("() => document.getElementById('viewer-hide').ariaPressed === 'true'")
    assert tab.evaluate(PAINTED, ["viewer-outlines", []]) is None
    assert tab.evaluate(PAINTED, ["viewer-image", [255, 0, 0]])[2:] == pytest.approx(moved[2:], abs=width(moved) / 8)
    outside = """() => [...document.querySelectorAll("#viewer :is(button, select, p)")]
        .map(part => part.getBoundingClientRect()).filter(at => at.right > innerWidth || at.bottom > innerHeight + 1)"""
    assert tab.evaluate(outside) == []
    click("#viewer-close")
    tab.wait_for("() => !document.querySelector('dialog[open]')")
    assert tab.evaluate("() => [...document.images].map(image => getComputedStyle(image).opacity)") == ["1"] * 2


def test_the_keyboard_does_it_all(visit, report):
    tab = visit(report)
    tab.evaluate("() => document.querySelector('#gallery figure:nth-child(2) .frame').focus()")
    tab.press("Enter")
    settle(tab)
    fitted = painted(tab, fates.MISSED)
    for key in ("+", "+", "-", "Enter", "ArrowRight"):
        tab.press(key)
    moved = painted(tab, fates.MISSED)
    assert width(moved) == pytest.approx(1.5 * width(fitted), abs=2)
    assert centre(moved) - centre(fitted) == pytest.approx((-60, 0), abs=1)
    assert text(tab, "#viewer-note").startswith("Missed")
    tab.press("h")
    assert painted(tab, fates.MISSED) is None
    for key in "h0":
        tab.press(key)
    assert painted(tab, fates.MISSED) == fitted
    tab.press("Escape")
    assert tab.wait_for("() => document.activeElement.matches('figure:nth-child(2) .frame')")


def test_the_same_viewer_shows_masks_without_ground_truth(visit, without_truth):
    tab = visit(without_truth)
    tab.drag([tab.middle_of("#masks .frame")])
    settle(tab)
    notes = {}
    for _ in range(2):
        tab.point(tab.middle_of("#viewer-stage"))
        notes[text(tab, "#viewer option:checked")] = text(tab, "#viewer-note")
        tab.press("n")
        settle(tab)
    assert notes == {"careful": "Disputed: 0% of the vote has this object too", ODD: "Left out, though others have it"}
    assert "disputed" in text(tab, "#viewer-key")


def test_a_page_without_room_for_the_objects_still_enlarges_its_overlays(visit, report, folders, tmp_path, monkeypatch):
    monkeypatch.setattr("segassess_report.page.BUDGETS", [viewer.Budget(SIDE, DETAIL, 0)])
    tab = visit(segassess("report", tmp_path, results=report.parent, **folders).out / "report.html")
    tab.drag([tab.middle_of("#gallery .frame")])
    settle(tab)
    assert painted(tab, fates.MISSED) is None
    tab.press("n")
    settle(tab)
    assert_scale_bar_measures(tab, painted(tab, fates.MISSED))


def page_with(path, *blocks):
    path.write_bytes(_html(Study(pixel_results({"a": [0.5]}), []), [Section("s", "S", blocks)]))
    return path


def test_tables_sort_numbers_as_numbers_and_gaps_last(visit, tmp_path):
    numbers = ["−1,200", "−0.5", "−2e-05", "<0.001", "0.001", "+9.50%", "10.0 ± 3", "2,472", "1.2e+07"]
    rows = [[f"epoch{5**place}", numbers[place]] for place in (3, 0, 8, 4, 1, 7, 2, 6, 5)]
    rows.insert(2, ["epoch0", "–"])
    tab = visit(page_with(tmp_path / "page.html", Table(["Method", "Score"], rows)))

    def after_click(column):
        tab.drag([tab.middle_of(f"th:nth-child({column}) button")])
        return tab.evaluate(
            """() => [[...document.querySelectorAll("th")].map(header => header.getAttribute("aria-sort")),
                      [...document.querySelectorAll("td:last-child")].map(cell => cell.textContent)]"""
        )

    assert after_click(2) == [[None, "descending"], [*numbers[::-1], "–"]]
    assert after_click(2) == [[None, "ascending"], [*numbers, "–"]]
    assert after_click(2) == [[None, None], [score for _, score in rows]]
    assert after_click(1) == [["ascending", None], ["–", *numbers]]


def test_the_leaderboard_sorts(visit, report):
    tab = visit(report)
    first = "#verdict tbody .method"
    assert text(tab, first) == "careful"
    tab.evaluate("() => document.querySelector('#verdict th:not(.text) button').focus()")
    for expected in ("careful", ODD):
        tab.press("Enter")
        assert text(tab, first) == expected


def page_count(pdf):
    """Firefox packs its pages' entries into compressed streams."""
    streams = re.findall(rb"/ObjStm.*?stream\r?\n(.*?)endstream", pdf, re.DOTALL)
    return len(re.findall(rb"/Type\s*/Page\b", pdf + b"".join(map(zlib.decompress, streams))))


def test_folded_sections_print(visit, tmp_path):
    def pages(*blocks):
        tab = visit(page_with(tmp_path / "page.html", *blocks))
        count = page_count(tab.pdf())
        tab.wait_for("() => !document.querySelector('details[open]')")
        return count

    lines = [Paragraph("A line.")] * 100
    assert pages(Folded("More", [Folded("Yet more", lines)])) >= pages(*lines) > 1
