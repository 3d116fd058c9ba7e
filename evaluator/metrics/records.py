"""Records of many pairs, as columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Records:
    """One measure's records for many pairs. Pair i has the rows `starts[i]:starts[i + 1]` of each column."""

    columns: Mapping[str, np.ndarray]
    starts: np.ndarray

    @classmethod
    def stack(cls, records: Sequence[np.ndarray | bytes], fields: np.dtype) -> "Records":
        """Join records given as arrays or as their bytes."""
        blobs = [record if isinstance(record, bytes) else record.tobytes() for record in records]
        starts = np.cumsum([0, *map(len, blobs)], dtype=np.int64) // fields.itemsize
        table = np.frombuffer(b"".join(blobs), fields)
        return cls({name: table[name].copy() for name in fields.names or ()}, starts)

    @classmethod
    def join(cls, parts: Sequence["Records"]) -> "Records":
        columns = {name: np.concatenate([part.columns[name] for part in parts]) for name in parts[0].columns}
        sizes = np.concatenate([np.diff(part.starts) for part in parts])
        return cls(columns, np.concatenate([[0], sizes.cumsum()]))

    @property
    def pairs(self) -> np.ndarray:
        """The pair of each row."""
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    def rows_of(self, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows of these pairs, and how many each has."""
        if self.starts[-1] == len(self):
            return pairs, np.ones(len(pairs), np.int64)
        sizes = self.starts[pairs + 1] - self.starts[pairs]
        return np.repeat(self.starts[pairs + 1] - sizes.cumsum(), sizes) + np.arange(sizes.sum()), sizes

    def take(self, pairs: np.ndarray) -> "Records":
        rows, sizes = self.rows_of(pairs)
        columns = {name: column[rows] for name, column in self.columns.items()}
        return Records(columns, np.concatenate([[0], sizes.cumsum()]))

    def __len__(self) -> int:
        return len(self.starts) - 1


@dataclass(frozen=True)
class Overview:
    """Standard scores of all of a cell's pairs, in the default view."""

    pairs: int
    measures: tuple[str, ...]  # those that it was made from
    per_image: Mapping[str, np.ndarray]  # by metric key
    curves: Mapping[str, np.ndarray]  # by formula
