"""Seeds, checkpoints and a training loop, on the pages."""

from playwright.sync_api import expect

import evaluator
from tests.api.test_recorder import PROBABILITIES, recorded
from tests.browser.actions import board_row, choose, click_point, go, press, query_of, upload
from tests.support import SAMPLES


def test_from_folders_of_seeds_to_one_image_through_training(server, visit):
    page = visit(server.url + "/evaluate")
    upload(page, SAMPLES / "training.zip")
    press(page, "Join seeds and checkpoints")
    press(page, "Score 864 pairs")
    expect(board_row(page, "Plain")).to_contain_text("±")
    choose(page, "Checkpoint", "Best fixed Dice on val")
    selected = evaluator.load_run("latest").summary(select="val:dice_bin", method="Plain", dataset="test").iloc[0]
    expect(board_row(page, "Plain")).to_contain_text(f"{selected.s:.3f}")
    expect(page.get_by_text("Tuned: this dataset chose")).to_be_visible()

    go(page, "Curves")
    click_point(
        page, page.locator(".scatterlayer .trace").filter(has=page.locator(".point")).nth(1).locator(".point").nth(1)
    )
    expect(page.get_by_text("Plain (seed 0, step 2)").first).to_be_visible()
    choose(page, "Seed", "Seed 2")
    image = page.locator(".list .current th").inner_text()
    page.locator(".strip .card").nth(4).click()
    expect(page.get_by_text("Plain (seed 2, step 5)").first).to_be_visible()
    assert query_of(page)["image"] == [image.strip()]
    go(page, "Leaderboard")
    expect(board_row(page, "Plain")).to_contain_text(f"{selected.s:.3f}")


def test_an_open_dashboard_shows_each_commit(server, visit):
    run = recorded(1, maps=PROBABILITIES**4, keep=1).run
    page = visit(f"{server.url}/?run={run.id}")
    expect(page.get_by_text("Last steps: exp 1.")).to_be_visible()
    later = recorded(2, keep=1).run
    expect(board_row(page, "exp")).to_contain_text(f"{later.summary().s[0]:.3f}")
    go(page, "Samples")
    expect(page.get_by_text("images whose maps were kept")).to_be_visible()
    expect(page.locator(".strip img.arrived").or_(page.locator(".list .current")).first).to_be_visible()
