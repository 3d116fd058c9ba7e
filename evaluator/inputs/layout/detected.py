"""From detection's readings to patterns, and from those to a layout, by the way of patterns that a user typed."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from evaluator.advice import Message, Use, joined
from evaluator.errors import InputError
from evaluator.inputs.files.listing import Listing
from evaluator.inputs.files.refs import FileRef
from evaluator.inputs.layout.detection.appearance import Pixels
from evaluator.inputs.layout.detection.candidates import Claim
from evaluator.inputs.layout.detection.leftovers import (
    clips_without_predictions,
    key_of,
    left_out_branches,
    notes_on_clips,
    unused_folders,
    where_of,
)
from evaluator.inputs.layout.detection.proposals import Written, write_reading
from evaluator.inputs.layout.detection.readings import Reading, find_readings
from evaluator.inputs.layout.detection.roles import Branch
from evaluator.inputs.layout.detection.series import list_series
from evaluator.inputs.layout.file_sets import Choice, FileSet, Layout, Question
from evaluator.inputs.layout.normal_images import without_normal_series
from evaluator.inputs.layout.patterns import Pattern
from evaluator.inputs.layout.sources import Source
from evaluator.inputs.names import some_of, split_extension

Match = Callable[[Mapping[Source, Pattern]], Layout]  # It adds the patterns that the user gave.
_GROUPS = re.compile(r"(/\{group\d?\})+(?=/)")


def _as_detected(file_set: FileSet, listings: Mapping[Source, Listing], left_out: Collection[FileRef]) -> FileSet:
    """Return a pattern's set under the names of the source that it lies in, and without what was left out."""
    if file_set.origin is None or file_set.origin not in listings:
        return file_set
    listing = listings[file_set.origin]

    def shortened(pattern: str) -> str:
        parts = _GROUPS.sub("/**", pattern).replace("{image}", "*").split("/")
        parts[-1] = split_extension(parts[-1])[0].removesuffix(".*")
        return listing.path(*parts[min(listing.location.count("/"), len(parts) - 2) :])

    where = shortened(file_set.pattern)
    return replace(
        file_set,
        key=key_of(listing, where),
        where=where,
        general=shortened(file_set.origin.path),
        files=tuple(named for named in file_set.files if named.file not in left_out),
        source=listing.location,
    )


def _with_distinct_keys(sets: Sequence[FileSet]) -> Iterator[FileSet]:
    uses = Counter(file_set.key for file_set in sets)
    for file_set in sets:
        longer = f"{file_set.key}|{file_set.role}|{file_set.dataset}|{file_set.method}"
        yield replace(file_set, key=longer) if uses[file_set.key] > 1 else file_set


def _places(branches: Iterable[Branch]) -> str:
    return some_of([where_of([link.series for link in branch.links]) for branch in branches])


def _question(readings: Sequence[Written]) -> Question:
    best = readings[0].reading
    doubts = [
        Message(f"{_places([branch])}: ", best.verdicts[branch].why)
        for branch in best.unsure
        if branch not in best.rivals
    ]
    if best.rivals:
        doubts.insert(
            0,
            Message(f"{where_of([masks.series for masks in best.used])} may be the masks, or {_places(best.rivals)}."),
        )
    choices = []
    for written in readings:
        reading = written.reading
        methods = dict.fromkeys(
            "/".join(entry.method) for entries in written.proposals.values() for entry in entries if entry.method
        )
        line = f"Score {some_of(list(methods), 6)} against {where_of([masks.series for masks in reading.used])}."
        choices.append(Choice(line, written.patterns))
    return Question(joined("\n", [*doubts[:3], "Which is meant? If none, edit the patterns."]), tuple(choices))


def _refuse_fields_of_view(reading: Reading, pixels: Pixels) -> None:
    masks = reading.used[0].series if reading.used else None
    if masks is None or masks.source.role or reading.used[0].claim == Claim.TRUTH:
        return
    if pixels.show_one_region(masks) and all(branch.likeness.correlation < 0.5 for branch in reading.methods):
        raise InputError(
            f"{where_of([masks])} all show the same large region, which the predictions do not. "
            "They look like fields of view, so nothing was scored. Give the masks with ",
            Use("gt"),
            ", and these with ",
            Use("region"),
            ".",
        )


def detect_layout(
    listings: Sequence[Listing],
    match: Match,
    joins_clips: bool,
    pixels: Pixels | None = None,
    takes_normal_images: bool = False,
) -> Layout:
    """Return the layout of the likeliest reading, with a question if there are others."""
    pixels = pixels or Pixels()
    all_series = list_series(listings)
    telling = without_normal_series(all_series) if takes_normal_images else all_series
    readings = [write_reading(reading, telling, joins_clips, pixels) for reading in find_readings(telling, pixels)]
    best = readings[0]
    _refuse_fields_of_view(best.reading, pixels)
    layout = match({pattern: Pattern.of(pattern, listing) for pattern, listing in best.proposals})

    left_out = list(left_out_branches(best, layout))
    dropped = {file for file_set in left_out for _, file in file_set.files}
    dropped |= {file for masks in clips_without_predictions(best) for file in masks.series.files.values()}
    sets = [_as_detected(file_set, dict(best.proposals.keys()), dropped) for file_set in layout.sets]
    in_use = {file.identity for file_set in sets for _, file in file_set.files}
    sets += [file_set for file_set in left_out if file_set.files[0].file.identity not in in_use]
    sets += unused_folders(best, all_series, sets)
    problems = [
        *layout.problems,
        *(problem for listing in listings for problem in listing.problems),
        *notes_on_clips(best),
    ]
    return Layout(
        tuple(_with_distinct_keys([file_set for file_set in sets if file_set.files])),
        tuple(dict.fromkeys(problems)),
        _question(readings) if len({written.patterns for written in readings}) > 1 else None,
        are_masks_named=any(masks.claim or masks.series.source.role for masks in best.homes),
    )
