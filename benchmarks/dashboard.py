"""The dashboard on a run of 20 methods × 5 datasets × 3,000 images, timed in Chromium.

Usage: python -m benchmarks.dashboard [FOLDER] [--tours N]
Each tour has a new server and a new browser.
"""

import argparse
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import pandas as pd
import psutil
from playwright.sync_api import Locator, Page, sync_playwright

import evaluator
from benchmarks import common
from benchmarks.large_run import make_large_run
from evaluator import workspace

Timing = tuple[str, float]
_WATCH = """() => { const app = document.querySelector('[data-testid=stApp]');
    window.watchers?.forEach((watcher) => watcher.disconnect());
    Object.assign(window, { start: performance.now(), busy: 0, shown: 0, finished: false });
    const script = new MutationObserver(() => { window.finished = app.dataset.testScriptState === 'notRunning'; });
    script.observe(app, { attributeFilter: ['data-test-script-state'] });
    const work = new PerformanceObserver((list) => list.getEntries().forEach((entry) => {
        window.busy = Math.max(window.busy, entry.startTime + entry.duration); }));
    work.observe({ entryTypes: ['longtask', 'resource'] });
    window.watchers = [script, work]; }"""
_MILLISECONDS = """(selector) => { if (!window.finished) return window.shown = 0;
    window.shown ||= [document, ...[...document.querySelectorAll('.stBidiComponent')]
        .flatMap((host) => [host, ...host.querySelectorAll('*')].map((node) => node.shadowRoot))]
        .some((root) => root?.querySelector(selector)) && performance.now();
    const end = Math.max(window.shown, window.busy);
    return window.shown && performance.now() - end > 400 && end - window.start; }"""
_WATCH_EVENTS = """() => { window.painted = 16;
    new PerformanceObserver((list) => list.getEntries().forEach((entry) => {
        if (entry.interactionId) window.painted = Math.max(window.painted, entry.duration); }))
    .observe({ type: 'event', durationThreshold: 16 }); }"""


def _act(page: Page, target: Locator | str, watch: str) -> None:
    """Click a target, or press a key. Finding it is not the page's time."""
    if not isinstance(target, str):
        target.first.scroll_into_view_if_needed()
    page.wait_for_timeout(1100)
    box = None if isinstance(target, str) else target.first.bounding_box()
    page.evaluate(watch)
    if box:
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    else:
        page.keyboard.press(str(target))


def timed(page: Page, target: Locator | str, shows: str) -> float:
    """Until `shows` is on the page and the script, downloads and drawing have ended."""
    _act(page, target, _WATCH)
    return float(page.wait_for_function(_MILLISECONDS, arg=shows, polling=30).json_value()) / 1000


def painted(page: Page, target: Locator | str) -> float:
    """Until the next frame, for what the browser does without the server. Chromium reports nothing below 16 ms."""
    _act(page, target, _WATCH_EVENTS)
    page.wait_for_timeout(1500)
    return float(page.evaluate("window.painted")) / 1000


def tour(page: Page, url: str) -> Iterator[Timing]:
    def go(name: str, shows: str) -> Timing:
        return f"open {name}", timed(page, page.get_by_role("link", name=name), shows)

    def press(name: str, shows: str, role: Literal["radio", "button"] = "radio") -> Timing:
        return f"  {name}", timed(page, page.get_by_role(role, name=name), shows)

    def choose(label: str, option: str, shows: str) -> Timing:
        box = page.get_by_role("combobox", name=label).first
        box.scroll_into_view_if_needed()
        page.wait_for_timeout(300)  # Scrolling would close the list.
        box.click()
        elapsed = timed(page, page.get_by_role("option", name=option), shows)
        page.keyboard.press("Escape")
        return f"  {label}: {option}", elapsed

    def visit(address: str) -> None:
        page.goto(address)
        page.locator(".board").wait_for()

    yield "a new browser loads Streamlit, on a small run", common.seconds(lambda: visit(url))
    yield go("Runs", "[data-testid=stCaptionContainer]")
    yield "open the large run, from disk", timed(page, page.get_by_role("button", name="Open").last, ".board")
    page.get_by_text("Options").click()
    page.get_by_role("spinbutton", name="β² of the F-measure").first.fill("1")
    yield "  β² = 1", timed(page, "Enter", ".board")
    page.get_by_text("Options").click()
    yield "  95% intervals", timed(page, page.get_by_text("95% intervals"), ".board td small")
    yield choose("Preset", "polyp", ".board")
    yield choose("Slice", "Object size: small", ".board")
    yield "  Reset", timed(page, page.get_by_role("button", name="Reset", exact=True), ".board")
    yield go("Curves", ".sheet .js-line")
    yield "  F as well", timed(page, page.get_by_role("button", name="F", exact=True), ".sheet .js-line")
    yield "  hide a method", timed(page, page.get_by_role("checkbox"), ".sheet .js-line")
    yield "in sight: a moved cursor", painted(page, page.locator("input.cursor"))
    yield "  pin a point", timed(page, page.locator(".curves tbody"), ".gallery")
    page.get_by_role("button", name="Show all methods").click()
    yield go("Samples", ".counts:not(:empty)")
    yield press("Next image", ".counts:not(:empty)", "button")
    yield "in sight: the next image", painted(page, "ArrowRight")
    yield choose("Order", "Worst first", ".counts:not(:empty)")
    yield go("Compare", ".verdicts")
    yield press("All methods", ".grid [data-action]")
    yield press("Slices", ".scatterlayer path")
    yield go("Export", ".board")
    yield go("Leaderboard", ".board .dot")
    yield "reload the page", common.seconds(lambda: visit(page.url))


@contextmanager
def serving(root: Path) -> Iterator[tuple[psutil.Process, str]]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [*common.COMMAND, "serve", f"--port={port}", f"--root={root}", "--no-browser"]
    server = psutil.Popen(command, stdout=subprocess.PIPE)
    try:
        server.stdout.readline()
        time.sleep(3)
        yield server, f"http://127.0.0.1:{port}"
    finally:
        server.kill()


def report(tours: list[dict[str, float]]) -> None:
    seconds = pd.DataFrame(tours)
    print(pd.DataFrame({"median": seconds.median(), "slowest": seconds.max()}).to_string(float_format="%.2f"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--tours", type=int, default=5)
    arguments = parser.parse_args()
    tours, memory = [], 0
    with common.scratch_folder() as scratch, sync_playwright() as playwright:
        folder = common.given_or_generated(arguments.folder, scratch)
        make_large_run(folder)
        evaluator.evaluate(workspace.SAMPLE_DATA)  # The server reads the newest run ahead; the large one stays cold.
        for _ in range(arguments.tours):
            with serving(folder) as (server, url):
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                tours.append(dict(tour(browser.new_page(viewport={"width": 1366, "height": 800}), url)))
                memory = max(memory, common.peak_memory(server))
                browser.close()
    report(tours)
    print(f"peak memory of the server: {memory / 1e9:.2f} GB")


if __name__ == "__main__":
    main()
