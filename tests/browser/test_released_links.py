"""A link that was copied from a released dashboard opens the same view."""

import io

import pandas as pd
import pytest
from playwright.sync_api import expect

import evaluator
from tests.browser.actions import downloaded, settle
from tests.support import write_benchmark

# Links as release d5db52b wrote them, with the choices that are then made and a text that is then shown.
LINKS = {
    "?published=.5&dataset=Two&method=B&paper_metric=e_mean": (["Two", "B", "mean E"], "Published value"),
    "curves?curve=roc": (["ROC"], "Two"),
    "curves?curve=other&curve_metric=dice": (["Other", "Dice"], "Two"),
    "samples?dataset=Two&image=b/0002&order=worst&method=C&metric=mae&shown=C&view=contours&cut=0.3&zoom=9,9,2": (
        ["Two", "Worst first", "for C", "MAE"],
        "b/0002",
    ),
    "samples?order=all+fail&search=0003": (["All methods fail"], "1 of 2"),
    "samples?order=disagreement": (["Methods disagree"], "1 of 8"),
    "compare?a=C&b=B&metric=wf&dataset=Two": (["Two methods", "A: C", "B: B", "weighted F"], "Two"),
    "compare?question=All+methods": (["All methods"], "Two"),
    "compare?question=Slices&facets=size": (["Slices"], "Object size"),
    "compare?question=Hard+images&dataset=Two": (["Hard images", "Two"], "b/0002"),
    "compare?question=Sequences&dataset=Two&sequence=b": (["Sequences", "Two"], "Two"),
    "export?names=A&names=Alpha&ours=A&decimals=2&leading_zero=0&transpose=1": (["Table"], "Alpha"),
    "export?what=Curve+figure&figure=roc&width=one": (["Curve figure", "ROC", "One"], "PDF"),
    "export?what=Qualitative+figure&rows=spread&errors=1": (["Qualitative figure", "Best, median"], "Error colours"),
    "export?what=Data&table=per-image&every_metric=1": (["Data", "Per-image"], "Every metric"),
    "export?what=Report": (["Report"], "HTML"),
    "export?what=Share": (["Share"], "images"),
}
CHOICES = """() => [
    ...[...document.querySelectorAll('button[aria-checked=true], button[aria-pressed=true]')].map((n) => n.innerText),
    ...[...document.querySelectorAll('input[role=combobox]')].map((node) => node.value)]"""


@pytest.fixture
def run(tmp_path):
    patterns = {"mask": "gt/{d}/{c}/{x}.png", "pred": "pred/{m}/{d}/{c}/{x}.png"}
    tree = write_benchmark(tmp_path, **patterns, datasets=("One", "Two"), methods="ABC", clips="ab", images=4)
    return evaluator.evaluate(tree)


def test_each_page_opens_as_it_was_left(serve, visit, run):
    server = serve()
    page = visit(server.url)
    for link, (choices, text) in LINKS.items():
        page.goto(f"{server.url}/{link}&run={run.id}")
        expect(page.get_by_text(text).filter(visible=True).first, link).to_be_visible()
        settle(page)
        made = page.evaluate(CHOICES)
        assert all(any(one.startswith(choice) for one in made) for choice in choices), f"{link} {made}"
        expect(page.get_by_text("passed over")).to_have_count(0)


def test_the_view_options_give_the_same_numbers(serve, visit, run):
    view = "beta2=1&threshold=0.4&missing=common&empty=skip&average=groups&trim_first=1&trim_last=1"
    link = f"?run={run.id}&metrics=f_max&metrics=dice_bin&methods=C&methods=A&datasets=Two&sort=Two&sort=f_max&{view}"
    table = pd.read_csv(io.BytesIO(downloaded(visit(f"{serve().url}/{link}"), "CSV")[1]))
    options = {"beta2": 1, "threshold": 0.4, "average": "groups", "trim": (1, 1)}
    expected = run.summary(metrics="f_max,dice_bin", dataset="Two", method=["A", "C"], **options)
    pd.testing.assert_frame_equal(table[expected.columns], expected)
