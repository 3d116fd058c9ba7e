"""Views, slices and methods over a read-only source of records. No paths and no files."""
