"""A run's Parquet tables. Shared runs are untrusted, so whatever kernels index with is checked."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from itertools import starmap
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import TypeAdapter

from evaluator import workspace
from evaluator.advice import Message, Use, options_in, parts_of
from evaluator.errors import StorageError
from evaluator.inputs import limits
from evaluator.inputs.files.refs import FileRef, SliceRef, digest
from evaluator.inputs.problems import KINDS, Problem
from evaluator.metrics.jit import plain
from evaluator.metrics.mask import MaskFacts
from evaluator.metrics.measure import Measure
from evaluator.metrics.records import Records
from evaluator.storage.manifest import Manifest
from evaluator.storage.migration import (
    PROBLEM_COLUMNS_ADDED,
    tables_of_measures,
    with_added_columns,
    with_columns_of_cases,
)

PROBLEMS = "problems.parquet"
FACTS = tuple(field.name for field in fields(MaskFacts) if field.name != "spacing")  # the whole numbers among them
_PROBLEM_TYPES = {field.name: pa.bool_() if field.type is bool else pa.string() for field in fields(Problem)}
_MESSAGE_PARTS = TypeAdapter(tuple[str | Use, ...])
_FILE_COLUMNS = ("shown", "location", "member", "part", "slices")
_NO_FILE = FileRef("", "")


def masks_name(dataset: int) -> str:
    return f"masks-{dataset}.parquet"


def cell_name(cell: int, table: str) -> str:
    """`table` is "pairs", "overview" or a measure's name."""
    return f"{table}-{cell}.parquet"


def table_names(manifest: Manifest) -> list[str]:
    # A shared run's manifest may name anything, and these names become paths.
    known = manifest.task.measures
    of_records = dict.fromkeys(table for measure, table in tables_of_measures(manifest).items() if measure in known)
    per_cell = ["pairs", *of_records]
    cells = [cell_name(cell, table) for cell in range(len(manifest.cells)) for table in per_cell]
    return [PROBLEMS, *map(masks_name, range(len(manifest.datasets))), *cells]


def write(path: Path, table: pa.Table) -> int:
    with workspace.writing(), workspace.replacing(path) as scratch, scratch.open("wb") as file:
        pq.write_table(
            table,
            file,
            compression="lz4",  # with small pages, twice as quick to read as zstd
            data_page_size=1 << 17,
            write_batch_size=64,
            use_dictionary=False,
            write_statistics=False,
            write_page_checksum=True,
        )
    return path.stat().st_size


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError, pa.ArrowException) as error:
        raise StorageError(f"Run {path.parent.name} is damaged: {path.name} cannot be read.") from error


def check_size(path: Path) -> None:
    """Refuse a table from elsewhere that would unpack to too much. A run's own tables are as large as its job."""
    with reading(path), path.open("rb") as stream:
        metadata = pq.read_metadata(stream)
        stored = sum(metadata.row_group(index).total_byte_size for index in range(metadata.num_row_groups))
        # A repeated value takes no room in the file, but its full width in memory.
        row_bytes = sum(max(column.length, 8) for column in metadata.schema)
    limits.ENTRY.check(max(stored, row_bytes * metadata.num_rows), f"Its table {path.name}")


def read(path: Path, rows: int | None = None, columns: Sequence[str] | None = None) -> pa.Table:
    with reading(path), path.open("rb") as stream:
        file = pq.ParquetFile(stream, page_checksum_verification=True)
        table = file.read(columns, use_threads=False)
        lacks_rows = rows is not None and table.num_rows != rows
        lacks_columns = len(columns or ()) > len(table.columns)
        if lacks_rows or lacks_columns or any(column.null_count for column in table.columns):
            raise ValueError("rows or columns are missing")
        return table


def read_files(path: Path, rows: int | None = None) -> pa.Table:
    """Read a table of masks or of pairs, with the columns of today's format."""
    return with_columns_of_cases(read(path, rows))


def file_columns(prefix: str, files: Sequence[FileRef | None]) -> dict[str, pa.Array]:
    refs = [file or _NO_FILE for file in files]
    locations = [os.fsencode(file.location) for file in refs]  # Paths need not be UTF-8.
    return {
        f"{prefix}_shown": pa.array([file.shown for file in refs], pa.string()),
        f"{prefix}_location": pa.array(locations, pa.binary()),
        f"{prefix}_member": pa.array([file.member for file in refs], pa.string()),
        f"{prefix}_part": pa.array([file.part for file in refs], pa.string()),
        f"{prefix}_slices": pa.array([json.dumps(file.slices) if file.slices else "" for file in refs], pa.string()),
    }


def with_files(table: pa.Table, prefix: str, files: Sequence[FileRef | None]) -> pa.Table:
    for column, values in file_columns(prefix, files).items():
        table = table.drop_columns(column).append_column(column, values)
    return table


def file_at(table: pa.Table, prefix: str, row: int) -> FileRef | None:
    shown, location, member, part, listed = (table[f"{prefix}_{name}"][row].as_py() for name in _FILE_COLUMNS)
    slices = tuple(starmap(SliceRef, json.loads(listed))) if listed else ()
    return FileRef(shown, os.fsdecode(location), member, part=part, slices=slices) if shown else None


def masks_table(
    images: Sequence[str],
    facts: Sequence[MaskFacts | None],
    digests: Sequence[str],
    masks: Sequence[FileRef | None],
    photos: Sequence[FileRef | None],
) -> pa.Table:
    """A mask that could not be read has a height of 0."""
    unread = MaskFacts(0, 0, 0, 0, 0, False)
    numbers = np.array([attrgetter(*FACTS)(mask_facts or unread) for mask_facts in facts], np.int64)
    spacings = pa.array([(mask_facts or unread).spacing for mask_facts in facts], pa.list_(pa.float64()))
    return pa.table(
        {"image": images, "digest": digests, "spacing": spacings}
        | dict(zip(FACTS, numbers.T, strict=True))
        | file_columns("mask", masks)
        | file_columns("photo", photos)
    )


def with_regions(masks: pa.Table, regions: Sequence[FileRef | None], digests: Sequence[str]) -> pa.Table:
    for name, values in ({"region_digest": pa.array(digests, pa.string())} | file_columns("region", regions)).items():
        masks = masks.append_column(name, values)
    return masks


def has_regions(masks: pa.Table) -> bool:
    return "region_digest" in masks.column_names


def fingerprint(masks: pa.Table) -> str:
    """Equal for datasets with the same masks under the same names."""
    return digest(ascii(list(zip(masks["image"].to_pylist(), mask_digests(masks), strict=True))).encode())[:12]


def mask_digests(masks: pa.Table) -> list[str]:
    """Equal for masks against which any map scores the same."""
    digests = masks["digest"].to_pylist()
    if not has_regions(masks):
        return digests
    return [of_mask + of_region for of_mask, of_region in zip(digests, masks["region_digest"].to_pylist(), strict=True)]


def pairs_table(rows: Sequence[int], digests: Sequence[str], files: Sequence[FileRef | None]) -> pa.Table:
    columns = {"row": pa.array(rows, pa.int64()), "digest": pa.array(digests, pa.string())}
    return pa.table(columns | file_columns("map", files))


def read_rows(path: Path, pairs: int, images: int) -> np.ndarray:
    """Which of the dataset's images a cell's pairs are, ascending."""
    with reading(path):
        rows = plain(read(path, pairs, ["row"])["row"].to_numpy(), np.int64)
        if (np.diff(rows, prepend=-1, append=images) <= 0).any():
            raise ValueError("rows are out of order or out of range")
        return rows


def records_table(records: Records) -> pa.Table:
    """Arrays are stored as their little-endian bytes, which load many times faster than lists."""
    columns: dict[str, Any] = {"pair": records.pairs}
    for name, values in records.columns.items():
        kind = pa.binary(int(np.prod(values.shape[1:])) * values.itemsize)
        is_array = values.ndim > 1
        columns[name] = pa.Array.from_buffers(kind, len(values), [None, pa.py_buffer(values)]) if is_array else values
    return pa.table(columns)


def _field_values(column: pa.ChunkedArray, kind: np.dtype) -> np.ndarray:
    if not (kind.shape and len(column)):
        return plain(column.to_numpy(), kind.base).reshape(-1, *kind.shape)
    if column.type != pa.binary(kind.itemsize):
        raise ValueError("an array has the wrong size")
    array = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    return plain(np.frombuffer(array.buffers()[1], kind, len(array), array.offset * kind.itemsize))


def read_records(path: Path, measure: Measure, pairs: int) -> Records:
    names = measure.fields.names or ()
    table = read(path, columns=["pair", *names])
    with reading(path):
        columns = {name: _field_values(table[name], measure.fields[name]) for name in names}
        steps = np.diff(plain(table["pair"].to_numpy(), np.int64), prepend=-1, append=pairs)
        allowed_steps = (0, 1) if measure.per_object else (1,)
        if not np.isin(steps, allowed_steps).all() or steps[0] != 1 or steps[-1] != 1:
            raise ValueError("pairs are missing")
        if measure.is_sound and not measure.is_sound(columns):
            raise ValueError("a value is impossible")
        return Records(columns, np.flatnonzero(steps).astype(np.int64))


def problems_table(problems: Sequence[Problem]) -> pa.Table:
    """`parts` has a message's text and options as JSON, if it advises any."""
    columns = {
        name: pa.array([getattr(problem, name) for problem in problems], kind) for name, kind in _PROBLEM_TYPES.items()
    }
    parts = [json.dumps(parts_of(problem.message)) if options_in(problem.message) else "" for problem in problems]
    return pa.table(columns | {"parts": pa.array(parts, pa.string())})


def read_problems(path: Path) -> tuple[Problem, ...]:
    table = with_added_columns(read(path), PROBLEM_COLUMNS_ADDED)
    with reading(path):
        if not set(table["kind"].unique().to_pylist()) <= set(KINDS):
            raise ValueError("a kind of problem is unknown")
        columns = {name: table[name].cast(kind).to_pylist() for name, kind in _PROBLEM_TYPES.items()}
        for row, parts in enumerate(table["parts"].to_pylist()):
            if parts:
                columns["message"][row] = Message(*_MESSAGE_PARTS.validate_json(parts))
        return tuple(starmap(Problem, zip(*columns.values(), strict=True)))
