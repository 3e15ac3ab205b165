from itertools import count

import pytest

from support.browser import chromium


@pytest.fixture(scope="session")
def one_browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def opened(one_browser, tmp_path):
    """Opens a page as on a first visit, with all of it unfolded. No script of it may fail."""
    numbers = count()

    def open_page(page):
        path = tmp_path / f"{next(numbers)}.html"
        path.write_text(page, "utf-8")
        one_browser.get(path.as_uri())
        one_browser.execute_script(
            "localStorage.clear();"
            "for (const details of document.querySelectorAll('details')) details.open = true"
        )
        return one_browser

    yield open_page
    one_browser.execute_script("localStorage.clear()")
    one_browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    one_browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": []})
    assert not one_browser.get_log("browser")
