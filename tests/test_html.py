"""The HTML page, clicked through in Chromium; and speedscope's own page with our export in it."""
import re

import pytest
from browser import chromium
from captures import build_of, capture
from harness import BUILD, report
from known_profile import (HOSTILE_MARK, HOSTILE_TASK, MARKUP, PUNCTUATION, KnownProfile,
                           build_known_profile)
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    return build_known_profile(tmp_path_factory.mktemp("known"))


@pytest.fixture(scope="module")
def browser():
    with chromium() as driver:
        yield driver


class Page:
    def __init__(self, driver, path):
        self.driver = driver
        driver.get(path.as_uri())

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def each(self, selector, expression):
        return self.driver.execute_script(
            f"return [...document.querySelectorAll(arguments[0])].map((it) => {expression})",
            selector)

    def click(self, selector, text):
        self.each(selector, "it")[self.each(selector, "it.textContent").index(text)].click()

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def rows(self, table):
        return self.each(f"{table} tbody tr", "[...it.cells].map((cell) => "
                         "(cell.querySelector('button') ?? cell).textContent)")

    def self_counts(self):
        return {row[0]: int(row[1].replace(",", "")) for row in self.rows("#functions")
                if row[1] != "0"}

    def box_widths(self):
        return dict(self.each("#flame button", "[it.title, parseFloat(it.style.width)]"))


def check_the_page(page, known):
    expected = [[row["name"], f"{row['self']:,}", f"{row['self_percent']:.2f}%",
                 f"{row['low']:.2f} – {row['high']:.2f}", f"{row['total_percent']:.2f}%"]
                for row in report(*known)["rows"] if row["self"]]
    assert sorted(row[:5] for row in page.rows("#functions") if row[2]) == sorted(expected)
    assert re.search(r"RATE\s+1,000 Hz.*TAKEN\s+2,000.*35 cut", page.find("#account").text, re.S)
    assert page.box_widths()["helper (other.c) (130 samples, 6.50%)"] == 6.5
    assert ["15.00%", "main.c:11", "return n + 1; /* <b>bold</b> & </script> */"] in page.rows(
        "#lines")


def check_that_names_are_text(page):
    assert {MARKUP, PUNCTUATION} <= set(page.each("#flame button", "it.textContent"))
    assert {HOSTILE_TASK, HOSTILE_MARK} <= set(page.each(".legend button", "it.textContent"))
    assert page.each("img, b, [src], [href]", "it.outerHTML") == []


def check_sorting(page):
    page.click("th button", "Total")
    totals = [float(row[4][:-1]) for row in page.rows("#functions")]
    assert totals == sorted(totals, reverse=True) and totals[1] == 21.75
    page.click("th button", "Total")
    assert [float(row[4][:-1]) for row in page.rows("#functions")] == sorted(totals)
    page.click("th button", "Function")
    names = [row[0] for row in page.rows("#functions") if row[0].isalpha()]
    assert names == sorted(names)


def check_zoom_and_source(page):
    page.click("#flame button", "from_other_file")
    assert page.box_widths()["helper (other.c) (130 samples, 6.50%)"] == 100
    assert len(page.box_widths()) == 4
    page.click("#flame button", "all")
    assert len(page.box_widths()) > 10
    page.click("#functions td button", "inlined")
    assert ["5.00%", "main.c:6", "    return n * 7;"] in page.rows("#lines")
    assert ["", "main.c:5", "{"] in page.rows("#lines")
    page.find("#invert").click()
    assert page.box_widths()["helper (main.c) (335 samples, 16.75%)"] == 16.75
    page.find("#invert").click()


def check_search(page):
    page.press("/", "HELPER")
    assert page.find("#matches").text == "Matches: 465 samples, 23.25%"
    assert set(page.self_counts()) == {"helper (main.c)", "helper (other.c)"}
    assert len(page.each("#flame .match", "1")) == 3
    page.press(Keys.ESCAPE, "/^(recurse|outer)$/")
    assert page.find("#matches").text == "Matches: 565 samples, 28.25%"
    page.press(Keys.ESCAPE, "/(/")
    assert page.rows("#functions") == []
    page.find("#reset").click()


def check_the_timeline(page, known):
    assert page.each(".lane > :first-child", "it.textContent") == [
        "Functions", "Marks", "Tasks", "Mode", "CPU 0", "CPU 1"]
    for selector, name, options in [(".legend button", HOSTILE_TASK, ["--task", "2"]),
                                    (".legend button", "start", ["--mark", "start"]),
                                    (".legend button", "kernel", ["--kernel"]),
                                    (".lane > span button", "CPU 0", ["--cpu", "0"])]:
        page.click(selector, name)
        assert page.self_counts() == known.counts("self", *options)
        page.click(selector, name)

    lane = page.find(".lane canvas")
    width = lane.size["width"]
    ActionChains(page.driver, duration=0).move_to_element_with_offset(
        lane, int(-0.45 * width), 0).click_and_hold().move_by_offset(
        int(0.2 * width), 0).release().perform()
    assert page.self_counts() == pytest.approx({"main": 200, "helper (main.c)": 200}, abs=3)
    page.find("#reset").click()


def check_the_keyboard(page, known):
    page.find("#theme").send_keys(Keys.TAB, Keys.TAB)
    page.press(*[Keys.ARROW_LEFT] * 25)
    assert page.find("#selection").text == "1,000 of 2,000 samples · 0 s to 0.5 s"
    assert page.self_counts() == {"main": 500, **known.counts("self", "--mark", "start")}

    page.find("#invert").send_keys(Keys.TAB)
    page.press(Keys.ARROW_UP, Keys.ARROW_UP, Keys.ARROW_RIGHT)
    assert page.find("#detail").text.startswith("outer (100 samples, 10.00%) · 95% interval")
    page.press(Keys.ENTER)
    assert page.box_widths()["inlined (100 samples, 10.00%)"] == 100
    page.press(Keys.ESCAPE)
    assert page.find("#selection").text == "2,000 samples"


def check_dark_mode(page):
    def brightness():
        return int(re.search(r"\d+", page.find("body").value_of_css_property("background"))[0])

    assert brightness() > 200
    page.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
        "features": [{"name": "prefers-color-scheme", "value": "dark"}]})
    WebDriverWait(page.driver, 60, 0.05).until(lambda _: brightness() < 50)
    page.press("d")
    assert brightness() > 200


def check_degenerate_pages(browser, known, folder):
    (folder / "empty").write_text(capture([], build=build_of(known.program)))
    page = Page(browser, KnownProfile(known.program, folder / "empty").export("html", folder))
    assert page.find("#selection").text == "0 samples" and page.find("#warnings").text

    (folder / "histogram").write_text("0x00100100 200000\n")
    page = Page(browser, KnownProfile(known.program, folder / "histogram").export("html", folder))
    assert list(page.self_counts().values()) == [200000]
    assert not page.find("#timeline").is_displayed()


def test_the_page(browser, known, tmp_path):
    """One test, so that parallel runs do not each start a browser."""
    page = Page(browser, known.export("html", tmp_path))
    check_the_page(page, known)
    check_that_names_are_text(page)
    check_sorting(page)
    check_zoom_and_source(page)
    check_search(page)
    check_the_timeline(page, known)
    check_the_keyboard(page, known)
    check_dark_mode(page)
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
    check_degenerate_pages(browser, known, tmp_path)
    assert browser.get_log("browser") == []


def test_speedscope_page(browser, known, tmp_path):
    page = Page(browser, BUILD / "tests/speedscope/index.html")
    wait = WebDriverWait(browser, 60, 0.1)
    wait.until(lambda _: page.find("input[type=file]")).send_keys(
        str(known.export("speedscope", tmp_path, "--cpu", "0")))
    wait.until(lambda _: "Sandwich" in page.find("body").text)
    page.press("3")
    rows = wait.until(lambda _: [row for row in page.each(
        "tr", "[...it.querySelectorAll('td')].map((cell) => cell.textContent)") if row])
    shown = {name: int(own.split()[0].replace(",", "")) for _, own, name in rows}
    assert {name: own for name, own in shown.items() if own} == known.counts("self", "--cpu", "0")
