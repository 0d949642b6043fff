import shutil

import pytest


@pytest.fixture(scope="module")
def browser(need):
    """Headless Chromium or Chrome from the PATH."""
    found = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
    need(found, "Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=["--disable-quic"])
