"""What the proposed patterns leave out, each with its reason."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import starmap

from evaluator.inputs.files.listing import Listing
from evaluator.inputs.layout.affixes import shared_start
from evaluator.inputs.layout.detection.candidates import Masks
from evaluator.inputs.layout.detection.links import Link
from evaluator.inputs.layout.detection.proposals import Written, photo_links
from evaluator.inputs.layout.detection.series import IMAGE, Series
from evaluator.inputs.layout.file_sets import FileSet, Layout, NamedFile
from evaluator.inputs.layout.words import MASK_HINTS, meaning
from evaluator.inputs.names import counted, some_of
from evaluator.inputs.problems import Problem, ProblemKind


def where_of(members: Sequence[Series]) -> str:
    """Return a short pattern for some series' files, such as Res/*_GS or gt/DAVIS/**/*."""
    first = members[0]
    folders = [series.parts[series.root :] for series in members]
    *common, last = first.parts[first.root :]
    alike = max(shared_start(parts[:-1] for parts in folders), 1)
    name = last + (f".{first.twin_extension}" if first.twin_extension else "")
    path = first.source.path(*common[:alike], *(["**"] if alike < len(common) else []), name)
    return path.replace(IMAGE, f"{first.prefix}*{first.suffix}")


def key_of(listing: Listing, where: str) -> str:
    return f"{listing.location}|{listing.name}/{where.removeprefix(f'{listing.shown}/')}"


def _ignored(
    members: Sequence[Series], dataset: str, files: Iterable[NamedFile], kind: ProblemKind, why: str
) -> FileSet:
    first, where = members[0], where_of(members)
    label = "/".join(level for level in first.levels[-2:] if level) or first.source.name
    why_ignored = Problem(kind, where, why)
    key = key_of(first.source, where)
    return FileSet(key, "ignored", dataset, label, where, tuple(files), why_ignored, first.source.location)


def left_out_branches(written: Written, layout: Layout) -> Iterator[FileSet]:
    """Yield the files that pair with the masks and are not used. They are named as those are, to be given a role."""
    images = {file: image for masks in layout.sets if masks.role == "mask" for image, file in masks.files}
    photos = set(photo_links(written.reading))
    for branch, verdict in written.reading.verdicts.items():
        by_dataset: dict[str, list[Link]] = {}
        for link in branch.links:
            if verdict.role != "prediction" and link not in photos and link.masks in written.homes:
                by_dataset.setdefault(written.homes[link.masks].dataset, []).append(link)
        why = verdict.why or "These look like photos, and others are used."
        for dataset, links in by_dataset.items():
            files = [NamedFile(images[mask], file) for link in links for file, mask in link.pairs if mask in images]
            if files and not branch.series.source.is_stated:
                file_set = _ignored([link.series for link in links], dataset, files, verdict.kind, why)
                yield replace(file_set, method="/".join(branch.names) or file_set.method)


def unused_folders(written: Written, all_series: Sequence[Series], sets: Sequence[FileSet]) -> Iterator[FileSet]:
    """Yield the rest of the files, by the highest folder that has none in use."""
    in_use = {file.identity for file_set in sets for _, file in file_set.files}
    busy = {
        series.parts[:depth]
        for entries in written.proposals.values()
        for series, *_ in entries
        for depth in range(len(series.parts))
    }
    of_other_masks = {link.series.parts for link in written.reading.first_links if link.masks not in written.homes}
    of_other_masks |= {masks.series.parts for masks in written.reading.candidates}
    datasets: dict[object, list[Series]] = {}
    for series in all_series:
        rest = replace(series, files={name: file for name, file in series.files.items() if file.identity not in in_use})
        if not rest.files or series.source.is_stated:
            continue
        words = map(meaning, series.levels[series.above :][-2:])
        is_called_otherwise = bool(written.homes) and any(word.says("photo", "other", *MASK_HINTS) for word in words)
        if is_called_otherwise or series.parts in of_other_masks or series.source.role in ("mask", "photo"):
            folders = (series.parts[:depth] for depth in range(series.root + 1, len(series.parts)))
            top = next((folder for folder in folders if folder not in busy), series)
            datasets.setdefault((series.source, top), []).append(rest)
        else:
            why = f"No masks were found for its {counted(len(rest.files), 'image')}: {some_of(list(rest.files))}."
            yield _ignored([rest], "", starmap(NamedFile, rest.files.items()), "unpaired", why)
    for members in datasets.values():
        files = (NamedFile(name, file) for series in members for name, file in series.files.items())
        yield _ignored(members, "", files, "left_out", "No method has predictions for these images.")


def clips_without_predictions(written: Written) -> list[Masks]:
    """Return those beside joined clips. DAVIS keeps its training clips among the others, so they are not missing."""
    clips = [masks for masks, home in written.homes.items() if home.may_be_a_clip and home.groups]
    parents = {(masks.keys[:-1], masks.label) for masks in clips}
    unused = (masks for masks in written.reading.candidates if masks not in written.homes)
    return [masks for masks in unused if (masks.keys[:-1], masks.label) in parents]


def notes_on_clips(written: Written) -> Iterator[Problem]:
    clips = [masks for masks, home in written.homes.items() if home.may_be_a_clip]
    if not clips:
        return
    where, home = where_of([clips[0].series]), written.homes[clips[0]]
    if home.groups:
        yield Problem(
            "clips",
            where,
            f"It is one of {len(clips):,} folders like it, which became the groups of {home.dataset}.",
            home.dataset,
        )
    elif len({masks.series.numbering for masks in clips}) == 1 and all(
        masks.series.is_evenly_numbered for masks in clips
    ):
        yield Problem(
            "clips", where, f"It is one of {len(clips):,} folders of numbered images, and each is a dataset of its own."
        )
    if others := [masks.place[-1] for masks in clips_without_predictions(written)]:
        message = (
            f"No method has predictions for {counted(len(others), 'clip')} beside it, so {home.dataset} lacks them: "
        )
        yield Problem("lacking", where, f"{message}{some_of(others)}.", home.dataset)
