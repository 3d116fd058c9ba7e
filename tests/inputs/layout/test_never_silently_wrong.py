"""Random trees with decoy folders and misleading names: the table is right, or a question offers the right one."""

import random
from collections import Counter

import pytest

import evaluator
from evaluator.errors import InputError
from evaluator.inputs.problems import KINDS
from tests.inputs.layout.trees import Tree

TREES = 150
MASK_NAMES = ["gt", "GT", "masks", "labels", "Annotations", "seg", "ground_truth", "ShadowMasks", "真值", "doctor"]
METHOD_NAMES = ["UNet", "SAM_raw", "UNet_RGB", "Edge-Net", "GT-Net", "SAM_mask", "Mask2Former", "depth_aware", "预测"]
DATASET_NAMES = ["ECSSD", "Kvasir-SEG", "thermal", "DUTS-TE", "Frames", "数据"]
DECOYS = {
    "photo": ["images", "Imgs", "照片", "data"],
    "grey": ["scans", "imagesTs", "ct", "depth"],
    "edge": ["edge", "ske", "GT_Edge", "outline"],
    "trimap": ["trimap", "unknown"],
    "disc": ["mask", "fov", "roi_mask"],
    "mask": ["mask", "backup", "gt_copy"],
    "observer": ["gt2", "2nd_manual", "expert", "mask"],
}
DATASET_FOLDERS = ["{d}/{role}", "{role}/{d}", "data/{d}/{split}/{role}", "{d}/{split}_{role}", "{role}/{d}/{split}"]
METHOD_FOLDERS = ["results/{m}/{d}", "{m}/{d}", "out/{d}/{m}", "exp/{m}/{d}/pred", "{m}_{d}", "pred/{m}/{d}/masks"]


def random_tree(root, seed):
    """Returns the right Dice of each method on each dataset."""
    chance = random.Random(seed)
    tree = Tree(root)
    datasets = chance.sample(DATASET_NAMES, chance.choice([1, 1, 2]))
    of_datasets, of_methods = chance.choice(DATASET_FOLDERS), chance.choice(METHOD_FOLDERS)
    if len(datasets) == 1 and chance.random() < 0.5:
        of_methods = chance.choice(["results/{m}", "{m}"])
    name = chance.choice(["{n}", "{x}", "{w}", "img_{x}"])
    roles = {chance.choice(MASK_NAMES): "mask"}
    for kind in chance.sample(sorted(DECOYS), chance.randint(0, 3)):
        role = chance.choice(DECOYS[kind])
        if role.lower() not in map(str.lower, roles):
            roles[role] = kind
    splits = ["test", *chance.sample(["train", "val"], chance.randint(0, 2))] if "split" in of_datasets else ["test"]
    methods = {method: chance.choice(["soft", "soft", "binary"]) for method in chance.sample(METHOD_NAMES, 2)}
    expected = []
    for dataset in datasets:
        for split in splits:
            for role, kind in roles.items():
                tree.add(f"{of_datasets.format(d=dataset, role=role, split=split)}/{name}.png", kind, (dataset, split))
        for method, kind in methods.items():
            pattern = f"{of_methods.format(m=method, d=dataset)}/{name}.png"
            expected.append(tree.add(pattern, kind, (dataset, "test")).dice(pattern))
    return expected


def is_right(run, expected):
    return sorted(run.summary(metrics="dice_bin").dice_bin) == pytest.approx(sorted(expected), abs=1e-12)


def outcome(root, seed):
    expected = random_tree(root, seed)
    try:
        run = evaluator.evaluate(root, cache=False, workers=1)
    except evaluator.AmbiguousInput as question:
        runs = (evaluator.evaluate(root, cache=False, workers=1, **choice) for choice in question.choices)
        return "asked" if any(is_right(run, expected) for run in runs) else "asked, without the right reading"
    except InputError:
        return "refused"
    is_warned = any(KINDS[problem.kind].severity != "note" for problem in run.problems)
    return ("right" if is_right(run, expected) else "wrong") + (", warned" if is_warned else "")


def test_every_table_is_right_or_asked_about(tmp_path):
    outcomes = {seed: outcome(tmp_path / str(seed) / "tree", seed) for seed in range(TREES)}
    assert {seed: result for seed, result in outcomes.items() if result not in ("right", "asked")} == {}
    # Asking about everything would pass the line above.
    assert Counter(outcomes.values())["right"] >= 0.7 * TREES
