"""Write the manual's screenshots: a first launch of the installed `maskboard` command and each sample, in Chromium.

Usage: python -m scripts.make_screenshot [FOLDER]
It runs from an empty folder that has an evaluator.py of its own, as a training repository may.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

# Each guide's picture, with the sample that it shows.
GUIDES = {
    "saliency": "Saliency",
    "classes": "Classes",
    "volumes": "Volumes",
    "instances": "Instances",
    "video": "Video",
    "anomalies": "Anomaly maps",
}
ENTRY = Path(__file__).resolve().parents[1] / "docs/samples/anomaly.zip/results/Careful"


def main(command: str, target: Path) -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        Path(folder, "evaluator.py").write_text("raise SystemExit('the wrong evaluator was imported')\n")
        environment = os.environ | {"MASKBOARD_HOME": str(Path(folder, "home"))}
        server = subprocess.Popen(
            [command, "--no-browser"], cwd=folder, env=environment, stdout=subprocess.PIPE, text=True
        )
        try:
            assert server.stdout is not None
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1440, "height": 530}, device_scale_factor=1.25)
            address = server.stdout.readline().split()[-1]
            page.goto(address)
            page.locator(".board").get_by_text("BorderPrior").wait_for(timeout=300_000)
            page.wait_for_timeout(2000)
            page.screenshot(path=target / "leaderboard.png")

            page.get_by_role("link", name="Curves").click()
            page.set_viewport_size({"width": 1440, "height": 900})
            page.locator(".curves tbody", has_text="CentreRarity").click()
            page.locator(".gallery").last.wait_for()
            page.mouse.move(1000, 20)
            page.wait_for_timeout(1000)
            page.set_viewport_size({"width": 1440, "height": 1080})
            page.wait_for_timeout(3000)
            page.screenshot(path=target / "curves.png")

            page.set_viewport_size({"width": 1440, "height": 620})
            for name, sample in GUIDES.items():
                page.goto(f"{address.partition('?')[0]}evaluate")
                page.get_by_role("button", name=sample, exact=True).click()
                page.locator(".board").first.wait_for(timeout=300_000)
                page.get_by_role("link", name="Samples").click()
                page.locator("figure canvas").first.wait_for()
                page.wait_for_timeout(2000)
                page.screenshot(path=target / f"{name}.png")

            for arguments in (["create", "lab", "latest"], ["add", "lab", str(ENTRY), "--name=MyNet", "--by=Ada"]):
                subprocess.run([command, "board", *arguments], cwd=folder, env=environment, check=True)
            page.goto(address)
            page.get_by_role("link", name="Submit").click()
            page.get_by_text("Ada").wait_for()
            page.wait_for_timeout(1000)
            page.screenshot(path=target / "submit.png")
        finally:
            server.kill()
            server.wait()


if __name__ == "__main__":
    default = Path(__file__).resolve().parents[1] / "docs"
    main(
        shutil.which("maskboard") or str(Path(sys.executable).with_name("maskboard")),
        Path(sys.argv[1]) if len(sys.argv) > 1 else default,
    )
