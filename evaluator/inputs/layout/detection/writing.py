"""Writing linked series as patterns: as few as say exactly these files."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from evaluator.inputs.files.listing import Listing, Role
from evaluator.inputs.layout.affixes import Affixes, common_end, common_start
from evaluator.inputs.layout.detection.candidates import Masks, spans
from evaluator.inputs.layout.detection.links import Link
from evaluator.inputs.layout.detection.naming import Home
from evaluator.inputs.layout.detection.series import IMAGE, Parts, Series
from evaluator.inputs.layout.patterns import Pattern, escaped
from evaluator.inputs.layout.sources import Source
from evaluator.inputs.layout.words import SEPARATORS
from evaluator.inputs.names import archive_stem, folder_key

_FIELD = "\1"  # around a field's name, until the rest has been escaped


class Entry(NamedTuple):
    """A series with all that a pattern must say about it."""

    series: Series
    role: Role
    affixes: Affixes
    home: Home
    method: Parts = ()


class Proposal(NamedTuple):
    pattern: Source
    listing: Listing  # which has its files


def affixes_of(masks: Masks, links: Sequence[Link]) -> tuple[Affixes, list[Affixes]]:
    """Return those of the masks and of each link. What all of them have stays part of the image's name."""
    if masks.series.source.is_stated:
        return ("", ""), [(link.series.prefix, link.series.suffix) for link in links]
    prefix = max((link.spelling.prefix for link in links), key=len, default=masks.series.prefix)
    suffix = max((link.spelling.suffix for link in links), key=len, default=masks.series.suffix)
    sides = [(prefix, suffix)]
    for link in links:
        before, after = prefix.removeprefix(link.spelling.prefix), suffix.removesuffix(link.spelling.suffix)
        sides.append((link.series.prefix + before, after + link.series.suffix))
    head = common_end(prefix for prefix, _ in sides)
    tail = common_start(suffix for _, suffix in sides)
    if any(prefix != head for prefix, _ in sides):
        head = head.lstrip(SEPARATORS)
    if any(suffix != tail for _, suffix in sides):
        tail = tail.rstrip(SEPARATORS)
    own, *others = [(prefix.removesuffix(head), suffix.removeprefix(tail)) for prefix, suffix in sides]
    return own, others


def _with_field(parts: list[str], first: int, field: str, levels: Parts) -> bool:
    """Put a field in the place of each level among the parts from `first` on. Change nothing unless all are there."""
    changed = list(parts)
    for number, level in reversed(list(enumerate(levels, 1))):
        key = folder_key(level)
        depths = [depth for depth in range(first, len(parts)) if key in spans(archive_stem(changed[depth]))]
        if not depths:
            return False
        depth = max(depths, key=lambda depth: (folder_key(archive_stem(changed[depth])) == key, depth))
        is_in_its_archive = depth > first and changed[depth] == archive_stem(changed[depth - 1]) != changed[depth - 1]
        for at in range(depth - is_in_its_archive, depth + 1):
            before, _, after = changed[at].rpartition(spans(archive_stem(changed[at]))[key])
            changed[at] = f"{before}{_FIELD}{field}{number if len(levels) > 1 else ''}{_FIELD}{after}"
    parts[:] = changed
    return True


def pattern_of(entry: Entry, fields: Iterable[str] = (), pins: bool = True) -> Source:
    """Return the pattern with {image}, {group} and as many of `fields` as its path has. `pins` names its dataset."""
    series = entry.series
    prefix, suffix = entry.affixes
    parts = [part.replace(IMAGE, prefix + IMAGE + suffix) for part in series.parts]
    # The source itself and the folders around it stay as they are.
    first = series.root + 1
    levels = {"group": entry.home.groups, "dataset": tuple(entry.home.dataset.split("/")), "method": entry.method}
    placed = [
        field for field in ("group", *fields) if levels[field] and _with_field(parts, first, field, levels[field])
    ]
    pieces = "/".join(parts).replace(IMAGE, f"{_FIELD}image{_FIELD}").split(_FIELD)
    path = "".join(f"{{{piece}}}" if index % 2 else escaped(piece) for index, piece in enumerate(pieces))
    dataset = "" if "dataset" in placed else entry.home.dataset
    method = "" if "method" in placed else "/".join(entry.method)
    name = dataset if entry.role == "mask" else f"{method}@{dataset}" if pins and dataset else method
    return Source.named(f"{path}.{series.twin_extension or '*'}", entry.role, name)


def _says_exactly(source: Source, entries: Sequence[Entry], all_series: Sequence[Series]) -> bool:
    """Return True if a pattern reads these series as it should, and matches none in another folder."""
    pattern = Pattern.of(source)
    for entry in entries:
        wanted = {"dataset": folder_key(entry.home.dataset), "method": folder_key("/".join(entry.method))}
        readings = pattern.readings_of(entry.series.sample)
        if not any(
            all(folder_key(fields.get(name, key)) == key for name, key in wanted.items()) for fields in readings
        ):
            return False
    own = {entry.series.parts for entry in entries}
    used = {file for entry in entries for file in entry.series.files.values()} if "{method" in source.path else set()
    names_methods = "{method" in source.path.rpartition("/")[2]
    for series in all_series:
        if series.source is entries[0].series.source and (series.parts not in own or names_methods):
            files = series.files.values() if series.parts in own else [series.sample]
            if any(file not in used and any(pattern.readings_of(file)) for file in files):
                return False
    return True


def write_patterns(entries: Sequence[Entry], all_series: Sequence[Series]) -> Mapping[Proposal, list[Entry]]:
    """Try fields for datasets and methods first, and spell out those for which they would match too much."""
    several = {
        "dataset": len({entry.home.dataset for entry in entries}) > 1,
        "method": len({entry.method for entry in entries if entry.method}) > 1,
    }
    entries = [entry for entry in entries if not entry.series.source.is_stated]
    written: dict[Proposal, list[Entry]] = {}
    for fields in (("dataset", "method"), ("dataset",), ("method",), ()):
        tried: dict[Proposal, list[Entry]] = {}
        for entry in entries:
            pattern = pattern_of(entry, [field for field in fields if several[field]], several["dataset"])
            tried.setdefault(Proposal(pattern, entry.series.source), []).append(entry)
        entries = []
        for proposal, own in tried.items():
            if not fields or _says_exactly(proposal.pattern, own, all_series):
                written.setdefault(proposal, []).extend(own)
            else:
                entries += own
    return written
