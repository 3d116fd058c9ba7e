"""Detection and pairing as pure functions, on seeded random listings."""

import random

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from evaluator.inputs.files.listing import Listing
from evaluator.inputs.files.refs import FileRef
from evaluator.inputs.layout.detected import detect_layout
from evaluator.inputs.layout.detection.appearance import Appearance, Look, Pixels
from evaluator.inputs.layout.pairing import pair_files
from evaluator.inputs.layout.stated import stated_layout
from evaluator.metrics.resemblance import sketch_of

GREY_MAP = Appearance(Look.SOFT, sketch_of(np.eye(8, dtype=np.uint8)))
MASKS = ["gt/{d}/{c}/{x}.png", "{d}/{c}/masks/{x}.png", "sets/{d}/GroundTruth/{c}/{x}_gt.bmp"]
MAPS = [
    "pred/{m}/{d}/{c}/{x}.png",
    "{m}/{d}/{c}/{x}.jpg",
    "results/{d}/{m}/{c}/{x}_sal.png",
    "Res/{d}/{c}/{x}_{m}.png",
]


def names(prefix, most):
    return st.lists(
        st.text("xyzQ0123", min_size=1, max_size=3).map(prefix.__add__),
        min_size=1,
        max_size=most,
        unique_by=str.lower,
    )


def plan_of(paths, peeks):
    listing = Listing("tree", {}, location="/nowhere/tree")
    for path in paths:
        *folder, name = filter(None, path.split("/"))
        file = FileRef(path.replace("//", "/"), path, "", "/".join([listing.location, *folder]))
        listing.folders.setdefault(("tree", *folder), []).append((name, file))
    pixels = Pixels(lambda file: peeks.append(file) or GREY_MAP)
    layout = detect_layout([listing], lambda patterns: stated_layout(patterns, None, ()), False, pixels)
    return pair_files(layout, lambda *_: False)


@given(
    st.sampled_from(MASKS),
    st.sampled_from(MAPS),
    st.sampled_from(["", "a/", "my results/v2/"]),
    names("D", 3),
    names("Net", 3),
    st.one_of(st.just([""]), names("clip", 3)),
    st.lists(st.integers(0, 120), min_size=4, max_size=9, unique=True),
    st.integers(0, 1000),
)
def test_every_file_pairs_with_its_own_mask_in_any_order(masks, maps, wrap, datasets, methods, clips, frames, seed):
    chance, truth, absent = random.Random(seed), {}, 0
    paths = []
    for d in datasets:
        for c in clips:
            for index, x in enumerate(frames):
                mask = wrap + masks.format(d=d, c=c, x=x)
                paths.append(mask)
                for m in methods:
                    if index > 2 and chance.random() < 0.3:
                        absent += 1
                    else:
                        truth[wrap + maps.format(d=d, c=c, x=x, m=m)] = d, m, mask
    paths += truth
    chance.shuffle(paths)
    plan = plan_of(paths, [])
    found = {
        file.location: (dataset.name, method, mask.location)
        for dataset in plan.datasets
        for method, files in dataset.predictions.items()
        for mask, file in zip(dataset.masks, files, strict=True)
        if file
    }
    assert found == truth
    assert [problem.kind for problem in plan.problems if problem.kind != "clips"] == ["missing"] * absent


def test_only_a_few_files_are_opened_however_many_there_are():
    opened = []
    for clips in (20, 200):
        folders = [f"{top}/D/clip{clip}" for top in ("gt", "pred/A", "pred/B") for clip in range(clips)]
        assert (
            plan_of([f"{folder}/{frame}.png" for folder in folders for frame in range(20)], opened).pairs == 40 * clips
        )
    assert len(opened) <= 6


def test_a_large_folder_of_suffixed_names_keeps_its_rare_method():
    paths = [f"{pattern.format(n)}.png" for n in range(3000) for pattern in ("GT/{}", "Res/{}_GS", "Res/{}_MR_stage2")]
    plan = plan_of([*paths, "Res/5_rare.png", "Res/6_rare.png", "Res/9999_MR_stage2.png"], [])
    assert (plan.methods, plan.pairs) == (("GS", "MR_stage2", "rare"), 6002)
    assert [problem.path for problem in plan.problems if problem.kind == "unpaired"] == ["Res/9999_MR_stage2.png"]
