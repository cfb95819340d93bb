"""The report, in a real browser."""

import os
import shutil

import pytest
from helpers import assert_one_line
from plyfile import PlyData
from selenium import webdriver

from synmotor.cli import main
from synmotor.dataset import generate, write_report

OFFLINE = "background-networking component-update sync quic gpu"


@pytest.fixture(scope="module")
def browser():
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("chromium or chromedriver is not installed")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    flags = ["--headless", "--no-first-run", *(f"--disable-{name}" for name in OFFLINE.split())]
    for flag in flags + ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        browser.set_window_size(1280, 1000)
        yield browser


def test_the_page(browser, small_copy):
    folder = small_copy.rename(small_copy.with_name('<img src=x onerror="document.title=1"> $name'))
    assert main(["report", str(folder)]) == 0
    browser.get((folder / "report.html").as_uri())
    assert browser.title == browser.find_element("tag name", "h1").text == folder.name
    assert (
        browser.execute_script("return [...document.images].map(i => i.naturalWidth > 15)")
        == [True] * 10
    )
    assert len(browser.find_elements("class name", "histogram")) == 30
    covers = sum((PlyData.read(p)["vertex"]["label"] == 1).sum() for p in folder.rglob("crop.ply"))
    assert f"cover {covers:,}" in browser.find_element("tag name", "table").text

    canvas, pictures = browser.find_element("tag name", "canvas"), set()
    for act in (
        lambda: None,
        webdriver.ActionChains(browser).drag_and_drop_by_offset(canvas, 90, 30).perform,
        lambda: canvas.send_keys(webdriver.Keys.ARROW_LEFT),
        browser.find_elements("tag name", "option")[2].click,
    ):
        act()
        pictures.add(browser.execute_script("return arguments[0].toDataURL()", canvas))
    assert len(pictures) == 4 and min(map(len, pictures)) > 20_000
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


def test_a_set_without_scans(browser, tmp_path):
    generate(tmp_path, 2, outputs=["meshes"])
    browser.get(write_report(tmp_path).as_uri())
    assert not browser.find_element("tag name", "canvas").is_displayed()
    assert browser.get_log("browser") == []


def test_only_a_report_is_replaced(small_copy, capsys):
    assert write_report(small_copy) == write_report(small_copy)
    (small_copy / "report.html").write_text("mine")
    assert_one_line(main(["report", str(small_copy)]), capsys.readouterr().err, "no report")
    assert (small_copy / "report.html").read_text() == "mine"
