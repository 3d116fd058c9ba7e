"""The evidence of the pixels: a few files of a series, each read once."""

from collections.abc import Sequence
from functools import cache
from itertools import islice

from evaluator.inputs.layout.appearance import Look, LookAt
from evaluator.inputs.layout.detection.series import File, Series, spread
from evaluator.inputs.names import fold
from evaluator.metrics.resemblance import Likeness, compare_sketches

_PAIRS = 8
_SPARES = 3  # Blank files say nothing, so up to this many times as many are tried.


class Evidence:
    def __init__(self, look_at: LookAt) -> None:
        self._look_at = cache(look_at)

    def _look(self, file: File) -> Look | None:
        appearance = self._look_at(file.ref)
        return appearance.look if appearance else None

    def look(self, files: Sequence[File], wanted: int = 3) -> Look | None:
        """The middle look of the first files that have one."""
        looks = (look for file in files[: wanted + 5] if (look := self._look(file)) is not None)
        ordered = sorted(islice(looks, wanted))
        return ordered[len(ordered) // 2] if ordered else None

    def likeness(self, pairs: Sequence[tuple[File, File]]) -> Likeness:
        """`pairs` are of a map and its mask."""
        tried = dict.fromkeys([*spread(pairs, _PAIRS), *spread(pairs, _PAIRS * _SPARES)])
        chosen = islice((pair for pair in tried if self._look(pair[1]) is not None), _PAIRS)
        appearances = ((self._look_at(first.ref), self._look_at(second.ref)) for first, second in chosen)
        return compare_sketches((first.sketch, second.sketch) for first, second in appearances if first and second)

    def are_copies(self, first: Series, second: Series) -> bool:
        """Whether the files that have the same name show the same."""
        by_name = {fold(second.bare(file.stem)): file for file in second.files}
        pairs = [(file, by_name[name]) for file in first.files if (name := fold(first.bare(file.stem))) in by_name]
        return self.likeness(pairs).is_copy
