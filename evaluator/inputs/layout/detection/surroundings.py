"""Whether a folder that is named like a role, such as thermal or label, is a dataset or a clip here."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import product
from typing import Literal

from evaluator.inputs.files.listing import Listing
from evaluator.inputs.layout.detection.series import Series
from evaluator.inputs.layout.detection.vocabulary import MASK_HINTS, meaning
from evaluator.inputs.names import folder_key

Folder = tuple[Listing, tuple[str, ...]]
Side = Literal["masks", "results", "neither"]


def _side(source: Listing, parent: Sequence[str]) -> Side:
    meanings = list(map(meaning, parent[1:]))
    if source.role == "prediction" or any(said.hint == "prediction" for said in meanings):
        return "results"
    return "masks" if source.role == "mask" or any(said.says(*MASK_HINTS) for said in meanings) else "neither"


def _mirrored_folders(paths: Iterable[Folder]) -> set[Folder]:
    """Folders that are named like a role, but stand beside the same clip or class among masks and among maps."""
    children: dict[Folder, list[str]] = {}
    for source, path in paths:
        children.setdefault((source, path[:-1]), []).append(path[-1])
    sides: dict[tuple[str, str], dict[Side, list[Folder]]] = {}
    for (source, parent), names in children.items():
        roles = [name for name in names if meaning(name).is_plain and meaning(name).hint]
        neighbours = [name for name in names if not meaning(name).is_plain] if roles else []
        for role, neighbour in product(roles, neighbours):
            by_side = sides.setdefault((folder_key(role), folder_key(neighbour)), {})
            by_side.setdefault(_side(source, parent), []).append((source, (*parent, role)))
    mirrored = (by_side for by_side in sides.values() if "masks" in by_side and len(by_side) > 1)
    return {folder for by_side in mirrored for folders in by_side.values() for folder in folders}


class Surroundings:
    """What the rest of the tree tells about a folder's name. `thermal` is a dataset if maps are filed under it too."""

    def __init__(self, folders: Sequence[Series]) -> None:
        paths = {
            (series.source, series.folder[: depth + 1]) for series in folders for depth in range(len(series.folder))
        }
        self._children = Counter((source, path[:-1]) for source, path in paths if not meaning(path[-1]).is_plain)
        self._mirrored = _mirrored_folders(paths)
        self._of_maps: set[str] = set()
        self._of_results: set[str] = set()
        for series in folders:
            meanings = list(map(meaning, series.folder[1:]))
            keys = list(map(folder_key, series.folder))
            if not meaning(series.folder[-1]).is_plain:  # Net_thermal
                keys = [folder_key(series.folder[-1].rpartition("_")[2]), *keys]
            if series.source.role == "prediction" or any(said.hint == "prediction" for said in meanings):
                self._of_results.update(keys)
            elif series.source.role is None and not any(said.says(*MASK_HINTS) for said in meanings):
                # The photos and edges in a dataset's own folder vouch for nothing above them.
                self._of_maps.update(keys[-1:] if meaning(series.folder[-1]).says("photo", "other") else keys)

    def is_one_of_many(self, series: Series, depth: int) -> bool:
        """Among many clips or classes, one that is called "frame" is just another."""
        return self._children[series.source, series.folder[:depth]] >= 3

    def is_mirrored(self, series: Series, depth: int) -> bool:
        return (series.source, series.folder[: depth + 1]) in self._mirrored

    def is_named_by_results(self, name: str) -> bool:
        return folder_key(name) in self._of_results

    def is_named_by_maps(self, name: str) -> bool:
        return self.is_named_by_results(name) or folder_key(name) in self._of_maps
