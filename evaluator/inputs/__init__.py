"""Folders, archives, decoding, layout detection and pairing."""
