"""The pages of a profile and of coverage."""

import json

import pytest
from harness import fueldbg
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

pytestmark = pytest.mark.xdist_group("browser")


def widest_box(page):
    return page.text('#flame [tabindex="0"] .name')


def test_a_profile_opens_on_the_costliest_functions_and_lines(open_page, debug_object):
    path = debug_object("orders")
    page = open_page("profile", path)
    printed = fueldbg("profile", path).stdout.splitlines()[4].split()
    own, share, total, total_share = printed[:4]
    assert page.table("Costliest functions")[0] == [
        f"{int(own):,}{share}",
        f"{int(total):,}{total_share}",
        "price_order pricing.sw:86",
    ]
    page.with_text("th button", "Total gas").click()
    assert page.table("Costliest functions")[0][2] == "main main.sw:29"
    page.with_text("td .link", "pricing.sw:90").click()
    assert page.place() == ("src/pricing.sw", 90)
    assert page.texts("#source .headings .cell") == ["Line", "Total", "Self"]
    assert page.texts("#source .current .hot")


def test_the_table_of_methods_leads_to_each_and_can_be_searched(open_page, sway):
    page = open_page("profile", sway / "vault")
    [first, *_] = json.loads(fueldbg("profile", sway / "vault", "--json").stdout.splitlines()[-1])[
        "methods"
    ]
    figures = [f"{first[key]:,}" for key in ("total", "calls", "failed", "least", "median", "most")]
    assert page.table("Costliest contract methods")[0] == [*figures, "vault::deposit"]
    page.with_text("td .link", "vault::withdraw").click()
    assert "fn withdraw(" in page.text("#source .current .text")
    for printed in ["vault::totals", "<vault entry>"]:
        page.search(printed)
        assert page.texts("#report mark.match") == [printed]
        assert page.is_in_view("#report mark.match")


def test_the_flame_graph_zooms_in_and_out_and_keeps_its_zoom(open_page, debug_object):
    page = open_page("profile", debug_object("orders"))
    page.press("2")
    gas = page.text("#headline").split()[0]
    assert page.one("#flame button").text.split() == ["all", gas, "(100.0%)"]
    page.one('#flame [title^="price_order:"]').click()
    assert "sample_order" not in page.texts("#flame .name")
    assert page.place() == ("src/pricing.sw", 86)
    assert "instructions from price_order" in page.text("#marked")
    assert page.text("#code .current.marked .scope") == "INL04 price_order"
    page.press("l")
    assert page.texts("#flame .outer .name") == ["main", "__entry", "all"]
    assert widest_box(page) == "price_order"
    page.press(Keys.DOWN, Keys.ENTER)
    assert widest_box(page) == "VecIter<T>::next"
    page.press("l")
    assert widest_box(page) == "price_order"
    page.one("#zoom-out").click()
    assert widest_box(page) == "main"
    page.one("#zoom-all").click()
    assert widest_box(page) == "all"


def test_long_figures_keep_their_columns(open_page, sway):
    page = open_page("profile", sway / "crunch", "--name", "checksum_matches")
    page.press("2")
    assert len(page.text("#headline").split()[0]) >= len("10,000,000")
    lefts = """return [...document.querySelectorAll(arguments[0])]
        .map((cell) => Math.round(cell.getBoundingClientRect().left))"""
    for column in ["#source .text", "#code .instruction"]:
        assert len(set(page.browser.execute_script(lefts, column))) == 1


def test_coverage_names_each_miss_and_goes_through_them(open_page, debug_object):
    page = open_page("coverage", debug_object("orders"), "--main")
    assert page.table("Files")[0][:2] == ["src/pricing.sw", "36 of 3797.2%"]
    misses = [row[:2] for row in page.table("Misses")]
    assert misses[1:3] == [["pricing.sw:79", "`express` never true"], ["pricing.sw:80", "not run"]]
    visited = []
    for _ in misses:
        page.press("m")
        assert page.is_in_view("#source .current .number")
        visited.append("{}:{}".format(*page.place()).removeprefix("src/"))
    assert visited == [place for place, _ in misses]
    assert page.text("#line-note").endswith("`left < right` true 10×, false 0×")


def test_a_selected_line_keeps_its_colour(open_page, debug_object):
    page = open_page("coverage", debug_object("orders"), "--main")
    page.search("if express")
    unselected = page.one("#source .missed").value_of_css_property("background-color")
    page.press(Keys.ESCAPE, Keys.DOWN)
    assert page.one("#source .current").value_of_css_property("background-color") == unselected


def test_coverage_names_the_functions_that_were_never_entered(open_page, sway):
    page = open_page("coverage", sway / "orders", "--name", "shipping_is_capped")
    assert ["price_order", "pricing.sw:86"] in page.table("Functions never entered")
    page.with_text("td .link", "price_order").click()
    assert page.place() == ("src/pricing.sw", 86)
    assert page.text("#line-note") == "Line 86 never ran"


def test_a_change_of_program_leaves_no_stale_status(open_page, sway):
    page = open_page("coverage", sway / "vault")
    page.search("fn deposit")
    assert page.text("#marked")
    programs = Select(page.one("#program"))
    next(option for option in programs.options if not option.is_selected()).click()
    assert page.text("#marked") == ""
    assert " of " not in page.text("#matches")
