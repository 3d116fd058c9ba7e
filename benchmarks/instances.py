"""Mask AP against other programs, with the reading of both JSON files.

Usage: python -m benchmarks.instances MASKS.json RESULTS.json [--copies N]
"""

import argparse
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks import common

_IDS_APART = 10**6


def repeated(masks: Path, results: Path, target: Path, copies: int) -> list[str]:
    dataset, entries = json.loads(masks.read_bytes()), json.loads(results.read_bytes())
    shifts = [copy * _IDS_APART for copy in range(copies)]
    dataset["images"] = [
        image | {"id": image["id"] + shift, "file_name": f"{image['id'] + shift}.jpg"}
        for shift in shifts
        for image in dataset["images"]
    ]
    moved = (one | {"image_id": one["image_id"] + shift} for shift in shifts for one in dataset["annotations"])
    dataset["annotations"] = [one | {"id": number} for number, one in enumerate(moved, 1)]
    entries = [one | {"image_id": one["image_id"] + shift} for shift in shifts for one in entries]
    target.mkdir()
    (target / "masks.json").write_text(json.dumps(dataset))
    (target / "results.json").write_text(json.dumps(entries))
    return [str(target / "masks.json"), str(target / "results.json")]


def compare(masks: Path, results: Path, target: Path, copies: int, peers: Iterable[str]) -> Iterator[common.Comparison]:
    pair = repeated(masks, results, target, copies)
    ours, scores = common.run_ours(target, preset="coco")
    for peer in peers:
        theirs, expected = common.run_peer(peer, [pair])
        gap = common.largest_gap({"": scores}, {"": expected})
        common.require_agreement(peer, gap)
        yield common.Comparison(f"instances, {scores['n']:,} images", ours, peer, theirs, gap)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("masks", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--copies", type=int, default=50)
    arguments = parser.parse_args()
    with common.scratch_folder() as scratch:
        peers = ("pycocotools", "faster-coco-eval", "hotcoco")
        print(*compare(arguments.masks, arguments.results, scratch / "copies", arguments.copies, peers), sep="\n")


if __name__ == "__main__":
    main()
