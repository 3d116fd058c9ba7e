"""Runs on disk: their manifests, tables and notes, and sharing them."""
