"""Headless Chromium on our pages. With GECKODRIVER naming that program, it is Firefox."""

import os
import shutil

import pytest
from harness import TIMEOUT, fueldbg
from selenium import webdriver
from selenium.webdriver import ActionChains, chrome, firefox
from selenium.webdriver.support.wait import WebDriverWait

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync"""
GECKODRIVER = os.environ.get("GECKODRIVER")
CLIPPED = """const [box, pane] = [arguments[0], arguments[0].closest(".list, #report, header")]
    .map((element) => element.getBoundingClientRect());
    return box.top < pane.top || box.bottom > Math.min(pane.bottom, innerHeight) ||
        box.left < pane.left || box.right > Math.min(pane.right, innerWidth) || !box.width"""


class Page:
    def __init__(self, browser, path):
        self.browser = browser
        self.visit(path.as_uri())

    def visit(self, url):
        self.browser.get("about:blank")
        self.browser.get(url)

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def one(self, selector):
        return self.browser.find_element("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.browser.execute_script(script, selector)

    def text(self, selector):
        [text] = self.texts(selector)
        return text

    def with_text(self, selector, start):
        """The first such element whose text starts so."""
        starts = [text.startswith(start) for text in self.texts(selector)]
        return self.all(selector)[starts.index(True)]

    def table(self, title):
        script = """return [...arguments[0].parentNode.querySelectorAll("tbody tr")]
            .map((row) => [...row.cells].map((cell) => cell.textContent))"""
        return self.browser.execute_script(script, self.with_text("h2", title))

    def is_in_view(self, selector):
        return not self.browser.execute_script(CLIPPED, self.one(selector))

    def search(self, text):
        self.press("/", text) if not self.all("#search:focus") else self.retype(text)

    def retype(self, text):
        self.browser.execute_script("document.activeElement.select()")
        self.press(text)

    def mouse(self):
        return ActionChains(self.browser, duration=0)

    def press(self, *keys):
        self.mouse().send_keys(*keys).perform()

    def wait(self, condition):
        WebDriverWait(self.browser, TIMEOUT, poll_frequency=0.02).until(lambda _: condition())

    def place(self):
        """The file and the selected line."""
        return self.text("#file option:checked"), int(self.text("#source .current .number"))

    def range(self):
        return "".join(self.texts("#source mark.range"))

    def address(self):
        return int(self.text("#code .current .number"), 16)


def start_chromium(profile):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in FLAGS.split() + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.add_argument(f"--user-data-dir={profile}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(
        service=chrome.service.Service(shutil.which("chromedriver")), options=options
    )


def start_firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr")
    options.add_argument("-headless")
    service = firefox.service.Service(GECKODRIVER, log_path=os.devnull)
    return webdriver.Firefox(service=service, options=options)


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    profile = tmp_path_factory.mktemp("chromium")
    with start_firefox() if GECKODRIVER else start_chromium(profile) as driver:
        driver.set_window_size(1366, 820)
        yield driver


@pytest.fixture
def open_page(browser, tmp_path):
    def write_and_open(*command, **options):
        fueldbg(*command, "--html", tmp_path / "page.html", **options)
        return Page(browser, tmp_path / "page.html")

    yield write_and_open
    # Firefox's driver gives no log.
    log = [] if GECKODRIVER else browser.get_log("browser")
    assert not log, log
