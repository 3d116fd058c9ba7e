"""The typed choices, to and from the URL."""

from dataclasses import fields

import evaluator
from evaluator.api.requests import make_recipe
from evaluator.inputs.layout.corrections import apply_corrections, renamed, wanted_for
from evaluator.inputs.layout.recipe import find_layout
from evaluator.ui.kit import choices
from tests.support import write_benchmark


def test_every_parameter_has_one_field_and_follows_known_ones():
    for kind in choices.KINDS:
        for member in fields(kind):
            if "has" not in member.metadata:
                assert choices.declaration_of(member.name) == (kind, member)
            assert all(choices.declaration_of(name) for name in member.metadata.get("follows", ()))


def test_choices_go_to_the_url_and_back_and_nonsense_is_dropped():
    query = {"image": ["a/1"], "shown": ["B", "A"], "level": ["200"], "cut": ["0.25"], "only_kept": ["0"]}
    chosen = choices.Samples.from_query(query)
    assert chosen == choices.Samples(image="a/1", shown=("B", "A"), level=200, cut=0.25, only_kept=False)
    assert chosen.as_query() == query
    assert choices.Samples.from_query({"level": ["256"], "cut": ["nan"], "page": ["x"]}) == choices.Samples()


def select(page, label):
    return next(box for box in page.selectbox if box.label == label)


def test_a_preset_resets_the_options_but_not_the_checkpoint(open_page, tmp_path):
    write_benchmark(tmp_path, pred="pred/epoch_{m}/{d}/{x}.png", methods="12")
    evaluator.evaluate(gt=tmp_path / "gt", preds={"Net": tmp_path / "pred/epoch_{step}/{dataset}/{image}.png"})
    page = open_page("leaderboard", select="One:dice_bin", beta2="1", paper_method="Net")
    select(page, "Preset").select("polyp").run()
    assert page.query_params.keys() == {"run", "preset", "select", "paper_method"}


def test_options_that_could_change_nothing_are_not_offered(open_page, tmp_path):
    evaluator.evaluate(write_benchmark(tmp_path))

    def labels(**query):
        return {control.label for control in open_page("leaderboard", **query).sidebar.get("button_group")}

    assert labels() == set()
    assert labels(empty="skip") == {"Empty masks"}


def test_an_error_in_a_popover_stays_there_and_the_page_goes_on(open_page, tmp_path):
    evaluator.evaluate(write_benchmark(tmp_path))
    page = open_page("leaderboard")
    next(box for box in page.text_input if "Save these" in box.label).set_value("sod")
    next(button for button in page.button if button.label == "Save").click().run()
    assert len(page.get("popover")[0].error) == 1
    assert [heading.value for heading in page.subheader] == ["At a glance"]


def test_two_methods_that_were_given_one_name_can_be_parted(tmp_path):
    layout = find_layout(make_recipe([write_benchmark(tmp_path, datasets=("One", "Two"))]))
    corrections = []
    for name in ("A", "C"):
        rows = list(wanted_for(layout, corrections).values())
        corrections += renamed(layout, rows, rows[-1], "method", name)
    assert [own.method for own in apply_corrections(layout, corrections).sets if own.method] == ["A", "A", "C", "C"]
