"""From files to a leaderboard, curves and samples."""

import io
import json
import re
import shutil

import pandas as pd
import pytest
from playwright.sync_api import expect

import evaluator
from evaluator import workspace
from evaluator.storage import store, trash
from tests.browser.actions import (
    board_row,
    centre,
    choose,
    downloaded,
    go,
    legend_entry,
    press,
    set_option,
    settle,
    type_into_cell,
    upload,
)
from tests.support import ROOT, STREAMLIT_RUN, write, write_benchmark, zipped


def test_the_first_launch_shows_the_sample_and_streamlit_run_works(own_server, visit):
    server = own_server(command=STREAMLIT_RUN, cwd=ROOT)
    page = visit(server.url)
    expect(board_row(page, "BorderPrior")).to_contain_text("0.808", timeout=180_000)
    expect(page.get_by_text("mean E")).to_have_count(2)
    assert "Structure measure" in page.locator("th", has_text="S-measure").first.get_attribute("title")


def test_upload_leaderboard_curve_sample_and_a_deep_link_after_a_restart(own_server, visit, tmp_path):
    server = own_server()
    page = visit(f"{server.url}/evaluate")
    upload(page, write(tmp_path / "broken.zip", b"PK\x03\x04 cut short"))
    expect(page.get_by_text("broken.zip: The archive is damaged")).to_be_visible()
    press(page, "Remove")
    upload(page, zipped(workspace.SAMPLE_DATA, tmp_path / "results.zip"))
    expect(page.get_by_text("Found 4 methods, 2 datasets, 192 pairs")).to_be_visible()
    expect(page.get_by_text("Empty masks: 1", exact=True)).to_be_visible()
    settle(page)
    page.reload()
    press(page, "Score 192 pairs")
    expect(board_row(page, "BorderPrior")).to_contain_text("0.808")

    run = evaluator.load_run("latest")
    set_option(page, "β² of the F-measure", 1)
    expect(board_row(page, "BorderPrior")).to_contain_text(f"{run.summary(beta2=1).f_max[0]:.3f}")
    table = pd.read_csv(io.BytesIO(downloaded(page, "CSV")[1])).sort_values(["dataset", "method"])
    assert table.f_max.tolist() == pytest.approx(run.summary(beta2=1).f_max.tolist(), abs=1e-15)

    go(page, "Curves")
    expect(legend_entry(page, "BorderPrior")).to_contain_text(f"{run.summary(beta2=1).f_max[0]:.3f}")
    expect(page.locator(".curves .sheet")).to_have_count(2)

    go(page, "Leaderboard")
    board_row(page, "CentreRarity").locator("td[data-action]").nth(5).click()
    worst = run.per_image(dataset="Seabed", method="CentreRarity").sort_values("s").image.tolist()
    expect(page.locator(".title")).to_have_text(worst[0])
    settle(page)
    page.go_back()
    expect(board_row(page, "CentreRarity")).to_be_visible()
    page.go_forward()
    expect(page.locator(".title")).to_have_text(worst[0])
    settle(page)
    page.get_by_label("Next image").click()
    expect(page.locator(".title")).to_have_text(worst[1])
    expect(page).to_have_url(re.compile(f"(?=.*beta2=1).*image={worst[1]}"))

    link = page.url
    page.close()
    server.kill()
    server.start()
    page = visit(link)
    expect(page.locator(".title")).to_have_text(worst[1])
    expect(page.locator(".counts").last).to_contain_text("TP")
    expect(page.get_by_role("link", name="Leaderboard")).to_be_visible()


def test_browsing_correcting_adding_a_method_and_refreshing(server, visit, tmp_path):
    tree = write_benchmark(tmp_path / "bench", methods="ABC")
    later = shutil.move(tree / "pred/C", tmp_path / "C")
    page = visit(f"{server.url}/evaluate")
    press(page, "Browse the server", "radio")
    press(page, "bench/")
    press(page, "Add this folder")
    expect(page.get_by_text("Found 2 methods")).to_be_visible()
    type_into_cell(page, 1, 0.3, "Ours")
    expect(page.locator(".previews b", has_text="Ours").first).to_be_visible()
    press(page, "Score 6 pairs")
    expect(board_row(page, "Ours")).to_be_visible()

    go(page, "Runs")
    press(page, "Add a method")
    page.get_by_role("radio", name="Browse the server").click()
    page.get_by_label("Folder or file on the server").fill(str(later))
    page.keyboard.press("Enter")
    press(page, "Add this folder")
    press(page, "Score 9 pairs")
    expect(board_row(page, "C")).to_be_visible()
    newest = store.list_runs()[0].manifest
    assert (newest.methods, newest.reused) == (("B", "C", "Ours"), 6)

    (later / "One/0001.png").unlink()
    go(page, "Runs")
    press(page, "Refresh")
    expect(board_row(page, "C")).to_contain_text("2/3")
    assert store.list_runs()[0].manifest.reused == 8


def test_one_more_method_joins_a_run_whose_maps_are_gone(server, visit, tmp_path):
    tree = write_benchmark(tmp_path / "bench", methods="ABC")
    whole = evaluator.evaluate(tree, stretch=False).summary()
    trash.delete(evaluator.load_run("latest").id)
    later = zipped(shutil.move(tree / "pred/C", tmp_path / "C"), tmp_path / "C.zip")
    evaluator.evaluate(tree, name="Paper", stretch=False)
    shutil.rmtree(tree / "pred")
    page = visit(f"{server.url}/evaluate")
    upload(page, later)
    press(page, "Add to this run")
    press(page, "Score 3 pairs")
    expect(board_row(page, "C")).to_be_visible()
    assert evaluator.load_run("latest").summary().equals(whole)
    go(page, "Runs")
    expect(page.get_by_text("led by A")).to_have_count(2)
    page.get_by_label("Search the runs").fill("paper nowhere")
    expect(page.get_by_text("No run has all of these words")).to_be_visible()


def test_the_sheet_is_uploaded_edited_and_holds_on_every_page(server, visit, sample, tmp_path):
    sheet = write(tmp_path / "m.csv", b"method;label;Params;Meadow/s\nBorderPrior;<b>Mine;3;0,5\nPrinted;;9;0,9")
    page = visit(f"{server.url}/export?what=Methods")
    press(page, "Upload")
    upload(page, sheet)
    expect(page.get_by_text("Read 2 methods and 2 quoted scores")).to_be_visible()
    page.reload()
    type_into_cell(page, 1, 0.32, "Earlier")
    press(page, "Save")
    assert [row.label for row in store.open_run(sample.id).notes.sheet.rows[:2]] == ["<b>Mine", "Earlier"]
    for name, where in (("Curves", ".curves tbody"), ("Samples", ".panels b"), ("Compare", ".verdict")):
        go(page, name)
        expect(page.locator(where, has_text="<b>Mine").first).to_be_visible()
    for panel, shows in (("All methods", ".grid th"), ("Spread", ".ytick"), ("Trade-off", ".textpoint")):
        press(page, panel, "radio")
        expect(page.locator(shows, has_text="<b>Mine").first).to_be_visible()
    go(page, "Leaderboard")
    expect(board_row(page, "Earlier‡").locator(".best")).to_have_text("0.900‡")
    press(page, "≠ 0.5", None)
    expect(page.get_by_label("Published value")).to_have_value("0.5")


def test_earlier_masks_configs_and_shared_runs_are_accepted(server, visit, tmp_path):
    tree = write_benchmark(tmp_path / "bench")
    evaluator.evaluate(tree).export(tmp_path / "run.maskboard", with_images=True)
    url = f"{server.url}/evaluate"
    page = visit(url)
    upload(page, zipped(tree / "pred/B", tmp_path / "Later.zip"))
    expect(page.get_by_text("These files have no masks yet")).to_be_visible()
    press(page, "Earlier masks", "radio")
    press(page, "Add these masks")
    expect(page.get_by_text("Found 1 method, 1 dataset, 3 pairs")).to_be_visible()

    datasets = {"One": {"mask": {"path": str(tree / "gt/One"), "suffix": ".png"}}}
    methods = {"A": {"One": {"path": str(tree / "pred/A/One"), "suffix": ".png"}}}
    page = visit(url)
    upload(
        page,
        *(
            write(tmp_path / name, json.dumps(one).encode())
            for name, one in (("m.json", methods), ("d.json", datasets))
        ),
    )
    expect(page.get_by_text("Found 1 method, 1 dataset, 3 pairs")).to_be_visible()

    page = visit(url)
    upload(page, tmp_path / "run.maskboard")
    expect(board_row(page, "B")).to_be_visible()
    expect(page).to_have_url(re.compile("run=shared-"))
    bare = evaluator.evaluate(tree)
    bare.export(tmp_path / "bare.maskboard")
    for name, shows in (("run", "img.arrived"), ("bare", "img.absent")):
        run = evaluator.load_run(tmp_path / f"{name}.maskboard")
        page = visit(url.replace("evaluate", f"samples?layout=gallery&run={run.id}"))
        expect(page.locator(f".card {shows}")).to_have_count(9)


def test_lacking_metrics_presets_and_the_paper_check(server, visit, sample):
    page = visit(server.url)
    choose(page, "Preset", "dis")
    press(page, "Compute HCE")
    expect(page.locator("th", has_text="HCE").first).to_be_visible()
    choose(page, "Preset", "medical")
    press(page, "Score again")
    expect(page.locator("th", has_text="HD95").first).to_be_visible()
    assert evaluator.load_run("latest").settings["stretch"] is False
    press(page, "Columns")
    page.get_by_placeholder("Name of the preset").fill("lab")
    page.keyboard.press("Enter")
    press(page, "Save")
    assert list(evaluator.load_run("latest").summary(preset="lab").columns[4:6]) == ["dice_bin", "iou_bin"]

    page = visit(f"{page.url.partition('?')[0]}?run={sample.id}&published={sample.summary().f_max_pr[0]:.5f}")
    expect(page.get_by_text("matches max F of mean PR")).to_be_visible()


def test_every_export_downloads_and_the_report_works_offline(server, visit, sample, tmp_path):
    page = visit(f"{server.url}/export?run={sample.id}&subset=size:small&ours=BorderPrior&export_with_images=1")
    starts = {
        ("Table", "LaTeX"): b"% Needs", ("Curve figure", "PDF"): b"%PDF", ("Qualitative figure", "PNG"): b"\x89PNG",
        ("Score figure", "PDF"): b"%PDF",
        ("Data", "Excel"): b"PK", ("Share", "Shared run"): b"PK", ("Report", "HTML report"): b"<!doctype",
    }  # fmt: skip
    for (panel, button), start in starts.items():
        press(page, panel, "radio")
        with page.expect_download() as download:
            press(page, button)
        assert download.value.path().read_bytes().startswith(start)
    download.value.save_as(tmp_path / "report.html")
    report = visit((tmp_path / "report.html").as_uri(), offline=True)
    expect(report.locator(".board").first).to_contain_text(f"{sample.summary(subset='size:small').s[0]:.3f}")
    point = report.locator(".scatterlayer .point").first
    point.scroll_into_view_if_needed()
    report.mouse.move(*centre(point))
    expect(report.locator(".hovertext")).to_contain_text("threshold")
    assert report.evaluate("[...document.images].filter((image) => image.naturalWidth).length") == 48
    expect(report.get_by_text("Empty masks")).to_have_count(0)  # That image lies outside the slice.
    sample.export(tmp_path / "whole.html")
    expect(visit((tmp_path / "whole.html").as_uri(), offline=True).get_by_text("Empty masks: 1")).to_be_visible()
