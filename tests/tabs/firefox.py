"""Playwright cannot drive a distribution's Firefox, so this speaks WebDriver BiDi to it.

Firefox gives the touches to the page, but does not itself scroll with them.
"""

import json
import os
import re
import shutil
import subprocess
import time
from base64 import b64decode
from contextlib import contextmanager

import pytest
from websockets.sync.client import connect

from tests.browser import PATIENCE
from tests.tabs.tab import DESKTOP, Tab

FIREFOX_PREFERENCES = {
    "dom.w3c_touch_events.enabled": 1,
    "dom.ipc.processPrelaunch.enabled": False,
    # Remote control turns off updates and telemetry, and these turn off the rest of the network.
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}
WEBDRIVER_KEYS = {
    "Tab": "\ue004",
    "Enter": "\ue006",
    "Shift": "\ue008",
    "Escape": "\ue00c",
    "Space": " ",
    "End": "\ue010",
    "Home": "\ue011",
    "ArrowLeft": "\ue012",
    "ArrowRight": "\ue014",
    "ArrowDown": "\ue015",
}


class FirefoxTab(Tab):
    def __init__(self, socket):
        super().__init__()
        self._socket, self._context = socket, None
        self._send("session.new", capabilities={})
        self._send("session.subscribe", events=["log.entryAdded"])

    def open(self, address, size=DESKTOP):
        if self._context:
            self._ask("close")
        self._context = self._send("browsingContext.create", type="tab")["context"]
        viewport = {"width": size[0], "height": size[1]}
        self._ask("setViewport", viewport=viewport, devicePixelRatio=1 if size == DESKTOP else 2)
        self._ask("navigate", url=address, wait="complete")

    def reload(self):
        self._ask("reload", wait="complete")

    def go(self, steps):
        with self._leaving():
            self._ask("traverseHistory", delta=steps)

    def follow(self, link):
        self.first(link, "focus()")
        with self._leaving():
            self._press("Enter")

    def evaluate(self, script):
        reply = self._send(
            "script.evaluate",
            expression=f"Promise.resolve({script}).then(value => JSON.stringify(value ?? null))",
            target={"context": self._context},
            awaitPromise=True,
        )
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def screenshot(self):
        return b64decode(self._ask("captureScreenshot")["data"])

    def _press(self, chord):
        keys = [WEBDRIVER_KEYS.get(key, key) for key in re.split(r"(?<=.)\+", chord)]
        actions = [{"type": "keyDown", "value": key} for key in keys]
        actions += [{"type": "keyUp", "value": key} for key in reversed(keys)]
        self._perform([{"type": "key", "id": "keyboard", "actions": actions}])

    def _drag(self, path):
        self._perform([_pointer("mouse", 0, path)])

    def _touch(self, paths):
        self._perform([_pointer("touch", number, path) for number, path in enumerate(paths)])

    @contextmanager
    def _leaving(self):
        def address():
            return self._send("browsingContext.getTree", root=self._context)["contexts"][0]["url"]

        before = address().partition("#")[0]
        yield
        while address().partition("#")[0] == before:
            time.sleep(0.05)

    def _perform(self, sources):
        self._send("input.performActions", context=self._context, actions=sources)

    def _ask(self, command, **params):
        return self._send(f"browsingContext.{command}", context=self._context, **params)

    def _send(self, method, **params):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (reply := json.loads(self._socket.recv(PATIENCE / 1000)))["type"] == "event":
            if reply["params"]["level"] == "error":
                self.faults.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]


def _pointer(kind, number, path):
    first, *moves = ({"type": "pointerMove", "x": round(x), "y": round(y)} for x, y in path)
    down, up = ({"type": action, "button": 0} for action in ("pointerDown", "pointerUp"))
    source = {"type": "pointer", "id": f"{kind} {number}", "parameters": {"pointerType": kind}}
    return {**source, "actions": [first, down, *moves, up]}


@contextmanager
def started(profile):
    """Start Firefox, and yield its BiDi socket."""
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    program or pytest.skip("firefox is not installed")
    lines = [f'user_pref("{name}", {json.dumps(to)});' for name, to in FIREFOX_PREFERENCES.items()]
    (profile / "user.js").write_text("\n".join(lines))
    command = [program, "--headless", "--remote-debugging-port=0", "--profile", profile]
    variables = os.environ | {"MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1", "HOME": str(profile)}
    output = profile / "output.txt"
    with (
        output.open("w") as file,
        subprocess.Popen(command, stdout=file, stderr=file, env=variables) as process,
    ):
        try:
            while not (found := re.search(r"BiDi listening on (\S+)\n", output.read_text())):
                assert process.poll() is None, output.read_text()
                time.sleep(0.05)
            with connect(f"{found[1]}/session", proxy=None, max_size=None) as socket:
                yield socket
        finally:
            process.terminate()
