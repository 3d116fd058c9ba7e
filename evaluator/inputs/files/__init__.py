"""Folders and archives: listing them, and reading their bytes."""
