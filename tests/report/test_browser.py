"""The page in a real browser."""

import io

import numpy as np
import pytest
from PIL import Image

from segassess import evaluate
from tests.browser import DESKTOP, PHONE, ChromiumTab, browser, firefox, visit  # noqa: F401
from tests.report.pages import compared, page_of, pixel_results, write_collection
from tests.support import random_pair, segassess

LONG = "cellpose_cyto3_finetuned_on_our_own_data_diameter30_epoch{}_flow0.4"
TWELVE = [
    *map(LONG.format, (10, 50, 100, 500, 1000)),
    "W" * 70,
    "细胞核分割模型" * 5,
    "<script>alert(1)</script>",
    *"abcd",
]
# Texts of figures that overlap or leave their figure, tables that are too wide, and pictures that did not load.
FAULTS = """() => {
    const faults = [];
    for (const svg of document.querySelectorAll("svg")) {
        const frame = svg.getBoundingClientRect(), seen = [];
        for (const text of svg.querySelectorAll("text")) {
            const a = text.getBoundingClientRect(), slack = a.height / 5;
            if (a.left < frame.left - 1 || a.right > frame.right + 1 || a.top < frame.top - slack
                || a.bottom > frame.bottom + slack) faults.push("cut off: " + text.textContent);
            for (const [b, other] of seen)
                if (a.left < b.right && b.left < a.right && a.top + slack < b.bottom && b.top + slack < a.bottom)
                    faults.push("overlap: " + text.textContent + " and " + other);
            seen.push([a, text.textContent]);
        }
    }
    for (const box of [document.documentElement, ...document.querySelectorAll(".table")])
        if (box.scrollWidth > box.clientWidth + 1) faults.push("too wide: " + box.innerText.slice(0, 90));
    for (const image of document.images) if (!image.naturalWidth) faults.push("broken picture");
    return faults;
}"""


@pytest.mark.parametrize(("methods", "images", "truth"), [(TWELVE, 12, True), (["a"], 1, True), (TWELVE, 1, False)])
def test_nothing_fails_overlaps_or_leaves_the_machine(browser, tmp_path, methods, images, truth):  # noqa: F811
    folders = write_collection(tmp_path, methods, images) | ({} if truth else {"gtDir": []})
    address = (segassess("run", tmp_path / "out", **folders).out / "report.html").as_uri()
    page, events, requests = browser.new_page(viewport={"width": 1280, "height": 800}), [], []
    for kind in ("console", "pageerror", "dialog"):
        page.on(kind, lambda event: events.append(event))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address)
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    assert page.locator(".headline").is_visible()
    assert page.evaluate(FAULTS) == []
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 695, "height": 1000})  # A4, less the margins
    assert page.evaluate(FAULTS) == []
    assert events == []
    assert [url for url in requests if not url.startswith("data:")] == [address]


@pytest.fixture(scope="module")
def forty(tmp_path_factory):
    """The page of a grid of 40 settings."""
    rng, path = np.random.default_rng(0), tmp_path_factory.mktemp("forty") / "report.html"
    scores = {f"diam{d}_flow{f / 10}": rng.uniform(0.4, 0.6, 12) + d / 300 for d in range(10, 90, 10) for f in range(5)}
    path.write_text(page_of(compared(pixel_results(scores))).html, "utf-8")
    return path


UNFOLD = "() => document.querySelectorAll('details').forEach(details => details.open = true)"
ROWS_IN_VIEW = "() => [...document.querySelector('tbody').rows].filter(row => row.offsetHeight).length"
SMALLEST_CHART_TEXT = """() => Math.min(...[...document.querySelectorAll(".chart text")].map(
    text => text.getAttribute("font-size") * text.getScreenCTM().a))"""


@pytest.mark.parametrize("size", [DESKTOP, (800, 800), PHONE])
def test_forty_methods_open_with_the_answer_and_fit(visit, forty, size):  # noqa: F811
    tab = visit(forty, size)
    assert tab.evaluate("() => document.querySelector('tbody').rows[2].getBoundingClientRect().bottom") < size[1]
    assert tab.evaluate("() => document.documentElement.scrollHeight") < 7000
    assert tab.evaluate(ROWS_IN_VIEW) == 10
    assert tab.evaluate("() => document.querySelector('thead').offsetHeight") < 50
    tab.drag([tab.middle_of(".all-rows")])
    assert tab.evaluate(ROWS_IN_VIEW) == 40
    tab.evaluate(UNFOLD)
    assert tab.evaluate(SMALLEST_CHART_TEXT) >= (10 if size == PHONE else 8.5)
    for box in ("html", ".table"):  # the first is the leaderboard
        assert tab.evaluate("box => (b => b.scrollWidth - b.clientWidth)(document.querySelector(box))", box) <= 1


def test_folded_rows_and_figures_print(browser, forty):  # noqa: F811
    page = browser.new_page()
    page.goto(forty.as_uri())
    hidden = "[...document.querySelectorAll('tr, figure')].filter(each => !each.checkVisibility()).length"
    assert page.evaluate(hidden) > 100
    page.emulate_media(media="print", color_scheme="dark")
    assert page.evaluate(hidden) == 0
    assert page.evaluate("getComputedStyle(document.querySelector('.chart text')).fill") == "rgb(31, 41, 51)"


def contrast_of_chart_text(tab):
    """WCAG's ratio between the lightest and the darkest pixel of a chart's title, and whether its ground is dark."""
    tab.evaluate(UNFOLD)
    x, y = tab.middle_of(".chart text[font-weight]")
    pixels = np.asarray(Image.open(io.BytesIO(tab.screenshot())).convert("L"))[y - 6 : y + 6, x - 8 : x + 8]
    luminance = ((pixels / 255 + 0.055) / 1.055) ** 2.4
    return (luminance.max() + 0.05) / (luminance.min() + 0.05), np.median(pixels) < 128


@pytest.mark.parametrize("dark", [False, True])
def test_charts_follow_the_colour_scheme(visit, forty, dark):  # noqa: F811
    contrast, on_dark = contrast_of_chart_text(visit(forty, dark=dark))
    assert contrast > 7
    assert on_dark == dark


@pytest.mark.parametrize("dark", [False, True])
@pytest.mark.parametrize("forced", ["colours", "dark mode"])
def test_charts_stay_legible_where_the_browser_forces_its_colours(browser, forty, forced, dark):  # noqa: F811
    tab = ChromiumTab(browser, forty.as_uri(), DESKTOP, dark)
    if forced == "colours":
        tab.page.emulate_media(forced_colors="active")
    else:
        tab.page.context.new_cdp_session(tab.page).send("Emulation.setAutoDarkModeOverride", {"enabled": True})
    assert contrast_of_chart_text(tab)[0] > 7


def test_the_colour_key_never_covers_the_menu(browser, tmp_path):  # noqa: F811
    path = segassess("run", tmp_path / "out", **write_collection(tmp_path, ["m1", "m2", "m3"], 4)).out / "report.html"
    for width in (800, 1000):
        tab = ChromiumTab(browser, path.as_uri(), (width, 500), dark=False)
        tab.middle_of("#gallery .pictures:last-of-type")
        menu, key = (
            tab.evaluate("name => document.querySelector(name).getBoundingClientRect().toJSON()", name)
            for name in ("nav", ".key")
        )
        assert max(menu["bottom"], 0) <= key["top"] < 100


def test_the_annotators_band_is_not_hidden_behind_the_page(visit, tmp_path):  # noqa: F811
    pairs = {f"i{seed}": random_pair(seed) for seed in range(6)}
    ann, bo = ({name: pair[side] for name, pair in pairs.items()} for side in (0, 1))
    evaluate({"ann": ann, "bo": bo}, {"m": ann}).write(tmp_path)
    tab = visit(tmp_path / "report.html")
    x, y = tab.middle_of(".banded i")
    assert Image.open(io.BytesIO(tab.screenshot())).getpixel((x, y + 10))[:3] == (0xDD, 0xE2, 0xE8)
