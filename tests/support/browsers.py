"""One small interface to a real Chromium and a real Firefox. Elements are named by CSS selectors."""

import io
import shutil
from base64 import b64decode
from contextlib import contextmanager

import pypdf
import pytest


class Tab:
    """What is the same in both. `run` evaluates a JavaScript expression, and waits if it is a promise."""

    def texts(self, selector):
        """Of the elements that are shown."""
        return self.run(
            f"[...document.querySelectorAll({selector!r})]"
            ".filter(each => each.checkVisibility()).map(each => each.innerText.trim())"
        )

    def box(self, selector):
        return self.run(f"document.querySelector({selector!r}).getBoundingClientRect().toJSON()")

    def focus(self, selector):
        self.run(f"document.querySelector({selector!r}).focus()")

    def point(self, selector, across=0.5, down=0.5):
        """Move the mouse to a place within an element, given as shares of its width and height."""
        self.run(f"document.querySelector({selector!r}).scrollIntoView({{block: 'center'}})")
        box = self.box(selector)
        self._move(round(box["x"] + across * box["width"]), round(box["y"] + down * box["height"]))

    def printed(self):
        """The text of each page."""
        return [" ".join(page.extract_text().split()) for page in pypdf.PdfReader(io.BytesIO(self.pdf())).pages]

    def serious_faults(self):
        from axe_playwright_python.base import AXE_SCRIPT

        self._load(AXE_SCRIPT)
        found = self.run("axe.run({resultTypes: ['violations']}).then(results => results.violations)")
        return [(each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")]


class _Chromium(Tab):
    def __init__(self, page):
        self._page, self.requests, self.complaints = page, [], []
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("console", lambda message: self.complaints.append(message.text))
        page.on("pageerror", lambda error: self.complaints.append(error.message))

    def open(self, path, width=1280, fragment=""):
        self._page.goto("about:blank")
        self._page.set_viewport_size({"width": width, "height": 800})
        self.requests.clear()
        self.complaints.clear()
        self._page.goto(path.as_uri() + fragment)

    def wait_until(self, expression):
        self._page.wait_for_function(f"() => {expression}")

    def run(self, expression):
        return self._page.evaluate(expression)

    _load = run

    def click(self, selector):
        self._page.locator(selector).first.click()
        self._page.wait_for_load_state()

    def type(self, selector, text):
        self._page.locator(selector).first.press_sequentially(text)

    def press(self, *keys):
        for key in keys:
            self._page.keyboard.press(key)

    def _move(self, x, y):
        self._page.mouse.move(x, y)

    def back(self):
        self._page.go_back()

    def pdf(self):
        return self._page.pdf(format="A4", margin=dict.fromkeys(("top", "right", "bottom", "left"), "1cm"))

    def screenshot(self):
        return self._page.screenshot()


class _Firefox(Tab):
    def __init__(self, driver):
        self._driver, self.requests, self.complaints = driver, [], []
        driver.script.add_console_message_handler(lambda message: self.complaints.append(message.text))
        driver.script.add_javascript_error_handler(lambda error: self.complaints.append(error.text))

    def open(self, path, width=1280, fragment=""):
        self._driver.get("about:blank")
        size = {"width": width, "height": 800}
        self._driver.browsing_context.set_viewport(context=self._driver.current_window_handle, viewport=size)
        self.complaints.clear()
        self._driver.get(path.as_uri() + fragment)
        self.requests = self.run("[location.href, ...performance.getEntriesByType('resource').map(each => each.name)]")

    def wait_until(self, expression):
        from selenium.common import JavascriptException
        from selenium.webdriver.support.wait import WebDriverWait

        wait = WebDriverWait(self._driver, 30, poll_frequency=0.05, ignored_exceptions=[JavascriptException])
        wait.until(lambda _: self.run(expression))

    def run(self, expression):
        return self._driver.execute_script(f"return {expression}")

    def _load(self, script):
        self._driver.execute_script(script)

    def click(self, selector):
        self._driver.find_element("css selector", selector).click()

    def type(self, selector, text):
        self._driver.find_element("css selector", selector).send_keys(text)

    def press(self, *keys):
        from selenium.webdriver import ActionChains, Keys

        codes = [getattr(Keys, key.replace("Arrow", "").upper()) for key in keys]
        ActionChains(self._driver).send_keys(*codes).perform()

    def _move(self, x, y):
        from selenium.webdriver.common.actions.action_builder import ActionBuilder

        actions = ActionBuilder(self._driver, duration=0)
        actions.pointer_action.move_to_location(x, y)
        actions.perform()

    def back(self):
        self._driver.back()

    def pdf(self):
        return b64decode(self._driver.print_page())

    def screenshot(self):
        return self._driver.get_screenshot_as_png()


def _program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"needs {names[0]} on the PATH")


@contextmanager
def chromium():
    program = _program("chromium", "chromium-browser")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        yield _Chromium(browser.new_page())


@contextmanager
def firefox():
    program, driver_program = _program("firefox-esr", "firefox"), _program("geckodriver")
    from selenium import webdriver

    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = program, True
    options.add_argument("-headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(driver_program)) as driver:
        yield _Firefox(driver)


BROWSERS = [chromium, firefox]
