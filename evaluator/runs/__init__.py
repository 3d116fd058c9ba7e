"""Runs: what is stored, and the views on it."""
