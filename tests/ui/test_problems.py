import evaluator
from evaluator.inputs.problems import group_problems, joined_by_kind
from evaluator.ui.kit.problems import summary_line
from evaluator.ui.panels.evaluate_layout import _notes
from tests.support import SAMPLES


def test_a_kind_has_one_headline_over_all_its_causes(cli):
    groups = group_problems(evaluator.evaluate(SAMPLES / "classes.zip", task="binary").problems)
    assert summary_line(groups) == (
        "Labels merged into one object: 3 (Careful, Hasty) · Special readings: 4 (Careful, Hasty)"
    )
    readings = "\n".join(joined_by_kind(groups)[1].examples)
    assert "a palette's 255 is void" in readings and "Void pixels" in readings
    _, out, _ = cli("check", SAMPLES / "classes.zip", "--task=binary")
    assert out.count("Special readings") == 1


def test_the_layouts_notes_count_problems_by_their_titles():
    notes = _notes(evaluator.evaluate(SAMPLES / "classes.zip", task="binary").problems)
    assert notes == {("Village", method): "labels merged into one object: 1" for method in ("", "Careful", "Hasty")}
