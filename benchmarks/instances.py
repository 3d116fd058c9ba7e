"""Mask AP against other programs, with the reading of both JSON files.

Usage: python -m benchmarks.instances MASKS.json RESULTS.json [--copies N]
"""

import argparse
import json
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("masks", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--copies", type=int, default=50)
    arguments = parser.parse_args()
    with common.scratch_folder() as scratch:
        pair = repeated(arguments.masks, arguments.results, scratch / "copies", arguments.copies)
        ours, scores = common.run_ours(scratch / "copies", preset="coco")
        print(f"Maskboard: {ours:.2f} s for {scores['n']:,} images")
        for peer in ("pycocotools", "faster-coco-eval", "hotcoco"):
            theirs, expected = common.run_peer(peer, [pair])
            common.require_agreement(peer, common.largest_gap({"": scores}, {"": expected}))
            print(f"{peer}: {theirs:.2f} s, {theirs / ours:.2f} times ours")


if __name__ == "__main__":
    main()
