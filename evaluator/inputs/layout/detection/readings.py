"""Step 4: read the tree with each series that may be the masks, and keep the readings that nothing rules out."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from evaluator.inputs.layout.detection.appearance import Look, Pixels
from evaluator.inputs.layout.detection.candidates import Claim, Masks, candidates_for_masks, masks_at
from evaluator.inputs.layout.detection.links import Link, link_series
from evaluator.inputs.layout.detection.naming import without_copies
from evaluator.inputs.layout.detection.roles import Branch, Verdict, judge
from evaluator.inputs.layout.detection.series import Series
from evaluator.inputs.layout.words import meaning

_MOST_RIVALS = 5


@dataclass(frozen=True)
class Reading:
    candidates: Sequence[Masks]
    verdicts: Mapping[Branch, Verdict]
    first_links: Sequence[Link] = ()  # to all candidates, also those that no method has

    @property
    def methods(self) -> list[Branch]:
        return [branch for branch, verdict in self.verdicts.items() if verdict.role == "prediction"]

    @property
    def method_links(self) -> list[Link]:
        return [link for branch in self.methods for link in branch.links]

    @property
    def used(self) -> list[Masks]:
        linked = {link.masks for link in self.method_links}
        return [masks for masks in self.candidates if masks in linked]

    @property
    def rivals(self) -> list[Branch]:
        return [branch for branch, verdict in self.verdicts.items() if verdict.may_be_masks]

    @property
    def unsure(self) -> list[Branch]:
        return [branch for branch, verdict in self.verdicts.items() if not verdict.is_sure]

    def the_other_way(self) -> "Reading":
        """Return the reading that scores what may be a method, and leaves out what may be none."""
        turned = {
            branch: replace(self.verdicts[branch], role="ignored" if branch in self.methods else "prediction")
            for branch in self.unsure
        }
        return replace(self, verdicts={**self.verdicts, **turned})


def _other_files(all_series: Sequence[Series], candidates: Sequence[Masks]) -> list[Series]:
    by_folder: dict[object, list[Series]] = {}
    for masks in candidates:
        by_folder.setdefault((masks.series.source, masks.series.parts), []).append(masks.series)
    others = []
    for series in all_series:
        for masks_series in by_folder.get((series.source, series.parts), ()):
            series = series.without(masks_series)
        others.append(series)
    return [series for series in others if series.files]


def _read(all_series: Sequence[Series], candidates: Sequence[Masks], pixels: Pixels) -> Reading:
    """The methods choose among the candidates first. Those that they pass over are then judged like any other files."""
    others = _other_files(all_series, candidates)
    links = link_series(others, candidates, pixels)
    first = Reading(candidates, judge(links, pixels), links)
    used = first.used
    if not used or len(used) == len(candidates):
        return first
    places = {masks.keys for masks in used}
    in_use = set(used)
    unused = [masks for masks in candidates if masks not in in_use]
    elsewhere = [masks for masks in unused if masks.keys not in places]
    links = [link for link in link_series(others, [*used, *elsewhere], pixels, in_use) if link.masks in in_use]
    # Another dataset or clip of the same tree lacks a level that the methods name, so it is no rival.
    named = {link.masks: link.shared for link in first.method_links}
    by_series = {masks.series.parts: masks for masks in unused if not masks.series.source.is_stated}
    for link in link_series([masks.series for masks in unused if not masks.series.source.is_stated], used, pixels):
        own = by_series[link.series.parts]
        is_alike = (own.template, own.label) == (link.masks.template, link.masks.label)
        if link.shared >= named[link.masks] or not (is_alike or own.series.is_beside(link.masks.series)):
            links.append(link)
    return Reading(candidates, judge(links, pixels), first.first_links)


def _objections(reading: Reading) -> tuple[int, ...]:
    """Return what speaks against a reading, the gravest first."""
    odd = {branch for branch in (*reading.methods, *reading.unsure) if branch.likeness.oddity not in (None, "copy")}
    unlike = len(odd | {*reading.unsure} - {*reading.rivals})
    images = max(sum(len(link.spelling.files) for link in branch.links) for branch in reading.methods)
    # Methods are usually all kept in one way, and the masks in another.
    shapes = {tuple(map(bool, branch.links[0].rest)) for branch in reading.methods}
    named = max(len(link.shared) for link in reading.method_links)
    return (
        unlike,
        -images,
        len(reading.used),
        len(shapes),
        len(reading.rivals),
        -reading.used[0].claim,
        len(reading.unsure),
        -named,
    )


def _best(readings: Sequence[Reading]) -> Reading:
    return min(readings, key=_objections) if len(readings) > 1 else readings[0]


def _as_masks(link: Link, names_elsewhere: Collection[str]) -> Masks:
    """Return a rival's series as masks, which are called by the last name that only its own path has."""
    depths = [depth for depth, name in enumerate(link.rest) if not meaning(name).says(None, "photo", "other")]
    tag = len(link.rest) - 1
    depth = max(depths, key=lambda depth: (link.rest[depth] not in names_elsewhere, depth < tag, depth), default=tag)
    return masks_at(link.series, depth)


def _with_rival(all_series: Sequence[Series], reading: Reading, rival: Branch, pixels: Pixels) -> Reading:
    replaced = {link.masks for link in rival.links}
    kept = [masks for masks in reading.used if masks not in replaced]
    names_elsewhere = {name for branch in reading.verdicts if branch is not rival for name in branch.names}
    return _read(all_series, [*(_as_masks(link, names_elsewhere) for link in rival.links), *kept], pixels)


def _first_reading(all_series: Sequence[Series], pixels: Pixels) -> Reading:
    """Return the first that has a method. Without any, return the masks alone."""
    readings = []
    for choices in candidates_for_masks(all_series, pixels):
        readings += [_read(all_series, candidates, pixels) for candidates in choices if candidates]
        if with_methods := [reading for reading in readings if reading.methods]:
            best = _best(with_methods)
            one_copy = without_copies(best.method_links, pixels)
            return _read(all_series, one_copy, pixels) if one_copy else best
    called = (
        reading for reading in readings if any(masks.claim or masks.series.source.role for masks in reading.candidates)
    )
    return next(called, Reading((), {}))


def _agreement(reading: Reading) -> float:
    """Methods and second annotations all aim at the true masks, so they agree with those the most."""
    return fmean(branch.likeness.correlation for branch in {*reading.methods, *reading.rivals})


def _with_each_rival(all_series: Sequence[Series], reading: Reading, pixels: Pixels) -> list[Reading]:
    rivals = sorted(
        reading.rivals, key=lambda branch: (reading.verdicts[branch].role == "prediction", branch.look != Look.FLAT)
    )
    readings = (_with_rival(all_series, reading, rival, pixels) for rival in rivals[:_MOST_RIVALS])
    return sorted((other for other in readings if other.methods), key=_agreement, reverse=True)


def find_readings(all_series: Sequence[Series], pixels: Pixels) -> list[Reading]:
    """Return one reading if it is clearly the best, and else those to ask about, the likeliest first."""
    first = _first_reading(all_series, pixels)
    readings = [first, *_with_each_rival(all_series, first, pixels)]
    best = _best(readings)
    others = readings[1:] if best is first else _with_each_rival(all_series, best, pixels)
    turned = [reading for reading in [best.the_other_way()] if best.unsure and reading.methods]
    is_well_named = bool(best.used) and best.used[0].claim == Claim.TRUTH
    return [best, *turned, *others] if is_well_named else [best, *others, *turned]
