"""The dashboard on a run of 20 methods × 5 datasets × 3,000 images, timed in Chromium.

Usage: python -m benchmarks.dashboard [FOLDER]
The run is made by repeating the records of a folder's pairs, so it loads and costs as a real one does.
"""

import argparse
import shutil
import socket
import subprocess
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import Locator, Page, sync_playwright

import evaluator
from benchmarks import common
from evaluator import workspace
from evaluator.engine.passes import MASKS, Pass, default_workers
from evaluator.engine.progress import Monitor
from evaluator.engine.requests import make_recipe
from evaluator.engine.saving import RunWriter
from evaluator.engine.units import score_unit
from evaluator.inputs.pairing import DatasetPlan, Plan
from evaluator.inputs.recipe import make_plan
from evaluator.runs import store
from evaluator.runs.notes import Notes

METHODS, DATASETS, IMAGES = [f"Method {index + 1}" for index in range(20)], 5, 3000
_WATCH = """() => { window.finished = false; const app = document.querySelector('[data-testid=stApp]');
    window.watcher?.disconnect();
    window.watcher = new MutationObserver(() => { window.finished = app.dataset.testScriptState === 'notRunning'; });
    window.watcher.observe(app, { attributeFilter: ['data-test-script-state'] }); }"""
_IS_SHOWN = """(selector) => window.finished && [document, ...[...document.querySelectorAll('.stBidiComponent')]
    .flatMap((host) => [host, ...host.querySelectorAll('*')].map((node) => node.shadowRoot))]
    .some((root) => root?.querySelector(selector))"""


def make_large_run(folder: Path) -> None:
    recipe, random = make_recipe([folder]), np.random.default_rng(0)
    real = make_plan(recipe).datasets[0]
    outcomes, ranges = Pass(score_unit, recipe.settings, ("standard",), default_workers(), Monitor()).over(real)
    manifest, lock = store.create(recipe, Notes("Large"))
    writer = RunWriter(manifest, Plan((), tuple(METHODS), ()), ("standard",))
    for index in range(DATASETS):
        rows = random.permutation(IMAGES) % len(real.images)
        picks = {method: random.choice(list(real.predictions), IMAGES) for method in METHODS}
        files = {
            m: tuple(real.predictions[p][row] for p, row in zip(own, rows, strict=True)) for m, own in picks.items()
        }
        masks, photos = (tuple(column[row] for row in rows) for column in (real.masks, real.photos))
        copies = [
            replace(found, maps={method: found.maps[own[image]] for method, own in picks.items()})
            for image, row in enumerate(rows)
            if (found := outcomes[row])
        ]
        dataset = DatasetPlan(
            f"Dataset {index + 1}", tuple(f"{image:04}" for image in range(IMAGES)), masks, photos, files
        )
        writer.add(dataset, copies, dict.fromkeys([MASKS, *METHODS], ranges[MASKS]))
    writer.finish()
    lock.release()


def timed(page: Page, label: str, target: Locator | str, shows: str) -> None:
    """From a click, or a key, until the script has finished and `shows` is on the page."""
    page.wait_for_timeout(1500)
    box = None if isinstance(target, str) else target.first.bounding_box()  # Finding it is not the page's time.
    page.evaluate(_WATCH)
    start = time.perf_counter()
    if box:
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    else:
        page.keyboard.press(str(target))
    page.wait_for_function(_IS_SHOWN, arg=shows, polling=30)
    print(f"{label:52}{time.perf_counter() - start:6.2f} s", flush=True)


def tour(page: Page, url: str) -> None:
    def go(name: str, shows: str, note: str = "") -> None:
        timed(page, f"open {name}{note}", page.get_by_role("link", name=name), shows)

    def press(name: str, shows: str) -> None:
        timed(page, f"  {name}", page.get_by_role("radio", name=name), shows)

    def choose(label: str, option: str, shows: str) -> None:
        page.get_by_role("combobox", name=label).first.click()
        timed(page, f"  {label}: {option}", page.get_by_role("option", name=option), shows)
        page.keyboard.press("Escape")

    page.goto(url)
    page.locator(".board").wait_for()
    go("Curves", ".scatterlayer path", " of a small run; the browser loads Plotly")
    go("Runs", "[data-testid=stCaptionContainer]")
    timed(
        page,
        "open Leaderboard, reading the run from disk",
        page.get_by_role("button", name="Open").last,
        ".board",
    )
    page.get_by_role("button", name="Options").click()
    page.get_by_label("β² of the F-measure").first.fill("1")
    timed(page, "  β² = 1", "Enter", ".board")
    press("Skip", ".board")
    page.keyboard.press("Escape")
    timed(page, "  95% intervals", page.get_by_text("95% intervals"), ".board td small")
    choose("Preset", "polyp", ".board")
    choose("Slice", "Object size: small", ".board")
    timed(page, "  Reset", page.get_by_role("button", name="Reset"), ".board")
    go("Curves", ".scatterlayer path")
    press("F-measure", ".scatterlayer path")
    go("Samples", ".counts:not(:empty)")
    timed(page, "  next image", page.get_by_label("Next image"), ".counts:not(:empty)")
    choose("Order", "Worst first", ".counts:not(:empty)")
    go("Compare", ".verdicts")
    press("All methods", ".heatmaplayer image")
    press("Slices", ".scatterlayer path")
    go("Export", ".board")
    go("Leaderboard", ".board .swatch")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    arguments = parser.parse_args()
    with common.scratch_folder() as scratch, sync_playwright() as playwright:
        folder = common.given_or_generated(arguments.folder, scratch)
        make_large_run(folder)
        evaluator.evaluate(
            workspace.SAMPLE_DATA
        )  # The server reads the newest run ahead; this keeps the large one cold.
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        server = psutil.Popen(
            [*common.COMMAND, "serve", f"--port={port}", f"--root={folder}", "--no-browser"],
            stdout=subprocess.PIPE,
        )
        try:
            server.stdout.readline()
            time.sleep(3)
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            tour(browser.new_page(viewport={"width": 1366, "height": 800}), f"http://127.0.0.1:{port}")
            print(f"peak memory of the server: {common.peak_memory(server) / 1e9:.2f} GB")
        finally:
            server.kill()


if __name__ == "__main__":
    main()
