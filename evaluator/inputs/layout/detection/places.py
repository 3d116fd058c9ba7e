"""Which masks a folder's path points to."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from evaluator.inputs.files.listing import Listing
from evaluator.inputs.layout.detection.claims import Masks
from evaluator.inputs.layout.detection.series import Series, shared_start
from evaluator.inputs.layout.detection.vocabulary import meaning
from evaluator.inputs.names import TOKEN, folder_key

Path = tuple[str, ...]


class Pointer(NamedTuple):
    folder: Path  # the path, with a part such as Ours_ECSSD split in two
    targets: tuple[Masks, ...]
    strength: int  # how many of the targets' levels the path names
    is_specific: bool  # It names the very folder of the targets.


@dataclass(frozen=True)
class Alignment:
    """How a folder's path lines up with that of some masks."""

    shared: tuple[int, ...]  # the masks' levels that the path names too, apart from folders that wrap both
    rest: Path  # the path's other parts, which name the method or the role


def _line_up(place: Sequence[str], keys: Sequence[str]) -> list[tuple[int, int]]:
    """The positions of equal names in both, matched from the right and in order. A split may stand anywhere."""
    pairs = []
    stop = len(keys)
    for index in reversed(range(len(place))):
        is_split = meaning(place[index]).split is not None
        for depth in reversed(range(len(keys) if is_split else stop)):
            if keys[depth] == place[index]:
                pairs.append((index, depth))
                stop = stop if is_split else depth
                break
    return pairs[::-1]


def _own_names(masks: Masks) -> set[str]:
    """The names by which predictions may call these masks: the last level, and the one above if that says little.

    So COD10K/Test is called COD10K too, and DRIVE/2nd_manual is called DRIVE.
    """
    names = [level.name for level in masks.levels[-1:]]
    if len(masks.levels) > 1 and (meaning(names[0]).is_filler or masks.depths[-1] == masks.marker):
        depth, name = masks.levels[-2]
        if depth != 0 and not meaning(name).is_filler:
            names.append(name)
    return set(names)


def _inner_names(name: str) -> Iterator[tuple[str, str]]:
    """Each run of whole words in a name, the longest first, with what is left around it."""
    tokens = list(TOKEN.finditer(name))
    spans = [(first.start(), last.end()) for index, first in enumerate(tokens) for last in tokens[index:]]
    for start, end in sorted(spans, key=lambda span: span[0] - span[1]):
        if not (name[start - 1 : start].isalnum() or name[end : end + 1].isalnum()):
            yield name[start:end], (name[:start].rstrip("-_. ") + name[end:]).strip("-_. ")


class Places:
    def __init__(self, masks: Sequence[Masks]) -> None:
        self._all = tuple(masks)
        self._by_own_name: dict[str, list[Masks]] = {}
        self._by_any_name: dict[str, list[Masks]] = {}
        self._full_names: dict[str, set[str]] = {}  # by a start of theirs, such as DUTS for DUTS-TE
        self._broad: dict[Path, tuple[tuple[Masks, ...], int]] = {}
        folders: dict[Listing, list[Path]] = {}
        for one in masks:
            folders.setdefault(one.series.source, []).append(one.series.folder)
            for key in set(one.place):
                self._by_any_name.setdefault(key, []).append(one)
            for name in _own_names(one):
                self._by_own_name.setdefault(folder_key(name), []).append(one)
                for token in list(TOKEN.finditer(name))[:-1]:
                    self._full_names.setdefault(folder_key(name[: token.end()]), set()).add(name)
        self._wraps = {source: shared_start(paths) for source, paths in folders.items()}
        self._alike = Counter((one.series.source, len(one.series.folder)) for one in masks)
        self._respell = cache(self._respelled_name)
        self._has_several = len({one.place for one in masks}) > 1

    def _is_own_name(self, name: str) -> bool:
        return folder_key(name) in self._by_own_name

    @staticmethod
    def _best(candidates: Sequence[Masks], keys: Sequence[str]) -> tuple[tuple[Masks, ...], int]:
        strengths = {masks: len(_line_up(masks.place, keys)) for masks in candidates}
        strongest = max(strengths.values())
        return tuple(masks for masks, strength in strengths.items() if strength == strongest), strongest

    def _is_level(self, name: str) -> bool:
        return folder_key(name) in self._by_any_name and not (name.isdigit() or meaning(name).is_filler)

    def _respelled_name(self, name: str) -> Path:
        """With a dataset's name made a part of its own: DUTS-TE for DUTS, Ours and ECSSD for Ours_ECSSD."""
        if len(full_names := self._full_names.get(folder_key(name), ())) == 1:
            return tuple(full_names)
        for inner, outer in _inner_names(name) if self._has_several else ():
            if outer and (self._is_level(inner) or (self._is_own_name(inner) and not inner.isdigit())):
                return outer, inner
        return (name,)

    def _respelled(self, folder: Path, first_depth: int) -> Path:
        """The path with its deepest name respelled that then names a level which it did not."""
        keys = set(map(folder_key, folder))
        names_its_masks = any(key in self._by_own_name and not meaning(key).split for key in keys)
        for depth in reversed(range(first_depth, len(folder))):
            if folder_key(folder[depth]) in self._by_any_name:
                continue
            *outer, level = self._respell(folder[depth])
            is_news = folder_key(level) not in keys and not (names_its_masks and self._is_own_name(level))
            if is_news and (outer or depth):
                return (*folder[:depth], *outer, level, *folder[depth + 1 :])
        return folder

    def _with_splits_apart(self, folder: Path) -> Path:
        """val_images belongs to val_masks."""
        parts = [folder[0]]
        for name in folder[1:]:
            split = meaning(name).split
            parts += [name, split] if split and split != name and self._is_own_name(split) else [name]
        return tuple(parts)

    def point(self, series: Series) -> Pointer:
        folder = self._with_splits_apart(series.folder)
        # The name of a source that holds the masks too says nothing about one folder in it.
        folder = self._respelled(folder, first_depth=int(series.source in self._wraps))
        # A source A/pred or A/Net is known by the folder A too.
        if series.source not in self._wraps and (meaning(folder[0]).is_plain or self._has_several):
            parent = [name for name in series.source.above[-1:] if self._is_own_name(name) or self._is_level(name)]
            folder = (*(name for name in parent if name not in folder), *folder)
        keys = tuple(map(folder_key, folder))
        named = [masks for key in dict.fromkeys(keys) for masks in self._by_own_name.get(key, ())]
        if named:
            targets, strength = self._best(named, keys)
            names_a_dataset = any(key in self._by_own_name and not meaning(key).split for key in keys)
            return Pointer(folder, targets, strength, is_specific=names_a_dataset or len(targets) == 1)
        known = tuple(key for key in keys if key in self._by_any_name)
        if known not in self._broad:
            candidates = [masks for key in known for masks in self._by_any_name[key]]
            self._broad[known] = self._best(candidates or self._all, known)
        return Pointer(folder, *self._broad[known], is_specific=False)

    def align(self, series: Series, folder: Path, masks: Masks) -> Alignment:
        source = masks.series.source
        together = shared_start([folder, masks.series.folder]) if series.source is source else 0
        is_alone = self._alike[source, len(masks.series.folder)] == 1
        wrap = together if is_alone else min(together, self._wraps[source])
        unwrapped = [index for index, depth in enumerate(masks.depths) if not 0 <= depth < wrap]
        pairs = _line_up([masks.place[index] for index in unwrapped], list(map(folder_key, folder[wrap:])))
        named = {wrap + depth for _, depth in pairs}
        rest = tuple(name for depth, name in enumerate(folder) if depth >= together and depth not in named)
        return Alignment(tuple(unwrapped[index] for index, _ in pairs), rest)


def _likenesses(series: Series) -> dict[str, tuple[object, ...]]:
    """The ways in which another folder can be of the same kind as this one."""
    folder = series.folder
    is_among_results = any(meaning(name).hint == "prediction" for name in folder[1:-1])
    depth = (series.source, len(folder), is_among_results)
    return {"top": (*depth, folder[:2]), "parent": (*depth, folder[:-1]), "name": (*depth, folder[-1]), "depth": depth}


def without_masks(pointers: Mapping[Series, Pointer]) -> set[Series]:
    """Folders for a dataset or clip that has no masks.

    Their frames may well be named like another's. They show by naming fewer of the masks' levels
    than folders of the same kind do.
    """
    strongest: dict[tuple[object, ...], int] = {}
    for series, pointer in pointers.items():
        if not pointer.is_specific or any(meaning(name).says("photo", "other") for name in series.folder[1:]):
            continue
        masks = pointer.targets[0].series
        kinds = _likenesses(series)
        # What lies with the masks names their levels without meaning to, and is no model for folders elsewhere.
        is_with_masks = series.source is masks.source and series.folder[:-1] in (masks.folder[:-1], masks.folder)
        for kind in [kinds["name"]] if is_with_masks else kinds.values():
            strongest[kind] = max(strongest.get(kind, 0), pointer.strength)

    def lacks_masks(series: Series, pointer: Pointer) -> bool:
        ways = ["top", "parent"]
        if not pointer.is_specific:
            ways.append("name")
            # Bare numbers fit any dataset, so there the depth alone makes a folder one of the kind.
            if series.files[0].stem.isdigit() and not meaning(series.folder[-1]).is_plain:
                ways.append("depth")
        kinds = _likenesses(series)
        return any(pointer.strength < strongest.get(kinds[way], 0) for way in ways)

    return {series for series, pointer in pointers.items() if lacks_masks(series, pointer)}
