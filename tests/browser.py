"""Headless Chromium and Firefox, for the tests and the benchmark that open pages."""
import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.remote.file_detector import UselessFileDetector

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
         "--disable-background-networking", "--disable-component-update", "--disable-sync",
         "--window-size=1400,1200"]
# Port 0 is any that is free.
PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True, "network.proxy.type": 0,
               "dom.ipc.processPrelaunch.enabled": False, "fission.autostart": False}
MARIONETTE_COMMANDS = {
    "newSession": "WebDriver:NewSession",
    "get": "WebDriver:Navigate",
    "getCurrentUrl": "WebDriver:GetCurrentURL",
    "goBack": "WebDriver:Back",
    "goForward": "WebDriver:Forward",
    "refresh": "WebDriver:Refresh",
    "findElement": "WebDriver:FindElement",
    "clickElement": "WebDriver:ElementClick",
    "sendKeysToElement": "WebDriver:ElementSendKeys",
    "getElementText": "WebDriver:GetElementText",
    "getElementRect": "WebDriver:GetElementRect",
    "getElementValueOfCssProperty": "WebDriver:GetElementCSSValue",
    "w3cExecuteScript": "WebDriver:ExecuteScript",
    "w3cExecuteScriptAsync": "WebDriver:ExecuteAsyncScript",
    "actions": "WebDriver:PerformActions",
    "setWindowRect": "WebDriver:SetWindowRect",
    "screenshot": "WebDriver:TakeScreenshot",
}


def find(program: str, package: str) -> str:
    path = shutil.which(program)
    if not path:
        raise FileNotFoundError(f"{program} is missing; it is in the Debian package {package}")
    return path


@contextmanager
def chromium() -> Iterator[webdriver.Chrome]:
    options = webdriver.ChromeOptions()
    options.binary_location = find("chromium", "chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        # Chromium will not start as root with its sandbox on.
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        for flag in [*FLAGS, *as_root, f"--user-data-dir={folder}"]:
            options.add_argument(flag)
        driver = webdriver.Chrome(service=Service(find("chromedriver", "chromium-driver")),
                                  options=options)
        try:
            yield driver
        finally:
            driver.quit()


class Marionette:
    """Stands in for geckodriver, which Debian 12 lacks. Firefox's own protocol has the same
    commands, as JSON over a loopback socket."""

    def __init__(self, port: int) -> None:
        self.stream = socket.create_connection(("127.0.0.1", port), timeout=120).makefile("rwb")
        self.receive()  # its greeting

    def receive(self) -> Any:
        digits = b""
        while (byte := self.stream.read(1)) != b":":
            if not byte:
                raise ConnectionError("Firefox has gone")
            digits += byte
        return json.loads(self.stream.read(int(digits)))

    def execute(self, command: str, parameters: dict[str, Any]) -> dict[str, Any]:
        given = {} if command == "newSession" else parameters
        message = json.dumps([0, 1, MARIONETTE_COMMANDS[command], given]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        if error:
            raise RuntimeError(f"{command}: {error['error']}: {error['message']}")
        return {"value": result.get("value", result)}


def wait_for_port(folder: Path, process: "subprocess.Popen[bytes]") -> int:
    path, deadline = folder / "MarionetteActivePort", time.monotonic() + 120
    while not (path.exists() and path.read_text()):
        if process.poll() is not None or time.monotonic() > deadline:
            raise RuntimeError("Firefox did not start")
        time.sleep(0.05)
    return int(path.read_text())


@contextmanager
def firefox() -> Iterator[webdriver.Remote]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        Path(folder, "user.js").write_text("".join(
            f'user_pref("{name}", {json.dumps(value)});\n' for name, value in PREFERENCES.items()))
        command = [find("firefox-esr", "firefox-esr"), "--headless", "--marionette", "--no-remote",
                   "--profile", folder]
        with subprocess.Popen(command, env={**os.environ, "HOME": folder},
                              stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            try:
                connection: Any = Marionette(wait_for_port(Path(folder), process))
                driver = webdriver.Remote(connection, options=webdriver.FirefoxOptions(),
                                          file_detector=UselessFileDetector())
                driver.set_window_size(1400, 1200)
                yield driver
            finally:
                process.terminate()
