"""Every picture keeps the pixels that gave the number beside it."""

import io
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest
from PIL import Image

import evaluator
from evaluator import api
from evaluator.analysis.cuts import cut_of, level_above
from evaluator.analysis.training import image_history
from evaluator.reports.matplotlib import qualitative
from evaluator.reports.models.contents import Contents
from evaluator.reports.models.palette import EXTRA, HIT, MISSED
from evaluator.reports.options import ExportOptions
from evaluator.results.frames import images_by_methods
from evaluator.ui.kit import gallery
from evaluator.ui.server import routes
from tests.support import write_benchmark

# Each is an image's F-measure or IoU, under another rule for the threshold.
KEYS = ["iou_max", "iou_adp", "iou_bin", "f_oracle", "davis_j"]
VIEWS = [{"threshold": 0.3}, {"threshold_from": "One:precision"}]


@pytest.fixture
def opened(tmp_path, monkeypatch):
    monkeypatch.setenv("MASKBOARD_ROOTS", str(tmp_path))  # as `serve --root` does
    tree = write_benchmark(tmp_path / "tree", pred="pred/{m}/{d}/2/{x}.png")
    write_benchmark(tree, pred="pred/{m}/{d}/1/{x}.png", methods=("B", "A"))
    pattern = str(tree / "pred/{method}/{dataset}/{step}/{image}.png")
    return api.open_run(evaluator.evaluate(gt=tree / "gt", preds=pattern, metrics="davis_j").id)


def score_of(pixels, key):
    tp, fp, fn = ((pixels == colour).all(axis=2).sum() for colour in (HIT, EXTRA, MISSED))
    return 1.3 * tp / (1.3 * tp + 0.3 * fn + fp) if key == "f_oracle" else tp / (tp + fp + fn)


def fetched(opened, address):
    response = routes._render_image(opened.whole, dict(parse_qsl(urlsplit(address).query)))
    return np.asarray(Image.open(io.BytesIO(response.body)))


@pytest.mark.parametrize("view", VIEWS, ids=str)
@pytest.mark.parametrize("key", KEYS)
def test_pictures_show_the_score_beside_them(opened, key, view):
    results = opened.results(**view)
    metric = results.metric(key)
    contents = Contents(results, (key,), ExportOptions(errors=True, scores=True))
    for row, score in images_by_methods(results, "One", key)["A"].items():
        sample = results.source.sample("One", row)
        _, (_, thumbnail) = gallery._pictures(results, "One", gallery.Card(row, "", ["A"]), metric, None)
        assert score_of(fetched(opened, thumbnail), key) == pytest.approx(score)

        tile = qualitative._load(sample, contents, with_photo=False).tiles[1]
        assert score_of(tile.pixels, key) == pytest.approx(score)
        kept_pixels = sum((tile.pixels == colour).all(axis=2).sum() for colour in (HIT, EXTRA))
        assert cut_of(results, "One", "A", row, metric).kept_pixels == kept_pixels

        first, last = image_history(results, "One", "A", row, metric)
        for point in (first, last):
            address = routes.checkpoint_url(results, sample, point.submission, point.cutoff)
            assert score_of(fetched(opened, address), key) == pytest.approx(point.value)


def test_the_level_above_a_threshold():
    assert [level_above(threshold) for threshold in (0, 0.2, 0.5, 1)] == [1, 52, 128, 255]
