"""Reading the formats of earlier releases. Their files are never rewritten."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import pyarrow as pa

if TYPE_CHECKING:
    from evaluator.storage.manifest import Manifest

# Format 1 kept both standard measures in one table.
_FORMAT_1_TABLES = {"standard": ("counts", "saliency")}
# The columns that later formats added, with what they hold for the rows of an earlier one.
PROBLEM_COLUMNS_ADDED = {"image": "", "is_rivalry": False, "parts": ""}


def with_added_columns(table: pa.Table, added: Mapping[str, object]) -> pa.Table:
    for name, value in added.items():
        if name not in table.column_names:
            table = table.append_column(name, pa.repeat(value, table.num_rows))
    return table


def with_columns_of_cases(table: pa.Table) -> pa.Table:
    """Before format 3, each case was one whole file, of two dimensions and without a spacing."""
    files = [name.removesuffix("_member") for name in table.column_names if name.endswith("_member")]
    added: dict[str, object] = {f"{file}_{column}": "" for file in files for column in ("part", "slices")}
    if "mask" in files:
        added |= {"depth": 1, "spacing": pa.scalar([], pa.list_(pa.float64()))}
    return with_added_columns(table, added)


def with_added_settings(manifest: dict[str, Any]) -> dict[str, Any]:
    """Before format 3, floats were stretched as other maps were, and objects that enter late were not scored."""
    if manifest.get("format", 1) < 3:
        settings = manifest["recipe"]["settings"]
        settings.setdefault("stretch_floats", settings.get("stretch", True))
        settings.setdefault("late_objects", settings.get("task") != "objects")
    return manifest


def tables_of_measures(manifest: "Manifest") -> dict[str, str]:
    """For each measure that a run has, the name of the table that holds its fields."""
    joined = _FORMAT_1_TABLES if manifest.format == 1 else {}
    return {measure: table for table in manifest.measures for measure in joined.get(table, (table,))}
