"""Every task on real data beside its fastest peer, as one table.

Usage: python -m benchmarks.table DATA, where DATA has sod300, grape91, davis4, segthor3, coco100 and bottle6.
"""

import argparse
import shutil
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

import evaluator
from benchmarks import anomaly, common, instances, labels, volumes

GRAPES = ("grape91/VOCdevkit/VOC2007/SegmentationClass", "grape91/miou_out/detection-results")
CLIPS = ("davis4/DAVIS/Annotations/480p", "davis4/results/osvos")
COCO_MASKS = "coco100/instances_val2014_100.json"
COCO_RESULTS = "coco100/instances_val2014_fakesegm100_results.json"
_POLYP_SIZE = (600, 500)


def with_rgb_masks(source: Path, target: Path, extension: str) -> Path:
    """Return a copy whose masks are saved as those of the polyp benchmarks are."""
    shutil.copytree(source / "pred", target / "pred")
    for path in source.glob("gt/*/*"):
        mask = cv2.resize(np.asarray(cv2.imread(str(path))), _POLYP_SIZE, interpolation=cv2.INTER_NEAREST)
        out = (target / path.relative_to(source)).with_suffix(extension)
        out.parent.mkdir(parents=True, exist_ok=True)
        cv2.imwrite(str(out), mask)
    return target


def saliency(folder: Path, masks: str) -> common.Comparison:
    """The loop does the same work for each method, so it is timed on the first and multiplied."""
    pairs = common.list_pairs(folder)
    of_first = [pair for pair in pairs if pair[0] == pairs[0][0]]
    ours, _ = common.run_ours(folder)
    scores = evaluator.load_run("latest").summary(method=pairs[0][0].partition("/")[2]).iloc[0].to_dict()
    theirs, expected = common.run_reference("standard", of_first)
    gap = common.largest_gap({"": scores}, {"": expected[pairs[0][0]]})
    common.require_agreement(masks, gap)
    work = f"saliency, {len(pairs):,} pairs, {masks} masks"
    return common.Comparison(work, ours, "PySODMetrics", theirs * len(pairs) / len(of_first), gap)


def comparisons(data: Path, scratch: Path) -> Iterator[common.Comparison]:
    yield saliency(data / "sod300", "grey PNG")
    yield saliency(with_rgb_masks(data / "sod300", scratch / "png", ".png"), "RGB PNG")
    yield saliency(with_rgb_masks(data / "sod300", scratch / "jpeg", ".jpg"), "JPEG")
    grapes = [data / folder for folder in GRAPES]
    yield labels.compare_classes(*labels.both_repeated(grapes, scratch / "classes", 10))
    clips = [data / folder for folder in CLIPS]
    yield labels.compare_objects(*labels.both_repeated(clips, scratch / "objects", 2))
    yield from volumes.compare(data / "segthor3", scratch / "volumes", 4, ["mikan-rs"])
    files = data / COCO_MASKS, data / COCO_RESULTS
    yield from instances.compare(*files, scratch / "instances", 50, ["pycocotools", "hotcoco"])
    yield anomaly.compare(data / "bottle6", scratch / "anomaly", 500, "adeval")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data.resolve()
    print("| work | seconds | peer | its seconds | ratio | largest difference |")
    print("| --- | ---: | --- | ---: | ---: | ---: |")
    with common.scratch_folder() as scratch:
        for comparison in comparisons(data, scratch):
            print(comparison, flush=True)


if __name__ == "__main__":
    main()
