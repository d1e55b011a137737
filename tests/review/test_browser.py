"""The page of questions in a real browser, from the first question to the verdict."""

import pytest

from tests.browser import browser  # noqa: F401
from tests.review.person import replies, scenes, write_scenes
from tests.support import segassess

SCENES = scenes(methods=("careful", "merges"))
# The picture is painted and large, and neither it nor any button lies outside the window.
FITS = """() => {
    const boxes = [...document.querySelectorAll("figure, button")].map(part => part.getBoundingClientRect());
    return document.querySelector("path").getAttribute("d")
        && document.querySelector("figure").clientWidth > 0.55 * Math.min(innerWidth, innerHeight)
        && boxes.every(box => box.left >= 0 && box.right <= innerWidth && box.bottom <= innerHeight);
}"""
BRIGHTNESS = "document.querySelector('canvas').getContext('2d').getImageData(0, 0, 60, 60).data.reduce((a, b) => a + b)"


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return write_scenes(tmp_path_factory.mktemp("scenes"), SCENES)


def open_page(browser, run, **context):  # noqa: F811
    page, events = browser.new_context(**context).new_page(), []
    for kind in ("console", "pageerror", "dialog"):
        page.on(kind, lambda event: events.append(event))
    page.on("request", lambda request: request.url.startswith(("data:", "file:")) or events.append(request))
    page.goto((run.out / "review.html").as_uri())
    return page, events


def press(page, reply):
    for key in reply[0] if reply.isalpha() else [*reply, "Enter"]:
        page.keyboard.press(key)


def saved(page, action, path):
    with page.expect_download() as download:
        action()
    assert download.value.suggested_filename == "answers.csv"
    download.value.save_as(path)
    return dict(line.split(",") for line in path.read_text("utf-8").split()[1:])


def test_two_rounds_by_keyboard_lead_to_the_verdict(browser, folders, tmp_path):  # noqa: F811
    file, given = tmp_path / "answers.csv", {}
    for size, earlier in ((14, {}), (70, {"answers": file})):
        run = segassess("review", tmp_path / "out", questions=size, **folders, **earlier)
        page, events = open_page(browser, run)
        for done, (question, reply) in enumerate(replies(run.table("review"), SCENES).items()):
            if done == 8:
                page.reload()
                assert page.inner_text("#position") == f"8 of {size} answered"
                assert saved(page, lambda page=page: page.keyboard.press("s"), tmp_path / "part.csv") == given
                for key in ("u", "u", "z", "Backspace"):
                    page.keyboard.press(key)
            assert page.get_attribute("#asking", "data-question") == question
            press(page, reply)
            given[question] = reply
        assert saved(page, lambda page=page: page.keyboard.press("Enter"), file) == given
        assert events == []
    page.goto((segassess("review", tmp_path / "out", answers=file, **folders).out / "report.html").as_uri())
    assert page.inner_text(".headline") == "careful is the best method."


def test_the_other_keys(browser, folders, tmp_path):  # noqa: F811
    page, events = open_page(browser, segassess("review", tmp_path, questions=5, **folders))
    page.wait_for_function(FITS)
    page.keyboard.press("h")
    assert page.locator("svg").is_hidden()
    before = page.evaluate(BRIGHTNESS)
    page.keyboard.press("c")
    assert page.evaluate(BRIGHTNESS) > before
    for _ in range(3):
        page.keyboard.down("y")  # held, it answers once
    page.keyboard.up("y")
    assert page.locator("svg").is_visible()
    for key in ("7", "Enter", "ArrowLeft", "U", "y", "1", "2"):  # a number is no yes or no, nor the reverse
        page.keyboard.press(key)
    page.get_by_text("4 of 5 answered").wait_for()  # a count is taken after a pause, without Enter
    answers = saved(page, lambda: page.keyboard.press("s"), tmp_path / "answers.csv")
    assert [*answers.values()] == ["yes", "no", "unsure", "12"]
    assert events == []


def test_touch_on_a_phone(browser, folders, tmp_path):  # noqa: F811
    run = segassess("review", tmp_path, questions=4, **folders)
    page, events = open_page(browser, run, viewport={"width": 360, "height": 640}, has_touch=True, is_mobile=True)
    for button in ("Yes", "Yes", "Undo", "No", "Unsure"):
        page.wait_for_function(FITS)
        page.get_by_role("button", name=button).first.tap()
    page.wait_for_function(FITS)
    for x in (50, 100, 150, 100):  # the last takes one back
        page.tap("figure", position={"x": x, "y": 80})
    page.tap("#more")
    page.tap("#enter")
    answers = saved(page, lambda: page.tap("#finish"), tmp_path / "answers.csv")
    assert [*answers.values()] == ["yes", "no", "unsure", "3"]
    assert events == []
