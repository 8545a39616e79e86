"""Headless Chromium, for the tests and the benchmark that open pages."""
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
         "--disable-background-networking", "--disable-component-update", "--disable-sync",
         "--window-size=1400,1200"]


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
