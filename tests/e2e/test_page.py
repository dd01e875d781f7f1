"""The page's source and instructions: selection, search, links and the keyboard."""

import shutil

import pytest
from harness import RECORDED, SWAY, fueldbg
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

pytestmark = pytest.mark.xdist_group("browser")


@pytest.fixture
def page(open_page, debug_object):
    return open_page("show", debug_object("orders"))


def multiplication(page):
    page.search("let product = amount")
    return page.with_text("#code .marked .instruction", "mul ")


def test_the_selection_follows_the_mouse_until_a_click_pins_it(page):
    multiplication(page)
    page.press(Keys.ESCAPE, Keys.ESCAPE)
    page.mouse().move_to_element(page.with_text("#code .marked .instruction", "mul ")).perform()
    assert page.range() == "amount * parts"
    page.mouse().click().perform()
    pinned = page.address()
    for row in page.all("#code .current ~ .row")[:3]:
        page.mouse().move_to_element(row).perform()
    assert page.address() == pinned
    page.one("#code .current").click()
    assert page.range() == "scale(amount, rate, WHOLE)"


def test_the_chain_ends_at_the_compiled_function_and_offers_its_callers(page):
    multiplication(page).click()
    assert page.texts("#chain .frame") == ["scale money.sw:13", "share money.sw:19"]
    assert "main main.sw:34" in page.texts("#chain .caller")
    page.press(Keys.LEFT, Keys.LEFT)
    assert page.range() == "scale(amount, rate, WHOLE)"
    assert page.text("#chain .caller:focus") == "tax_on pricing.sw:62"
    page.press(Keys.ENTER)
    assert page.place() == ("src/pricing.sw", 62)
    assert page.text("#code .current .scope") == "INL32 tax_on calls share"


def test_depth_theme_and_help_by_keyboard(page):
    multiplication(page).click()
    paper = page.one("body").value_of_css_property("background-color")
    page.press("l", "t")
    assert page.place()[0] == "lean-std/src/ops.sw"
    assert page.one("body").value_of_css_property("background-color") != paper
    page.press(Keys.ENTER)
    assert page.range() == "amount * parts"
    address = page.address()
    page.press(Keys.DOWN)
    assert page.address() == address + 4
    assert page.is_in_view("#open-help")
    page.press("?")
    assert "INL04" in page.one("#help").text


def test_a_source_line_marks_the_instructions_of_every_copy(open_page, debug_object):
    path = debug_object("orders")
    page = open_page("show", path, "cost_of")
    page.one('#source [data-index="7"]').click()
    addresses = "".join(f"{address:#x}\n" for address in range(0, 4792, 4))
    frames = fueldbg("addr2line", "-e", path, "-is", input=addresses).stdout.splitlines()
    expected = sum(frame.split()[0] == "money.sw:8" for frame in frames)
    assert page.text("#marked") == f"{expected} instructions from money.sw:8, in 4 places"
    first = page.address()
    page.press("n")
    assert page.address() > first
    page.press("n", "n", "n")
    assert page.address() == first


def test_the_list_of_functions_has_the_inlined_ones(page):
    option = page.with_text("#function option", "price_order (inlined, ")
    size = option.get_attribute("textContent").split()[2]
    option.click()
    assert page.place() == ("src/pricing.sw", 86)
    assert page.text("#marked").startswith(f"{size} instructions from price_order")


def test_search_counts_steps_and_highlights(page):
    page.search("LET  DUE ")
    assert (page.text("#matches"), page.place()[1]) == ("1 of 2", 33)
    assert "".join(page.texts("#source .current mark.match")) == "let due"
    page.press(Keys.ENTER)
    assert (page.text("#matches"), page.place()[1]) == ("2 of 2", 35)
    page.search("no such (text")
    assert page.text("#matches") == "no match"


def test_search_finds_functions_addresses_and_places(page):
    for name in ["Invoice::total", "u64::divide"]:
        page.search(name)
        assert f"from {name}" in page.text("#marked")
        assert name in page.texts("#code .marked mark.match")
    for address in ["0x1a4", "0x000e64"]:
        page.search(address)
        assert page.address() == int(address, 16)
        assert page.texts("#code .current .number mark.match")
    page.search("pricing.sw:62")
    assert page.place() == ("src/pricing.sw", 62)


def test_search_starts_again_when_the_depth_changes(page):
    page.search("pub trait Multiply")
    assert page.text("#matches") == "1 at library depth"
    page.one("#depth").click()
    assert (page.text("#matches"), page.place()[0]) == ("1 of 1", "lean-std/src/ops.sw")


def test_a_highlight_to_the_right_is_scrolled_into_view(page):
    page.search("goods, 2_500")
    assert page.is_in_view("#source .current mark.match")
    assert page.is_in_view("#source .current .number")


def test_source_text_can_be_selected_and_copied(page):
    page.search("fn item(")
    page.press(Keys.ESCAPE)
    first, last = (page.one(f'#source [data-index="{index}"] .text') for index in (7, 10))
    at_start = -first.size["width"] // 2 + 2
    drag = page.mouse().move_to_element_with_offset(first, at_start, 0).click_and_hold()
    drag.move_to_element_with_offset(last, last.size["width"] // 2 + 30, 0).release().perform()
    watch = 'addEventListener("copy", (e) => { window.copied = e.clipboardData.getData("text") })'
    page.browser.execute_script(watch)
    page.mouse().key_down(Keys.CONTROL).send_keys("c").key_up(Keys.CONTROL).perform()
    lines = (SWAY / "orders/src/main.sw").read_text().splitlines()[7:11]
    assert page.browser.execute_script("return window.copied") == "\n".join(lines)
    assert page.place() == ("src/main.sw", 10)


def test_back_and_links_bring_the_whole_view(page):
    def shown():
        depth = page.one("#depth").is_selected()
        return page.place(), page.range(), page.address(), page.text("#marked"), depth

    multiplication(page).click()
    before, link = shown(), page.browser.current_url
    page.one("#depth").click()
    Select(page.one("#file")).select_by_visible_text("src/pricing.sw")
    page.browser.execute_script("history.go(-2)")
    page.wait(lambda: not page.one("#depth").is_selected())
    assert shown() == before
    page.visit(link)
    assert shown() == before


@pytest.mark.parametrize(
    "fragment",
    [
        "view=run&run=9",
        "source=gone.sw:3&at=0x3&program=x&frame=7",
        "source=src/main.sw:999&mark=%",
    ],
)
def test_a_link_to_what_the_page_lacks_still_opens_it(page, fragment):
    page.visit(f"{page.browser.current_url.partition('#')[0]}#{fragment}")
    assert page.texts("#source .row") and page.texts("#code .row")


def test_only_the_rows_in_view_are_drawn(open_page, debug_object):
    page = open_page("show", debug_object("vault", "tests"))
    page.press(Keys.END)
    assert len(page.texts("#code .row")) < 80
    assert page.address() > 15000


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
    assert page.text("#source .current .text") == markup
    assert page.texts("b, img") == []


def test_a_merged_function_has_its_own_rows_at_the_shared_addresses(open_page, debug_object):
    path = debug_object("lookalikes", "release")
    page = open_page("profile", path, 100, 4)
    page.search("shakes += seen")
    address = hex(page.address())
    assert "(or main.sw:104)" in fueldbg("addr2line", "-e", path, "-s", address).stdout
