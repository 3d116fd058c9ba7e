"""Finding the masks: by their names, and by their content where names do not tell."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from evaluator.inputs.layout.appearance import Look, Peek
from evaluator.inputs.layout.detection.series import (
    Series,
    look_of,
    shared_start,
    split_by_last_word,
    split_by_mask_word,
)
from evaluator.inputs.layout.detection.vocabulary import meaning, without_mask_word
from evaluator.inputs.names import folder_key
from evaluator.inputs.problems import Problem

# How strongly a name says "masks".
_TRUTH_FOLDER, _TRUTH_AFFIX, _MASK_FOLDER, _TRUTH_IN_NAME, _MASK_AFFIX, _MASK_IN_NAME = 60, 50, 40, 30, 20, 10
_UNDER_PREDICTIONS = 35  # taken off: results/Ours/masks is hardly the ground truth
_FEW_SERIES = 200  # Up to here, several files of each series are looked at.


@dataclass(eq=False)
class Masks:
    series: Series
    spots: tuple[tuple[int, str], ...]  # (depth, name) of the folders that say what, not which role
    rank: int = 0

    @cached_property
    def place(self) -> tuple[str, ...]:
        return tuple(folder_key(name) for _, name in self.spots)


@dataclass(frozen=True)
class FoundMasks:
    masks: list[Masks]
    guesses: list[Problem]
    plausible: bool = True  # If not, they only lend the tree a structure that the user can correct.


def _by_name(series: Series, start: int, crowds: Counter[tuple[str, ...]]) -> Masks | None:
    """Rank a series by the folders from depth `start` on, and by its affix."""
    rank, penalty, spots = 0, 0, list(enumerate(series.folder[:start]))
    for depth, name in list(enumerate(series.folder))[start:]:
        said = meaning(name)
        # Among many clips or classes under gt/, one that is called "frame" is just another.
        is_one_of_many = rank >= _MASK_FOLDER and crowds[series.folder[:depth]] >= 3
        if said.hint is None or not said.plain or is_one_of_many:
            if not rank and said.hint in ("truth", "mask") and without_mask_word(name) != name:
                rank, name = (
                    _TRUTH_IN_NAME if said.hint == "truth" else _MASK_IN_NAME,
                    without_mask_word(name),
                )
            spots.append((depth, name))
        elif said.hint in ("truth", "mask"):
            rank = max(rank, _TRUTH_FOLDER if said.hint == "truth" else _MASK_FOLDER)
        else:
            rank, penalty = 0, _UNDER_PREDICTIONS if said.hint == "prediction" else penalty
            if said.hint == "other":
                return None
    if series.tag and meaning(series.tag).hint in ("truth", "mask"):
        rank = max(rank, _TRUTH_AFFIX if meaning(series.tag).hint == "truth" else _MASK_AFFIX) + 1
    if not rank:
        return None
    return Masks(series, tuple(spots), rank if rank >= _TRUTH_FOLDER else rank - penalty)


def _named_candidates(parts: list[Series], alone: bool, peek: Peek) -> list[Masks]:
    """The series of one source that are called masks. Folders that wrap the whole source say nothing."""
    folders = {part.folder[:depth] for part in parts for depth in range(1, len(part.folder) + 1)}
    crowds = Counter(folder[:-1] for folder in folders if not meaning(folder[-1]).plain)
    wrap = shared_start(part.folder for part in parts)
    found = [masks for part in parts if (masks := _by_name(part, wrap, crowds))]
    if not alone and (not found or len(found) == len(parts)):
        found = [masks for part in parts if (masks := _by_name(part, 0, crowds))]
    return [m for m in found if not (m.series.has_twin and look_of(m.series.files, peek, 1) == Look.PHOTO)]


def _strongest(candidates: list[Masks]) -> tuple[list[Masks], list[Problem]]:
    """Of candidates for the same images, the best named; the others will be matched as predictions."""
    chosen: list[Masks] = []
    guesses: list[Problem] = []
    names: set[str] = set()
    places: set[str] = set()
    for rank, tier in groupby(sorted(candidates, key=lambda masks: -masks.rank), lambda masks: masks.rank):
        taken: dict[tuple[object, ...], Masks] = {}
        for masks in tier:
            series = masks.series
            is_new = names.isdisjoint(series.names) and (rank > 0 or not chosen)
            is_elsewhere = rank >= _MASK_FOLDER and places.isdisjoint(["", *map(folder_key, series.folder)])
            if not (is_new or is_elsewhere):
                continue
            rival = taken.setdefault((id(series.source), masks.place), masks).series
            if rival is series or rival.folder == series.folder or rival.names.isdisjoint(series.names):
                taken[id(masks),] = masks
            else:
                message = f"Both it and {series.where} are called masks; this one comes first and is taken."
                guesses.append(Problem("guess", rival.where, message))
        for masks in dict.fromkeys(taken.values()):
            chosen.append(masks)
            names |= masks.series.names
            places.add(masks.place[-1] if masks.place else "")
    return chosen, guesses


def _unmarked(series: Series, wrap: int, marker: int | None = None) -> Masks:
    """Masks whose names do not say so. The folder at depth `marker` is taken to be their gt/."""
    spots = [
        (depth, name)
        for depth, name in enumerate(series.folder)
        if depth != marker and (depth < wrap or not (meaning(name).plain and meaning(name).hint))
    ]
    return Masks(series, tuple(spots))


def _by_content(whole: list[Series], alone: bool, peek: Peek) -> FoundMasks:
    wrap = shared_start(series.folder for series in whole) if alone else 0
    parts = [part for series in whole for part in split_by_last_word(series)]
    open_parts = [
        part
        for part in parts
        if not any(meaning(name).says("prediction", "other") for name in (*part.folder[wrap:], part.tag))
    ]
    wanted = 3 if len(open_parts) <= _FEW_SERIES else 1
    looks = {part: look_of(part.files, peek, wanted) for part in open_parts}
    maps = [part for part in parts if looks.get(part) != Look.PHOTO]
    if not maps:
        return FoundMasks([], [])
    best = max((look for look in looks.values() if look), default=Look.SOFT)
    # A blank first file says nothing against a series.
    fitting = {part for part in maps if part in looks and looks[part] in (best, None)} or {maps[0]}

    # The folder name, at one depth, that is on fitting series only stands for gt/.
    markers: dict[tuple[int, int, str, str], list[Series]] = {}
    for part in maps:
        for depth in range(min(wrap, len(part.folder) - 1), len(part.folder)):
            markers.setdefault((len(part.folder), depth, part.folder[depth], part.tag), []).append(part)
    pure = {key: members for key, members in markers.items() if fitting.issuperset(members)}

    def promise(key: tuple[int, int, str, str]) -> tuple[float, ...]:
        members = pure[key]
        distinct = len({member.names for member in members}) / len(members)
        seen = any(looks.get(member) is not None for member in members)
        return -seen, -members[0].has_twin, key[0], -distinct, -len(members), key[1], -len(members[0].files)

    key = min(pure, key=promise, default=None)
    chosen = list(pure[key]) if key else [next(part for part in maps if part in fitting)]
    names, first = set().union(*(part.names for part in chosen)), set(chosen)
    deeper = {name for part in maps if len(part.folder) > len(chosen[0].folder) for name in part.folder[wrap:]}
    for part in maps:
        is_like = part.has_twin or (part.folder[-1] in deeper and len(part.folder) == len(chosen[0].folder))
        if part in fitting and part not in first and looks.get(part) and (is_like or names.isdisjoint(part.names)):
            chosen.append(part)
            names |= part.names
    taken = set(chosen)
    elsewhere = {name for part in set(maps) - taken for name in part.folder[wrap:]}
    is_marker = key and key[1] >= wrap and not (key[2] in elsewhere or key[3] or chosen[0].has_twin)
    masks = [_unmarked(part, wrap, key[1] if key and is_marker else None) for part in chosen]
    rivals = [part for part in maps if part in fitting and part not in taken and looks.get(part)]
    # Good predictions are nearly two-valued too, so only JPEG's noise is an excuse.
    needed = Look.NEARLY_TWO_VALUED if chosen[0].files[0].extension.startswith("jp") else Look.TWO_VALUED
    among_results = any(meaning(name).says("prediction") for name in chosen[0].folder)
    if best < needed or (rivals and among_results):
        return FoundMasks(masks, [], plausible=False)
    message = "Taken as the masks because its files are two-valued."
    if rivals:
        message += f" So are those of {rivals[0].where}, which are taken as predictions."
    return FoundMasks(masks, [Problem("guess", chosen[0].where, message)])


def _contradicted(candidates: list[Masks], whole: list[Series], peek: Peek) -> list[Masks]:
    """Candidates that hold soft maps, while two-valued files of the same names lie elsewhere."""
    if len(candidates) > _FEW_SERIES:
        return []
    soft = [masks for masks in candidates if look_of(masks.series.files, peek) in (Look.SOFT, Look.PHOTO)]
    return [
        masks
        for masks in soft
        if any(
            look_of(series.files, peek) == Look.TWO_VALUED
            for series in whole[:_FEW_SERIES]
            if not series.names.isdisjoint(masks.series.names)
            and not any(meaning(name).says("prediction", "other") for name in series.folder[1:])
        )
    ]


def with_telling_places(masks: list[Masks]) -> list[Masks]:
    """A source A/masks is known by the folder A, and in <dataset>/test/GT the folder "test" says nothing."""
    masks = [
        one if one.spots else Masks(one.series, tuple((-1, name) for name in one.series.source.above[-1:]), one.rank)
        for one in masks
    ]
    ends = {one.place[-1:] for one in masks}
    if len(ends) > 1 or len({one.place for one in masks}) < 2 or not meaning(masks[0].spots[-1][1]).plain:
        return masks
    return [Masks(one.series, one.spots[:-1], one.rank) for one in masks]


def find_masks(by_source: list[list[Series]], peek: Peek) -> FoundMasks:
    """`by_source` has each source's folders."""
    alone = len(by_source) == 1
    given = [whole for whole in by_source if whole[0].source.role == "mask"]
    if given:
        masks = []
        for whole in given:
            parts = [part for series in whole for part in split_by_mask_word(series)]
            masks += (
                _strongest(_named_candidates(parts, False, peek))[0]
                or [
                    _unmarked(part, 0)
                    for part in parts
                    if not any(meaning(name).says("photo", "other", "prediction") for name in part.folder[1:])
                    and not (part.has_twin and look_of(part.files, peek, 1) == Look.PHOTO)
                ]
                or _by_content(whole, True, peek).masks
            )
        return FoundMasks(masks, [])
    searched = [whole for whole in by_source if whole[0].source.role is None]
    candidates = [
        masks
        for whole in searched
        for masks in _named_candidates([p for series in whole for p in split_by_mask_word(series)], alone, peek)
    ]
    folders = [series for whole in searched for series in whole]
    conflicts = []
    if candidates and max(masks.rank for masks in candidates) < _TRUTH_AFFIX:
        refused = _contradicted(candidates, folders, peek)
        message = "Despite its name it is not taken as the masks: its files are not two-valued, and others are."
        conflicts = [Problem("guess", masks.series.where, message) for masks in refused]
        candidates = [masks for masks in candidates if masks not in refused]
    if any(masks.rank > _MASK_AFFIX - _UNDER_PREDICTIONS + 1 for masks in candidates):
        chosen, guesses = _strongest(candidates)
        if chosen[0].rank < _MASK_IN_NAME:
            guesses.append(
                Problem("guess", chosen[0].series.where, "Taken as the masks, though it lies among results.")
            )
        return FoundMasks(chosen, conflicts + guesses)
    found = _by_content(folders, alone, peek) if folders else FoundMasks([], [])
    return FoundMasks(found.masks, conflicts + found.guesses, found.plausible)
