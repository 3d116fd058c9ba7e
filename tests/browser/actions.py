"""What a user does on the pages."""

import re
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

RESET = re.compile("^Reset$")  # and not "Help for Preset" or "Reset axes"


def settle(page):
    """Wait until the script has run and has not started again."""
    page.bring_to_front()  # A tab in the background draws about one frame a second.
    page.wait_for_function("atRest()")


def go(page, name):
    settle(page)
    page.get_by_role("link", name=name).first.click()
    settle(page)


def choose(page, label, option):
    settle(page)
    box = page.get_by_role("combobox", name=re.compile(rf"\b{re.escape(label)}(?!s)", re.IGNORECASE)).first
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option).first.click()
    if page.get_by_role("listbox").count():
        page.keyboard.press("Escape")
    settle(page)


def press(page, name, role="button"):
    """Without a role, anything that has this text."""
    settle(page)
    (page.get_by_role(role, name=name) if role else page.get_by_text(name)).first.click()
    settle(page)


def upload(page, *paths):
    settle(page)
    page.locator("input[type=file]").set_input_files(paths)


def centre(locator):
    expect(locator).to_be_visible()
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def click_point(page, locator):
    """Plotly only takes a click on a point that the pointer is already over."""
    for _ in range(2):  # The point may be of a chart that is about to be replaced.
        locator.wait_for()
        settle(page)
    locator.scroll_into_view_if_needed()
    x, y = centre(locator)
    page.mouse.move(x - 1, y)
    page.mouse.move(x, y)
    page.locator(".hovertext").first.wait_for()
    page.mouse.click(x, y)


def click_cell(page, row, across):
    """Tables are drawn on a canvas, so a cell is found by its position. The pointer must be over it first."""
    settle(page)
    grid = page.locator("[data-testid=stDataFrame]")
    grid.evaluate("(node) => node.scrollIntoView({ block: 'center' })")
    position = {"x": across * grid.bounding_box()["width"], "y": (row + 1.5) * 33}
    grid.hover(position=position)
    settle(page)
    grid.click(position=position, delay=100)
    settle(page)


def type_into_cell(page, row, across, text):
    click_cell(page, row, across)
    page.keyboard.press("Enter")
    page.locator(".gdg-input").fill(text)
    page.keyboard.press("Enter")
    # Streamlit takes up an edit after 150 ms, and in a form nothing shows that it has.
    page.evaluate("new Promise((resolve) => setTimeout(resolve, 300))")
    settle(page)


def set_option(page, label, value):
    settle(page)
    box = page.get_by_role("spinbutton", name=label).first
    if not box.is_visible():
        press(page, "Options", None)
    box.fill(str(value))
    page.keyboard.press("Enter")
    settle(page)


def downloaded(page, button):
    """The file's name and its bytes."""
    with page.expect_download() as download:
        press(page, button)
    return download.value.suggested_filename, download.value.path().read_bytes()


def query_of(page):
    settle(page)
    return parse_qs(urlsplit(page.url).query)


def legend_entry(page, name):
    return page.locator(".curves tbody").filter(has=page.get_by_text(name, exact=True))


def board_row(page, method):
    return page.locator(".board tbody tr").filter(has=page.get_by_text(method, exact=True))
