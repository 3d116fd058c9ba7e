"""A complete run on disk, as a `results.source.RecordSource`: its tables, with their overviews and pictures."""

from collections.abc import Callable
from pathlib import Path

from evaluator.metrics.records import Overview
from evaluator.storage import overview
from evaluator.storage.pictures import StoredSample
from evaluator.storage.run_tables import RunTables
from evaluator.storage.volumes import StoredVolume
from evaluator.threads import map_on_threads


class StoredRun(RunTables):
    @property
    def _has_overviews(self) -> bool:
        return set(overview.MEASURES) <= set(self.measures)

    @property
    def is_outdated(self) -> bool:
        """True if a Recorder has committed since this run was opened."""
        return False

    def latest(self) -> "StoredRun":
        return self

    def _standard_tables(self, dataset: str, submission: str) -> list[Path]:
        return [self._cell_path(dataset, submission, self._tables[measure]) for measure in overview.MEASURES]

    def overview(self, dataset: str, submission: str) -> Overview | None:
        def load() -> Overview | None:
            if not self._has_overviews:
                return None
            path = self._cell_path(dataset, submission, "overview")
            return overview.read_overview(
                path, self._standard_tables(dataset, submission), self._pairs(dataset, submission)
            )

        return self._loaded.get(("overview", dataset, submission), load)

    def sample(self, dataset: str, row: int) -> StoredSample:
        return StoredSample(self, dataset, int(row))

    def volume(self, dataset: str, row: int) -> StoredVolume:
        return StoredVolume(self.sample(dataset, row))

    def _read_cell(self, dataset: str, submission: str) -> None:
        records = {measure: self.records(dataset, submission, measure) for measure in overview.MEASURES}
        if self.overview(dataset, submission) is None:
            path = self._cell_path(dataset, submission, "overview")
            overview.write_overview(path, self._standard_tables(dataset, submission), records)

    def read_ahead(self, stop: Callable[[], bool] = lambda: False) -> None:
        """Load the standard records before a view needs them, and write any overview that is out of date."""

        def read_unless_stopped(cell: tuple[str, str]) -> None:
            if not stop():
                self._read_cell(*cell)

        if self._has_overviews:
            map_on_threads(read_unless_stopped, self.cells)
