"""The browser of the dashboard's tests."""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, expect, sync_playwright

# Only ever reached by a failure: no test depends on how long something takes.
PATIENCE_MS = 120_000

CHROMIUM_NAMES = ["chromium", "chromium-browser", "google-chrome"]
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-quic",
    "--no-first-run",
    "--disable-component-update",
    "--disable-sync",
]


def chromium_on_path() -> str | None:
    """Passes over one that cannot start, such as Ubuntu's pointer to a missing snap."""
    for path in filter(None, map(shutil.which, CHROMIUM_NAMES)):
        if subprocess.run([path, "--version"], capture_output=True).returncode == 0:
            return path
    return None


@contextmanager
def chromium() -> Iterator[Browser]:
    """The Chromium on PATH, else the one that `make test` had Playwright install."""
    on_path = chromium_on_path()
    expect.set_options(timeout=PATIENCE_MS)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=on_path, args=CHROMIUM_FLAGS) as browser,
    ):
        yield browser
