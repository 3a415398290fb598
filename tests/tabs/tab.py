"""What a test can do with a tab, in any browser."""

import json
import time

from tests.browser import PATIENCE

DESKTOP, PORTRAIT, LANDSCAPE = (1280, 800), (390, 664), (667, 320)


class Tab:
    """A subclass adds `open`, `reload`, `go`, `follow`, `evaluate`, `screenshot` and the inputs."""

    def __init__(self):
        self.faults = []

    def settle(self):
        """An action shows in the next frame, and a canvas gets its size just after that one."""
        frame = "new Promise(requestAnimationFrame)"
        self.evaluate(f"{frame}.then(() => {frame})")

    def wait_for(self, condition):
        deadline = time.monotonic() + PATIENCE / 1000
        while not self.evaluate(f"Boolean({condition})"):
            assert not self.faults
            assert time.monotonic() < deadline, condition
            time.sleep(0.05)
        self.settle()

    def each(self, selector, expression="textContent"):
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.evaluate(f"{found}.map(node => node.{expression})")

    def first(self, selector, expression="textContent"):
        return self.evaluate(f"document.querySelector({json.dumps(selector)}).{expression}")

    def box(self, selector):
        return self.first(selector, "getBoundingClientRect().toJSON()")

    def point(self, selector, across=0.5, down=0.5):
        """A point on the element, which is first scrolled into view."""
        self.first(selector, "scrollIntoView({block: 'nearest'})")
        self.settle()
        box = self.box(selector)
        return box["x"] + across * box["width"], box["y"] + down * box["height"]

    def tap(self, target):
        self.touch([self.point(target) if isinstance(target, str) else target])

    def click(self, target):
        self.drag([self.point(target) if isinstance(target, str) else target])

    def touch(self, *paths):
        """Each path is one finger's points, from landing to lifting."""
        self._touch(paths)
        self.settle()

    def drag(self, path):
        self._drag(path)
        self.settle()

    def press(self, *chords):
        for chord in chords:
            self._press(chord)
        self.settle()


def stroke(start, across, down, steps=4):
    return [(start[0] + across * n / steps, start[1] + down * n / steps) for n in range(steps + 1)]
