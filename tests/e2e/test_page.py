"""The HTML page, in headless Chromium."""

import os
import shutil

import pytest
from harness import RECORDED, SWAY, fueldbg
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service

pytestmark = pytest.mark.xdist_group("browser")

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --window-size=1400,900"""


class Page:
    def __init__(self, browser, path):
        self.browser = browser
        browser.get(path.as_uri())

    def one(self, selector):
        return self.browser.find_element("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.browser.execute_script(script, selector)

    def search(self, text):
        self.one("#search").clear()
        self.one("#search").send_keys(text)

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def instruction(self, start):
        """The first marked instruction that starts so."""
        rows = self.browser.find_elements("css selector", "#code .marked .instruction")
        return next(row for row in rows if row.text.startswith(start))

    def position(self):
        return self.texts("#file option:checked")[0], self.texts("#source mark")


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in FLAGS.split() + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.add_argument(f"--user-data-dir={tmp_path_factory.mktemp('chromium')}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield driver


@pytest.fixture
def open_page(browser, tmp_path):
    def write_and_open(*command):
        fueldbg(*command, "--html", tmp_path / "page.html")
        return Page(browser, tmp_path / "page.html")

    yield write_and_open
    assert browser.get_log("browser") == []


def test_hover_shows_the_range_and_clicks_walk_out(open_page, debug_object):
    page = open_page("show", debug_object("orders"))
    page.search("let product = amount")
    multiply = page.instruction("mul ")
    ActionChains(page.browser).move_to_element(multiply).perform()
    assert page.position() == ("src/money.sw", ["amount * parts"])
    multiply.click()
    assert page.position() == ("src/money.sw", ["scale(amount, rate, WHOLE)"])
    multiply.click()
    assert page.position() == ("src/money.sw", ["amount * parts"])


def test_library_depth_and_theme_by_keyboard(open_page, debug_object):
    page = open_page("show", debug_object("orders"))
    page.search("let product = amount")
    ActionChains(page.browser).move_to_element(page.instruction("mul ")).perform()
    paper = page.one("body").value_of_css_property("background-color")
    page.press(Keys.ESCAPE, "l", "t")
    assert page.position()[0] == "lean-std/src/ops.sw"
    assert page.one("body").value_of_css_property("background-color") != paper
    page.press(Keys.ENTER)
    assert page.position() == ("src/money.sw", ["amount * parts"])
    address = int(page.texts("#code .current .number")[0], 16)
    page.press(Keys.DOWN)
    assert int(page.texts("#code .current .number")[0], 16) == address + 4


def test_a_source_line_marks_the_instructions_of_every_copy(open_page, debug_object):
    path = debug_object("orders")
    page = open_page("show", path, "cost_of")
    page.one('#source [data-index="7"]').click()
    addresses = "".join(f"{address:#x}\n" for address in range(0, 4792, 4))
    frames = fueldbg("addr2line", "-e", path, "-is", input=addresses).stdout.splitlines()
    expected = sum(frame.split()[0] == "money.sw:8" for frame in frames)
    assert page.texts("#marked") == [f"{expected} from line 8"]


def test_search_counts_and_steps(open_page, debug_object):
    page = open_page("show", debug_object("orders"))
    page.search("LET DUE")
    assert page.texts("#matches") + page.texts("#source .current .number") == ["1 of 2", "33"]
    page.press(Keys.ENTER)
    assert page.texts("#matches") + page.texts("#source .current .number") == ["2 of 2", "35"]
    page.search("no such text")
    assert page.texts("#matches") == ["no match"]


def test_only_the_rows_in_view_are_drawn(open_page, debug_object):
    page = open_page("show", debug_object("vault", "tests"))
    page.press(Keys.END)
    assert len(page.texts("#code .row")) < 80
    assert int(page.texts("#code .current .number")[0], 16) > 15000


def test_markup_in_sources_and_paths_stays_text(open_page, tmp_path):
    sources = tmp_path / "<img src=x onerror=alert(1)>\"'"
    shutil.copytree(SWAY, sources)
    money = sources / "orders/src/money.sw"
    heading = money.read_text().splitlines()[0]
    markup = "//!</script><!--<b>/*DATA*/é".ljust(len(heading) - 1)
    money.write_text(money.read_text().replace(heading, markup))
    build = RECORDED / "orders/debug"
    inputs = ["--bytecode", build / "program.bin", "--map", build / "map.json"]
    inputs += ["--listing", build / "listing.txt", "--prefix-map", f"/home/dev/sway={sources}"]
    fueldbg("convert", *inputs, "-o", tmp_path / "x.debug")
    page = open_page("show", tmp_path / "x.debug")
    page.search("</script>")
    assert page.texts("#source .current .text") == [markup]
    assert page.texts("b, img") == []


def test_the_flame_graph_zooms_and_lines_have_heat(open_page, debug_object):
    page = open_page("profile", debug_object("orders"))
    gas = int(page.texts("#summary")[0].split()[0])
    assert page.one("#flame button").get_attribute("title").startswith(f"all: {gas:,} gas")
    page.one('#flame [title^="price_order:"]').click()
    assert page.texts("#flame button")[:3] == ["all", "main", "price_order"]
    assert "sample_order" not in page.texts("#flame button")
    assert page.position()[0] == "src/pricing.sw"
    assert page.texts('#source [data-index="90"] .hot')


def test_coverage_marks_lines(open_page, debug_object):
    page = open_page("coverage", debug_object("orders"), "--main")
    page.search("cost = cost * 2")
    assert [text.strip() for text in page.texts("#source .missed .text")] == ["cost = cost * 2;"]
    assert "if express {" in [text.strip() for text in page.texts("#source .partial .text")]


def test_a_merged_function_has_its_own_rows_at_the_shared_addresses(open_page, debug_object):
    path = debug_object("lookalikes", "release")
    page = open_page("profile", path, 100, 4)
    page.search("shakes += seen")
    address = page.texts("#code .marked .number")[0]
    assert "(or main.sw:104)" in fueldbg("addr2line", "-e", path, "-s", address).stdout
