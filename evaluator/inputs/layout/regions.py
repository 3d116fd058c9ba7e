"""Pairing masks with their regions of interest, such as a camera's field of view."""

from collections.abc import Sequence
from dataclasses import replace

from evaluator.errors import InputError
from evaluator.inputs.files.refs import FileRef
from evaluator.inputs.files.roots import Roots
from evaluator.inputs.layout.affixes import common_affixes
from evaluator.inputs.layout.pairing import DatasetPlan, Plan
from evaluator.inputs.layout.patterns import Fields, Pattern, is_pattern
from evaluator.inputs.names import fold, folder_key, is_image, some_of
from evaluator.inputs.problems import Problem

Candidate = tuple[Fields, FileRef]


def _cores(names: Sequence[str]) -> list[str]:
    """Without what all of them start and end with: 01, of 01_manual1 and of 01_test_mask."""
    prefix, suffix = common_affixes(names)
    return [name[len(prefix) : len(name) - len(suffix)] for name in names]


def _by_name(candidates: Sequence[Candidate], names: Sequence[str]) -> dict[str, list[Candidate]]:
    by_name: dict[str, list[Candidate]] = {}
    for name, candidate in zip(names, candidates, strict=True):
        by_name.setdefault(fold(name), []).append(candidate)
    return by_name


def _by_name_and_folder(by_name: dict[str, list[Candidate]]) -> dict[tuple[str, str], list[Candidate]]:
    """Every clip has a frame 00000, and an image should not have to look at them all."""
    index: dict[tuple[str, str], list[Candidate]] = {}
    for name, candidates in by_name.items():
        for fields, file in candidates:
            for folder in set(map(folder_key, file.shown.split("/")[:-1])):
                index.setdefault((name, folder), []).append((fields, file))
    return index


def _nearest(candidates: Sequence[Candidate], dataset: str, group: str) -> list[FileRef]:
    """Of files with one name, those whose fields do not speak against the image, and whose folders name it best."""
    place = {"dataset": dataset, "group": group}
    levels = {folder_key(level) for name in place.values() for level in name.split("/")}
    fitting = [
        file
        for fields, file in candidates
        if all(folder_key(fields.get(field, name)) == folder_key(name) for field, name in place.items())
    ]
    named = {file: len(levels & set(map(folder_key, file.shown.split("/")[:-1]))) for file in fitting}
    most = max(named.values(), default=0)
    return [file for file in fitting if named[file] == most]


def _regions_of(dataset: DatasetPlan, candidates: Sequence[Candidate]) -> list[list[FileRef]]:
    """Whole names are tried first."""
    own = [fields["image"] for fields, _ in candidates]
    groups, _, frames = zip(*(image.rpartition("/") for image in dataset.images), strict=True)
    indices = _by_name(candidates, own), _by_name(candidates, _cores(own))
    spellings = [(index, names) for names in (frames, _cores(frames)) for index in indices]
    index, names = max(spellings, key=lambda spelling: sum(fold(name) in spelling[0] for name in spelling[1]))
    in_folders = _by_name_and_folder(index)
    regions = []
    for name, group in zip(map(fold, names), groups, strict=True):
        namesakes = in_folders.get((name, folder_key(group.rpartition("/")[2]))) or index.get(name, [])
        regions.append(_nearest(namesakes, dataset.name, group))
    return regions


def with_regions(plan: Plan, region: str, roots: Roots, encoding: str | None) -> Plan:
    """`region` is a folder, an archive, a pattern, or one image for all. A mask without one is not scored."""
    if not region:
        return plan
    path = roots.check(region)
    if path.is_file() and is_image(path.name):
        file = FileRef(path.name, str(path))
        return replace(plan, datasets=tuple(replace(one, regions=(file,) * len(one.images)) for one in plan.datasets))

    candidates = Pattern(path if is_pattern(path) else path / "**" / "{image}", roots).match(encoding=encoding).files
    datasets = []
    problems = list(plan.problems)
    for dataset in plan.datasets:
        regions = []
        for image, mask, files in zip(dataset.images, dataset.masks, _regions_of(dataset, candidates), strict=True):
            regions.append(files[0] if len(files) == 1 else None)
            if mask and len(files) != 1:
                message = (
                    f"Its region may be {some_of([file.shown for file in files])}." if files else "It has no region."
                )
                problems.append(Problem("ambiguous", mask.shown, message, dataset.name, image=image))
        masks = tuple(mask if region else None for mask, region in zip(dataset.masks, regions, strict=True))
        datasets.append(replace(dataset, masks=masks, regions=tuple(regions)))
    with_them = replace(plan, datasets=tuple(datasets), problems=tuple(problems))
    if not with_them.pairs:
        examples = some_of([file.shown for _, file in candidates])
        raise InputError(
            f"No region pairs with a mask. They are named like {examples}; the masks like {plan.datasets[0].images[0]}."
        )
    return with_them
