"""All standard metrics: Maskboard, the PySODMetrics loop and the decode floor, side by side.

Usage: python -m benchmarks.standard [FOLDER] [--pairs N]
"""

import argparse
import shutil
from collections.abc import Callable
from pathlib import Path
from statistics import mean

import evaluator
from benchmarks import common
from evaluator.engine.executors import default_workers
from evaluator.inputs.formats.readers import read_image


def decode_only(pairs: list[list[str]]) -> None:
    for path in dict.fromkeys(path for pair in pairs for path in pair[1:3]):
        read_image(Path(path).read_bytes())


def in_process(folder: Path, scratch: Path) -> dict[str, Callable[[], object]]:
    pairs, archive = common.list_pairs(folder), shutil.make_archive(str(scratch / "results"), "zip", folder)
    evaluator.evaluate(folder).summary()  # loads the kernels and fills the cache
    return {
        "Maskboard, kernels loaded": lambda: evaluator.evaluate(folder, cache=False).summary(),
        "the same from a zip": lambda: evaluator.evaluate(archive, cache=False).summary(),
        "the same from the cache": lambda: evaluator.evaluate(folder).summary(),
        "only decoding, on one core": lambda: decode_only(pairs),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="8-bit grey files; by default, generated ones")
    parser.add_argument("--pairs", type=int, help="multiply the folder to this many pairs; times the command only")
    arguments = parser.parse_args()
    with common.scratch_folder() as scratch:
        folder = common.given_or_generated(arguments.folder, scratch)
        if arguments.pairs:
            folder = common.multiply(folder, scratch / "many", arguments.pairs)
        pairs, work = common.list_pairs(folder), {} if arguments.pairs else in_process(folder, scratch)
        # The loop runs in pieces, with a round of ours before each: a shared machine's speed drifts.
        rounds, looped, theirs = [], 0.0, dict[str, dict[str, float]]()
        for cell in dict.fromkeys(pair[0] for pair in pairs):
            for _ in range(1 if arguments.pairs else 2):
                rounds.append({name: common.seconds(step) for name, step in work.items()})
                rounds[-1]["the whole command"], memory, printed = common.run_command(folder)
            elapsed, scores = common.run_reference("standard", [pair for pair in pairs if pair[0] == cell])
            looped, theirs = looped + elapsed, theirs | scores
        times = {name: mean(one[name] for one in rounds) for name in rounds[0]} | {"PySODMetrics loop": looped}
        _, crowded_memory, _ = common.run_command(folder, "--workers=16")
    ours = {f"{row['dataset']}/{row['method']}": row["metrics"] for row in printed["results"]}
    print(f"{len(pairs):,} pairs, {default_workers()} cores")
    for name, elapsed in times.items():
        ratio = times["PySODMetrics loop"] / elapsed
        print(f"{name:28}{elapsed:8.2f} s {1000 * elapsed / len(pairs):8.2f} ms a pair {ratio:7.1f}×")
    gap = common.largest_gap(ours, theirs)
    print(f"peak memory of the command: {memory:.2f} GB; with 16 workers: {crowded_memory:.2f} GB")
    print(f"largest difference: {gap:.1e}")
    common.require_agreement("standard", gap)


if __name__ == "__main__":
    main()
