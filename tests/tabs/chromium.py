"""Playwright has no swipe or pinch, so touches go through the DevTools protocol."""

import time

from tests.browser import PATIENCE
from tests.tabs.tab import DESKTOP, Tab

REST = 150  # milliseconds; a finger that rests before it lifts starts no fling


class ChromiumTab(Tab):
    def __init__(self, browser):
        super().__init__()
        self._browser, self._page = browser, None

    def open(self, address, size=DESKTOP):
        if self._page:
            self._page.close()
        self._page = page = self._browser.new_page(
            viewport={"width": size[0], "height": size[1]},
            has_touch=size != DESKTOP,
            is_mobile=size != DESKTOP,
            device_scale_factor=1 if size == DESKTOP else 2,
        )
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", self.faults.append)
        page.on("console", lambda said: said.type == "error" and self.faults.append(said.text))
        self._devtools = page.context.new_cdp_session(page)
        page.goto(address)

    def reload(self):
        self._page.reload()

    def go(self, steps):
        (self._page.go_forward if steps > 0 else self._page.go_back)()

    def follow(self, link):
        with self._page.expect_navigation():
            self._page.locator(link).first.press("Enter")

    def evaluate(self, script):
        return self._page.evaluate(script)

    def screenshot(self):
        return self._page.screenshot()

    def _press(self, chord):
        self._page.keyboard.press(chord)

    def _drag(self, path):
        mouse = self._page.mouse
        mouse.move(*path[0])
        mouse.down()
        for point in path[1:]:
            mouse.move(*point)
        mouse.up()

    def _touch(self, paths):
        for step, places in enumerate(zip(*paths, strict=True)):
            fingers = [{"id": n, "x": x, "y": y} for n, (x, y) in enumerate(places)]
            self._send_touch("touchMove" if step else "touchStart", fingers)
        time.sleep(REST / 1000 * (step > 0))
        self._send_touch("touchEnd", [])

    def _send_touch(self, kind, fingers):
        self._devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
