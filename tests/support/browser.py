"""A real browser, and a Jupyter server for it to visit."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager

from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver import Keys
from selenium.webdriver.support.ui import WebDriverWait

from support import environment, eventually

_FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --disable-dev-shm-usage --no-proxy-server
    --window-size=1300,1000 --disable-smooth-scrolling --disable-extensions
    --disable-features=RenderDocument,SpareRendererForSitePerProcess"""


@contextmanager
def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    for flag in _FLAGS.split() + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    service = webdriver.ChromeService(shutil.which("chromedriver"))
    with webdriver.Chrome(options, service) as driver:
        yield driver


def as_a_phone(browser):
    size = {"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)


def in_the_dark(browser, dark=True):
    scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [scheme]})


def fits_the_window(browser):
    page = "document.documentElement"
    return browser.execute_script(f"return {page}.scrollWidth <= {page}.clientWidth")


def found(browser, selector, text=""):
    """Wait for a visible element that holds this text."""

    def look(_):
        elements = browser.find_elements("css selector", selector)
        return next((e for e in elements if e.is_displayed() and text in e.text), None)

    return WebDriverWait(browser, 120, 0.03, [WebDriverException]).until(look, f"{selector} {text}")


def click(browser, selector, text=""):
    """Click as soon as nothing covers the element."""
    waiting = WebDriverWait(browser, 120, 0.03, [WebDriverException])
    waiting.until(lambda _: found(browser, selector, text).click() or True, f"{selector} {text}")


def named(browser, label):
    return browser.find_element("css selector", f"[aria-label='{label}']")


def type_into(browser, label, text):
    """Replace the text of a field, key by key."""
    named(browser, label).send_keys(Keys.CONTROL, "a", Keys.NULL, text or Keys.DELETE)


def press(browser, text):
    browser.find_element("xpath", f"//button[.='{text}']").click()


def forecast(browser):
    """What the explorer says of each check, once it has finished its search."""
    script = """
        const done = arguments[0], part = document.querySelector(".forecast");
        const said = (li) => [li.dataset.check, {fails: li.matches(".fails"), text: li.innerText}];
        const finish = () => done([...part.querySelectorAll("li")].map(said));
        const look = () => part.ariaBusy ? setTimeout(look, 10) : finish();
        look();"""
    return dict(browser.execute_async_script(script))


def copied_code(browser):
    return browser.execute_script("return document.querySelector('.workbench .code').textContent")


@contextmanager
def jupyter(folder, runtime):
    """Serve a folder. Gives a function from a path to its address."""
    command = ["jupyter", "lab", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"]
    command += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    env = environment(JUPYTER_RUNTIME_DIR=str(runtime), JUPYTER_DATA_DIR=str(runtime / "data"))
    with subprocess.Popen(command, cwd=folder, env=env) as server:
        try:
            text = eventually(
                lambda: "".join(p.read_text() for p in runtime.glob("jpserver-*.json"))
            )
            about = json.loads(text)
            yield lambda path: f"{about['url']}{path}?token={about['token']}"
        finally:
            server.terminate()
