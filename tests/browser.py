"""Chromium and Firefox, kept off the network, behind one interface. A test skips where its browser is missing.

Playwright drives only its own build of Firefox, so the installed one is driven over WebDriver BiDi.
"""

import base64
import contextlib
import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest


def is_snap(command):
    """Or Ubuntu's script that stands for one. A snap has its own /tmp, and so cannot open the tests' pages."""
    with Path(command).open("rb") as file:
        return Path(command).resolve().name == "snap" or b"/snap/bin/" in file.read(1000)


def installed(*names):
    return next((command for command in map(shutil.which, names) if command and not is_snap(command)), None)


playwright = pytest.importorskip("playwright.sync_api")
CHROMIUM = installed("chromium", "chromium-browser", "google-chrome")
FIREFOX = installed("firefox-esr", "firefox")
OFFLINE = ("gpu", "quic", "background-networking", "component-update", "sync")
FIREFOX_OFFLINE = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
}
DESKTOP, PHONE = (1280, 800), (390, 760)
PATIENCE = 60  # seconds
# What the policy blocks is no request, and Firefox does not pass its own message on.
REPORT_BLOCKED = "() => addEventListener('securitypolicyviolation', e => console.error('blocked', e.blockedURI))"
KEYS = {"Tab": 4, "Enter": 7, "Escape": 12, "ArrowLeft": 18, "ArrowUp": 19, "ArrowRight": 20, "ArrowDown": 21}


class Tab:
    """An open page. Points are (x, y) in the window; a path is the points that one pointer passes while it is down."""

    def __init__(self, address):
        self.address, self._events = address, []

    @property
    def problems(self):
        """Every console message, error, alert and request so far."""
        self.evaluate("() => new Promise(requestAnimationFrame)")
        return [event for event in self._events if event != self.address and not event.startswith("data:")]

    def wait_for(self, function):
        deadline = time.monotonic() + PATIENCE
        while not (value := self.evaluate(function)):
            assert time.monotonic() < deadline, function
        return value

    def middle_of(self, selector):
        """Of the first such element, once it is scrolled into view."""
        return self.evaluate(
            """selector => {
                document.querySelector(selector).scrollIntoView({block: "center", inline: "center"});
                const box = document.querySelector(selector).getBoundingClientRect();
                return [Math.round(box.x + box.width / 2), Math.round(box.y + box.height / 2)];
            }""",
            selector,
        )


class ChromiumTab(Tab):
    def __init__(self, browser, address, size, dark):
        super().__init__(address)
        self.page = browser.new_page(
            viewport={"width": size[0], "height": size[1]},
            color_scheme="dark" if dark else "light",
            has_touch=size[0] < 600,
        )
        for kind in ("console", "pageerror", "dialog"):
            self.page.on(kind, lambda event, kind=kind: self._events.append(f"{kind}: {event}"))
        self.page.on("request", lambda request: self._events.append(request.url))
        self.page.goto(address)
        self._devtools = self.page.context.new_cdp_session(self.page)

    def evaluate(self, function, argument=None):
        return self.page.evaluate(function, argument)

    def point(self, at):
        self.page.mouse.move(*at)

    def drag(self, path):
        """With one point, a click."""
        self.point(path[0])
        self.page.mouse.down()
        for at in path[1:]:
            self.point(at)
        self.page.mouse.up()

    def touch(self, *paths):
        for step, points in enumerate(zip(*paths, strict=True)):
            fingers = [{"id": finger, "x": x, "y": y} for finger, (x, y) in enumerate(points)]
            kind = "touchMove" if step else "touchStart"
            self._devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
        self._devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def wheel(self, at, down):
        self.point(at)
        self.page.mouse.wheel(0, down)

    def press(self, key):
        self.page.keyboard.press(key)

    def screenshot(self):
        return self.page.screenshot()

    def pdf(self):
        return self.page.pdf()

    def close(self):
        self.page.close()


class Firefox:
    """One process. Its colour scheme is a preference, which holds for all its tabs."""

    def __init__(self, profile, dark, cleanup):
        client = pytest.importorskip("websockets.sync.client")
        preferences = FIREFOX_OFFLINE | {"layout.css.prefers-color-scheme.content-override": int(not dark)}
        lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items())
        (profile / "user.js").write_text("".join(lines))
        command = [FIREFOX, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = cleanup.enter_context(subprocess.Popen(command, env=os.environ | {"HOME": str(profile)}, **quiet))
        cleanup.callback(process.kill)
        announced, deadline = profile / "WebDriverBiDiServer.json", time.monotonic() + PATIENCE
        while not (announced.exists() and announced.stat().st_size):
            assert process.poll() is None, "Firefox ended"
            assert time.monotonic() < deadline, "Firefox did not start"
            time.sleep(0.05)
        address = "ws://{ws_host}:{ws_port}/session".format_map(json.loads(announced.read_text()))
        self._socket = cleanup.enter_context(client.connect(address, max_size=None, proxy=None))
        self.events = {}  # by tab
        self.send("session.new", capabilities={})
        events = ["log.entryAdded", "network.beforeRequestSent", "browsingContext.userPromptOpened"]
        self.send("session.subscribe", events=events)
        self.send("script.addPreloadScript", functionDeclaration=REPORT_BLOCKED)

    def send(self, method, **parameters):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": parameters}))
        while (message := json.loads(self._socket.recv(PATIENCE)))["type"] == "event":
            event = message["params"]
            text = event["request"]["url"] if "request" in event else f"{message['method']}: {event.get('text')}"
            self.events.get(event.get("source", event).get("context"), []).append(text)
        assert message["type"] == "success", message
        return message["result"]


class FirefoxTab(Tab):
    def __init__(self, firefox, address, size):
        super().__init__(address)
        self._firefox, self._id = firefox, firefox.send("browsingContext.create", type="tab")["context"]
        self._send("browsingContext.setViewport", viewport={"width": size[0], "height": size[1]})
        firefox.events[self._id] = self._events
        self._send("browsingContext.navigate", url=address, wait="complete")

    def _send(self, method, **parameters):
        return self._firefox.send(method, context=self._id, **parameters)

    def _act(self, *sources):
        self._send("input.performActions", actions=sources)

    def evaluate(self, function, argument=None):
        call = f"(async () => JSON.stringify(await ({function})({json.dumps(argument)}) ?? null))()"
        outcome = self._firefox.send(
            "script.evaluate", expression=call, target={"context": self._id}, awaitPromise=True
        )
        assert outcome["type"] == "success", outcome
        return json.loads(outcome["result"]["value"])

    def point(self, at):
        self._act(_pointer("mouse", 0, [at], down=False))

    def drag(self, path):
        self._act(_pointer("mouse", 0, path))

    def touch(self, *paths):
        self._act(*(_pointer("touch", finger, path) for finger, path in enumerate(paths)))

    def wheel(self, at, down):
        turn = {"type": "scroll", "x": round(at[0]), "y": round(at[1]), "deltaX": 0, "deltaY": down}
        self._act({"type": "wheel", "id": "wheel", "actions": [turn]})

    def press(self, key):
        value = chr(0xE000 + KEYS[key]) if key in KEYS else key
        self._act({"type": "key", "id": "keys", "actions": [{"type": t, "value": value} for t in ("keyDown", "keyUp")]})

    def screenshot(self):
        return base64.b64decode(self._send("browsingContext.captureScreenshot")["data"])

    def pdf(self):
        return base64.b64decode(self._send("browsingContext.print")["data"])

    def close(self):
        self._send("browsingContext.close")


def _pointer(kind, number, path, down=True):
    first, *rest = ({"type": "pointerMove", "x": round(x), "y": round(y)} for x, y in path)
    press, release = ({"type": step, "button": 0} for step in ("pointerDown", "pointerUp"))
    actions = [first, press, *rest, release] if down else [first, *rest]
    return {"type": "pointer", "id": f"{kind}{number}", "parameters": {"pointerType": kind}, "actions": actions}


@pytest.fixture(scope="module")
def browser():
    """Chromium, as Playwright gives it."""
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        flags = ["--no-first-run", *(f"--disable-{feature}" for feature in OFFLINE)]
        yield driver.chromium.launch(executable_path=CHROMIUM, args=flags)


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    """A function that gives the light or the dark one."""
    if not FIREFOX:
        pytest.skip("Firefox is not installed")
    started = {}

    def of(dark):
        if dark not in started:
            started[dark] = Firefox(tmp_path_factory.mktemp("firefox"), dark, cleanup)
        return started[dark]

    with contextlib.ExitStack() as cleanup:
        yield of


@pytest.fixture(params=["chromium", "firefox"])
def visit(request):
    """A function that opens a file in a `Tab`, which must have had no problem when the test ends.

    Import `browser` and `firefox` beside it.
    """
    tabs = []

    def opened(path, size=DESKTOP, dark=False):
        if request.param == "chromium":
            tabs.append(ChromiumTab(request.getfixturevalue("browser"), path.as_uri(), size, dark))
        else:
            tabs.append(FirefoxTab(request.getfixturevalue("firefox")(dark), path.as_uri(), size))
        return tabs[-1]

    yield opened
    problems = []
    for tab in reversed(tabs):
        problems += tab.problems
        tab.close()
    assert problems == []
