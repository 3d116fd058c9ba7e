"""Anomaly maps: scores of any range, ranked over all of a dataset's pixels."""
