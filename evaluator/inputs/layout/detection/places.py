"""Which masks a folder's path points to."""

from collections.abc import Sequence
from dataclasses import dataclass

from evaluator.inputs.layout.detection.masks import Masks
from evaluator.inputs.layout.detection.series import Series, shared_start
from evaluator.inputs.layout.detection.vocabulary import meaning
from evaluator.inputs.names import TOKEN, folder_key


@dataclass(frozen=True)
class Alignment:
    """How a folder's path lines up with that of some masks."""

    shared: tuple[int, ...]  # the masks' spots that the path names too, apart from folders that wrap both
    rest: tuple[str, ...]  # the path's other parts, which name the method or the role


@dataclass(frozen=True)
class Pointer:
    folder: tuple[str, ...]  # the path, with a part such as Ours_ECSSD split in two
    targets: tuple[Masks, ...]
    strength: int  # how many of the targets' folders the path names
    is_specific: bool  # It names the very folder of the targets.


def _line_up(place: Sequence[str], keys: Sequence[str]) -> list[tuple[int, int]]:
    """Pairs of positions with equal names, in order, matched from the right."""
    pairs, stop = [], len(keys)
    for spot in range(len(place) - 1, -1, -1):
        for depth in range(stop - 1, -1, -1):
            if keys[depth] == place[spot]:
                pairs.append((spot, depth))
                stop = depth
                break
    return pairs[::-1]


class Places:
    def __init__(self, masks: list[Masks]) -> None:
        self._all = tuple(masks)
        self._by_last: dict[str, list[Masks]] = {}
        self._by_any: dict[str, list[Masks]] = {}
        self._by_short_name: dict[str, set[str]] = {}
        self._broad: dict[tuple[str, ...], tuple[tuple[Masks, ...], int]] = {}
        folders: dict[int, list[tuple[str, ...]]] = {}
        for one in masks:
            folders.setdefault(id(one.series.source), []).append(one.series.folder)
            for key in set(one.place):
                self._by_any.setdefault(key, []).append(one)
            if one.place:
                self._by_last.setdefault(one.place[-1], []).append(one)
                name = one.spots[-1][1]
                for token in list(TOKEN.finditer(name))[:-1]:
                    self._by_short_name.setdefault(folder_key(name[: token.end()]), set()).add(name)
        self._wraps = {source: shared_start(paths) for source, paths in folders.items()}

    def _best(self, candidates: Sequence[Masks], keys: Sequence[str]) -> tuple[tuple[Masks, ...], int]:
        strengths = [len(_line_up(one.place, keys)) for one in candidates]
        strongest = max(strengths)
        return tuple(
            one for one, strength in zip(candidates, strengths, strict=True) if strength == strongest
        ), strongest

    def _respelled(self, folder: tuple[str, ...]) -> tuple[str, ...]:
        """The path with a dataset's name made a part of its own: DUTS for DUTS-TE, or Ours_ECSSD."""
        for depth in range(len(folder) - 1, -1, -1):
            name = folder[depth]
            if len(full := self._by_short_name.get(folder_key(name), ())) == 1 and depth:
                return (*folder[:depth], *full, *folder[depth + 1 :])
            tokens = list(TOKEN.finditer(name))
            spans = [(a.start(), b.end()) for i, a in enumerate(tokens) for b in tokens[i:]]
            for start, end in sorted(spans, key=lambda span: span[0] - span[1]):
                inner, outer = name[start:end], (name[:start].rstrip("-_. ") + name[end:]).strip("-_. ")
                apart = not (name[start - 1 : start].isalnum() or name[end : end + 1].isalnum())
                if len(self._by_last) > 1 and apart and not inner.isdigit() and folder_key(inner) in self._by_last:
                    return (*folder[:depth], outer, inner, *folder[depth + 1 :])
        return folder

    def point(self, series: Series) -> Pointer:
        folder, parent = series.folder, series.source.above[-1:]
        if not any(folder_key(name) in self._by_last for name in folder):
            folder = self._respelled(folder)
        # A source A/pred is known by the folder A too.
        if id(series.source) not in self._wraps and meaning(folder[0]).plain:
            folder = (*(name for name in parent if folder_key(name) in self._by_last), *folder)
        keys = [folder_key(name) for name in folder]
        named = [one for key in dict.fromkeys(keys) for one in self._by_last.get(key, ())]
        if named:
            return Pointer(folder, *self._best(named, keys), True)
        known = tuple(key for key in keys if key in self._by_any)
        if known not in self._broad:
            candidates = list(dict.fromkeys(one for key in known for one in self._by_any[key]))
            self._broad[known] = self._best(candidates or self._all, known)
        return Pointer(folder, *self._broad[known], False)

    def align(self, series: Series, folder: tuple[str, ...], masks: Masks) -> Alignment:
        together = shared_start([folder, masks.series.folder]) if series.source is masks.series.source else 0
        wrap = min(together, self._wraps[id(masks.series.source)])
        first = sum(0 <= depth < wrap for depth, _ in masks.spots)
        pairs = _line_up(masks.place[first:], [folder_key(name) for name in folder[wrap:]])
        named = {wrap + depth for _, depth in pairs}
        rest = tuple(name for depth, name in enumerate(folder) if depth >= together and depth not in named)
        return Alignment(tuple(first + spot for spot, _ in pairs), rest)


def without_masks(pointers: dict[Series, Pointer]) -> set[Series]:
    """Folders for a dataset or clip that has no masks.

    Their frames may well be named like another's. They show by naming fewer of the masks' folders
    than folders of the same kind do.
    """

    def kinds(series: Series, widely: bool) -> list[tuple[object, ...]]:
        folder, kind = series.folder, (id(series.source), len(series.folder))
        found: list[tuple[object, ...]] = [(*kind, folder[:2]), (*kind, folder[:-1])]
        if widely:
            found.append((*kind, folder[-1]))
        return found

    strongest: dict[tuple[object, ...], int] = {}
    for series, pointer in pointers.items():
        is_map = not any(meaning(name).says("photo", "other") for name in series.folder[1:])
        for kind in [*kinds(series, True), (id(series.source), len(series.folder))] * (pointer.is_specific and is_map):
            strongest[kind] = max(strongest.get(kind, 0), pointer.strength)

    def is_refused(series: Series, pointer: Pointer) -> bool:
        own = kinds(series, not pointer.is_specific)
        # Bare numbers fit any dataset, so there the depth alone makes a folder one of the kind.
        if not (pointer.is_specific or meaning(series.folder[-1]).plain) and series.files[0].stem.isdigit():
            own.append((id(series.source), len(series.folder)))
        return any(pointer.strength < strongest.get(kind, 0) for kind in own)

    return {series for series, pointer in pointers.items() if is_refused(series, pointer)}
