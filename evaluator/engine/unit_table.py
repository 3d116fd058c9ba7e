"""A dataset's units as columns. Worker processes get these, which pickle several times as fast as the units."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from evaluator.engine.units import MapToScore, Unit
from evaluator.inputs.files.refs import FileRef
from evaluator.inputs.pixels.ranges import SetRange
from evaluator.metrics.binary.measures import sketch
from evaluator.options import Settings

MASKS = ""  # stands for the masks' set among the methods'
Column = Sequence[tuple[str, ...] | None]  # a `FileRef` or its fields, for each row; empty if no row has such a file


def _file(column: Column, row: int) -> FileRef | None:
    fields = column[row] if column else None
    return FileRef(*fields) if fields else None


def _taken(column: Column, rows: Sequence[int]) -> Column:
    """As plain tuples, which pickle without a call to Python."""
    return [fields[:] if (fields := column[row]) else None for row in rows] if column else ()


@dataclass(frozen=True)
class UnitTable:
    masks: Column
    photos: Column
    regions: Column
    maps: Mapping[str, Column]
    sketched: Mapping[str, set[int]]  # each method's rows that get a sketch besides the measures
    ranges: Mapping[str, SetRange]
    measures: tuple[str, ...]
    settings: Settings

    def _map_to_score(self, method: str, file: FileRef, row: int) -> MapToScore:
        measures = (*self.measures, sketch.name) if row in self.sketched[method] else self.measures
        return MapToScore(method, file, self.ranges[method], measures)

    def unit(self, row: int) -> Unit:
        mask = _file(self.masks, row)
        assert mask is not None
        files = {method: _file(column, row) for method, column in self.maps.items()}
        maps = tuple(self._map_to_score(method, file, row) for method, file in files.items() if file)
        return Unit(mask, self.ranges[MASKS], _file(self.photos, row), maps, self.settings, _file(self.regions, row))

    def take(self, rows: Sequence[int]) -> "UnitTable":
        """A table of just these rows, which it numbers from 0."""
        return replace(
            self,
            masks=_taken(self.masks, rows),
            photos=_taken(self.photos, rows),
            regions=_taken(self.regions, rows),
            maps={method: _taken(column, rows) for method, column in self.maps.items()},
            sketched={method: set(map(rows.index, own.intersection(rows))) for method, own in self.sketched.items()},
        )
