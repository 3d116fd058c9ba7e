"""The task of several classes: its measure, and the metrics that are read from it."""
