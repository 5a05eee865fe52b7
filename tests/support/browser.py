"""A real Chromium. Import both fixtures: `from tests.support.browser import browser, visit`."""

import shutil
from dataclasses import dataclass, field
from urllib.parse import urljoin

import pytest

LAPTOP = (1366, 800)
PHONE = (360, 740)


@dataclass
class Visit:
    page: object
    requests: list = field(default_factory=list)
    """Every address asked for but the page's own, or its server's. None of them is let through."""
    problems: list = field(default_factory=list)
    """Dialogs, script errors and console errors, which include whatever the page's policy blocked."""

    def scrolls_sideways(self):
        return self.page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth")

    def text(self):
        return self.page.inner_text("body")


@pytest.fixture(scope="module")
def browser():
    """One a module: while Playwright is up, its event loop is in the way of any test that starts another."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("needs `chromium` on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=program, args=["--disable-gpu", "--disable-software-rasterizer"]
        )
        yield chromium
        chromium.close()


@pytest.fixture
def visit(browser):
    """`visit(path, size=PHONE)` opens a file or a URL. `enforce_policy=False` shows that escaping holds alone."""
    contexts = []

    def open_file(path, size=LAPTOP, enforce_policy=True):
        viewport = {"width": size[0], "height": size[1]}
        contexts.append(browser.new_context(viewport=viewport, bypass_csp=not enforce_policy))
        page, address = contexts[-1].new_page(), path if isinstance(path, str) else path.resolve().as_uri()
        own = urljoin(address, "/") if isinstance(path, str) else None
        seen = Visit(page)

        def only_the_page(route):
            if route.request.url == address or urljoin(route.request.url, "/") == own:
                route.continue_()
            else:
                seen.requests.append(route.request.url)
                route.abort()

        page.route("**/*", only_the_page)
        page.on("dialog", lambda dialog: (seen.problems.append(dialog.message), dialog.dismiss()))
        page.on("pageerror", lambda error: seen.problems.append(str(error)))
        page.on("console", lambda message: message.type == "error" and seen.problems.append(message.text))
        page.goto(address)
        return seen

    yield open_file
    for context in contexts:
        context.close()
