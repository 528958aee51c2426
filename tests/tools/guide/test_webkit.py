"""The guide in WebKit, the engine of every browser on an iPhone."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from dataclasses import replace

import pytest
from selenium import webdriver
from selenium.common.exceptions import TimeoutException
from selenium.webdriver.support.wait import WebDriverWait

from tests.support.guide import AXE, AXE_FINDINGS, OVERFLOW, Host, hosting
from tools.guide.site import site_files

PATIENCE_S = 30
pytestmark = pytest.mark.filterwarnings("ignore:setting remote_server_addr")


@pytest.fixture(scope="module")
def display(require):
    require(shutil.which("WebKitWebDriver") and shutil.which("Xvfb"), "webkit2gtk-driver and xvfb")
    with subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-nolisten", "tcp"], stdout=subprocess.PIPE, text=True
    ) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


class Phone:
    def __init__(self, driver, url):
        self.driver, self.url = driver, url

    def value(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def wait_for(self, selector):
        try:
            WebDriverWait(self.driver, PATIENCE_S, 0.05).until(
                lambda driver: driver.find_elements("css selector", selector)
            )
        except TimeoutException:
            page = self.value("[location.href, {...document.body.dataset}, document.body.innerText]")
            pytest.fail(f"No {selector} in {page}")

    def press(self, selector):
        self.wait_for(selector)
        element = self.driver.find_element("css selector", selector)
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        element.click()

    def touch_tag(self, number):
        self.driver.get(f"{self.url}#{number}")
        self.wait_for(f'.item:has(#here[data-number="{number}"]) #next li')

    def stops(self):
        self.press("[data-view=visit]")
        self.wait_for("#stops")
        return self.value("[...document.querySelectorAll('#stops > li')].map(row => row.dataset.item)")


@contextmanager
def webkit(display, url, home, theme="Adwaita"):
    environment = os.environ | {"DISPLAY": display, "GTK_THEME": theme, "HOME": str(home)}
    options = webdriver.WebKitGTKOptions()
    service = webdriver.WebKitGTKService(shutil.which("WebKitWebDriver"), env=environment)
    with webdriver.WebKitGTK(options=options, service=service) as driver:
        driver.set_script_timeout(PATIENCE_S)
        yield Phone(driver, url)


def test_a_visit_across_tabs_back_and_reload_and_then_offline(display, host, tmp_path):
    with webkit(display, host.url, tmp_path) as phone:
        phone.touch_tag(0)
        phone.touch_tag(1)
        phone.press("#next button")
        phone.wait_for(".plan-goal")
        phone.driver.back()
        phone.wait_for("#here[data-item=M2]")
        phone.driver.refresh()
        phone.wait_for("body[data-saved] #here[data-item=M2]")
        host.is_up = False
        phone.driver.switch_to.new_window("tab")
        phone.touch_tag(2)
        assert phone.stops() == ["L1", "M2", "S3"]
        phone.wait_for("#stops img")


def test_a_new_edition_and_then_a_move(display, host, venue, folder, tmp_path):
    with webkit(display, host.url, tmp_path) as phone:
        phone.touch_tag(0)
        phone.wait_for("body[data-saved] .picture img")
        old, host.read = (
            host.read,
            site_files(replace(venue, settings=venue.settings._replace(title="New")), folder, None).get,
        )
        phone.touch_tag(1)
        WebDriverWait(phone.driver, PATIENCE_S, 0.05).until(lambda driver: driver.title == "New")
        phone.wait_for("body[data-saved]")
        with hosting(Host(old)) as new:
            host.respond = lambda path, asked: (301, {"Location": new.url}, b"")
            phone.driver.get(f"{host.url}#2")
            WebDriverWait(phone.driver, PATIENCE_S, 0.05).until(
                lambda driver: driver.current_url == f"{new.url}#item/2"
            )


AWKWARD_STEPS = {
    "#next button": ".plan-ground",
    "[data-view=search]": "#matches",
    "#matches [data-item=L1] button": ".player",
    "[data-view=visit]": "#stops",
    "#language": "dialog",
}
DEMO_STEPS = {
    ".picture button": "#enlarged",
    "#enlarged button": "#next",
    "[data-view=tours]": ".row.tour",
    ".row.tour": "#tour-stops",
    "[data-view=now]": ".onward .row.tour",
    "#home": ".welcome .thumbnail img",
}


@pytest.mark.parametrize("is_demo", [False, True])
@pytest.mark.parametrize(("width", "theme"), [(320, "Adwaita"), (430, "Adwaita:dark")])
def test_screens_fit_and_pass_axe(display, host, demo_site, tmp_path, width, theme, is_demo):
    # The browser's window can't be made as narrow as a phone, but a frame can.
    frame = f'<iframe src="./#7" style="width: {width}px; height: 600px; border: 0"></iframe>'.encode()
    site = demo_site.get if is_demo else host.read
    host.read = lambda path: frame if path == "frame.html" else site(path)
    with webkit(display, host.url, tmp_path, theme) as phone:
        phone.driver.get(f"{host.url}frame.html")
        phone.driver.switch_to.frame(0)
        phone.wait_for("#next li")
        assert phone.value("[innerWidth, matchMedia('(prefers-color-scheme: dark)').matches]") == [
            width,
            "dark" in theme,
        ]
        phone.driver.execute_script(AXE)
        for button, sign in (DEMO_STEPS if is_demo else AWKWARD_STEPS).items():
            phone.press(button)
            phone.wait_for(sign)
            assert (sign, phone.value(OVERFLOW), phone.value(AXE_FINDINGS)) == (sign, 0, [])
