"""The server's memory before and after an upload of 300 MB.

Usage: python -m benchmarks.upload
"""

import shutil
import zipfile
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks import common
from benchmarks.dashboard import serving
from evaluator import workspace

_BYTES = 300_000_000


def sample_archive(path: Path, padding: int) -> str:
    archive = shutil.make_archive(str(path), "zip", workspace.SAMPLE_DATA)
    with zipfile.ZipFile(archive, "a") as opened:
        opened.writestr("weights.bin", np.random.default_rng(0).bytes(padding))
    return archive


def main() -> None:
    with common.scratch_folder() as scratch, sync_playwright() as playwright, serving(scratch) as (server, url):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        # The small upload loads all that the page needs.
        for name, padding in (("small", 0), ("large", _BYTES)):
            page = browser.new_page()
            page.set_default_timeout(120_000)
            page.goto(f"{url}/evaluate")
            page.locator("input[type=file]").set_input_files(sample_archive(scratch / name, padding))
            page.get_by_role("button", name="Score").wait_for()
            page.wait_for_timeout(3000)
            print(f"after a {name} upload: {server.memory_info().rss / 1e6:.0f} MB")
        print(f"peak: {common.peak_memory(server) / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
