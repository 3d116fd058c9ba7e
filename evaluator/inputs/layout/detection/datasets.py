"""Which levels of the masks' paths name the dataset, and which the group."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from evaluator.inputs.layout.detection.claims import Home, Level, Masks
from evaluator.inputs.layout.detection.evidence import Evidence
from evaluator.inputs.layout.detection.families import Shared, families
from evaluator.inputs.layout.detection.series import shared_start
from evaluator.inputs.layout.detection.vocabulary import meaning, names_a_split, without_version
from evaluator.inputs.names import counted, folder_key, some_of
from evaluator.inputs.problems import Problem

_MOST_LONE_IMAGES = 4  # More datasets of one image each are the cases of one dataset.


@dataclass
class Datasets:
    homes: dict[Masks, Home] = field(default_factory=dict)  # Masks without one are left out.
    problems: list[Problem] = field(default_factory=list)


def _group(levels: Sequence[Level]) -> str:
    return "".join(f"{level.name}/" for level in levels)


def _is_telling(masks: Masks, index: int) -> bool:
    """Whether a level makes a good name for a dataset. gt2 adds nothing, nor does ShadowMasks in SBU-shadow."""
    depth, name = masks.levels[index]
    adds_nothing = name[0].isdigit() or any(masks.place[index] in key for key in masks.place[1:index])
    return not (meaning(name).is_filler or (depth == masks.marker and adds_nothing))


class _Family:
    """`first` to `last` are the levels that name its datasets."""

    def __init__(self, members: Sequence[Masks], shared: Shared, wants_groups: bool) -> None:
        self.members = members
        self.alike = shared_start(masks.place for masks in members)
        self._wants_groups = wants_groups
        model = members[0]
        named = sorted(set().union(*(shared.get(masks, ()) for masks in members)))
        if len(named) > 1 and model.depths[named[0]] == 0 and meaning(model.series.source.name).is_plain:
            del named[0]  # Two sources that are both called "test" say nothing by it.
        while len(named) > 1 and self._is_idle(named[0]):
            del named[0]
        self.is_named = bool(named) and not self._is_idle(named[0])
        self.first = named[0] if named else min(self.alike, len(model.levels) - 1)
        self.last = self._last_level(named)
        parents = {(masks.place[self.first], masks.place[: self.first]) for masks in members if masks.levels}
        self._parents = Counter(key for key, _ in parents)

    def _varies(self, index: int) -> bool:
        return len({masks.place[index] for masks in self.members}) > 1

    def _is_idle(self, index: int) -> bool:
        return meaning(self.members[0].levels[index].name).is_filler and not self._varies(index)

    def _are_splits(self, index: int) -> bool:
        return all(names_a_split(masks.levels[index].name) for masks in self.members)

    def _last_level(self, named: Sequence[int]) -> int:
        """Shared levels above the masks' folder name the dataset, unless they are clips. Splits always do."""
        model = self.members[0]
        above = [index for index in named if model.marker is not None and model.depths[index] <= model.marker]
        last = max(above, default=self.first)
        is_lowest = last == len(model.levels) - 1
        are_frames = self._wants_groups or all(masks.series.numbering for masks in self.members)
        if last > self.first and is_lowest and are_frames and not self._are_splits(last):
            last = above[-2]
        while last + 1 < len(model.levels) and self._are_splits(last + 1):
            last += 1
        return last

    def home(self, masks: Masks, has_other_splits: bool) -> Home:
        source = masks.series.source
        if not masks.levels:
            return Home(source.above[-1] if source.above else source.name, "")
        start = self.alike if self._parents[masks.place[self.first]] > 1 else self.first
        indices = [index for index in range(start, self.last + 1) if index <= self.first or not self._is_idle(index)]
        names = [masks.levels[index].name for index in indices]
        if not (self.is_named or self._varies(self.first) or _is_telling(masks, self.first)):
            # DRIVE/test is DRIVE, unless there is a training set to tell it from.
            is_in_marker = masks.depths[self.first] == masks.marker
            upper = [index for index in range(self.first) if masks.depths[index] or is_in_marker]
            telling = [masks.levels[index].name for index in upper if _is_telling(masks, index)]
            is_chosen_split = has_other_splits and names_a_split(names[0])
            if is_chosen_split and masks.depths[self.first - 1] != 0 and _is_telling(masks, self.first - 1):
                names = [*telling[-1:], *names]
            elif telling and not is_chosen_split:
                names = telling[-1:]
        return Home("/".join(names), _group(masks.levels[self.last + 1 :]))

    @property
    def may_be_clips(self) -> bool:
        """Whether each of its datasets is one folder of numbered frames, or of a single image."""
        is_lowest = len(self.members) > 1 and self.last == len(self.members[0].levels) - 1 and self._varies(self.last)
        are_frames = all(masks.series.numbering for masks in self.members)
        return is_lowest and not self._are_splits(self.last) and (are_frames or self.has_a_folder_a_case)

    @property
    def has_a_folder_a_case(self) -> bool:
        return len(self.members) > _MOST_LONE_IMAGES and all(len(masks.series.files) == 1 for masks in self.members)

    def joined_home(self, masks: Masks) -> Home:
        upper = [level for level in masks.levels[: self.last] if not meaning(level.name).is_plain]
        names = [level.name for level in upper if level.depth != 0] or [level.name for level in upper]
        is_one_place = self.alike >= self.last
        dataset = "/".join(names[:1] if is_one_place else names) or masks.series.source.name
        return Home(dataset, _group(masks.levels[self.last :]))


def _named_by_the_user(members: Sequence[Masks]) -> dict[Masks, Home]:
    """All of a source that was given with NAME= is that dataset."""
    alike = shared_start(masks.place for masks in members)
    name = members[0].series.source.given_name
    return {masks: Home(name, _group(masks.levels[alike:])) for masks in members}


def _join_clips(family: _Family, shared: Shared, datasets: Datasets) -> None:
    predicted = [masks for masks in family.members if masks in shared]
    datasets.homes |= {masks: family.joined_home(masks) for masks in predicted}
    where = predicted[0].series.where
    dataset = datasets.homes[predicted[0]].dataset
    message = f"It is one of {len(predicted):,} folders like it, which became the groups of {dataset}."
    datasets.problems.append(Problem("clips", where, message, dataset))
    if others := [masks.levels[-1].name for masks in family.members if masks not in shared]:
        message = f"No method has predictions for {counted(len(others), 'clip')} beside it, so {dataset} lacks them: "
        datasets.problems.append(Problem("guess", where, f"{message}{some_of(others)}.", dataset))


def _note_on_clips(family: _Family, shared: Shared) -> list[Problem]:
    series = [masks.series for masks in family.members if masks in shared]
    if series and family.has_a_folder_a_case:
        message = f"It is one of {len(series):,} folders with a single image, and each is a dataset of its own."
        return [Problem("clips", series[0].where, message)]
    if len(series) < 2 or len({one.numbering for one in series}) > 1:
        return []
    if not all(one.is_evenly_numbered for one in series):
        return []
    message = f"It is one of {len(series):,} folders of numbered images, and each is a dataset of its own."
    return [Problem("clips", series[0].where, message)]


def _tell_apart(homes: dict[Masks, Home], evidence: Evidence) -> None:
    """Different masks of one source must not share a home, as those of two trees side by side would."""
    sharers: dict[tuple[object, ...], list[Masks]] = {}
    for masks, home in homes.items():
        sharers.setdefault((masks.series.source, home), []).append(masks)
    for first, *others in sharers.values():
        overlapping = [other for other in others if not first.series.names.isdisjoint(other.series.names)]
        if all(evidence.are_copies(first.series, other.series) for other in overlapping):
            continue
        paths = {masks: (*masks.series.folder, masks.series.tag) for masks in (first, *others)}
        fork = shared_start(paths.values())
        for masks, path in paths.items():
            if fork < len(path):
                homes[masks] = homes[masks]._replace(dataset=f"{homes[masks].dataset} ({path[fork].strip('*_')})")


def name_datasets(
    masks: Sequence[Masks], shared: Shared, set_aside: Collection[Masks], wants_groups: bool, evidence: Evidence
) -> Datasets:
    """`set_aside` are the masks of other splits."""
    datasets = Datasets({one: one.home for one in masks if one.home})
    kept_names = {key for one in masks for key in one.place}
    split_sources = {one.series.source for one in set_aside if any(map(names_a_split, set(one.place) - kept_names))}
    for members in families(one for one in masks if not one.home):
        if members[0].series.source.given_name:
            datasets.homes |= _named_by_the_user(members)
            continue
        family = _Family(members, shared, wants_groups)
        if family.may_be_clips and wants_groups and any(one in shared for one in members):
            _join_clips(family, shared, datasets)
            continue
        datasets.homes |= {one: family.home(one, one.series.source in split_sources) for one in members}
        if family.may_be_clips:
            datasets.problems += _note_on_clips(family, shared)
    _tell_apart(datasets.homes, evidence)
    return datasets


def spelled_alike(homes: Mapping[Masks, Home], names_in_results: Collection[str]) -> dict[Masks, Home]:
    """One spelling for each dataset; COD10K-v3 is COD10K if the results call it so."""
    spellings: dict[str, str] = {}
    keys = set(map(folder_key, names_in_results))

    def spelled(dataset: str) -> str:
        short = without_version(dataset)
        is_shortened = folder_key(short) in keys and folder_key(dataset) not in keys
        return spellings.setdefault(folder_key(dataset), short if is_shortened else dataset)

    return {
        masks: home if masks.home else home._replace(dataset=spelled(home.dataset)) for masks, home in homes.items()
    }
