"""Reading the formats of earlier releases. Their files are never rewritten."""

from evaluator.storage.manifest import Manifest

# Format 1 kept both standard measures in one table.
_FORMAT_1_TABLES = {"standard": ("counts", "saliency")}


def tables_of_measures(manifest: Manifest) -> dict[str, str]:
    """For each measure that a run has, the name of the table that holds its fields."""
    joined = _FORMAT_1_TABLES if manifest.format == 1 else {}
    return {measure: table for table in manifest.measures for measure in joined.get(table, (table,))}
